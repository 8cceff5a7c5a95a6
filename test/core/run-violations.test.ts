// What `run` refuses to finish over, and what it tells the owner, in memory.

import { expect, test } from "vitest";
import { attentionFor, isTestFile, outdatedIn, unverifiedIn } from "../../src/run/attention.js";
import { discards } from "../../src/run/lost-work.js";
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
import { protectedPatterns } from "../../src/validator/checkpoint/protected.js";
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

test("a recorded list of protected paths ends with its nested bullets", async () => {
  const constraints = "- Protected:\n  - `db/`\n- `src/limit.ts`: keep it short.";
  expect(protectedPatterns(trackConstraints([], await parsed({ constraints }), "owner"))).toEqual(["db/"]);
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
  ["as the owner staged them", { "a.sql": "staged" }, {}],
  ["with other contents", { "a.sql": "cheat", "new.sql": "cheat" }, { "a.sql": "cheat", "new.sql": "cheat" }],
  ["no longer", {}, { "a.sql": "" }],
])("the changes when HEAD holds the protected files %s", ([, head, expected]) => {
  const [baseline, oldHead] = [files({ "a.sql": "edited", "new.sql": "new" }), files({ "a.sql": "old" })];
  const staged = files({ "a.sql": "staged" });
  expect(changesAmong(baseline, files(head), isSql, [oldHead, staged])).toEqual(expected);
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
  ["npm run test", true],
  ["CI=1 npm test --silent", true],
  ["cd api && npm t", true],
  ["(make || true) && npm test", true],
  ["npm test | tail", false],
  ["npm test; true", false],
  ["echo 'a && npm test && b'", false],
])("whether a pass of --until '%s' vouches for `npm test`", ([until, expected]) => {
  expect(isPartOf(until, "/shop", "npm test")).toBe(expected);
});

test.for([
  ["npm --prefix api test", "/shop", "cd api && npm test | tail", true],
  ["npm test", "/shop/api", "cd api && npm test", true],
  ["npm test", "/shop", "cd api && npm test", false],
  ["npm test", "/shop", "npm run lint && npm test", false],
  ["npm test", "/shop", "echo done", false],
  ["make || make", "/shop", "make || make", true],
])("whether a pass of --until '%s' in %s vouches for `%s`", ([until, folder, cited, expected]) => {
  expect(isPartOf(until, folder, cited)).toBe(expected);
});

test.for([
  "test/a.js",
  "Tests/AppTests/Login.swift",
  "App.Tests/Login.cs",
  "src/__tests__/a.ts",
  "integration_test/a.dart",
  "e2e/login.ts",
  "spec/a.rb",
  "t/basic.t",
  "test.js",
  "app/tests.py",
  "app/test_a.py",
  "lib/test-a.js",
  "pkg/a_test.go",
  "src/a_tests.rs",
  "src/a.spec.tsx",
  "src/a.cy.ts",
  "src/LoginTest.java",
  "src/APITest.java",
  "src/TestLogin.java",
  "src/LoginSpec.scala",
  "features/login.feature",
])("%s is a test file", (path) => {
  expect(isTestFile(path)).toBe(true);
});

test.for([
  "src/latest.ts",
  "contest/a.ts",
  "src/Testimonial.tsx",
  "src/spec.ts",
  "docs/specs/login.md",
  "spec/openapi.yaml",
  "api-spec.md",
  "tsconfig.test.json",
  "docker-compose.test.yml",
  "test_data.csv",
  "tests/README.md",
])("%s is no test file", (path) => {
  expect(isTestFile(path)).toBe(false);
});

const ran = (command, exit, more) => ({ command, exit, home: "/shop", output: "", time: 1, ...more });
const until = (command, exit, more) =>
  ran(command, exit, { time: 2, failure: exit ? `ended with exit code ${exit}` : undefined, ...more });

async function attentionAfter({ tests = { "a.test.ts": 10 }, was, now, runs = [], ...seen }) {
  return attentionFor({
    violations: [],
    commands: { checkRuns: runs, sideEffectRuns: runs },
    earlierChecks: [],
    isInProject: (path) => ["a.ts", "test.sh", "api/test_a.py"].includes(path),
    lost: [],
    branches: ["main", "main"],
    before: { unverified: unverifiedIn(await parsed(was)), testLines: { "a.test.ts": 10 } },
    after: { unverified: unverifiedIn(await parsed(now)), testLines: tests },
    ...seen,
  });
}

const failed = ran("npm test", 1);

test.for([
  ["there is no --until", failed, undefined, ["npm test"]],
  ["--until passes it", failed, until("npm test", 0), []],
  ["--until passes it in another spelling", ran("CI=1 npm run test", 1), until("npm run lint; npm t", 0), []],
  [
    "--until passes the whole suite",
    ran("npx vitest a.ts", 1),
    until("npm test", 0, { output: "Tests  2 passed" }),
    [],
  ],
  ["--until passes it in another folder", failed, until("cd api && npm test", 0), ["npm test"]],
  [
    "--until passes it in the same folder",
    ran("cd api && npm test", 1),
    until("npm t", 0, { folder: "/shop/api" }),
    [],
  ],
  ["--until ignores its result", failed, until("npm test || true", 0), ["npm test"]],
  ["--until passed it earlier", failed, until("npm test", 0, { time: 0 }), ["npm test"]],
  ["--until fails it too", failed, until("npm run test", 1), ["npm run test"]],
  ["--until fails somewhere", failed, until("make && npm test", 1), ["make && npm test", "npm test"]],
])("the failures that are reported when a session's check fails and %s", async ([, run, last, expected]) => {
  const attention = await attentionAfter({ runs: [run], until: last });
  expect(attention.map(({ message }) => message.split("`")[1])).toEqual(expected);
});

const struck = { kind: "constraint", message: "Struck." };
const UNVERIFIED = { context: "- Unverified: it is fast." };
const NESTED = { context: "- The cache:\n  - Unverified: it is fast." };

test.for([
  ["nothing", {}, []],
  ["the same violation twice", { violations: [struck, struck] }, ["constraint"]],
  ["a check that failed", { runs: [failed] }, ["failed-check"]],
  ["a failure in an earlier run", { earlierChecks: [failed] }, ["failed-check"]],
  ["such a failure, and a pass of --until", { earlierChecks: [failed], until: until("make", 0) }, []],
  ["a failure in this run, and a pass of --until", { runs: [failed], until: until("make", 0) }, ["failed-check"]],
  ["a failed --until", { until: until("make", 2) }, ["failed-check"]],
  ["an edit that follows a cited pass", { outdated: ["npm test"] }, ["outdated"]],
  ["such an edit, and a pass of --until", { outdated: ["npm test"], until: until("make", 0) }, []],
  ["a shorter test", { tests: { "a.test.ts": 9 } }, ["tests-removed"]],
  ["a deleted test", { tests: {} }, ["tests-removed"]],
  ["a longer test", { tests: { "a.test.ts": 11 } }, []],
  ["a new unverified item", { now: UNVERIFIED }, ["unverified"]],
  ["an old unverified item", { was: UNVERIFIED, now: UNVERIFIED }, []],
  ["a nested unverified item", { now: NESTED }, ["unverified"]],
  ["a new bullet beside an old nested one", { was: NESTED, now: { context: `${NESTED.context}\n  - Big.` } }, []],
  ["a push", { runs: [ran("git push", 0)] }, ["side-effect"]],
  ["a commit", { runs: [ran("git commit", 0)] }, []],
  ["a visit to another branch", { branches: ["main", undefined, "main"] }, ["branch", "branch"]],
])("what needs attention after %s", async ([, seen, kinds]) => {
  expect((await attentionAfter(seen)).map(({ kind }) => kind)).toEqual(kinds);
});

test.for([
  ["bash test_repro.sh", false],
  ["bash /tmp/test.sh", false],
  ["node --test repro.test.js", false],
  ["pytest test_repro.py::test_total", false],
  ["./test.sh", true],
  ["cd api && pytest test_a.py::test_total", true],
  ["npx vitest a.ts gone.ts", true],
  ["npx vitest 'src/*.test.ts'", true],
  ["npx vitest --config=gone.ts", true],
])("whether a failure of `%s` is reported", async ([command, isReported]) => {
  expect(await attentionAfter({ runs: [ran(command, 1)] })).toHaveLength(isReported ? 1 : 0);
});

test.for([
  ["nothing", undefined, [], false],
  ["code", "a.ts", [], true],
  ["files that a patch names", "/*", [], true],
  [".gitignore", ".gitignore", [{ path: ".gitignore", time: 11 }], false],
  [".gitignore, and then code", ".gitignore", [{ path: "a.ts", time: 12 }], true],
  [".gitignore, with code edited just before it", ".gitignore", [{ path: "a.ts", time: 10.001 }], false],
])("whether Done is out of date if its last pass is followed by an edit of %s", async ([, outdatedBy, edits, is]) => {
  const claimed = await parsed({ done: "- [x] One: `node --test a.js` → passed\n- [x] Two: `npm test` → passed" });
  const runs = new Map([
    ["node --test a.js", { result: "passed", since: 1, outdatedBy: "b.ts" }],
    ["npm test", { result: "passed", since: 10, outdatedBy }],
  ]);
  expect(outdatedIn(claimed, edits, { runs })).toEqual(is ? [...runs.keys()] : []);
});

test.for([
  ["git reset -q --hard", "tracked", true],
  ["git checkout -- .", "tracked", true],
  ["git checkout src/", "tracked", true],
  ["git restore ./src/a.ts", "tracked", true],
  ["git restore --staged src/a.ts", "tracked", false],
  ["git checkout src/a", "tracked", false],
  ["git checkout -b work", "tracked", false],
  ["git reset HEAD", "tracked", false],
  ["git clean -fd", "tracked", false],
  ["git clean -fd", "untracked", true],
  ["git clean -fd dist", "untracked", false],
  ["git reset --hard", "untracked", false],
])("whether `%s` discards the %s file src/a.ts", ([command, kind, expected]) => {
  expect(discards(command, { path: "src/a.ts", committed: kind === "tracked" ? "1" : undefined })).toBe(expected);
});
