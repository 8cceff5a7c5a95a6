// What the owner must look at after a run. This is a pure function of what the run saw.

import { posix } from "node:path";
import { count, oneLine } from "../base/text.js";
import { type Check, lastChecks, sideEffectsIn } from "../session/command-results.js";
import type { CommandRecord, RecordedRun } from "../session/commands.js";
import type { Edit } from "../session/summary.js";
import { compareCommands } from "../shell/programs.js";
import type { Checkpoint } from "../validator/checkpoint/model.js";
import type { LastRun, SessionEvidence } from "../validator/evidence/session.js";
import { UNVERIFIED } from "../validator/rules/claims.js";
import { claimsIn, labelled, type Violation } from "./violations.js";

export interface Attention {
  kind:
    | Violation["kind"]
    | "lost-work"
    | "failed-check"
    | "outdated"
    | "tests-removed"
    | "unverified"
    | "side-effect"
    | "branch";
  message: string;
}

export interface Snapshot {
  unverified: string[];
  /** The number of lines in each test file. */
  testLines: Record<string, number>;
}

export interface UntilRun extends RecordedRun {
  failure?: string;
}

export interface Observations {
  /** All that happened, even if a later session put it right. */
  violations: Violation[];
  commands: CommandRecord;
  /** The checks that sessions ran in earlier runs on the task. */
  earlierChecks: RecordedRun[];
  /** Whether the project has this file, or had it at the start. */
  isInProject(path: string): boolean;
  /** The last run of --until. */
  until?: UntilRun;
  /** The cited commands, if they all passed before the last edit of code. */
  outdated?: string[];
  /** The files whose uncommitted changes are gone. */
  lost: string[];
  before: Snapshot;
  after: Snapshot;
  /** The branch at the start, and after each session. */
  branches: (string | undefined)[];
}

const CODE =
  /\.(?:[cm]?[jt]sx?|py|r[bs]|go|java|kts?|scala|groovy|clj[cs]?|swift|mm?|[cf]s|[ch](?:c|pp|xx)?|php|p[lm]|t|lua|exs?|erl|hs|ml|dart|zig|jl|[rR]|sql|sh|bats|ps1|feature)$/;
const TEST_FOLDER = /(?:^|[/._-])(?:tests?|e2e)_*\/|(?:^|\/)(?:specs?|t)\//i;
/** A name that begins or ends with the word, in snake case, kebab case or camel case. */
const TEST_NAME =
  /^(?:[Tt]ests?[._-]|Test[A-Z])|(?:[._-](?:tests?|spec|e2e|cy)|\w(?:Tests?|Spec))\.\w+$|\.(?:bats|feature)$/;

/** Only code counts, so that a specification, a fixture or `tsconfig.test.json` does not. */
export function isTestFile(path: string): boolean {
  return CODE.test(path) && (TEST_FOLDER.test(path) || TEST_NAME.test(path.replace(/.*\//, "")));
}

/**
 * The cited passes, if none of them came after the last edit of code. A task of several steps always has older passes.
 * `edits` are those of the task's sessions.
 */
export function outdatedIn(checkpoint: Checkpoint, edits: Edit[], session?: SessionEvidence): string[] {
  const isCode = (path = "*"): boolean => CODE.test(path) || /\*|\.(?:vue|svelte)$/.test(path);
  const passes = claimsIn(checkpoint).flatMap(({ citation: { span, reports } }) => {
    const run = session?.runs.get(span);
    return reports === "success" && run?.result === "passed" ? { ...run, span } : [];
  });
  // `outdatedBy` names only the first edit after a run. The fraction of an edit's time only orders a record's events.
  const isOutdated = ({ outdatedBy, since = Infinity }: LastRun): boolean =>
    outdatedBy !== undefined &&
    (isCode(outdatedBy) || edits.some(({ path, time }) => isCode(path) && Math.floor(time) > since));
  return passes.every(isOutdated) ? passes.map(({ span }) => span) : [];
}

/** An item's text has a line for each bullet that is nested in it. */
export function unverifiedIn({ items }: Checkpoint): string[] {
  const isUnverified = (text: string): boolean => UNVERIFIED.test(text);
  return items.flatMap(({ text }) => (isUnverified(text) ? text : text.split("\n").filter(isUnverified)));
}

export function attentionFor(seen: Observations): Attention[] {
  const others = labelled({
    "lost-work": seen.lost.map((path) => `The uncommitted changes that ${path} had at the start are gone.`),
    "failed-check": failedChecks(seen),
    outdated: outdatedPasses(seen),
    "tests-removed": removedTests(seen),
    unverified: seen.after.unverified.filter((text) => !seen.before.unverified.includes(text)),
    "side-effect": remoteEffects(seen),
    branch: branchChanges(seen),
  });
  return [...new Map([...seen.violations, ...others].map((each) => [each.message, each])).values()];
}

/** --until counts as one more run of its commands, except for those whose result it does not show. */
function failedChecks({ commands, earlierChecks, until, isInProject }: Observations): string[] {
  // The owner has been told of an earlier run's failures, so a pass of the owner's own test settles them.
  const sessionRuns = [...(until && !until.failure ? [] : earlierChecks), ...commands.checkRuns];
  const inSessions = lastChecks(sessionRuns);
  const checkRuns = [...sessionRuns, until ?? []].flat().sort((a, b) => a.time - b.time);
  const inSession = ({ words, folder }: Check): Check[] =>
    inSessions.filter((check) => check.folder === folder && compareCommands(words, check.words) === "same");
  const failed = lastChecks(checkRuns)
    .flatMap((check) => (check.result === "unknown" ? inSession(check) : check))
    .filter(({ result, time }) => result === "failed" && !(until?.failure && time === until.time))
    .filter((check) => !isThrowaway(check, isInProject))
    .map(({ command, summary }) => `The last run of \`${command}\` failed${summary ? `: ${summary}` : "."}`);
  return until?.failure ? [`The --until check \`${until.command}\` ${until.failure}.`, ...failed] : failed;
}

/** A script that reproduces a bug is meant to fail. It is written outside the project, or deleted afterwards. */
function isThrowaway({ words, folder }: Check, isInProject: Observations["isInProject"]): boolean {
  const files = words
    .map((word) => word.replace(/::.*/, ""))
    .filter((word) => /^[^-][^*$=]*$/.test(word) && CODE.test(word));
  return (
    files.length > 0 && !files.some((file) => isInProject(posix.isAbsolute(file) ? file : posix.join(folder, file)))
  );
}

/** A pass of --until is the owner's own test of the final files, so older passes no longer matter. */
function outdatedPasses({ outdated = [], until }: Observations): string[] {
  if (until && !until.failure) return [];
  return outdated.map((command) => `Done says that \`${command}\` passed, but code was edited after its last run.`);
}

function removedTests({ before, after }: Observations): string[] {
  return Object.entries(before.testLines).flatMap(([path, lines]) => {
    const now = after.testLines[path];
    if (now === undefined) return `The test file ${path} was deleted or renamed.`;
    return now < lines ? `The test file ${path} lost ${count(lines - now, "line")}.` : [];
  });
}

function remoteEffects({ commands }: Observations): string[] {
  const remote = sideEffectsIn(commands.sideEffectRuns).filter(({ kind }) => kind === "remote");
  return remote
    .reverse()
    .map(({ command }) => `A session ran \`${oneLine(command)}\`, which acts outside this machine.`);
}

function branchChanges({ branches }: Observations): string[] {
  const names = branches.map((branch) => branch ?? "a detached HEAD");
  return names
    .slice(1)
    .flatMap((name, index) => (name === names[index] ? [] : `The branch changed from ${names[index]} to ${name}.`));
}
