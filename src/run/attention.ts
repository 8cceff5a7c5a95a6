// What the owner must look at after a run. This is a pure function of what the run saw.

import { count, oneLine } from "../base/text.js";
import { type Check, commandResultsOf } from "../session/command-results.js";
import type { CommandRecord, RecordedRun } from "../session/commands.js";
import { compareCommands } from "../shell/programs.js";
import type { Checkpoint } from "../validator/checkpoint/model.js";
import { UNVERIFIED } from "../validator/rules/claims.js";
import { labelled, type Violation } from "./violations.js";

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
  /** The last run of --until. */
  until?: UntilRun;
  /** The cited commands that passed before the last edit. */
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
function failedChecks({ commands, until }: Observations): string[] {
  const inSessions = commandResultsOf(commands).checks;
  const checkRuns = [...commands.checkRuns, until ?? []].flat().sort((a, b) => a.time - b.time);
  const inSession = ({ words, folder }: Check): Check[] =>
    inSessions.filter((check) => check.folder === folder && compareCommands(words, check.words) === "same");
  const failed = commandResultsOf({ ...commands, checkRuns })
    .checks.flatMap((check) => (check.result === "unknown" ? inSession(check) : check))
    .filter(({ result, time }) => result === "failed" && !(until?.failure && time === until.time))
    .map(({ command, summary }) => `The last run of \`${command}\` failed${summary ? `: ${summary}` : "."}`);
  return until?.failure ? [`The --until check \`${until.command}\` ${until.failure}.`, ...failed] : failed;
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
  const remote = commandResultsOf(commands).sideEffects.filter(({ kind }) => kind === "remote");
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
