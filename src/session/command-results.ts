// What a session's commands did: the last result of each check, and the side effects.

import { posix } from "node:path";
import { baselinesIn } from "../shell/baseline.js";
import { classify } from "../shell/classify.js";
import type { Step } from "../shell/parse.js";
import { compareCommands, isQuestion, isSetup } from "../shell/programs.js";
import { isRunner, summariesOf } from "../shell/runners.js";
import type { SideEffectKind } from "../shell/side-effects.js";
import type { RunnerSummary } from "../validator/evidence/session.js";
import type { CommandRecord, RecordedRun } from "./commands.js";
import { outcomeOf } from "./outcomes.js";

export interface Check {
  command: string;
  /** The command's plain spelling, without any wrapper. */
  words: string[];
  /** Empty for the folder where the session began. */
  folder: string;
  result: "passed" | "failed" | "unknown";
  summary?: string;
  /** The output and the exit code of the check's whole line. */
  output: string;
  exit?: number;
  time: number;
}

export interface SideEffect {
  /** One command of a shell line, or an MCP tool's call. */
  command: string;
  /** `remote` is outside this machine: a push, a deployment, ssh, a cloud account or an MCP tool. */
  kind: SideEffectKind;
  /** A commit's subject. */
  subject?: string;
  /** The command may have failed, or may not have run. */
  isUncertain?: boolean;
  time: number;
}

export interface CommandResults {
  /** The last result of each check, newest first. A check is left out if a later pass covers it. */
  checks: Check[];
  /** The side effects, newest first. */
  sideEffects: SideEffect[];
}

export function commandResultsOf({ checkRuns, sideEffectRuns }: CommandRecord): CommandResults {
  return { checks: lastChecks(checkRuns), sideEffects: sideEffectsIn(sideEffectRuns) };
}

/** Newest first. */
export function sideEffectsIn(runs: RecordedRun[]): SideEffect[] {
  return runs.flatMap(sideEffectsOf).reverse();
}

function sideEffectsOf(run: RecordedRun): SideEffect[] {
  const { command, folder, home, isUnfinished, isFailed, isTool, time } = run;
  if (isTool) return [{ command, kind: "remote", isUncertain: isFailed ?? isUnfinished, time }];
  const hereDocuments = command.matchAll(/^(?=.*\bcommit\b)(?=.*(?:-[a-z]*F|--file)[ =]?-\s)(?=.*<<).*\n\s*(.+)/gm);
  return classify(command, folder ?? home).flatMap(({ step, sideEffect: kind }) => {
    const isInScratchFolder = /^(?:\/private)?\/(?:tmp|var\/folders)\b/.test(folderOf(step, home));
    if (!kind || (kind !== "remote" && isInScratchFolder)) return [];
    const subject = kind === "commit" ? subjectOf(step, hereDocuments) : undefined;
    return { command: asTyped(step), kind, subject, isUncertain: isUncertain(step, subject, run), time };
  });
}

const FAILURE =
  /(?:^\W*(?:remote: )?(?:error|fatal)|\b(?:(?<!\b0 )failed|rejected|denied|not found|no(?:thing| changes)(?: added)? to commit))\b(?![./-]\w)/im;
/** The lines in which `git commit` and `git log` repeat a commit's message, which may have any words. */
const COMMIT_MESSAGE =
  /^(?:\[.* [\da-f]{7,}\]|[* ]*[\da-f]{7,}) .*|^commit [\da-f]{7,}.*(?:\n(?:Author:|Date:|Merge:| {4}|$).*)*/gm;
const PUSHED = /^ *(?:\+? ?\w+\.{2,3}\w+|\* \[new \w+\]) +\S+ -> (?!origin\/)|^Everything up-to-date/m;

/** The exit code decides if it belongs to the command. After a pipe or a `;`, only the output can tell. */
function isUncertain(step: Step, subject: string | undefined, { exit, output, isUnfinished }: RecordedRun): boolean {
  if (isUnfinished) return true;
  if (exit === 0 && step.decidesExit) return false;
  const isPushed = step.words[1] === "push" && PUSHED.test(output) && !/rejected\]|failed to push/.test(output);
  const isCommitted = subject
    ? output.includes(`] ${subject}`)
    : step.words[1] === "commit" && /^\[.* [\da-f]{7,}\] /m.test(output);
  if (isPushed || isCommitted) return false;
  if (step.isConditional || (exit && step.decidesExit)) return true;
  const isKnownToHavePassed = ({ decidesExit }: Step): boolean => decidesExit && !exit;
  const mayNotHaveRun = step.after.some((earlier) => mayFailSilently(earlier) && !isKnownToHavePassed(earlier));
  return mayNotHaveRun || FAILURE.test(output.replace(COMMIT_MESSAGE, ""));
}

/** Whether a step could end a chain of `&&` without a known error message. Of a pipeline, only the last step can. */
function mayFailSilently({ words, filters, isFilter }: Step): boolean {
  return filters.length === 0 && (isQuestion(words) || !(isSetup(words) || isFilter || words[0] === "git"));
}

/** The first line of a commit's message, which follows `-m` or is the next of the line's here-documents. */
function subjectOf({ written }: Step, hereDocuments: Iterator<RegExpMatchArray>): string | undefined {
  const args = written.join("\0");
  if (/\0(?:-[a-z]*F|--file)[\0=]?-(?:\0|$)/.test(args)) return hereDocuments.next().value?.[1]?.trim();
  return /\0(?:-[a-z]*?m\0?|--message[\0=])(?:\$\(cat\b.*)?\s*([^\n\0]+)/.exec(args)?.[1]?.trim();
}

function asTyped({ written }: Step): string {
  return written.map((word) => (/\s/.test(word) ? `'${word}'` : word)).join(" ");
}

/** Relative to `home`, unless the step ran outside it. */
function folderOf({ folder = "" }: Step, home: string): string {
  const relative = folder && posix.relative(home.replaceAll("\\", "/"), folder);
  return /^\.\.\/.*\w/.test(relative) ? folder : relative;
}

export function lastChecks(runs: RecordedRun[]): Check[] {
  const checks: Check[] = [];
  for (const run of runs.toReversed()) {
    const { command, home, output, time } = run;
    const steps = classify(command, run.folder ?? home);
    const line = steps.map(({ step }) => step);
    // A final `grep` that finds nothing is no failure.
    const exit = isQuestion(line.at(-1)?.words ?? []) ? undefined : run.exit;
    const baselines = baselinesIn(line);
    for (const { step, check: words } of steps.reverse()) {
      const folder = folderOf(step, home);
      if (!words || baselines.includes(step)) continue;
      if (checks.some((later) => later.folder === folder && replaces(later, words))) continue;
      const { result, summaries } = outcomeOf([step], line, run);
      const summary = summaryLine(summaries);
      if (result !== "skipped")
        checks.push({ command: asTyped(step), words, folder, result, summary, output, exit, time });
    }
  }
  return checks;
}

/** A later run replaces an earlier run of the same check. A later pass also replaces a run of a part of that check. */
function replaces(later: Check, words: string[]): boolean {
  const relation = later.words[0] === words[0] && compareCommands(later.words, words);
  if (relation || later.result !== "passed") return relation === "same" || later.result === "passed";
  // A pass of `pytest tests` covers `pytest tests/a.py`, which covers `pytest tests/a.py::total`.
  // Go leaves out the packages below a folder, unless the path ends in `/...`.
  const holds = (whole: string, part: string): boolean =>
    (words[0] !== "go" || whole.endsWith("/...")) &&
    part.replace("::", "/").startsWith(whole.replace(/(?:\/\.{3}|\/)?$/, "/"));
  const paths = later.words.slice(1);
  const widened = words.map((word) => paths.find((whole) => holds(whole, word)) ?? word);
  const isWidened = widened.some((word, index) => word !== words[index]);
  if (isWidened && isRunner(words) && compareCommands(later.words, widened)) return true;
  // A pass of `npm test` covers `vitest a.test.ts` if it printed vitest's summary and selected no tests by name.
  const isWhole = /^\S+(?: run)?(?: [a-z]+)?(?: --?[\w-]+| \.\/\.\.\.)*$/.test(later.words.join(" "));
  const isSameRunner = (): boolean => isRunner(words) && summariesOf(words, later.output).some(({ ok }) => ok);
  return isWhole && !compareCommands(words, later.words) && isSameRunner();
}

/** A command may print several summaries, and the last may be of no interest, like the summary of cargo's empty doc-tests. */
function summaryLine(summaries: RunnerSummary[]): string | undefined {
  const counts = summaries.flatMap((summary) => summary.counts?.passed || []);
  if (summaries.some(({ ok }) => !ok)) return summaries.findLast(({ ok }) => !ok)?.text;
  if (counts.length > 1) return `${counts.reduce((sum, each) => sum + each)} passed in all`;
  return (summaries.find((summary) => summary.counts?.passed) ?? summaries.at(-1))?.text;
}
