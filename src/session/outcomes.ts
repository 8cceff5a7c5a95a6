// How one command of a shell line ended. The exit code decides if it belongs to that command. Otherwise the runner's own
// summary decides.

import { cleanLineEnds, printable } from "../base/text.js";
import type { Step } from "../shell/parse.js";
import {
  checksWrappedBy,
  FILTERS,
  INSTALL,
  isCheck,
  isQuestion,
  isQuiet,
  isSetup,
  SETUP_FAILED,
} from "../shell/programs.js";
import { isRunner, isSilentRunner, summariesOf } from "../shell/runners.js";
import { isOutput, isSourceName } from "../validator/evidence/paths.js";
import type { RunnerSummary, RunOutcome } from "../validator/evidence/session.js";
import type { Run } from "./events.js";

/** A task runner continues with its other tasks or workspaces after a failure, so a pass may follow this line. */
const TASK_FAILED = /^mise: ERROR +task failed|^npm: npm (?:error|ERR!) (?:Lifecycle script|command)/;
const NOT_FOUND =
  /command not found: (\S+)$|(?:sh|: \d+|line \d+): (\S+): (?:(?:command )?not found|No such file or directory)$|'(\S+)' is not recognized as.*|: No module named (\S+)$/gm;

/** `targets` are the steps of `line` to judge: a single step, or all the steps of a cited chain such as `a && b`. */
export function outcomeOf(targets: Step[], line: Step[], run: Run): RunOutcome {
  if (run.isUnfinished) return { result: "unknown", summaries: [], doubt: "unfinished" };
  const output = printable(cleanLineEnds(run.output.slice(-200_000)));
  const each = targets.map((step) => outcomeOfStep(step, line, { ...run, output }, targets));
  const results = each.map(({ result }) => result);
  const result = (["failed", "skipped", "unknown"] as const).find((worst) => results.includes(worst)) ?? "passed";
  const doubt = targets.some(({ filters }) => filters.length > 0) ? "piped" : "no-exit-code";
  return { result, summaries: each.flatMap(({ summaries }) => summaries), ...(result === "unknown" && { doubt }) };
}

function outcomeOfStep(step: Step, line: Step[], { exit, output: all }: Run, targets: Step[]): RunOutcome {
  const { output, rivals } = shareOf(step, line, all);
  const printedBy = (by: Step): RunnerSummary[] => summariesOf(by.words, output);
  // A check that is known to have passed did not print a failure.
  const mayHaveFailed = (rival: Step): boolean => !(exit === 0 && rival.decidesExit && isCheck(rival.words));
  const possible = printedBy(step);
  // If the step's output is visible and the only summaries are failures, they are the step's own. Otherwise the step
  // would have printed no result at all, while a command such as `git diff` happened to quote one.
  const isShown = step.files.length === 0 || line.some((other) => showsLog(other, step));
  const showsOnlyFailure =
    isShown && possible.every(({ ok }) => !ok) && possible.some((each) => isTestReport(each, output));
  const theirs = rivals
    .filter((rival) => !(showsOnlyFailure && printsNoTestReport(rival, exit)))
    .flatMap((rival) => printedBy(rival).filter(({ ok }) => ok || mayHaveFailed(rival)));
  const summaries = possible.filter(({ end }) => !theirs.some((other) => other.end === end));
  const outcome = (result: RunOutcome["result"]): RunOutcome => ({ result, summaries });

  const last = summaries.at(-1);
  // A wrapper may exit with 0 although the check inside it failed.
  const isHidden = last?.ok === false && checksWrappedBy(step.words).length > 0;
  if (exit === 0 && step.decidesExit) return outcome(isHidden ? "failed" : "passed");
  if (isQuestion(step.words) || step.isConditional) return outcome("unknown");
  const begun = line.filter((each) => bannerOf(each, all) >= 0 || (last?.ok !== false && hasEchoed(each, line, all)));
  const hasPassed = (each: Step): boolean =>
    each.filters.length === 0 && begun.some((later) => later.after.includes(each) && !later.isConditional);
  if (hasPassed(step) && line.every(({ isConditional }) => !isConditional)) return outcome("passed");
  if (summaries.length === 0 && step.after.some(({ words }) => isSetup(words)) && SETUP_FAILED.test(output))
    return outcome("skipped");
  const echoed = echoedExit(step, output);
  if (echoed !== undefined) return outcome(echoed === 0 ? "passed" : "failed");

  const suspects = line.filter(
    (other) => other.decidesExit && !isSetup(other.words) && !cannotFail(other) && !hasPassed(other),
  );
  // `timeout` exits with 124, and a signal with a little over 128. Neither shows whether the check would pass.
  const isVerdict = exit !== undefined && exit !== 0 && !(exit === 124 || (exit > 128 && exit < 160));
  if (isVerdict && step.decidesExit && suspects.every((other) => targets.includes(other))) return outcome("failed");

  const hasFailedTask = summaries.some(({ text }) => TASK_FAILED.test(`${step.words[0]}: ${text}`));
  if (last ? !last.ok || hasFailedTask : wasNotFound(step, output)) return outcome("failed");
  if (last) return outcome(provesPass(step, line, summaries, output, exit) ? "passed" : "unknown");
  const hasStopped = (earlier: Step): boolean =>
    isRunner(earlier.words) && earlier.filters.length === 0 && printedBy(earlier).at(-1)?.ok === false;
  if (exit && step.after.some(hasStopped)) return outcome("skipped");
  const isSilent = isSilentRunner(step.words) && exit === 0 && output.trim() === "" && step.files.length === 0;
  return outcome(
    isSilent && step.filters.length > 0 && step.filters.every(keepsAll) && !/^go/.test(step.words[0] ?? "")
      ? "passed"
      : "unknown",
  );
}

/** True for an install, a search of source code, and git, unless git shows commit messages or a hook may have failed. */
function printsNoTestReport({ words }: Step, exit: number | undefined): boolean {
  const text = `${words.join(" ")} `;
  if (/^git (?:commit|push|merge|rebase) /.test(text)) return exit === 0;
  if (/^git (?:log|show) /.test(text)) return words.includes("--oneline");
  const mayBeLog = (word: string): boolean => isOutput(word) || (/^\/tmp\/|\.\w+$/.test(word) && !isSourceName(word));
  return INSTALL.test(text) || words[0] === "git" || (/^(?:e?grep|rg) /.test(text) && !words.some(mayBeLog));
}

/** True for a test runner's report, unless its line begins like a line of a diff or of a search's results. */
function isTestReport({ text, end, counts }: RunnerSummary, output: string): boolean {
  const start = output.lastIndexOf("\n", end - text.length) + 1;
  const isQuoted = /^(?:[+-](?!-- )|\S+\.\w+:)/.test(output.slice(start, end));
  return (counts !== undefined || /^[- ]*FAIL/.test(text)) && !isQuoted;
}

/** True if the step is an `echo` whose text, which no other step has, is a line of the output. */
function hasEchoed(step: Step, line: Step[], output: string): boolean {
  const text = step.words[0] === "echo" && step.words.slice(1).join(" ");
  const isUnique = line.every((other) => other === step || other.words.slice(1).join(" ") !== text);
  return Boolean(text && isUnique && output.split("\n").includes(text));
}

/** True if the shell could not find the command, or the tool that the command's script ends with. */
function wasNotFound(step: Step, output: string): boolean {
  const isScriptsTool = /\nsh: .*: (?:command )?not found\s*$/.test(output) && bannerOf(step, output) >= 0;
  return missingProgram(step, output) !== undefined || isScriptsTool;
}

/** The step's program or launcher, as it was typed, if the output says that it was not found. */
export function missingProgram({ written, words }: Step, output: string): string | undefined {
  const names = [...output.matchAll(NOT_FOUND)].map((match) => match.slice(1).find(Boolean));
  return written.slice(0, Math.max(0, written.length - words.length) + 1).find((word) => names.includes(word));
}

/** Where a package manager or task runner announced the script that this step runs: `> app@1.0.0 test`, `[test] $`. */
function bannerOf({ words: [program, ...rest] }: Step, output: string): number {
  const name = /^(?:npm|pnpm|mise)$/.test(program ?? "") ? rest.find((word) => word !== "run") : undefined;
  if (!name || !/^\w[\w:-]*$/.test(name)) return -1;
  return output.search(
    new RegExp(`^(?:> (?:\\S+@\\S* )?${name}(?: /.*)?$|\\[${name}(?::\\S+)?\\] (?:\\$ |ERROR ))`, "m"),
  );
}

/** The part of the output that this step may have printed. `rivals` are the other steps that may have printed there. */
function shareOf(step: Step, line: Step[], output: string): { output: string; rivals: Step[] } {
  const others = line.filter(
    (other) => other !== step && !other.isFilter && !isQuiet(other.words) && !showsLog(other, step),
  );
  // A script that runs in several workspaces has several banners, and the first may have been cut off.
  const start = others.length > 0 ? bannerOf(step, output) : -1;
  const later = others.filter((other) => line.indexOf(other) > line.indexOf(step));
  const end = later[0] ? bannerOf(later[0], output) : -1;
  const isCut = end > start;
  return {
    output: output.slice(Math.max(0, start), isCut ? end : undefined),
    rivals: others.filter((other) => (later.includes(other) ? !isCut : start < 0)),
  };
}

function cannotFail({ isFilter, words }: Step): boolean {
  return isFilter && keepsAll(words[0] ?? "");
}

/** True if the filter shows the end of its input, where a failure is reported. */
function keepsAll(filter: string): boolean {
  return /^(?:tail|tee|cat)$/.test(filter);
}

/** True if the first step shows the second step's log. `npm test > log; tail log` works like a pipe. */
function showsLog({ words }: Step, { files }: Step): boolean {
  return FILTERS.test(words[0] ?? "") && files.some((file) => words.includes(file));
}

function echoedExit({ echoesExit }: Step, output: string): number | undefined {
  const [before = "", after = ""] = echoesExit?.split("$?") ?? [];
  const codes = output
    .split("\n")
    .filter((line) => echoesExit && line.startsWith(before) && line.endsWith(after))
    .map((line) => line.slice(before.length, line.length - after.length))
    .filter((code) => /^\d{1,3}$/.test(code));
  return codes.length === 1 ? Number(codes[0]) : undefined;
}

function provesPass(
  step: Step,
  line: Step[],
  summaries: RunnerSummary[],
  output: string,
  exit: number | undefined,
): boolean {
  const last = summaries.at(-1);
  if (!last || summaries.some(({ ok }) => !ok) || (exit && step.decidesExit && line.at(-1) === step)) return false;
  const filters = [...step.filters, ...line.flatMap((other) => (showsLog(other, step) ? (other.words[0] ?? []) : []))];
  if (!filters.every(keepsAll)) return false;
  const rest = output.slice(last.end);
  if (/\b(?:error|ERR|fail(?:ed|ure)?|panic|not met|not reached)\b/i.test(rest)) return false;
  // After a runner that we know, a script may start a runner that we do not know.
  return (
    isRunner(step.words) || (last.counts !== undefined && rest.trim().split("\n").length <= 12) || rest.trim() === ""
  );
}
