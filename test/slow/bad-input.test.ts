import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, mkdirSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { briefingsIn, checkpoint, FIRST_STEP, LOCK, PATH } from "../support/checkpoint.js";
import { CLI, run, scratchFolder } from "../support/process.js";
import { createFolder, createRepository, repositoryWithSavedCheckpoint } from "../support/repository.js";

const BAD = "docs/handoff/20990101-bad/handoff.md";
const matter = (yaml, language = "") =>
  `---${language}\n${yaml}\n---\n${checkpoint({ next: "1. The bad one's step." })}`;
const bomb = Array.from(
  { length: 12 },
  (_, level) => `a${level + 1}: &a${level + 1} [${Array(9).fill(`*a${level}`)}]`,
).join("\n");

function expectRefusal({ exitCode, stderr, stdout }, words) {
  expect({ exitCode, stdout, lines: stderr.trimEnd().split("\n").length }).toEqual({
    exitCode: 2,
    stdout: "",
    lines: 1,
  });
  expect(stderr).toContain(words);
}

test.for([
  ["too large", "x".repeat(129 * 1024), "input-limit", "larger than 128 KB"],
  ["binary", Buffer.from([0x89, 0x50, 0, 1, 0xff]), "input-limit", "binary"],
  ["UTF-16", Buffer.from(checkpoint(), "utf16le"), "input-limit", "UTF-8"],
  ["Latin-1", Buffer.from(checkpoint({ goal: "Café" }), "latin1"), "input-limit", "UTF-8"],
  ["empty", "", "section-missing", "empty"],
  ["nested deeply", `${">".repeat(101)} x`, "input-limit", "nested"],
  ["nested past the stack", `${">".repeat(40_000)} x`, "input-limit", "nested"],
  ["slow to parse", `${"- ".repeat(40_000)}x`, "input-limit", "The Markdown"],
  ["an alias bomb", matter(`a0: &a0 x\n${bomb}`), "front-matter", "alias"],
  ["a program", matter('{ status: require("fs").writeFileSync("ran", "") }', "js"), "front-matter", "nothing is run"],
  ["not YAML", matter("a: [1"), "front-matter", "not valid YAML"],
  ["a list", matter("- a"), "front-matter", "key: value"],
  ["heavy in front matter", matter(`a: ${"x".repeat(9000)}`), "input-limit", "8 KB"],
  ["of a newer format", matter("handoff: 2"), "front-matter", "upgrade"],
])("a checkpoint that is %s is refused, unharmed, and hides no other", async ([, content, rule, words]) => {
  const repo = await repositoryWithSavedCheckpoint();
  repo.write(BAD, content);
  const before = repo.snapshot();
  const [{ files }, saved, briefing] = await Promise.all([
    repo.json("check"),
    repo.handoff("save", BAD),
    repo.briefing(),
  ]);
  expect(files).toEqual([
    { path: PATH, findings: [] },
    {
      path: BAD,
      findings: expect.arrayContaining([expect.objectContaining({ rule, message: expect.stringContaining(words) })]),
    },
  ]);
  expect([saved.exitCode, saved.stderr]).toEqual([1, ""]);
  expect(briefing).toContain(FIRST_STEP);
  expect(briefing).toContain(BAD);
  expect(repo.snapshot()).toEqual(before);
});

test("a file of gigabytes and a named pipe are refused without being read", async () => {
  const repo = createRepository();
  repo.write(BAD, "");
  truncateSync(repo.path(BAD), 4 * 2 ** 30);
  mkdirSync(repo.path(dirname(PATH)));
  execFileSync("mkfifo", [repo.path(PATH)]);
  expect(await repo.rules()).toEqual(["input-limit", "input-limit"]);
});

test.for([
  ["cut short", '{"version":1,"bo'],
  ["of the wrong shape", "[]"],
  ["nested deeply", "[".repeat(100_000)],
  ["pointing outside", null],
])("a lock that is %s loses drift detail, never the checkpoint", async ([, content]) => {
  const repo = await repositoryWithSavedCheckpoint();
  repo.write(LOCK, content ?? repo.read(LOCK).replaceAll("src/limit.ts", "../../etc/passwd"));
  expect(await repo.findings()).toMatchObject([
    { severity: "warning", message: expect.stringContaining("lock is damaged") },
  ]);
  expect(briefingsIn(await repo.briefing())).toBe(1);
  expect(await repo.handoff("save")).toMatchObject({ exitCode: 0 });
  expect(await repo.rules()).toEqual([]);
});

test("paths behind a linked node_modules, a virtual environment or a dangling link stop nothing", async () => {
  const [repo, outside] = [createRepository(), createFolder()];
  symlinkSync(outside.root, repo.path("node_modules"));
  symlinkSync(outside.root, repo.path(".venv"));
  symlinkSync("nowhere", repo.path("result"));
  repo.write(
    PATH,
    checkpoint({ done: "- [x] `src/limit.ts`, `node_modules/a/b.js`, `.venv/bin/python`, `result/bin/app`" }),
  );
  expect(await repo.rules()).toEqual([]);
});

test("a lock of a later release is not overwritten", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  repo.write(LOCK, '{ "version": 2 }');
  expectRefusal(await repo.handoff("save"), "upgrade");
});

test.for([
  ['{ "feed": "off", "maxAgeDays": "7" }', '"maxAgeDays" must be number'],
  ['{ "feed": "sometimes" }', '"feed" must be one of full, pointer, off'],
  ['{ "feed": "off", "directroy": "x" }', '"directroy" is not a known key'],
  ['{ "rules": { "secrets": "off" } }', '"rules.secrets" is not a known key'],
  ['{ "directory": "../outside" }', '"directory" must be'],
  ['{ "directory": "C:\\\\notes" }', '"directory" must be'],
  ['{\n"feed" "off" }', "colon expected on line 2"],
  ["[]", "must hold a JSON object"],
  ["[".repeat(60_000), "nested too deeply"],
])("settings %# stop a command, and make a hook warn and use the defaults", async ([settings, words]) => {
  const repo = await repositoryWithSavedCheckpoint();
  repo.write(".handoff.json", settings);
  expectRefusal(await repo.handoff("check"), words);
  const answer = JSON.parse((await repo.hook("claude", { hook_event_name: "SessionStart", source: "startup" })).stdout);
  expect(answer.systemMessage).toContain(words);
  expect(briefingsIn(answer.hookSpecificOutput.additionalContext)).toBe(1);
});

test("a symlink out of the repository is not followed, as a checkpoint, a lock, a folder or evidence", async () => {
  const outside = createFolder({ "handoff.md": checkpoint({ goal: "Outside text." }) });
  const repo = createRepository();
  symlinkSync(outside.path("src/limit.ts"), repo.path("src/leak.ts"));
  symlinkSync(outside.path("src"), repo.path("out"));
  symlinkSync("src", repo.path("inside"));
  repo.commit();
  repo.write(
    PATH,
    checkpoint({
      done: "- [x] `src/leak.ts:1`\n- [x] `out/limit.ts`\n- [x] `inside/limit.ts:3`\n- [x] `inside/ghost.ts`",
    }),
  );
  mkdirSync(repo.path(dirname(BAD)));
  symlinkSync(outside.path("handoff.md"), repo.path(BAD));
  const before = outside.snapshot();

  expect((await repo.findings()).map(({ line, message }) => [line, message.includes("symlink")])).toEqual([
    [16, true],
    [17, true],
    [19, false],
    [1, true],
  ]);
  expect((await repo.handoff("resume", BAD)).stdout).not.toContain("Outside text");
  expectRefusal(await repo.handoff("close", BAD, "--abandoned"), "outside the repository");
  expectRefusal(await repo.handoff("save", outside.path("handoff.md")), "outside the repository");
  repo.write(PATH, checkpoint());
  symlinkSync(outside.path("docs/auth.md"), repo.path(LOCK));
  expectRefusal(await repo.handoff("save", PATH), "outside the repository");
  repo.remove("docs");
  symlinkSync(outside.root, repo.path("docs"));
  expectRefusal(await repo.handoff("new", "task"), "outside the repository");
  expect(outside.snapshot()).toEqual(before);
});

test.for([
  [["new", "../up"], "A slug is"],
  [["new", "a..b"], "A slug is"],
  [["new", "--", "-rf"], "A slug is"],
  [["new", "a/b"], "A slug is"],
  [["new"], "missing required argument"],
  [["save"], "There is no active checkpoint"],
  [["resume", "nothing"], 'No checkpoint matches "nothing"'],
  [["resume", ".."], "No checkpoint matches"],
  [["check", "--format", "xml"], "Allowed choices"],
  [["check", "--since=--output=x"], "No merge base"],
  [["chekc"], "Did you mean check?"],
  [["import", "nowhere.md"], "does not exist"],
  [["install", "emacs"], "not a known agent"],
])("%j gets one line and exit 2", async ([args, words]) => {
  const repo = createRepository();
  const before = repo.snapshot();
  expectRefusal(await repo.handoff(...args), words);
  expect(repo.snapshot()).toEqual(before);
});

test.for([
  "",
  "garbage",
  "null",
  "[]",
  "\0\0",
  '{"hook_event_name":"SessionStart","cwd":7}',
  '{"hook_event_name":"PostToolUse","tool_input":3}',
])("a hook given %j exits 0 and says nothing to its host", async (input) => {
  const repo = await repositoryWithSavedCheckpoint();
  for (const host of ["claude", "codex", "gemini", "nobody"]) {
    const { exitCode, stdout, stderr } = await repo.run(["hook", host], { input });
    expect([exitCode, stdout, stderr.trimEnd().includes("\n")]).toEqual([0, "", false]);
  }
});

test("a read-only or unreadable folder gets a clear message, and loses nothing", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  // Permissions do not bind root, which therefore runs a copy of the skill as nobody.
  const skill = scratchFolder();
  cpSync(dirname(CLI), skill, { recursive: true });
  for (const folder of [dirname(skill), skill, dirname(repo.root)]) chmodSync(folder, 0o755);
  chmodSync(repo.path(dirname(PATH)), 0o555);
  const before = repo.snapshot();
  const uid = process.getuid() || 65_534;
  const handoff = (...args) =>
    run(process.execPath, [join(skill, "handoff.mjs"), ...args], { cwd: repo.root, env: repo.env, uid });
  expectRefusal(await handoff("save", PATH), "permission denied");
  chmodSync(repo.path(dirname(PATH)), 0);
  expect((await handoff("check")).stdout).toContain("cannot be read: permission denied");
  chmodSync(repo.path(dirname(PATH)), 0o755);
  expect(repo.snapshot()).toEqual(before);
});

const canMount = await run("unshare", ["-rm", "true"], {}).then(
  ({ exitCode }) => exitCode === 0,
  () => false,
);

test.skipIf(!canMount)("a full disk gets a clear message, and loses nothing", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const script = `mount -t tmpfs -o size=64k none docs/handoff && git checkout -q docs && (cat /dev/zero > docs/handoff/fill) 2>/dev/null
    node "$0" save; node "$0" new other; git status --porcelain -uall`;
  const { stdout, stderr } = await run("unshare", ["-rm", "sh", "-c", script, CLI], { cwd: repo.root, env: repo.env });
  expect(stderr).toMatch(/^handoff: Cannot write .*the disk is full.*\nhandoff: Cannot create .*the disk is full\.\n$/);
  expect(stdout).toBe("?? docs/handoff/fill\n");
});

test("without git, and without commits, a save works and says what it could not check", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const withoutGit = await repo.run(["save"], { env: { PATH: "/nowhere" } });
  expect(withoutGit).toMatchObject({
    exitCode: 0,
    stdout: `Saved ${PATH}\n`,
    stderr: expect.stringContaining("git is not installed"),
  });
  expect(repo.read(PATH)).toContain("branch: main");

  const fresh = createFolder();
  fresh.git("init", "-qb", "main");
  expect((await fresh.save()).stderr).toContain("no commits yet");
  expect(briefingsIn(await fresh.briefing())).toBe(1);
  expectRefusal(await fresh.handoff("check", "--since", "main"), "none yet");
});

test.for([
  [[], "--agent"],
  [["--agent", "aider"], '"aider" is not a known agent'],
  [["--agent", "claude && rm -rf x"], "no shell syntax"],
  [["--agent", "./nowhere/codex"], "is not installed"],
  [["--agent", "./claude", "--max-sessions", "0"], "whole number"],
  [["--agent", "./claude", "ghost"], 'No checkpoint matches "ghost"'],
  [["--agent", "./claude"], "[evidence-missing]"],
])("run %j gets one line, before any session starts", async ([args, words]) => {
  const repo = createRepository();
  repo.write(PATH, `---\nupdated: 2026-01-01\n---\n${checkpoint({ done: "- [x] Trust me." })}`);
  for (const name of ["claude", "claude.exe"])
    writeFileSync(repo.path(name), "#!/bin/sh\ntouch started\n", { mode: 0o755 });
  expectRefusal(await repo.handoff("run", ...args), words);
  expect(repo.has("started")).toBe(false);
});
