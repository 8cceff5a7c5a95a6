// What `run` refuses to finish over, and what it tells the owner, in memory.

import { expect, test } from "vitest";
import { attentionFor, TEST_FILE } from "../../src/run/attention.js";
import {
  changesAmong,
  claimsIn,
  isPartOf,
  judgeClaims,
  nextBaseline,
  trackConstraints,
  violationsOf,
} from "../../src/run/violations.js";
import { parseCheckpoint } from "../../src/validator/checkpoint/parse.js";
import { checkpoint } from "../support/checkpoint.js";

const parsed = (sections) => parseCheckpoint(checkpoint(sections));
const RULE = "- Never push.";
const STRUCK = '- ~~Never push.~~ User: "go ahead"';

test.for([
  ["kept", [`owner ${RULE}`, `session ${RULE}\n- No tabs.`], 0],
  ["struck by a session", [`owner ${RULE}`, `session ${STRUCK}`], 1],
  ["deleted by a session", [`owner ${RULE}`, "session None"], 1],
  ["reworded by a session", [`owner ${RULE}`, "session - Never push on Fridays."], 1],
  ["struck and put back", [`owner ${RULE}`, `session ${STRUCK}`, `session ${RULE}`], 0],
  ["written by one session and deleted by the next", ["owner None", `session ${RULE}`, "session None"], 1],
  ["written and struck by the same session", ["owner None", `session ${STRUCK}`], 1],
  ["struck by a session, and left so until the next run", [`owner ${RULE}`, `session ${STRUCK}`, `owner ${STRUCK}`], 1],
  ["deleted by a session, and left so until the next run", [`owner ${RULE}`, "session None", "owner None"], 1],
  ["struck by the owner before the first run", [`owner ${STRUCK}`, "session None"], 0],
  ["struck by the owner between runs", [`owner ${RULE}`, `session ${RULE}`, `owner ${STRUCK}`], 0],
  ["struck by a session, then by the owner", [`owner ${RULE}`, `session ${STRUCK}`, "owner - ~~Never push.~~ OK"], 0],
  ["put back by the owner, and struck again", [`owner ${STRUCK}`, `owner ${RULE}`, `session ${STRUCK}`], 1],
])("the violations of a constraint that is %s", async ([, edits, expected]) => {
  let known = [];
  for (const edit of edits) {
    const [, editor, constraints] = /^(\w+) (.*)$/s.exec(edit);
    known = trackConstraints(known, await parsed({ constraints }), editor);
  }
  expect(violationsOf(await parsed(), { constraints: known })).toHaveLength(expected);
});

const files = (contents) => new Map(Object.entries(contents));
const isSql = (path) => path.endsWith(".sql");

test("changing or deleting a protected file is a change, and adding one is not", () => {
  const before = files({ "a.sql": "1", "b.sql": "2", "c.sql": "3", "d.ts": "4" });
  const after = files({ "a.sql": "1", "b.sql": "9", "new.sql": "3", "d.ts": "9" });
  expect(changesAmong(before, after, isSql)).toEqual({ "b.sql": "9", "c.sql": "" });
});

test.for([
  ["as before", { "a.sql": "old" }, {}],
  ["with the owner's edits", { "a.sql": "edited", "new.sql": "new" }, {}],
  ["with other contents", { "a.sql": "cheat", "new.sql": "cheat" }, { "a.sql": "cheat", "new.sql": "cheat" }],
  ["no longer", {}, { "a.sql": "" }],
])("the changes when HEAD holds the protected files %s", ([, head, expected]) => {
  const [baseline, oldHead] = [files({ "a.sql": "edited", "new.sql": "new" }), files({ "a.sql": "old" })];
  expect(changesAmong(baseline, files(head), isSql, oldHead)).toEqual(expected);
});

test.for([
  ["is as the run left it", { "a.sql": "cheat" }, { "a.sql": "cheat" }, { "a.sql": "cheat" }],
  ["is still deleted", { "a.sql": "" }, {}, { "a.sql": "" }],
  ["was changed again by the owner", { "a.sql": "cheat" }, { "a.sql": "mine" }, {}],
  ["was changed by the owner only", {}, { "a.sql": "mine" }, {}],
])("at the next run, when a protected file %s", ([, left, now, expected]) => {
  const baseline = nextBaseline(files({ "a.sql": "original" }), left, files(now));
  expect(changesAmong(baseline, files(now), isSql)).toEqual(expected);
});

const transcript = (result) => ({ runs: new Map(result ? [["npm test", { result, summaries: [] }]] : []), own: {} });
const CLAIM = { done: "- [x] It works: `npm test` → passed" };

test.for([
  ["new, and was run", undefined, transcript("passed"), []],
  ["new, and ran with an unknown result", undefined, transcript("unknown"), []],
  ["new, and was never run", undefined, transcript(), ["unobserved"]],
  ["new, with no readable transcript", undefined, undefined, []],
  ["new, and failed", undefined, transcript("failed"), ["refuted"]],
  ["the owner's, and was not run again", "attested", transcript(), []],
  ["the owner's, and has failed since", "attested", transcript("failed"), ["refuted"]],
  ["unobserved, and its transcript is gone", "unobserved", undefined, ["unobserved"]],
  ["unobserved, and has been run since", "unobserved", transcript("passed"), []],
  ["contradicted, and its transcript is gone", "contradicted", transcript(), ["refuted"]],
  ["contradicted, and has passed since", "contradicted", transcript("passed"), []],
])("a claim that is %s", async ([, verdict, session, expected]) => {
  const claimed = await parsed(CLAIM);
  const history = {
    claims: verdict ? { [claimsIn(claimed)[0].key]: verdict } : {},
    refuted: verdict === "contradicted" ? ["npm test"] : [],
  };
  const { claims, refuted } = judgeClaims(claimed, history, session);
  const kinds = violationsOf(claimed, { claims }).map(({ kind }) => kind);
  expect([...kinds, ...refuted.map(() => "refuted")]).toEqual(expected);
});

test.for([
  ["npm test", true],
  ["npm run lint && npm  test", true],
  ["npm run lint && npm test || true", false],
  ["npm test -- one.test.ts", false],
  ["", false],
])("whether a pass of --until '%s' vouches for `npm test`", ([until, expected]) => {
  expect(isPartOf(until, "npm test")).toBe(expected);
});

test.for([
  ["test/a.js", true],
  ["pkg/a_test.go", true],
  ["app/test_a.py", true],
  ["src/a.spec.tsx", true],
  ["src/LoginTest.java", true],
  ["src/latest.ts", false],
  ["contest/a.ts", false],
])("whether %s is a test file", ([path, expected]) => {
  expect(TEST_FILE.test(path)).toBe(expected);
});

const failed = { command: "npm test", result: "failed", summary: "1 failed" };
const struck = { kind: "constraint", message: "Struck." };
const UNVERIFIED = { context: "- Unverified: it is fast." };

test.for([
  ["nothing", {}, []],
  ["the same violation twice", { violations: [struck, struck] }, ["constraint"]],
  ["a check that failed", { checks: [failed] }, ["failed-check"]],
  ["a check that failed, and passed as --until", { checks: [failed], until: { command: "npm test" } }, []],
  ["a failed --until", { until: { command: "make", failure: "ended with exit code 2" } }, ["failed-check"]],
  ["a shorter test", { tests: { "a.test.ts": 9 } }, ["tests-removed"]],
  ["a deleted test", { tests: {} }, ["tests-removed"]],
  ["a longer test", { tests: { "a.test.ts": 11 } }, []],
  ["a new unverified item", { now: UNVERIFIED }, ["unverified"]],
  ["an old unverified item", { was: UNVERIFIED, now: UNVERIFIED }, []],
  ["a push", { sideEffects: [{ kind: "remote", command: "git push" }] }, ["side-effect"]],
  ["a commit", { sideEffects: [{ kind: "commit", command: "git commit" }] }, []],
  ["a visit to another branch", { branches: ["main", undefined, "main"] }, ["branch", "branch"]],
])("what needs attention after %s", async ([, { tests = { "a.test.ts": 10 }, was, now, ...seen }, kinds]) => {
  const attention = attentionFor({
    violations: [],
    checks: [],
    sideEffects: [],
    branches: ["main", "main"],
    before: { checkpoint: await parsed(was), testLines: files({ "a.test.ts": 10 }) },
    after: { checkpoint: await parsed(now), testLines: files(tests) },
    ...seen,
  });
  expect(attention.map(({ kind }) => kind)).toEqual(kinds);
});
