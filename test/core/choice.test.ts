// Which checkpoint each purpose takes, in each situation. A is the older of two, B the newer, and "-" means none.

import { describe, expect, test } from "vitest";
import { choose } from "../../src/checkpoint/choose.js";
import { checkpoint, daysAgo, withFrontMatter } from "../support/checkpoint.js";
import { claudeSession, edit, hookContext, prompt, saved, usage } from "../support/claude-transcript.js";
import { copiesOf, copyOf, createRepository } from "../support/repository.js";

const [A, B] = ["a", "b"].map((slug) => `docs/handoff/20260302-${slug}/handoff.md`);
const letterOf = (text) => /20260302-([ab])\//.exec(text ?? "")?.[1].toUpperCase() ?? "-";

const candidate = (path, facts) => ({ path, status: "active", relation: "here", quality: "ok", ...facts });
const inSession = (hints) => ({ isSession: true, ...hints });
const [EDITED, ELSEWHERE] = [{ isEdited: true }, { relation: "elsewhere" }];

// The facts of A and of B, where null means that it does not exist, and then the session's hints.
// With no transcript, the hook briefs a compacted session as a new one. And `resume` takes no hints: it is given the task with
// the latest work as the newest. The tests in a repository, below, show both.
// biome-ignore format: a table
const SITUATIONS = [
  // save, close, resume, start, compacted, recap, recover, autosave
  ["two tasks and no session", "B - B B - B - -", {}, {}],
  ["the older has unsaved edits", "A - B B - B - -", EDITED, {}],
  ["both have unsaved edits", "- - B B - B - -", EDITED, EDITED],
  ["the older has a merge conflict, and the newer is the session's", "A B B B B B B B", { isConflicted: true }, {}, inSession({ own: B })],
  ["the newer is closed", "A A A A - A - -", {}, { status: "done" }],
  ["the newer is of another branch", "A A A A - A - -", {}, ELSEWHERE],
  ["the only one is of another branch", "- - B - - - - -", null, ELSEWHERE],
  ["the newer was saved on the branch that this one began from", "A - A A - A - -", {}, { relation: "moved" }],
  ["the newer was merged", "A - A A - A - -", {}, { relation: "merged" }],
  ["the newer is an autosave", "B - A A - B - -", {}, { isAutosaved: true }],
  ["the only one is an autosave", "B B B - - B - -", null, { isAutosaved: true }],
  ["the newer is half filled in", "B - A A - A - -", {}, { quality: "flawed", isEdited: true }],
  ["the newer is an empty scaffold, and the older is edited", "A - A A - A - -", EDITED, { quality: "unusable", isEdited: true }],
  ["the only one is a month old", "B B B - - B - -", null, { isTooOld: true }],
  ["the older records a file in this folder", "A - A A - A - -", { isNearby: true }, {}],
  ["the newer is a colleague's", "A - A A - A - -", {}, { isByColleague: true }],
  ["the newer is a colleague's, and the older is a month old", "B - B B - B - -", { isTooOld: true }, { isByColleague: true }],
  ["the newer is a side task", "A - A A - A - -", {}, { isSideTask: true }],
  ["a limit cut off the older", "B - B A - B - -", {}, {}, { cutOff: A }],
  ["a limit cut off the older, on another branch", "B B B B - B - -", ELSEWHERE, {}, { cutOff: A }],
  ["the older is edited to leave nothing open", "A A B B - B - -", { isEdited: true, isFinished: true }, {}],
  ["the older is the session's", "A A B A A A A A", {}, {}, inSession({ own: A })],
  ["the older is the session's, which looked at the newer", "A A B A A A A A", {}, {}, inSession({ own: A, loaded: B })],
  ["a session was only given the older", "- - B A A A - A", {}, {}, inSession({ loaded: A })],
  ["a session has no task, and one is left that is unfinished", "B - B B - - - -", null, {}, inSession()],
  ["a session has no checkpoint", "- - B B - - - -", {}, {}, inSession()],
];

test.for(SITUATIONS)("when %s, the purposes take %s", ([, expected, ofA, ofB, hints]) => {
  const candidates = [candidate(B, ofB), ...(ofA ? [candidate(A, ofA)] : [])];
  const taken = Object.keys(PURPOSES).map((purpose) => letterOf(choose(purpose, candidates, hints).path));
  expect(taken.join(" ")).toBe(expected);
});

const briefed = (text) => /^Checkpoint: .*/m.exec(text)?.[0];

/** These two write, so each gets a copy of the repository. */
async function written(repo, ...args) {
  const { stdout } = await copyOf(repo).run([...args, "--format", "json"], { env: { ...repo.env, ...repo.session } });
  return stdout && JSON.parse(stdout).path;
}

const PURPOSES = {
  save: (repo) => written(repo, "save"),
  close: (repo) => written(repo, "close"),
  resume: async (repo) => (await repo.json("resume")).checkpoint,
  start: async (repo) => briefed(await repo.briefing()),
  compacted: async (repo) => briefed(await repo.briefingAfterCompaction(repo.transcript)),
  recap: async (repo) =>
    JSON.parse((await repo.run(["recap", "--format", "json"], { env: repo.session })).stdout).checkpoint,
  recover: async (repo) => (await repo.json("recover")).checkpoint,
  async autosave(repo) {
    const { stdout } = await repo.hook("claude", {
      hook_event_name: "PostToolBatch",
      transcript_path: repo.transcript,
    });
    return /read the checkpoint \S+/.exec(stdout)?.[0];
  },
};

const update = (repo, path, keys) => repo.write(path, withFrontMatter(keys));
const autosave = (repo, path) => repo.write(path.replace("handoff.md", ".gitignore"), "# autosave\n*\n");
const reword = (repo, path) => repo.edit(path, "Limit failed", "Cap failed");

function session(repo, ...records) {
  repo.transcript = claudeSession(repo, "s", ...records, edit(repo.path("docs/auth.md")), usage(190_000));
  repo.session = { CLAUDE_CODE_SESSION_ID: "s" };
}

const loaded = async (repo, request) =>
  session(repo, hookContext((await repo.json("resume", "a")).text), prompt(request));

// The table above is given its facts and hints. These tests show that the commands and the hook find them.
describe("in a repository", () => {
  const twoTasks = copiesOf(async () => {
    const repo = createRepository();
    for (const [path, age] of Object.entries({ [A]: 2, [B]: 1 })) {
      repo.write(path, checkpoint());
      await repo.handoff("save", path);
      update(repo, path, { branch: "main", updated: daysAgo(age) });
    }
    repo.commit("Checkpoints");
    repo.commit("Later");
    return repo;
  });

  // biome-ignore format: a table
  test.for([
    ["a session saved the older and worked on", { save: "A", close: "A", resume: "A", start: "A", compacted: "A", recap: "A", recover: "A", autosave: "A" }, (repo) => session(repo, prompt("Go"), saved(A))],
    ["a session was only given the older", { save: "-", resume: "B", start: "B", compacted: "A" }, (repo) => loaded(repo, "Recolour the logo")],
    ["a session was given the older and told to go on", { resume: "A", start: "A" }, (repo) => loaded(repo, "继续")],
    ["a session has no checkpoint", { compacted: "-", recap: "-" }, (repo) => session(repo, prompt("Recolour the logo"))],
    ["there is no transcript", { compacted: "B", recap: "B" }, () => {}],
    ["the older has unsaved edits", { save: "A" }, (repo) => reword(repo, A)],
    ["the newer is closed", { close: "A" }, (repo) => update(repo, B, { status: "done" })],
    ["the newer is of another branch", { save: "A" }, (repo) => update(repo, B, { branch: "other" })],
    ["the newer is an autosave", { start: "A" }, (repo) => autosave(repo, B)],
    ["the newer is half filled in", { start: "A" }, (repo) => repo.edit(B, "None", "{Say what stops the work}")],
    ["the only one is a month old", { start: "-" }, (repo) => [repo.remove(A), update(repo, B, { updated: daysAgo(30) })]],
    ["the older is edited to leave nothing open", { close: "A" }, (repo) => repo.write(A, withFrontMatter({ updated: daysAgo(2) }, checkpoint({ inProgress: "None", next: "None" })))],
  ])("when %s, the purposes take %j", async ([, expected, arrange]) => {
    const repo = await twoTasks();
    await arrange(repo);
    const taken = {};
    for (const purpose of Object.keys(expected)) taken[purpose] = letterOf(await PURPOSES[purpose](repo));
    expect(taken).toEqual(expected);
  });
});
