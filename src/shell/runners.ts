// The summaries that test runners, linters and build tools print when they finish. The patterns are not anchored to the
// start of a line, because monorepo tools put a package's name there.

import type { RunnerSummary } from "../validator/evidence/session.js";

interface Runner {
  /** Matches the commands that start this runner directly. Other commands, such as `npm test`, may start any runner. */
  is?: RegExp;
  /** Lines with counts of tests, which say by themselves whether any failed. */
  tally?: RegExp;
  pass?: RegExp;
  fail?: RegExp;
  /** A line about one problem. It counts only where a filter such as `grep` has removed every summary. */
  problem?: RegExp;
  /** The runner prints nothing when it passes. */
  isSilent?: true;
}

// biome-ignore format: one runner a line
const RUNNERS: Runner[] = [
  { is: /^vitest/, tally: /\bTests {2,}\d+ (?:passed|failed).*/g, fail: /\bTest Files {2,}\d+ failed.*(?:\n.*)?|\bErrors {2,}\d+ errors?|No test files found, exiting with code 1/g, problem: /^ FAIL {2}\S+.*/gm },
  { is: /^jest/, tally: /\bTests: +\d+ \w+, .*\d+ total/g, fail: /\bTest Suites: +\d+ failed.*(?:\n.*)?|Jest: .* threshold .* not met/g, problem: /^FAIL \S+\.[cm]?[jt]sx?\b.*/gm },
  { is: /^mocha/, tally: /\b\d+ passing \(\d+m?s?\)(?:\n.*\d+ pending)?(?:\n.*\d+ failing)?/g },
  { is: /^playwright/, tally: /(?<= {2})\d+ passed \([\d.]+(?:ms|s|m)\)/g, fail: /^ {2}\d+ failed\n(?:.*\n){1,40}? {2}\d+ passed.*|^ {2}\d+ failed$/gm },
  { is: /^(?:node --test|tape?\b)/, tally: /[#ℹ] pass +\d+\n(?:.*[#ℹ] fail +\d+|\n# ok\b)/g, fail: /✖ failing tests:|# fail +[1-9]\d*$/gm },
  { is: /^bun test/, tally: /\b\d+ pass\n(?:.*\d+ (?:skip|todo|filtered out)\n)*.*\b\d+ fail\b(?:\n.*\b\d+ errors?$)?/gm, fail: /\b[1-9]\d* fail$/gm, problem: /^\(fail\) .*/gm },
  { is: /^deno test/, tally: /\b(?:ok|FAILED) \| \d+ passed.*/g },
  { is: /^(?:vue-)?ts(?:c|go)\b/, fail: /\berror TS\d+:.*|\bFound [1-9]\d* errors?(?: in .*|\.$)/gm, isSilent: true },
  { is: /^eslint/, fail: /✖ \d+ problems? \([1-9]\d* errors?.*|ESLint found too many warnings/g, isSilent: true, problem: /^ +\d+:\d+ {2,}error {2,}.*/gm },
  { is: /^(?:@biomejs\/)?biome/, pass: /\bChecked \d+ files? in .*/g, fail: /\bFound [1-9]\d* errors?\.|Some errors were emitted/g },
  { is: /^prettier/, pass: /All matched files use Prettier code style!/g, fail: /Code style issues (?:were )?found in.*/g },
  { is: /^(?:vite|next) build/, pass: /✓ built in \d.*/g, fail: /error during build:|Failed to compile\./g },
  { is: /^pytest/, tally: /\b\d+ (?:passed|failed|errors?)(?:, \d+ \w+)* in [\d.]+ ?s/g, problem: /^(?:FAILED|ERROR) \S+\.py(?:::| - ).*/gm },
  { is: /^unittest/, pass: /\bRan [1-9]\d* tests? in \S+\s+OK\b.*/g, fail: /\bFAILED \((?:failures|errors)=\d.*/g },
  { is: /^mypy/, pass: /Success: no issues found.*/g, fail: /\bFound \d+ errors? in \d+ files?.*/g, problem: /^\S+\.pyi?:\d+: error: .*/gm },
  { is: /^(?:based)?pyright/, pass: /\b0 errors, \d+ warnings?, \d+ \w+/g, fail: /\b[1-9]\d* errors?, \d+ warnings?, \d+ (?:info|note)\w*/g, problem: /\.pyi?:\d+:\d+ - error: .*/g },
  { is: /^ruff/, pass: /All checks passed!|\d+ files? already formatted|\(\d+ fixed, 0 remaining\)/g, fail: /\bFound [1-9]\d* errors?(?:\.| \(\d+ fixed, [1-9].*)|\d+ files? would be reformatted.*/g },
  { is: /^black/, pass: /\d+ files? would be left unchanged/g, fail: /\d+ files? would be reformatted.*/g },
  { is: /^go test/, pass: /(?<=^|\] )ok\s+\S+\s+(?:[\d.]+s|\(cached\))(?!.*no tests to run).*/gm, fail: /(?<=^|\] )FAIL(?:\t.*|$)|--- FAIL: .*/gm },
  { is: /^go (?:build|vet)/, fail: /^# \S+\n(?:vet: )?\S+\.go:\d+:\d+: .*/gm, isSilent: true },
  { is: /^golangci-lint/, pass: /\b0 issues\./g, fail: /\b[1-9]\d* issues?:$/gm, problem: /^\S+\.go:\d+:\d+: .* \(\w+\)$/gm },
  { is: /^cargo (?:test|nextest)/, tally: /\btest result: \w+\. \d+ passed; \d+ failed|\b\d+ tests? run: \d+ passed.*/g, fail: /\berror: (?:could not compile|test failed|test run failed|\d+ targets? failed).*|\berror\[E\d+\].*/g, problem: /^test \S+ \.\.\. FAILED$/gm },
  { is: /^cargo (?:build|check|clippy)/, pass: /\bFinished .* target\(s\) in .*(?=\s*$)/g, fail: /\berror: could not compile.*|\berror\[E\d+\].*/g },
  { is: /^mvn/, tally: /\bTests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+$/gm, pass: /\bBUILD SUCCESS\b/g, fail: /\bBUILD FAILURE\b|\[ERROR\] Failed to execute goal/g },
  { is: /^gradle/, pass: /\bBUILD SUCCESSFUL in .*/g, fail: /\bBUILD FAILED in .*|FAILURE: Build failed.*/g },
  { is: /^dotnet/, tally: /\b(?:Passed|Failed)! +- Failed: +\d+, Passed: +\d+.*?Total: +\d+|Test summary: total: \d+, failed: \d+/g, fail: /\bBuild FAILED\.|: error (?:CS|MSB|NU)\d+.*/g },
  { is: /^dotnet build/, pass: /\bBuild succeeded\b.*/g },
  { is: /^(?:swift|xcodebuild)/, tally: /\bExecuted [1-9]\d* tests?, with .*?\d+ failures?|\bTest run with \d+ tests? .*passed/g, pass: /\*\* (?:BUILD|TEST) SUCCEEDED \*\*|Build complete!(?=.*\s*$)/g, fail: /\*\* (?:BUILD|TEST) FAILED \*\*|\bTest run with .* failed.*|\.swift:\d+:\d+: error: .*/g },
  { is: /^mix test/, tally: /(?:\b\d+ (?:doctests?|propert\w+|features?|tests?), )+\d+ failures?.*/g, problem: /^ +\d+\) test .* \([A-Z][\w.]+\)$/gm },
  { is: /^mix /, fail: /== Compilation error in file.*|Compilation failed due to warnings.*|\*\* \((?:Mix|CompileError)\) .*/g },
  { is: /^mix credo/, pass: /mods\/funs, found no issues/g, fail: /mods\/funs, found \d.*/g, problem: /^┃ \[[CFRW]\] [↑↗→↘↓] .*/gm },
  { is: /^mix dialyzer/, pass: /done \(passed successfully\)/g, fail: /done \(warnings were emitted\)|Halting VM with exit status [1-9]/g, problem: /^\S+\.ex:\d+(?::\d+)?:[a-z_]+\b.*/gm },
  { is: /^rspec/, tally: /\b\d+ examples?, \d+ failures?.*/g, problem: /^rspec \.\/\S+:\d+ # .*/gm },
  { is: /^(?:rake|rails) test/, tally: /\b\d+ runs, \d+ assertions, \d+ failures, \d+ errors.*/g },
  { is: /^rubocop/, pass: /inspected, no offenses detected/g, fail: /inspected, \d+ offenses? detected(?!, \d+ offenses? corrected)/g },
  { is: /^(?:phpunit|pest)/, tally: /\bOK \(\d+ tests?, \d+ assertions?\)|\bTests: \d+, Assertions: \d+.*|\bTests: {2,}\d+ \w+.*assertions\)/g },
  { is: /^ctest/, pass: /\b100% tests passed.*/g, fail: /% tests passed, [1-9]\d* tests failed.*/g },
  { is: /^(?:flutter|dart) test/, pass: /\+\d+.*: All tests passed!/g, fail: /: Some tests failed\./g },
  // make, and the package managers and task runners that report a script's failure.
  { fail: /\bg?make(?:\[\d+\])?: \*\*\* .*|\bnpm (?:error|ERR!) (?:Lifecycle script|code (?:ELIFECYCLE|\d)|Missing script|Test failed|command (?:failed|sh -c)).*|\bELIFECYCLE\b.*|\bERR_PNPM_\w+.*|\berror Command failed with exit code.*|\berror: script ".*" exited with code.*|\bERROR +(?:task failed|run failed).*|\berror: [Rr]ecipe `.*` failed.*|\bnox > (?:Session \S+|\* \S+:) failed.*|\btask: Failed to run task.*|^\W*(?:[Ee]rror:? )?[Tt]ask (?:["'`]\S+ )?failed(?: with (?:exit )?code \d+)?\.?$|\bRunning targets? .* failed$|^rake aborted!|\bScript .* returned with error code \d+|\bevaluation failed :\(/gm },
];

/** The source of a pattern that finds a runner's name anywhere in a line. */
export const RUNNER_NAMES = RUNNERS.flatMap(({ is }) => is?.source.slice(1) ?? []).join("|");

function runnersOf(words: string[]): Runner[] {
  const text = `${words.slice(0, 3).join(" ")} `;
  return RUNNERS.filter(({ is }) => is?.test(text));
}

export function isRunner(words: string[]): boolean {
  return runnersOf(words).length > 0;
}

export function isSilentRunner(words: string[]): boolean {
  return runnersOf(words).some(({ isSilent }) => isSilent);
}

/** The summaries in `output` that this command could have printed, in their order. */
export function summariesOf(words: string[], output: string): RunnerSummary[] {
  const found = (
    pattern: RegExp | undefined,
    read: (text: string) => Pick<RunnerSummary, "ok" | "counts">,
  ): RunnerSummary[] =>
    [...(pattern ? output.matchAll(pattern) : [])].map(({ 0: text, index }) => ({
      text,
      end: index + text.length,
      ...read(text),
    }));
  const runners = isRunner(words) ? runnersOf(words) : RUNNERS;
  const summaries = runners
    .flatMap(({ tally, pass, fail }) => [
      ...found(tally, readTally),
      ...found(pass, () => ({ ok: true })),
      ...found(fail, () => ({ ok: false })),
    ])
    .sort((a, b) => a.end - b.end || Number(b.ok) - Number(a.ok));
  return summaries.length > 0 ? summaries : runners.flatMap(({ problem }) => found(problem, () => ({ ok: false })));
}

function readTally(text: string): Pick<RunnerSummary, "ok" | "counts"> {
  // Runners write either "12 passed" or "Passed: 12".
  const sum = (names: string): number | undefined => {
    const all = [...text.matchAll(new RegExp(`(\\d+) (?:${names})\\b(?!:)|\\b(?:${names}):? +(\\d+)(?! [a-z])`, "gi"))];
    return all.length > 0 ? all.reduce((total, [, before, after]) => total + Number(before ?? after), 0) : undefined;
  };
  const failed = sum("fail(?:ed|ing|ures?)?|errors?|invalid") ?? 0;
  const skipped = sum("skip(?:ped|s)?|pending|excluded|todo") ?? 0;
  const total = sum("total") ?? sum("tests run|(?:doc)?tests?|examples?|runs|propert\\w+|features?");
  const passed = sum("pass(?:ed|ing)?") ?? (total ?? 0) - failed - skipped;
  const whole = [total ?? passed + skipped, sum("tests?") ?? passed];
  return { ok: failed === 0, counts: { passed, failed, whole } };
}
