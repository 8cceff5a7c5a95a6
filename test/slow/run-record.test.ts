// Which task `run` takes, and what it remembers of that task from one run to the next. With stub agents.

import { cpSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { listRecords, recordKey, updateRecord } from "../../src/run/record.js";
import { checkpoint, PATH } from "../support/checkpoint.js";
import { PACKAGE, scratchFolder } from "../support/process.js";
import { createRepository, repositoryWithSavedCheckpoint } from "../support/repository.js";
import {
  closed,
  limit,
  say,
  shell,
  signalRun,
  stubAgents,
  stubTest,
  write,
  writeCheckpoint,
} from "../support/stub-agent.js";

/** Release 0.3.0 wrote this record, for a project in /tmp/format-1-project, and was killed in its third session. */
const FROZEN = join(PACKAGE, "test/fixtures/run-record-format-1");
const { note } = JSON.parse(readFileSync(join(FROZEN, readdirSync(FROZEN)[0]), "utf8"));
const OTHER = "docs/handoff/20260303-other/handoff.md";

function useStateFolder(folder) {
  vi.stubEnv("XDG_STATE_HOME", folder);
  onTestFinished(vi.unstubAllEnvs);
  return folder;
}

test("a record of format 1 is found under its old name, and opens whole", () => {
  cpSync(FROZEN, join(useStateFolder(scratchFolder()), "handoff-pack/notes"), { recursive: true });
  expect(listRecords("/tmp/format-1-project").map(({ record }) => record)).toEqual([note]);
});

stubTest("a record of format 1 still gives the goal, the pending check, the refuted claim and the rules", async () => {
  const repo = createRepository({ "bad.js": "process.exit(3)" });
  repo.write(note.path, note.copy.text);
  repo.write(note.path.replace(".md", ".lock.json"), note.copy.lock);
  useStateFolder(join(repo.env.HOME, ".local/state"));
  updateRecord({ ...note, key: recordKey(repo.root, note.path) }, {});
  const { claude, json, prompts } = stubAgents(repo, "claude");
  claude.play([
    closed("done", { done: "- [x] `node bad.js` → passed", constraints: "- ~~No new dependencies.~~ Fine." }),
  ]);
  expect(await json("--max-sessions", "2")).toMatchObject({ exitCode: 1, checkpoint: note.path });
  expect(prompts()[0]).toMatch(/`test -f ok` ended with exit code 1[\s\S]*Limit logins$/);
  expect(prompts()[1]).toMatch(
    /`node bad.js` passed, but the last run refuted that[\s\S]*"No new dependencies." was struck/,
  );
});

stubTest("after forty refused sessions, the first session's words are given, and its failed test counts", async () => {
  const { claude, json, prompts } = stubAgents(createRepository({ "bad.js": "process.exit(3)" }), "claude");
  const refused = [limit("Usage limit reached.")];
  claude.play([shell("node bad.js"), say("The counter must be per account."), refused], ...Array(40).fill(refused));
  claude.play([closed("done", { done: "- [x] `node bad.js` → passed" })]);
  // Each agent is tried once in a run, so these are two runs: of 21 sessions, and of 20.
  const agents = (number) =>
    Array(number - 1)
      .fill(["--agent", "claude"])
      .flat();
  await json("--goal", "Limit logins", ...agents(21));
  await json(...agents(20));
  expect(await json("--max-sessions", "1")).toMatchObject({ exitCode: 1, sessions: [{ checkpoint: "has-errors" }] });
  expect(prompts().filter((prompt) => prompt.includes("The counter must be per account."))).toHaveLength(41);
});

stubTest("a bare run takes the user's own task, and not a colleague's newer task", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const { json } = stubAgents(repo, "claude");
  const pullColleaguesSave = async (next) => {
    await setTimeout(1000);
    await repo.save({ title: "Other work", next }, OTHER);
    repo.git("add", "docs/handoff/20260303-other");
    repo.git("commit", "-qm", "Other work", "--author", "Colleague <colleague@example.invalid>");
  };
  // The first run has no record of the task, and the second has.
  for (const next of ["1. Run `one`.", "1. Run `two`."]) {
    await pullColleaguesSave(next);
    expect((await json("--max-sessions", "1")).checkpoint).toBe(PATH);
  }
});

stubTest("a bare run takes the task of the current branch, and not the last run's task", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  repo.git("checkout", "-qb", "other");
  await repo.save({ title: "Other work" }, OTHER);
  repo.commit();
  repo.git("checkout", "-q", "main");
  await setTimeout(1000);
  const { json } = stubAgents(repo, "claude");
  expect((await json("--max-sessions", "1")).checkpoint).toBe(PATH);
  repo.git("checkout", "-q", "other");
  expect((await json("--max-sessions", "1")).checkpoint).toBe(OTHER);
});

const RENAMED = "docs/handoff/20260302-better-name/handoff.md";
const rename = `mv ${dirname(PATH)} ${dirname(RENAMED)}`;

stubTest.for([
  ["a session", [shell(rename), write(RENAMED, checkpoint({ title: "Better", goal: "Be better." })), limit()]],
  ["a session, just before a kill", [shell(rename), signalRun()]],
  ["the owner", [limit()]],
])("--until and --protect follow a task whose folder is renamed by %s", async ([who, steps]) => {
  const repo = await repositoryWithSavedCheckpoint();
  const { claude, start } = stubAgents(repo, "claude");
  claude.play(steps, [closed()]);
  await start("--until", "false", "--protect", "src/");
  if (who === "the owner") repo.git(...rename.split(" "));
  const { exitCode, stderr } = await start("better-name", "--max-sessions", "1");
  expect(stderr).toContain("Until: false (kept from an earlier run)\nProtected: src/ (kept from an earlier run)");
  expect([exitCode, repo.has(PATH)]).toEqual([1, false]);
});

stubTest("a checkpoint that the first session writes and then renames is still the run's task", async () => {
  const { claude, json } = stubAgents(createRepository(), "claude");
  claude.play([write(PATH, checkpoint()), shell(rename)]);
  expect((await json("--goal", "Limit logins", "--max-sessions", "1")).checkpoint).toBe(RENAMED);
});

stubTest("another task that appears as the checkpoint vanishes is not taken for its new name", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const { claude, json } = stubAgents(repo, "claude");
  claude.play([shell(`rm -r ${dirname(PATH)}`), write(OTHER, checkpoint({ title: "Other", goal: "Other work." }))]);
  expect((await json("--max-sessions", "1")).checkpoint).toBe(PATH);
});

stubTest("a secret in --goal does not reach the folder's name", async () => {
  const { claude, json } = stubAgents(createRepository(), "claude");
  claude.play([writeCheckpoint(checkpoint())]);
  const result = await json("--goal", "Use password=swordfish99x to log in", "--max-sessions", "1");
  expect(result.checkpoint).toMatch(/^docs\/handoff\/\d{8}-use-password/);
  expect(result.checkpoint).not.toContain("swordfish");
});
