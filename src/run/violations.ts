// The rules that a session may not break, as pure functions. `run` remembers how the sessions left each constraint and
// each protected file. So it can tell the owner's changes between two runs, which it accepts, from the sessions' changes.

import { join } from "node:path";
import { oneLine } from "../base/text.js";
import { citedSteps } from "../session/cited-runs.js";
import { type Step, stepsOf } from "../shell/parse.js";
import { compareCommands } from "../shell/programs.js";
import { isSameRule } from "../validator/checkpoint/constraints.js";
import { type Checkpoint, entriesOf, type RuleText, type RunCitation } from "../validator/checkpoint/model.js";
import { NO_FACTS } from "../validator/evidence/facts.js";
import { itemKey, type Verdict } from "../validator/evidence/lock.js";
import type { SessionEvidence } from "../validator/evidence/session.js";
import { judge } from "../validator/evidence/verdicts.js";

/** A reason not to finish. The message is for both the next session and the report. */
export interface Violation {
  kind: "constraint" | "protected" | "unobserved";
  message: string;
}

/** What `run` has seen of the task so far. It is stored as part of the record. */
export interface History {
  constraints?: GuardedConstraint[];
  /** The protected files that sessions have changed, each with its content id. A deleted file has an empty id. */
  protectedChanges?: Record<string, string>;
  /** The same for HEAD, which keeps a change after the file is restored in the work tree. */
  committedChanges?: Record<string, string>;
  /** The verdict on each command that a Done item cites, by the item's key and the command. */
  claims?: Record<string, Verdict>;
  /** The cited commands whose last run contradicted the claim. */
  refuted?: string[];
  /** The cited commands that passed, if none of them has run since code was last edited. */
  outdated?: string[];
}

interface GuardedConstraint extends RuleText {
  /** How the checkpoint differed from the constraint when `run` last looked. */
  change?: string;
  /** The owner struck it through. */
  isRetired?: boolean;
}

function changeTo(rule: RuleText, { constraints }: Checkpoint): string | undefined {
  const same = constraints.filter((constraint) => isSameRule(rule, constraint));
  if (same.some(({ struck }) => !struck)) return undefined;
  return same[0] ? `struck through (${same[0].struck?.reason || "no reason given"})` : "removed or reworded";
}

/** Adds the checkpoint's new constraints, and notes what has happened to each. Only the owner can retire a constraint. */
export function trackConstraints(
  known: GuardedConstraint[],
  checkpoint: Checkpoint,
  editor: "owner" | "session",
): GuardedConstraint[] {
  if (checkpoint.refusal) return known;
  const isOwner = editor === "owner";
  const kept = known.filter((rule) => !isOwner || rule.change === changeTo(rule, checkpoint));
  const added = checkpoint.constraints
    .filter((constraint) => !kept.some((rule) => isSameRule(rule, constraint)))
    .map(({ text, markdown, underLabel, struck }) => ({ text, markdown, underLabel, isRetired: isOwner && !!struck }));
  return [...kept, ...added].map((rule) => ({ ...rule, change: changeTo(rule, checkpoint) }));
}

/** The content id of each file, by path. */
export type Files = Map<string, string>;

/** The files at the start of this run, except that an earlier run's change counts until the file changes again. */
export function nextBaseline(earlier: Files, changes: Record<string, string>, now: Files): Files {
  const stillChanged = [...earlier].filter(([path]) => changes[path] === (now.get(path) ?? ""));
  return new Map([...now, ...stillChanged]);
}

/** The files that are neither as in `baseline` nor as in one of `acceptedVersions`. Adding a file is no change. */
export function changesAmong(
  baseline: Files,
  now: Files,
  matches: (path: string) => boolean,
  acceptedVersions: Files[] = [],
): Record<string, string> {
  const isChanged = (path: string): boolean =>
    [baseline, ...acceptedVersions].every((old) => (old.get(path) ?? "") !== (now.get(path) ?? ""));
  const changed = [...baseline.keys()].filter((path) => isChanged(path) && matches(path));
  return Object.fromEntries(changed.map((path) => [path, now.get(path) ?? ""]));
}

export function claimsIn(checkpoint: Checkpoint): { key: string; citation: RunCitation }[] {
  return entriesOf(checkpoint, "Done").flatMap((item) =>
    item.citations.flatMap((citation) =>
      citation.kind === "run" ? { key: `${itemKey(item)} ${citation.span}`, citation } : [],
    ),
  );
}

/**
 * Asks the validator for its verdict on each cited command. The history takes the place of the lock and of HEAD, because
 * a session can write to both, and could so make a new claim look old.
 */
export function judgeClaims(checkpoint: Checkpoint, history: History, session?: SessionEvidence): History {
  const claims = { ...history.claims };
  const refuted = new Set(history.refuted?.filter((command) => !session?.runs.has(command)));
  for (const { key, citation } of claimsIn(checkpoint)) {
    const earlier = history.claims?.[key];
    const isNew = earlier === undefined || earlier === "unobserved" || earlier === "contradicted";
    // The last verdict stands if no transcript shows the command.
    const recorded = earlier && !session?.runs.has(citation.span) ? { verdict: earlier } : undefined;
    const context = { facts: NO_FACTS, session, isNew, recorded, isCommitted: false, isAccountedFor: false };
    const verdict = judge(citation, context)?.verdict ?? "attested";
    if (isNew) claims[key] = verdict;
    // For an old claim, "outdated" means that the command has failed since.
    if (!recorded && verdict === (isNew ? "contradicted" : "outdated")) refuted.add(citation.span);
  }
  return { claims, refuted: [...refuted] };
}

/** `run` is going to run `until` itself, in `folder`, so no session needs to have run its commands. */
export function violationsOf(checkpoint: Checkpoint, history: History, until = "", folder = "/"): Violation[] {
  const { constraints = [], protectedChanges = {}, committedChanges = {}, claims = {} } = history;
  return labelled({
    constraint: constraints
      .filter(({ change, isRetired }) => change && !isRetired)
      .map(({ text, markdown, change }) => `The constraint "${markdown ?? text}" was ${change}.`),
    protected: Object.entries({ ...committedChanges, ...protectedChanges }).map(([path, content]) => {
      const where = path in protectedChanges ? "" : " in a commit";
      return `The protected file ${path} was ${content ? "changed" : "deleted or renamed"}${where}.`;
    }),
    unobserved: claimsIn(checkpoint)
      .filter(({ key, citation }) => claims[key] === "unobserved" && !isPartOf(until, folder, citation.span))
      .map(({ citation }) => `A Done item cites \`${citation.span}\`, but no transcript shows that it was run.`),
  });
}

export function labelled<K extends string>(messages: Record<K, string[]>): { kind: K; message: string }[] {
  return (Object.keys(messages) as K[]).flatMap((kind) => messages[kind].map((message) => ({ kind, message })));
}

/** True if `cited` must pass for the shell line `until` to pass. A citation that names no folder stands for any. */
export function isPartOf(until: string, folder: string, cited: string): boolean {
  const required = stepsOf(until, folder).filter(({ decidesExit }) => decidesExit);
  const wanted = citedSteps(cited, "/");
  const isRequired = ({ words, folder: named = "" }: Step): boolean =>
    required.some(
      (step) =>
        compareCommands(words, step.words) === "same" && join(step.folder ?? "", "/").endsWith(join(named, "/")),
    );
  return oneLine(until) === oneLine(cited) || (wanted.length > 0 && wanted.every(isRequired));
}
