import { describe, expect, test } from "vitest";
import { stepsOf } from "../../src/shell/parse.js";
import { summariesOf } from "../../src/shell/runners.js";
import { checkpoint, PATH } from "../support/checkpoint.js";
import { createRepository } from "../support/repository.js";
import { SECRETS } from "../support/secrets.js";
import { failed, passed, piSession, timedOut, touched } from "../support/transcript.js";
import { verdict, verdictsOf } from "../support/verdicts.js";

const GREEN = " Test Files  1 passed (1)\n      Tests  12 passed (12)";
const RED = " Test Files  1 failed (1)\n      Tests  2 failed | 10 passed (12)";
const banner = (script) => `\n> shop@1.0.0 ${script}\n> some-tool\n\n`;

test.for([
  ["after setup", "contradicted", failed("cd src && export CI=1 && source .env && time timeout 60 npm run test")],
  ["in a subshell", "contradicted", failed("(npm test)")],
  ["in bash -c", "contradicted", failed("bash -lc 'npm test'")],
  ["behind pipefail", "contradicted", failed("set -o pipefail; npm test | tail")],
  ["behind set -e", "observed", passed("set -e\nnpm test\ngit status")],
  ["and echoed its exit code", "contradicted", passed('npm test; echo "exit: $?"', "exit: 1")],
  ["and echoed the exit code of tail", "attested", passed('npm test | tail; echo "exit: $?"', "exit: 0")],
  ["into a log that was then shown", "contradicted", passed("npm test > log 2>&1; tail log", RED)],
  ["after a cd that failed", "unobserved", failed("cd nope && npm test", "bash: cd: nope: No such file or directory")],
  ["through head, and passed", "attested", passed("npm test | head", GREEN)],
  ["through head, and failed", "contradicted", passed("npm test | head", RED)],
  [
    "and an unknown step failed after the summary",
    "attested",
    passed("npm test | tail", `${GREEN}\nERROR: coverage is low`),
  ],
  ["beside a script that could have printed the summary", "attested", passed("./e2e.sh; npm test | tail", RED)],
  ["after a linter, which prints no such summary", "contradicted", failed("npx eslint . && npm test", RED)],
  [
    "after another script, and npm announced it",
    "contradicted",
    failed("npm run build && npm test", banner("build") + banner("test")),
  ],
  [
    "before another script, which failed",
    "observed",
    failed("npm test && npm run e2e", banner("test") + banner("e2e") + RED),
  ],
  ["and timed out", "attested", timedOut("npm test", GREEN)],
  ["and was ended by timeout", "attested", failed("timeout 5 npm test", "", 124)],
  ["in the background", "attested", passed("npm test &")],
  ["negated", "attested", passed("! npm test")],
  [
    "and failed, then passed outside the project",
    "contradicted",
    [...failed("npm test"), ...passed("cd /elsewhere && npm test")],
  ],
  ["and failed, then passed for one file", "attested", [...failed("npm test"), ...passed("npm test -- a.test.ts")]],
  ["and passed, then passed for one file", "observed", [...passed("npm test"), ...passed("npm test -- a.test.ts")]],
  ["in a folder that a variable names", "attested", failed("cd $DIR && npm test")],
])("`npm test` is claimed to pass; it ran %s: %s", async ([, expected, entries]) => {
  expect(await verdict("`npm test` → passed", entries)).toBe(expected);
});

test.for([
  ["`cargo test` → ok", "observed", [failed("cargo test"), passed("cargo test --quiet")]],
  ["`pytest` → ok", "contradicted", [failed("uv run python3 -m pytest -q")]],
  ["`go test` → ok", "observed", [passed("go test ./...")]],
  ["`bun test` → ok", "unobserved", [passed("bun run test")]],
  ["`npx tsc --noEmit` → clean", "observed", [passed("npx tsc --noEmit 2>&1 | tail")]],
  ["`cd api && npm test` → ok", "observed", [passed("npm --prefix api test"), failed("cd web && npm test")]],
  ["`cd api && npm test` → ok", "unobserved", [passed("npm test")]],
  ["`npm run build && npm test` → ok", "contradicted", [failed("npm run build && npm test")]],
  ["`npm test` → 2 failed", "contradicted", [passed("npm test")]],
  ["`npm test` → 12 个测试通过", "observed", [passed("npm test", GREEN)]],
  ["`npm test` → 13 个测试通过", "contradicted", [passed("npm test", GREEN)]],
  ["`npm test` → 13/13", "contradicted", [passed("npm test", GREEN)]],
  ["`npm test` → 24 passed", "observed", [passed("npm test", `${GREEN}\n${GREEN}`)]],
  ["`npm test` → 3 new tests pass", "observed", [passed("npm test", GREEN)]],
  ["`npm test` → 1 failed, 11 passed", "contradicted", [failed("npm test", RED)]],
  ["Reproduced: `npm test` → 2 failed", "attested", [failed("npm test", RED), passed("npm test", GREEN)]],
  ["`node cli.js x` → prints an error", "observed", [passed("node cli.js x")]],
])("%s is %s", async ([item, expected, entries]) => {
  expect(await verdict(item, ...entries)).toBe(expected);
});

describe.for([
  ["vitest run", GREEN, RED, 12],
  [
    "jest",
    "Tests:       1 skipped, 12 passed, 13 total",
    "Test Suites: 1 failed, 1 total\nTests:       12 passed, 12 total",
    12,
  ],
  ["mocha", "  12 passing (40ms)", "  10 passing (40ms)\n  2 failing", 12],
  ["node --test", "# pass 12\n# fail 0", "ℹ pass 10\nℹ fail 2", 12],
  ["bun test", " 12 pass\n 1 skip\n 0 fail", " 10 pass\n 2 fail", 12],
  ["biome check", "Checked 3 files in 3ms. No fixes applied.", "Checked 3 files in 3ms.\nFound 2 errors."],
  ["prettier --check .", "All matched files use Prettier code style!", "[warn] Code style issues found in 2 files."],
  ["pytest", "=== 12 passed, 1 warning in 0.31s ===", "=== 2 failed, 10 passed in 0.31s ===", 12],
  ["mypy .", "Success: no issues found in 3 source files", "Found 2 errors in 1 file (checked 3 source files)"],
  ["ruff check", "All checks passed!", "Found 2 errors."],
  ["go test ./...", "ok  \tshop/cart\t0.01s", "--- FAIL: TestCart (0.00s)\nFAIL"],
  ["cargo test", "test result: ok. 12 passed; 0 failed; 0 ignored", "test result: FAILED. 10 passed; 2 failed", 12],
  [
    "./mvnw test",
    "[INFO] Tests run: 13, Failures: 0, Errors: 0, Skipped: 1\n[INFO] BUILD SUCCESS",
    "[INFO] BUILD FAILURE",
    12,
  ],
  ["./gradlew test", "BUILD SUCCESSFUL in 3s", "BUILD FAILED in 3s"],
  [
    "dotnet test",
    "Passed!  - Failed:     0, Passed:    12, Skipped:     0, Total:    12",
    "Failed!  - Failed:     2, Passed:    10, Skipped:     0, Total:    12",
    12,
  ],
  [
    "swift test",
    "Executed 12 tests, with 0 failures (0 unexpected)",
    "Executed 12 tests, with 2 failures (0 unexpected)",
    12,
  ],
  ["mix test", "2 doctests, 10 tests, 0 failures", "12 tests, 1 failure", 12],
  ["bundle exec rspec", "13 examples, 0 failures, 1 pending", "12 examples, 1 failure", 12],
  ["vendor/bin/phpunit", "OK (12 tests, 30 assertions)", "Tests: 12, Assertions: 30, Failures: 2.", 12],
  ["tsc", "", "src/a.ts(1,1): error TS2304: Cannot find name 'x'."],
  ["eslint .", "", "✖ 3 problems (2 errors, 1 warning)"],
  ["make check", "", "make: *** [Makefile:3: check] Error 1"],
  ["pnpm lint", "", " ELIFECYCLE  Command failed with exit code 1."],
])("the summaries of %s", ([command, good, bad, count]) => {
  test.for([command, "just ci"])("are read when `%s` prints them", (line) => {
    const read = (output) => summariesOf(stepsOf(line, "/")[0].words, output);
    expect([read(good).at(-1)?.ok, read(good)[0]?.counts?.passed, read(bad).at(-1).ok]).toEqual([
      good ? true : undefined,
      count,
      false,
    ]);
  });
});

test("a contradiction quotes the summary with its secrets masked, names the folder, and says how to cite another run", async () => {
  const repo = createRepository();
  repo.write(PATH, checkpoint({ done: "- [x] `make` → ok" }));
  const session = piSession(repo, passed("cd src && make | tail", `make: *** [deploy ${SECRETS[0].secret}] Error 1`));
  expect((await repo.findings("--transcript", session))[0].message).toMatch(
    /\(in `src`: "make: \*\*\* \[deploy ‹secret›\] Error 1"\).*`cd api && npm test/,
  );
});

test.for([
  ["a recorded file", "src/login.ts", false],
  ["another file", "src/other.ts", false],
  ["another file, and committed it", "src/other.ts", true],
])("last session's run does not vouch for a new item once the session has edited %s", async ([, path, commits]) => {
  const repo = createRepository();
  await repo.save({ done: "- [x] `npm test` → ok" }, PATH, "--transcript", piSession(repo, passed("npm test")));
  repo.write(path, "changed\n");
  if (commits) repo.commit();
  await repo.save(
    { done: "- [x] New: `npm test` → ok" },
    PATH,
    "--transcript",
    piSession(repo, touched("write", path)),
  );
  expect(verdictsOf(repo)).toEqual(["unobserved"]);
});
