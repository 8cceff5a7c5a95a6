import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { briefingsIn, checkpoint, LOCK, occurrences, PATH } from "../support/checkpoint.js";
import { CLI, run } from "../support/process.js";
import { createRepository, folderAt, repositoryWithSavedCheckpoint } from "../support/repository.js";
import { eventually, hasTmux, terminal } from "../support/terminal.js";

const ALL = ["pi", "claude", "codex", "gemini", "opencode", "cursor", "copilot"];
const SETTINGS = ".claude/settings.json";

test("a second install changes nothing, no file holds an absolute path, and uninstall leaves no trace", async () => {
  const repo = createRepository();
  const before = repo.snapshot();
  const { stdout } = await repo.handoff("install", ...ALL);
  expect(stdout).toContain("claude: registered the hooks in .claude/settings.json");
  expect(stdout).toContain("open /hooks and approve");
  const installed = repo.snapshot();
  expect(Object.values(installed).filter((text) => text.includes(repo.root) || text.includes(process.cwd()))).toEqual(
    [],
  );

  expect(occurrences((await repo.handoff("install", ...ALL)).stdout, "nothing changed")).toBe(ALL.length);
  expect(repo.snapshot()).toEqual(installed);
  expect(JSON.parse(repo.read(SETTINGS)).hooks.SessionStart).toHaveLength(1);

  expect((await repo.handoff("uninstall", "codex")).stdout).toContain(
    "kept .agents/skills/handoff for copilot, cursor, gemini, opencode, pi",
  );
  await repo.handoff("uninstall", ...ALL);
  expect(repo.snapshot()).toEqual(before);
  expect(readdirSync(repo.root).sort()).toEqual([".git", ".gitignore", "docs", "src"]);
});

test.for([
  ["comments", '// top\n{\n  "model": "x", // why\n  "list": [1,2] // last\n}\n'],
  ["tabs, CRLF, a BOM and a trailing comma", '\uFEFF{\r\n\t"model": "x",\r\n}\r\n'],
  ["one line", '{"model":"x"}'],
  [
    "hooks of its own",
    '{\n    "hooks": {\n        "SessionStart": [\n            { "hooks": [{ "type": "command", "command": "mine" }] } /* keep */\n        ]\n    }\n}',
  ],
])("a settings file with %s only gains lines, and gets its bytes back", async ([, original]) => {
  const repo = createRepository({ [SETTINGS]: original });
  await repo.handoff("install", "claude");
  expect(occurrences(repo.read(SETTINGS), "hook claude")).toBe(5);
  expect(/[^\r]\n/.test(repo.read(SETTINGS))).toBe(!original.includes("\r"));
  expect((await repo.handoff("install", "claude")).stdout).toContain("nothing changed");
  await repo.handoff("uninstall", "claude");
  expect(repo.read(SETTINGS)).toBe(original);
});

test.for([
  [".gemini/settings.json", '{ "a": ', "not valid JSON"],
  [".gemini/settings.json", '{ "hooks": [] }', '"hooks" must be an object'],
  [".agents/skills/handoff/SKILL.md", "---\nname: handoff\n---\nSomeone else's.", "another skill named handoff"],
  [".opencode/plugins/handoff-pack.js", "export const Mine = 1;", "is not ours"],
])("%s that is %j is refused, and nothing is installed or removed", async ([path, content, words]) => {
  const repo = createRepository({ [path]: content });
  const before = repo.snapshot();
  expect(await repo.handoff("install", ...ALL)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(words) });
  await repo.handoff("uninstall", ...ALL);
  expect(repo.snapshot()).toEqual(before);
});

test("uninstall keeps a file that the user put in the skill's folder", async () => {
  const repo = createRepository();
  await repo.handoff("install", "claude");
  repo.write(".claude/skills/handoff/NOTES.md", "Mine.");
  await repo.handoff("uninstall", "claude");
  expect(readdirSync(repo.path(".claude/skills/handoff"))).toEqual(["NOTES.md"]);
  expect(await repo.handoff("install", "claude")).toMatchObject({ exitCode: 0 });
});

test("an older copy and its hook are upgraded", async () => {
  const repo = createRepository();
  await repo.handoff("install", "claude");
  const current = repo.snapshot();
  repo.edit(".claude/skills/handoff/SKILL.md", "# Handoff", "# Older");
  repo.write(".claude/skills/handoff/scripts/chunk-OLD.mjs", "");
  repo.edit(SETTINGS, "CLAUDE_PROJECT_DIR", "OLD");
  expect((await repo.handoff("install", "claude")).stdout).toContain("upgraded the skill");
  expect(repo.snapshot()).toEqual(current);
});

test("a user install and a project install answer one event once", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  await repo.handoff("install", "claude");
  await repo.handoff("install", "claude", "--user");
  const input = JSON.stringify({ hook_event_name: "SessionStart", source: "startup", session_id: "s", cwd: repo.root });
  const answers = [repo, folderAt(repo.env.HOME)].map((folder) => {
    const { command } = JSON.parse(folder.read(SETTINGS)).hooks.SessionStart[0].hooks[0];
    return run("sh", ["-c", command], { input, env: { ...repo.env, CLAUDE_PROJECT_DIR: repo.root } });
  });
  expect((await Promise.all(answers)).map(({ stdout }) => briefingsIn(stdout)).sort()).toEqual([0, 1]);
});

test("with no agent it lists those found", async () => {
  const repo = createRepository({ ".gemini/settings.json": "{}" });
  const before = repo.snapshot();
  expect((await repo.run(["install"], { env: { PATH: "/nowhere" } })).stdout).toContain("Found here: gemini.");
  expect(repo.snapshot()).toEqual(before);
});

test("with no terminal, install prints the command that does it, and --yes does it unasked", async () => {
  const repo = createRepository();
  const home = folderAt(repo.env.HOME);
  expect(await repo.handoff("install", "--user", "--yes")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("no agent"),
  });
  for (const file of [".claude/settings.json", ".gemini/settings.json"]) home.write(file, "{}");
  expect((await repo.handoff("install", "--user")).stdout).toContain("run `handoff install claude gemini --user`");
  expect(home.read(SETTINGS)).toBe("{}");
  await repo.handoff("install", "--user", "--yes");
  expect((await repo.json("doctor")).agents).toMatchObject([
    { name: "claude", installs: [{ kind: "user" }], problems: [] },
    { name: "gemini", installs: [{ kind: "user" }], problems: [] },
  ]);
});

test("hooks give a briefing at start and after clearing or compaction, never on resume or fork", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  for (const host of ["claude", "codex"]) {
    const answers = ["startup", "clear", "compact", "resume", "fork"].map((source) =>
      repo.hook(host, { hook_event_name: "SessionStart", source }),
    );
    expect((await Promise.all(answers)).map(({ stdout }) => briefingsIn(stdout))).toEqual([1, 1, 1, 0, 0]);
  }
});

test("a write gets findings only if it is to a checkpoint that has some", async () => {
  const repo = createRepository({ "HANDOFF.md": "# Another tool's notes" });
  const afterWriting = async (file_path) =>
    (await repo.hook("claude", { hook_event_name: "PostToolUse", tool_input: { file_path } })).stdout;
  repo.write(PATH, checkpoint());
  expect([await afterWriting(PATH), await afterWriting("HANDOFF.md"), await afterWriting("src/limit.ts")]).toEqual([
    "",
    "",
    "",
  ]);
  repo.write(PATH, checkpoint({ done: "- [x] Trust me.\n".repeat(200) }));
  const { additionalContext } = JSON.parse(await afterWriting(repo.path(PATH))).hookSpecificOutput;
  expect(additionalContext).toMatch(/\[evidence-missing\][\s\S]*\d+ more/);
  expect(Buffer.byteLength(additionalContext)).toBeLessThanOrEqual(9000);
});

test("a project holds one copy of the code, marked as generated like the locks, and passes git diff --check", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const copies = () => Object.keys(repo.snapshot()).filter((path) => path.endsWith("opencode-plugin.mjs"));
  await repo.handoff("install", "claude");
  await repo.handoff("install", "codex");
  expect(copies()).toEqual([join(".agents/skills/handoff/scripts/opencode-plugin.mjs")]);
  repo.git("add", "-A");
  expect(repo.git("diff", "--cached", "--check")).toBe("");
  expect(repo.git("check-attr", "linguist-generated", LOCK, PATH, ...copies()).match(/\w+$/gm)).toEqual([
    "set",
    "unspecified",
    "set",
  ]);

  const cli = repo.path(".claude/skills/handoff/scripts/handoff.mjs");
  expect(briefingsIn(await repo.briefing({ cli }))).toBe(1);
  await repo.run(["uninstall", "codex"], { cli });
  expect([copies(), briefingsIn(await repo.briefing({ cli }, { session_id: "next" }))]).toEqual([
    [join(".claude/skills/handoff/scripts/opencode-plugin.mjs")],
    1,
  ]);
});

test("install warns when git would ignore a part of it", async () => {
  const { stdout } = await createRepository({ ".gitignore": "dist/\nscripts/\n" }).handoff("install", "codex");
  expect(stdout.match(/warning.*?\)/g)).toEqual([
    "warning: git ignores .agents/skills/handoff/scripts/handoff.mjs (.gitignore:2)",
  ]);
});

test("--local changes nothing that git shows, makes checkpoints private, and is undone by uninstall", async () => {
  const repo = createRepository({ [SETTINGS]: "{}", ".gemini/settings.json": "{}" });
  const before = repo.snapshot();
  expect(await repo.handoff("install", "gemini", "--local")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("is committed"),
  });
  expect(repo.snapshot()).toEqual(before);

  const names = ALL.filter((name) => name !== "gemini");
  await repo.handoff("install", ...names, "--local");
  expect((await repo.run(["save", "task", "--stdin"], { input: checkpoint() })).stderr).toBe("");
  expect([
    repo.git("status", "--short"),
    repo.has(".claude/settings.local.json"),
    briefingsIn(await repo.briefing()),
  ]).toEqual(["", true, 1]);
  repo.remove("docs/handoff");
  await repo.handoff("uninstall", ...names);
  expect(repo.snapshot()).toEqual(before);
});

test.skipIf(!hasTmux)("on a terminal, install offers the agents that it finds", async () => {
  const repo = createRepository({ ".gemini/settings.json": "{}" });
  const env = { ...repo.env, PATH: "/usr/bin:/bin" };
  const tui = terminal([process.execPath, CLI, "install"], { cwd: repo.root, env });
  await tui.shows("Found gemini. Install in this project?");
  expect(repo.has(".agents")).toBe(false);
  tui.press("Enter");
  await eventually(() => repo.read(".gemini/settings.json")).toContain("hook gemini");
});
