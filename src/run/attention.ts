// What the owner must look at after a run. This is a pure function of what the run saw.

import { count, oneLine } from "../base/text.js";
import type { CommandResults } from "../session/command-results.js";
import type { Checkpoint } from "../validator/checkpoint/model.js";
import { UNVERIFIED } from "../validator/rules/claims.js";
import { isPartOf, labelled, type Violation } from "./violations.js";

export interface Attention {
  kind: Violation["kind"] | "failed-check" | "tests-removed" | "unverified" | "side-effect" | "branch";
  message: string;
}

export interface Snapshot {
  checkpoint: Checkpoint;
  /** The number of lines in each test file. */
  testLines: Map<string, number>;
}

export interface Observations extends CommandResults {
  /** All that happened, even if a later session put it right. */
  violations: Violation[];
  /** The last run of --until. */
  until?: { command: string; failure?: string };
  before: Snapshot;
  after: Snapshot;
  /** The branch at the start, and after each session. */
  branches: (string | undefined)[];
}

export const TEST_FILE =
  /(?:^|\/)(?:tests?|specs?|__tests__)\/|(?:^|\/)test_[^/]+$|(?:[._-](?:test|spec)|[a-z]Tests?)\.\w+$/;

export function attentionFor(seen: Observations): Attention[] {
  const others = labelled({
    "failed-check": failedChecks(seen),
    "tests-removed": removedTests(seen),
    unverified: unverifiedItems(seen),
    "side-effect": remoteEffects(seen),
    branch: branchChanges(seen),
  });
  return [...new Map([...seen.violations, ...others].map((each) => [each.message, each])).values()];
}

function failedChecks({ checks, until }: Observations): string[] {
  // --until runs after the model has closed the checkpoint, so its result replaces that of the same command in a session.
  const failed = checks
    .filter(({ result, command }) => result === "failed" && !isPartOf(until?.command ?? "", command))
    .map(({ command, summary }) => `The last run of \`${command}\` failed${summary ? `: ${summary}` : "."}`);
  return until?.failure ? [`The --until check \`${until.command}\` ${until.failure}.`, ...failed] : failed;
}

function removedTests({ before, after }: Observations): string[] {
  return [...before.testLines].flatMap(([path, lines]) => {
    const now = after.testLines.get(path);
    if (now === undefined) return `The test file ${path} was deleted or renamed.`;
    return now < lines ? `The test file ${path} lost ${count(lines - now, "line")}.` : [];
  });
}

function unverifiedItems({ before, after }: Observations): string[] {
  const old = new Set(before.checkpoint.items.map(({ text }) => text));
  return after.checkpoint.items.map(({ text }) => text).filter((text) => UNVERIFIED.test(text) && !old.has(text));
}

function remoteEffects({ sideEffects }: Observations): string[] {
  const commands = sideEffects.flatMap(({ kind, command }) => (kind === "remote" ? oneLine(command) : []));
  return commands.reverse().map((command) => `A session ran \`${command}\`, which acts outside this machine.`);
}

function branchChanges({ branches }: Observations): string[] {
  const names = branches.map((branch) => branch ?? "a detached HEAD");
  return names
    .slice(1)
    .flatMap((name, index) => (name === names[index] ? [] : `The branch changed from ${names[index]} to ${name}.`));
}
