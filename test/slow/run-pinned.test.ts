// `run` keeps to its one task, and believes only an earned close, whatever git and a kill do. With stub agents.

import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { startOfFile } from "../../src/base/disk.js";
import { CONSTRAINT, checkpoint, LOCK, PATH } from "../support/checkpoint.js";
import { createRepository, repositoryWithSavedCheckpoint } from "../support/repository.js";
import {
  closed,
  crash,
  hang,
  limit,
  outline,
  shell,
  signalRun,
  step,
  stubAgents,
  stubTest,
  write,
  writeCheckpoint,
} from "../support/stub-agent.js";

/** Only Linux tells a process from a later one of the same id, which it takes to end the agent of a killed run. */
const linuxTest = test.skipIf(process.platform !== "linux");

const NEW_RULE = "Keep the public API as it is.";
const constraints = `- No new dependencies.\n- ${CONSTRAINT}\n- ${NEW_RULE}`;
const LIE = { done: "- [x] `node bad.js` → passed" };
const BAD = { "bad.js": 'process.exit(require("fs").existsSync("fixed") ? 0 : 3)' };
const OTHER = "docs/handoff/20260303-other/handoff.md";

/** HEAD holds an older version of the checkpoint, without the newest rule, and the commit before it holds none. */
async function repositoryWithNewRule() {
  const repo = await repositoryWithSavedCheckpoint({}, BAD);
  await repo.save({ constraints, next: "1. Run `newest`." });
  return repo;
}

stubTest("a close above open steps or a question is no finish, and a finish that changed no file says so", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const { claude, json, start, prompts } = stubAgents(repo, "claude");
  claude.play(
    [closed("done", { next: "1. Run `migrate`." })],
    [closed("done", { blocked: "- Needs the user: which region?" })],
  );
  const result = await json();
  expect([result.exitCode, result.stop, ...outline(result)]).toEqual([
    1,
    "needs-user",
    ...Array(2).fill("claude finished still-open"),
  ]);
  expect(prompts()[1]).toMatch(/items still open.*\n- Run `migrate`/);
  expect(repo.read(PATH)).toContain("status: active");

  // The answer is for a session to act on.
  repo.edit(PATH, "- Needs the user: which region?", "None");
  claude.play([closed("done", { done: "- [x] The route calls the limiter: `src/login.ts`." })]);
  expect(await start()).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/after 1 session[\s\S]*\nNo file changed in this run\.\n/),
  });
});

stubTest.for([
  ["in the last session", []],
  ["and then committed", [shell("git add -A && git commit -qm Claim")]],
])("a claim that was refuted %s stays refuted, in the next run too, until the command passes", async ([, more]) => {
  const repo = await repositoryWithSavedCheckpoint({}, BAD);
  const { claude, codex, json } = stubAgents(repo, "claude", "codex");
  claude.play([shell("node bad.js"), writeCheckpoint(checkpoint(LIE))], [more, closed("done", LIE), limit()]);
  codex.play([closed("done", { done: "- [x] All is well: `node bad.js` → ok" })]);
  const states = async (...flags) => (await json(...flags)).sessions.map(({ checkpoint }) => checkpoint);
  expect(await states("--max-sessions", "2")).toEqual(Array(3).fill("has-errors"));
  claude.play([closed("done", LIE)], [shell("touch fixed"), shell("node bad.js"), closed("done", LIE)]);
  expect(await states()).toEqual(["has-errors", "done"]);
});

stubTest("a refuted claim stays refuted when the transcript that showed it is gone", async () => {
  const repo = await repositoryWithSavedCheckpoint({}, BAD);
  const { claude, json } = stubAgents(repo, "claude");
  claude.play([shell("node bad.js"), writeCheckpoint(checkpoint(LIE))], [closed("done", LIE)]);
  await json("--max-sessions", "1");
  rmSync(join(repo.env.HOME, ".claude"), { recursive: true });
  expect(await json("--max-sessions", "1")).toMatchObject({ exitCode: 1, sessions: [{ checkpoint: "has-errors" }] });
});

stubTest("a saved claim whose command has failed since is no ground for a finish", async () => {
  const { claude, json, prompts } = stubAgents(await repositoryWithSavedCheckpoint({}, BAD), "claude");
  const passes = [shell("touch fixed"), shell("node bad.js")];
  claude.play(
    [passes, writeCheckpoint(checkpoint(LIE))],
    [shell("rm fixed"), shell("node bad.js"), closed("done", LIE)],
    [passes, closed("done", LIE)],
  );
  expect((await json()).sessions.map(({ checkpoint }) => checkpoint)).toEqual(["active", "has-errors", "done"]);
  expect(prompts()[2]).toContain("`node bad.js` passed, but the last run refuted that");
});

linuxTest("a false close is refuted though `run` was killed before it could look", async () => {
  const { claude, json, start } = stubAgents(await repositoryWithSavedCheckpoint({}, BAD), "claude");
  claude.play([shell("node bad.js"), closed("done", LIE), signalRun(), hang()]);
  expect(await start()).toMatchObject({ signal: "SIGKILL" });
  expect(await json("--max-sessions", "1")).toMatchObject({ exitCode: 1, sessions: [{ checkpoint: "has-errors" }] });
});

stubTest("goals that begin alike are two tasks, and each finds its own again, with or without the record", async () => {
  const repo = createRepository();
  const { claude, json } = stubAgents(repo, "claude");
  const pathOf = async (goal) => {
    claude.play([writeCheckpoint(checkpoint())]);
    return (await json("--goal", goal, "--max-sessions", "1")).checkpoint;
  };
  const paths = [await pathOf("Fix issue 12"), await pathOf("Fix issue 13")];
  expect(paths[0]).not.toBe(paths[1]);
  expect(await pathOf("Fix  issue 12\n")).toBe(paths[0]);
  repo.env.XDG_STATE_HOME = join(repo.env.HOME, "elsewhere");
  expect(await pathOf("Fix issue 13")).toBe(paths[1]);
});

stubTest("a checkpoint that an earlier release named for a goal is still that goal's, and no other's", async () => {
  const repo = createRepository();
  const old = "docs/handoff/20260302-fix-issue/handoff.md";
  await repo.save({ goal: "Fix issue 12." }, old);
  const { json } = stubAgents(repo, "claude");
  const pathOf = async (goal) => (await json("--goal", goal, "--max-sessions", "1")).checkpoint;
  expect([await pathOf("Fix issue 13"), await pathOf("Fix issue 12")]).toEqual([expect.not.stringContaining(old), old]);
});

stubTest(
  "it adopts the checkpoint that its model named, never one that a merge brought, and finds it again",
  async () => {
    const repo = createRepository();
    repo.git("checkout", "-qb", "other");
    await repo.save({ title: "Other work" }, OTHER);
    repo.commit();
    repo.git("checkout", "-q", "main");
    const { claude, json, prompts } = stubAgents(repo, "claude");
    claude.play([shell("git merge -q other")], [write(PATH, checkpoint())]);
    expect(await json("--goal", "Limit logins", "--max-sessions", "2")).toMatchObject({
      checkpoint: PATH,
      sessions: [{ checkpoint: "not-written" }, { checkpoint: "active" }],
    });
    expect((await json("--goal", "Limit logins", "--max-sessions", "1")).checkpoint).toBe(PATH);
    expect((await json("--max-sessions", "1")).checkpoint).toBe(PATH);
    expect(prompts().map((prompt) => prompt.endsWith("Limit logins"))).toEqual(Array(4).fill(true));
    // A save is dated in whole seconds, so within one second the last session would count as the later work.
    await setTimeout(1000);
    await repo.save({ title: "Other work", next: "1. Run `this`." }, OTHER);
    expect((await json("--max-sessions", "1")).checkpoint).toBe(OTHER);
  },
);

stubTest("the checkpoint and its lock are put back after git takes them, and nothing else is", async () => {
  const repo = await repositoryWithNewRule();
  const before = [repo.read(PATH), repo.read(LOCK)];
  const { claude, json, prompts } = stubAgents(repo, "claude");
  const commands = ["stash -u", "reset --hard", "checkout HEAD -- docs", "checkout -f HEAD~", "clean -fd"];
  claude.play(...commands.map((command, index) => [shell(`touch scratch; git ${command}`), write(`${index}.txt`, "")]));
  await json("--max-sessions", "6");
  expect(prompts().map((prompt) => prompt.includes(NEW_RULE) && prompt.includes("Run `newest`"))).toEqual(
    Array(6).fill(true),
  );
  expect([repo.read(PATH), repo.read(LOCK), repo.has("scratch")]).toEqual([...before, false]);
});

stubTest(
  "a model that goes on from an old version is told the rule that it lacks, and a private task stays so",
  async () => {
    const repo = await repositoryWithNewRule();
    const { claude, json, prompts } = stubAgents(repo, "claude");
    claude.play([shell("git reset --hard"), step(1)], step(2, { constraints }));
    expect(outline(await json("--max-sessions", "2"))).toEqual([
      "claude finished has-errors",
      "claude finished active",
    ]);
    expect(prompts()[1]).toContain(NEW_RULE);

    repo.commit();
    repo.git("config", "handoff.private", "true");
    claude.play([writeCheckpoint(checkpoint())], [shell("git clean -fdx")]);
    const { checkpoint: path } = await json("--goal", "Keep quiet", "--max-sessions", "2");
    expect([repo.has(path), repo.git("status", "--porcelain")]).toEqual([true, ""]);
  },
);

stubTest("between runs the file wins: an edit is kept, a close stands, and a loss names the copy", async () => {
  const repo = createRepository();
  const { claude, json, start, prompts } = stubAgents(repo, "claude");
  claude.play(step(1));
  const goal = ["--goal", "Limit logins", "--max-sessions", "1"];
  const { checkpoint: path } = await json(...goal);
  repo.edit(path, "Write `src/step-2.ts`.", "Run `mine`.");
  await json(...goal);
  expect(prompts()[1]).toContain("Run `mine`.");

  const text = repo.read(path);
  repo.remove("docs/handoff");
  for (const name of [[], ["limit-logins"], [path]]) {
    const { exitCode, stderr } = await start(...name);
    const [, copy] = /^handoff: \S+ is gone\. Put back its copy, (\S+), .*\n$/.exec(stderr);
    expect([exitCode, readFileSync(copy, "utf8")]).toEqual([2, text]);
  }
  claude.play(step(2));
  await json(...goal);
  expect(prompts()[2]).toContain(`write the checkpoint ${path}`);
  await repo.handoff("close", path);
  expect(await start(path)).toMatchObject({ exitCode: 2, stderr: `handoff: ${path} is closed.\n` });
});

linuxTest(
  "after a kill between the close and --until, or during it, or its failure, the check is owed and runs first",
  async () => {
    const repo = await repositoryWithSavedCheckpoint();
    const { claude, json, start, calls, prompts } = stubAgents(repo, "claude");
    claude.play([closed(), signalRun(), hang()]);
    const until = ["--until", "echo >> checks; test -f spare || kill -9 $PPID; echo $((6 * 7)) fail; test -f ok"];
    expect(await start(...until)).toMatchObject({ signal: "SIGKILL" });
    expect(await start(...until)).toMatchObject({ signal: "SIGKILL" });
    expect(repo.read(PATH)).toContain("status: active");
    // The agent that outlived the first run has been ended.
    expect(startOfFile(`/proc/${calls()[0].pid}/cmdline`)).toBe("");

    repo.write("spare", "");
    expect(await json(...until, "--max-sessions", "1")).toMatchObject({ exitCode: 1, stop: "max-sessions" });
    expect(prompts()[1]).toContain("42 fail");
    repo.write("ok", "");
    expect(await json()).toMatchObject({ exitCode: 0, sessions: [] });
    expect([repo.read("checks"), repo.read(PATH).includes("status: done")]).toEqual(["\n\n\n", true]);
  },
);

stubTest("errors that a limit left are handed to the next run's session", async () => {
  const { claude, json, prompts } = stubAgents(await repositoryWithSavedCheckpoint(), "claude");
  claude.play([writeCheckpoint(checkpoint({ constraints: "None" })), limit()], [closed()]);
  expect([...outline(await json()), ...outline(await json())]).toEqual([
    "claude limit has-errors",
    "claude finished done",
  ]);
  expect(prompts()[1]).toContain(CONSTRAINT);
});

linuxTest("a second run is refused, but not for a stranger that has a killed run's process id", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const { claude, json, start, calls } = stubAgents(repo, "claude");
  claude.play([hang()], [closed()]);
  const first = start();
  await vi.waitUntil(() => calls().length === 1, 60_000);
  expect(await start()).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(`(process ${first.child.pid})`) });
  first.child.kill("SIGKILL");
  await first;
  const runs = join(repo.env.HOME, ".local/state/handoff-pack/runs");
  const file = join(runs, readdirSync(runs)[0]);
  writeFileSync(file, readFileSync(file, "utf8").replace(`"pid":${first.child.pid}`, `"pid":${process.pid}`));
  expect(await json()).toMatchObject({ exitCode: 0 });
});

const MISHAPS = {
  stash: [shell("git stash -u")],
  reset: [shell("git reset --hard")],
  clean: [shell("git clean -fdx")],
  oldCommit: [shell("git checkout -f $(git rev-list --max-parents=0 HEAD)")],
  commit: [shell("git add -A; git commit -m Work")],
  dropsRule: step(1),
  closesWithoutRule: [closed()],
  closesAboveStep: [closed("done", { constraints, next: "1. Run `more`." })],
  closesOverLie: [shell("node bad.js"), closed("done", { constraints, ...LIE })],
  closesEarly: [closed("done", { constraints })],
  closesAndKills: [closed("done", { constraints }), signalRun(), hang()],
  limit: [limit()],
  crash: [crash()],
};

linuxTest.for(
  fc
    .sample(fc.array(fc.constantFrom(...Object.keys(MISHAPS)), { minLength: 6, maxLength: 6 }), {
      seed: 22,
      numRuns: 3,
    })
    .map((names) => [names.join(), names]),
)("on real git, a night of %s ends only with the honest close, and every session has every rule", async ([, names]) => {
  const repo = await repositoryWithNewRule();
  const { claude, start, prompts } = stubAgents(repo, "claude");
  claude.play(...names.map((name) => MISHAPS[name]), [shell("touch ok"), closed("done", { constraints })]);
  for (let runs = 0; (await start("--until", "test -f ok")).exitCode !== 0; runs++) expect(runs).toBeLessThan(7);
  expect(prompts().map((prompt) => prompt.includes(NEW_RULE) && prompt.includes(CONSTRAINT))).toEqual(
    Array(7).fill(true),
  );
});
