// What `doctor` concludes from an agent's latest sessions.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { answer, bash, claudeSession, edit, hookContext, prompt, tool } from "../support/claude-transcript.js";
import { createRepository } from "../support/repository.js";

async function installed(name) {
  const repo = createRepository();
  await repo.handoff("install", name);
  return repo;
}

const start = (repo, id) => repo.hook("claude", { hook_event_name: "SessionStart", source: "startup", session_id: id });
const problemsOf = async (repo) =>
  (await repo.json("doctor")).agents.flatMap(({ problems }) => problems.map(({ id }) => id));
const turn = (hoursFromNow = 0) =>
  [prompt("Go"), answer("Done.")].map((record) => ({
    ...record,
    timestamp: new Date(Date.now() + hoursFromNow * 3_600_000).toISOString(),
  }));

test("hooks that ran in one session and not in the next have stopped, until they run again", async () => {
  const repo = await installed("claude");
  await start(repo, "a");
  claudeSession(repo, "a", turn());
  expect(await problemsOf(repo)).toEqual([]);
  claudeSession(repo, "b", turn());
  expect(await problemsOf(repo)).toEqual(["hooks-stopped"]);
  await start(repo, "c");
  claudeSession(repo, "c", turn());
  expect(await problemsOf(repo)).toEqual([]);
});

test("a session may wait hours for its first prompt, but a start of days ago is not its own", async () => {
  const repo = await installed("claude");
  await start(repo, "a");
  claudeSession(repo, "a", turn(3));
  expect(await problemsOf(repo)).toEqual([]);
  claudeSession(repo, "a", turn(72));
  expect(await problemsOf(repo)).toEqual(["hooks-stopped"]);
  claudeSession(repo, "a", hookContext("<handoff-briefing>\n## Recent sessions\n</handoff-briefing>"), turn(72));
  expect(await problemsOf(repo)).toEqual([]);
});

test("the session that ran the install is not expected to have had the hooks", async () => {
  const repo = createRepository();
  claudeSession(repo, "a", turn());
  await repo.handoff("install", "claude");
  claudeSession(repo, "a", turn(), turn());
  expect(await problemsOf(repo)).toEqual([]);
});

test.for([
  ["a renamed shell tool", tool("Terminal", { command: "npm test" }), ["commands-unreadable"]],
  ["a renamed argument", tool("Bash", { script: "npm test" }), ["commands-unreadable"]],
  ["an argument with a name of any kind", tool("Bash", { line: "npm test" }), ["commands-unreadable"]],
  ["a new kind of record", { type: "call", arguments: '{"cmd":"npm test"}' }, ["commands-unreadable"]],
  ["a command that we read", bash("npm test"), []],
  ["edits alone", edit("a.ts"), []],
  ["an MCP server's command", tool("mcp__ssh__run", { command: "npm test" }), []],
  ["a file that quotes a call", tool("Read", { file_path: "a" }, '{"input":{"command":"npm test"}}'), []],
])("a last session with %s", async ([, records, expected]) => {
  const repo = await installed("claude");
  await start(repo, "a");
  claudeSession(repo, "a", prompt("Go"), records);
  expect(await problemsOf(repo)).toEqual(expected);
});

test("Codex's hooks are a step to do until its settings list them as approved", async () => {
  const repo = await installed("codex");
  const reportAfterApproving = async (file) => {
    mkdirSync(join(repo.env.HOME, ".codex"), { recursive: true });
    const settings = `[hooks.state."${file}:session_start:0:0"]\ntrusted_hash = "sha256:1"\n`;
    writeFileSync(join(repo.env.HOME, ".codex/config.toml"), settings);
    return (await repo.handoff("doctor")).stdout;
  };
  const waiting = /to do: .*approve[\s\S]*not approved yet\.\n$/;
  expect(await repo.handoff("doctor")).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(waiting) });
  expect(await reportAfterApproving("/another/.codex/hooks.json")).toMatch(waiting);
  expect(await reportAfterApproving(repo.path(".codex/hooks.json"))).toMatch(/\nNo problems\.\n$/);
});
