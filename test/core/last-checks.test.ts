import { expect, test } from "vitest";
import { commandResultsOf } from "../../src/session/command-results.js";
import { summarise } from "../../src/session/summary.js";
import { ran, sessionOf } from "../support/command-events.js";

const failuresIn = (...events) =>
  commandResultsOf(summarise(sessionOf(events), "docs/handoff"))
    .checks.filter(({ result }) => result === "failed")
    .map(({ command }) => command);

test.for([
  "./scripts/test.sh",
  "bash scripts/test.sh unit",
  "sh -e run_tests.sh",
  "scripts/lint",
  "./ci-local.sh",
  "./tools/check.py",
  "nox -s unit",
  "tox",
])("a failure of `%s` is a failed check", (command) => {
  expect(failuresIn(ran(command, "", 1))).toEqual([command]);
});

test.for(["./build/server", "./checkout.sh", "./latest.sh", "vim scripts/test.sh", "bash scripts/seed.sh test"])(
  "`%s` is no check",
  (command) => {
    expect(failuresIn(ran(command, "", 1))).toEqual([]);
  },
);

test.for([
  ["bash scripts/test.sh", "./scripts/test.sh", false],
  ["pytest tests/unit/test_a.py", "pytest tests/unit/", false],
  ["pytest tests/test_a.py::test_total", "pytest tests/test_a.py", false],
  ["go test ./cart/tax", "go test ./cart/...", false],
  ["go test ./cart/tax", "go test ./cart", true],
  ["pytest tests/unit2/test_a.py", "pytest tests/unit", true],
  ["pytest tests/unit/test_a.py", "pytest tests/unit -k login", true],
  ["pytest tests/unit", "pytest tests/unit/test_a.py", true],
])("whether a failure of `%s` is shown after `%s` passed: %s", ([failing, passing, isShown]) => {
  expect(failuresIn(ran(failing, "", 1), ran(passing))).toEqual(isShown ? [failing] : []);
});

test("a run on stashed code neither adds a failure nor hides one", () => {
  const baseline = "git stash; npm test | tail; git stash pop";
  expect(failuresIn(ran("npm test"), ran(baseline, "Tests  2 failed (2)"))).toEqual([]);
  expect(failuresIn(ran("npm test", "", 1), ran(baseline, "Tests  2 passed (2)"))).toEqual(["npm test"]);
});
