// How one command of a shell line ended. The exit code decides where it speaks for that command, and else the runner's
// own summary. This file and the shell parser are loaded only when there is a run to judge.

import { cleanLineEnds, printable } from "../base/text.js";
import type { Step } from "../shell/parse.js";
import { FILTERS, isQuestion, isQuiet, isSetup, SETUP_FAILED } from "../shell/programs.js";
import { isRunner, isSilentRunner, summariesOf } from "../shell/runners.js";
import type { RunnerSummary, RunOutcome } from "../validator/evidence/session.js";
import type { Run } from "./events.js";

/** `targets` are the steps of `line` that are asked about: one, or those of a cited chain. */
export function outcomeOf(targets: Step[], line: Step[], run: Run): RunOutcome {
  if (run.isUnfinished) return { result: "unknown", summaries: [] };
  const output = printable(cleanLineEnds(run.output.slice(-200_000)));
  const each = targets.map((step) => outcomeOfStep(step, line, { ...run, output }, targets));
  const results = each.map(({ result }) => result);
  const result = (["failed", "skipped", "unknown"] as const).find((worst) => results.includes(worst)) ?? "passed";
  return { result, summaries: each.flatMap(({ summaries }) => summaries) };
}

function outcomeOfStep(step: Step, line: Step[], { exit, output: all }: Run, targets: Step[]): RunOutcome {
  const { output, rivals } = shareOf(step, line, all);
  const printedBy = (by: Step): RunnerSummary[] => summariesOf(by.words, output);
  const theirs = rivals.flatMap(printedBy);
  const summaries = printedBy(step).filter(({ end }) => !theirs.some((other) => other.end === end));
  const outcome = (result: RunOutcome["result"]): RunOutcome => ({ result, summaries });

  if (exit === 0 && step.decidesExit) return outcome("passed");
  if (isQuestion(step.words) || step.isConditional) return outcome("unknown");
  const begun = line.filter((each) => bannerOf(each, all) >= 0);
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
  // `timeout` exits with 124, and a signal with a little over 128. Those say nothing about the code.
  const isVerdict = exit !== undefined && exit !== 0 && !(exit === 124 || (exit > 128 && exit < 160));
  if (isVerdict && step.decidesExit && suspects.every((other) => targets.includes(other))) return outcome("failed");

  const last = summaries.at(-1);
  if (last && !last.ok) return outcome("failed");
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

/** Where a package manager or task runner announced the script that this step runs: `> app@1.0.0 test`, `[test] $`. */
function bannerOf({ words: [program, ...rest] }: Step, output: string): number {
  const name = /^(?:npm|pnpm|mise)$/.test(program ?? "") ? rest.find((word) => word !== "run") : undefined;
  if (!name || !/^\w[\w:-]*$/.test(name)) return -1;
  return output.search(new RegExp(`^(?:> (?:\\S+@\\S* )?${name}(?: /.*)?$|\\[${name}\\] (?:\\$ |ERROR ))`, "m"));
}

/** The part of the output that may be this step's, and the other steps that may have printed in it. */
function shareOf(step: Step, line: Step[], output: string): { output: string; rivals: Step[] } {
  const others = line.filter(
    (other) => other !== step && !other.isFilter && !isQuiet(other.words) && !showsLog(other, step),
  );
  const start = bannerOf(step, output);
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

/** It shows the end of its input, where a failure is reported. */
function keepsAll(filter: string): boolean {
  return /^(?:tail|tee|cat)$/.test(filter);
}

/** `npm test > log; tail log` is a pipe by other means. */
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
  // A script may go on, after a runner that we know, to one that we do not.
  return (
    isRunner(step.words) || (last.counts !== undefined && rest.trim().split("\n").length <= 12) || rest.trim() === ""
  );
}
