import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { CONSTRAINT, checkpoint, FIRST_STEP, PATH } from "../support/checkpoint.js";
import { claudeSession, edit, prompt, saved } from "../support/claude-transcript.js";
import { CLI, run } from "../support/process.js";
import { createRepository, repositoryWithSavedCheckpoint } from "../support/repository.js";
import { writeRecords } from "../support/transcript.js";

async function installed(...names) {
  const repo = createRepository();
  await repo.handoff("install", ...names);
  return repo;
}

async function problems(repo, env) {
  const { stdout, exitCode } = await repo.run(["doctor", "--format", "json"], { env });
  const { agents, problems: general } = JSON.parse(stdout);
  const ids = [
    ...agents.flatMap(({ name, problems }) => problems.map(({ id }) => `${name} ${id}`)),
    ...general.map(({ id }) => id),
  ];
  expect(exitCode).toBe(ids.length > 0 ? 1 : 0);
  return ids;
}

test("a good install has no problem, nor has an agent that was left out of it", async () => {
  const repo = await installed("claude", "codex", "opencode");
  for (const folder of [".pi/agent", ".gemini"]) mkdirSync(join(repo.env.HOME, folder), { recursive: true });
  expect(await problems(repo)).toEqual([]);
  expect((await repo.handoff("doctor")).stdout).toMatch(
    /^pi: not installed; `handoff install pi` would add it\nclaude: project install[\s\S]*\ngemini: not installed;/,
  );
});

test("in the home folder, the user's install is not taken for an old project install", async () => {
  const repo = createRepository();
  await repo.handoff("install", "claude", "--user");
  const { stdout } = await run(process.execPath, [CLI, "doctor"], { cwd: repo.env.HOME, env: repo.env });
  expect(stdout).toMatch(/^claude: user install in [^,]*; current[\s\S]*No problems/);
});

test("with no install at all, each agent is told the command", async () => {
  const repo = createRepository({ ".gemini/settings.json": "{}" });
  expect(await problems(repo)).toEqual(["gemini not-installed"]);
  expect((await repo.handoff("doctor")).stdout).toContain("remedy:  Run `handoff install gemini`.");
});

test.for([
  ["script-missing", (repo) => repo.remove(".agents/skills/handoff/scripts/handoff.mjs")],
  ["script-missing", (repo) => repo.remove(".agents/skills/handoff/scripts/opencode-plugin.mjs")],
  ["outdated", (repo) => repo.write(".agents/skills/handoff/scripts/handoff.mjs", "// An older build.")],
  ["outdated", (repo) => repo.edit(".codex/hooks.json", '"Stop"', '"Other"')],
  ["hooks-missing", (repo) => repo.write(".codex/hooks.json", "{}")],
])("%s is named, and its remedy fixes it", async ([id, damage]) => {
  const repo = await installed("codex");
  damage(repo);
  expect(await problems(repo)).toEqual([`codex ${id}`]);
  await repo.handoff("install", "codex");
  expect(await problems(repo)).toEqual([]);
});

test("Codex's hooks are known not to have run, even with no checkpoint to load", async () => {
  const repo = await installed("codex");
  writeRecords(join(repo.env.HOME, ".codex/sessions/2026/01/01/rollout-1.jsonl"), [
    { type: "session_meta", payload: { id: "c", cwd: repo.root } },
    { type: "event_msg", payload: { type: "user_message", message: "Go" } },
  ]);
  expect((await repo.handoff("doctor")).stdout).toMatch(/never ran.*\n.*open \/hooks and approve/);
  const script = ".agents/skills/handoff/scripts/handoff.mjs";
  const current = repo.read(script);
  repo.write(script, "// An older build, whose hooks keep other notes.");
  expect(await problems(repo)).toEqual(["codex outdated"]);
  repo.write(script, current);
  await repo.hook("codex", { hook_event_name: "SessionStart", source: "startup" });
  expect(await problems(repo)).toEqual([]);
});

test("an install for VS Code is seen, though it leaves no folder and no transcript", async () => {
  const repo = await installed("vscode");
  expect((await repo.json("doctor")).agents).toMatchObject([{ name: "copilot", hooksRan: null, problems: [] }]);
  await repo.hook("copilot", { hook_event_name: "SessionStart", source: "new" });
  expect((await repo.handoff("doctor")).stdout).toMatch(
    /^copilot: project install.*; its hooks ran in the last session\n/,
  );
});

test("an unreadable transcript, and a PATH without Node, are named", async () => {
  const repo = await installed("claude");
  writeFileSync(claudeSession(repo, "a", prompt("Go")), '{"type":"future-format","turns":[]}\n');
  expect(await problems(repo, { PATH: "" })).toEqual(["claude transcript-unreadable", "node-unusable"]);
});

test("new, save and doctor say when git ignores a checkpoint, unless it was made private", async () => {
  const repo = createRepository({ ".gitignore": "*.lock.json\n" });
  const words = /Git ignores \S+lock\.json \(\.gitignore:1\)/;
  expect((await repo.handoff("new", "a")).stderr).toMatch(words);
  expect((await repo.save()).stderr).toMatch(words);
  expect([await problems(repo), (await repo.handoff("new", "b", "--private")).stderr]).toEqual([["ignored"], ""]);
  repo.git("config", "handoff.private", "true");
  expect(await problems(repo)).toEqual([]);
});

test.for([
  ["mkdocs.yml", "site_name: x", "MkDocs"],
  ["mkdocs.yml", "docs_dir: manual", undefined],
  ["mkdocs.yml", "exclude_docs: |\n  handoff/", undefined],
  ["docusaurus.config.ts", "export default {}", "Docusaurus"],
  ["website/docusaurus.config.js", "presets: [['classic', { docs: { path: '../docs' } }]]", "Docusaurus"],
  ["website/docusaurus.config.js", "presets: []", undefined],
  ["docs/.vitepress/config.mts", "export default {}", "VitePress"],
  ["docs/.vitepress/config.mts", "export default { srcExclude: ['handoff/**'] }", undefined],
  ["docs/_config.yml", "theme: minima\n# exclude: [handoff]", "Jekyll"],
])("with %s holding %j, new says that it would be published by %s", async ([file, text, site]) => {
  const { stderr } = await createRepository({ [file]: text }).handoff("new", "a", "--private");
  expect(/(\w+) would publish/.exec(stderr)?.[1]).toBe(site);
});

test("resume --format markdown is the checkpoint and its drift, with nothing for a model and nothing from a transcript", async () => {
  const repo = createRepository();
  repo.write(PATH, checkpoint({ context: "A paragraph.\n\nAnother." }));
  claudeSession(repo, "a", prompt("Go"), edit(repo.path("src/scratch.ts")));
  await repo.inSession("a", "save");
  claudeSession(repo, "a", prompt("Go"), saved(PATH), prompt("Private words"));
  repo.write("src/limit.ts", "1\n2\n3\n");
  const { stdout } = await repo.handoff("resume", "--format", "markdown");
  expect(stdout).toMatch(/^# Rate-limit the login route\n\nFrom `docs.*branch `main`, saved [\d-]+\.\n\n## Goal\n\n/);
  for (const part of [CONSTRAINT, FIRST_STEP, "A paragraph.\n\nAnother.", "`src/limit.ts` has changed"])
    expect(stdout).toContain(part);
  expect(stdout).not.toMatch(/Private words|scratch|handoff-briefing|status report/);
});

test("a git that was committed to the repository is never run", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  writeFileSync(repo.path("git"), "#!/bin/sh\n: > ran\n", { mode: 0o755 });
  const { stderr } = await repo.run(["check"], { env: { PATH: `.${delimiter}${repo.env.PATH}` } });
  expect([stderr, repo.has("ran")]).toEqual(["", false]);
});
