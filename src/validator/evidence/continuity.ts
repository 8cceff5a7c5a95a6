// Finds the constraints, decisions and items that a checkpoint has lost since its previous version.

import { normalise, oneLine, withoutSimilar } from "../../base/text.js";
import { isRetired, isSameRule, withoutStruckCopies } from "../checkpoint/constraints.js";
import { type Checkpoint, entriesOf, type RuleText } from "../checkpoint/model.js";
import { protectedPatterns } from "../checkpoint/protected.js";
import { itemKey, type Lock, type RecordedConstraint } from "./lock.js";

export interface EarlierVersions {
  lock?: Lock;
  /** The locks of other sides of a merge, and of the commits since the last save or the merge base. */
  otherLocks?: Lock[];
  /** The checkpoint as HEAD holds it. */
  committed?: Checkpoint;
  /** Present with `--since`: the checkpoint and its lock at the merge base. */
  base?: { path?: string; checkpoint?: Checkpoint; lock?: Lock };
  /** With `--from`: the constraints in force in the parent checkpoint. */
  inherited?: RuleText[];
}

export function allLocks({ lock, otherLocks = [], base }: EarlierVersions): Lock[] {
  return [lock, ...otherLocks, base?.lock].filter((each) => each !== undefined);
}

/** An older release recorded the struck copy of a live constraint as its retirement. */
export function recordedIn(lock: Lock | undefined): RecordedConstraint[] {
  return withoutStruckCopies(lock?.constraints ?? [], ({ retired }) => retired !== undefined);
}

/** Every constraint in any of the locks. If they disagree, a retirement wins, unless the constraint was revived later. */
export function knownConstraints(earlier: EarlierVersions): RecordedConstraint[] {
  const age = ({ revived = 0, retired }: RecordedConstraint): number => revived * 2 + (retired === undefined ? 0 : 1);
  const known: RecordedConstraint[] = [];
  for (const constraint of allLocks(earlier).flatMap(recordedIn)) {
    const index = known.findIndex((other) => isSameRule(constraint, other));
    if (index < 0) known.push(constraint);
    else if (age(constraint) > age(known[index] as RecordedConstraint)) known[index] = constraint;
  }
  return known;
}

/** The constraints in force by these locks and this text. A constraint may be listed twice. */
export function bindingConstraints(known: RecordedConstraint[], text: Checkpoint | undefined): RuleText[] {
  const written = text?.constraints ?? [];
  return [...known.filter(({ retired }) => retired === undefined), ...written.filter(({ struck }) => !struck)];
}

/** Returns each dropped constraint as the line to paste back. */
export function droppedConstraints(checkpoint: Checkpoint, earlier: EarlierVersions): string[] {
  const known = knownConstraints(earlier);
  const previous = earlier.base ? earlier.base.checkpoint : earlier.committed;
  const binding = [...bindingConstraints(known, previous), ...(earlier.inherited ?? [])];
  const settled: RuleText[] = [
    ...checkpoint.constraints.filter((constraint) => !constraint.struck || isRetired(constraint)),
    ...known.filter(({ retired }) => retired),
  ];
  const dropped = binding.filter(
    (constraint) => !settled.some((other) => isSameRule(constraint, other)) && settled.push(constraint),
  );
  if (dropped.length > 0) return dropped.map(({ text, markdown }) => markdown ?? text);
  // A change of case, punctuation or order keeps a constraint, but can lose a pattern.
  const written = protectedPatterns(bindingConstraints([], checkpoint));
  const lost = patternsInForce(checkpoint, earlier).filter((pattern) => pattern && !written.includes(pattern));
  return lost.map((pattern) => `Protected: \`${pattern}\``);
}

/** The `Protected:` patterns of this text, and those of earlier versions that have not been retired. */
export function patternsInForce(checkpoint: Checkpoint, earlier: EarlierVersions): string[] {
  // The locks of older releases do not say which bullets are under a label.
  const nested = checkpoint.constraints.filter(({ underLabel }) => underLabel);
  const asNested = (rule: RuleText): RuleText => nested.find(({ text }) => text === rule.text) ?? rule;
  const versions = [
    ...allLocks(earlier).map(({ constraints }) => bindingConstraints(constraints, undefined).map(asNested)),
    bindingConstraints([], earlier.base ? earlier.base.checkpoint : earlier.committed),
    earlier.inherited ?? [],
  ].filter((version) => protectedPatterns(version).length > 0);
  const known = versions.length > 0 ? knownConstraints(earlier) : [];
  const lifted = [...checkpoint.constraints.filter(isRetired), ...known.filter(({ retired }) => retired)];
  const kept = versions.map((version) => version.filter((rule) => !lifted.some((other) => isSameRule(rule, other))));
  return [...new Set([bindingConstraints([], checkpoint), ...kept].flatMap(protectedPatterns))];
}

/** A decision that is struck through was replaced on purpose, and may be deleted at the next update. */
export function decisionsOf(checkpoint: Checkpoint): string[] {
  return entriesOf(checkpoint, "Decisions").flatMap(({ text, source }) =>
    /^(?:\S+\s+)?\**~~/.test(source) ? [] : oneLine(text),
  );
}

/** A decision is known by its subject, the words before a colon or a dash, so its reasons may be rewritten. */
function successorsIn(checkpoint: Checkpoint): (decision: string) => string | undefined {
  const decisions = entriesOf(checkpoint, "Decisions").map(({ text }) => ({ text, words: normalise(text) }));
  return (decision) => {
    const subject = normalise(decision.split(/[:：]|\s[—–-]\s/, 1)[0] ?? "");
    return decisions.find(({ words }) => words.includes(subject))?.text;
  };
}

export function droppedDecisions(checkpoint: Checkpoint, { lock, committed, base }: EarlierVersions): string[] {
  const previous = base ? base.checkpoint : committed;
  const before = (base ? undefined : lock?.decisions) ?? (previous ? decisionsOf(previous) : []);
  const successorOf = successorsIn(checkpoint);
  return before.filter((text) => successorOf(text) === undefined);
}

const DETAIL = /\d+(?:\.\d+)?|\b(?:except|unless|only)\b|除了|除非|仅|例外/gi;

/** The Done items of the last save that resemble no item now, and the decisions that lost a number or an exception. */
export function lossesOf(
  checkpoint: Checkpoint,
  { lock, committed }: EarlierVersions,
): { doneItems: string[]; details: string[] } {
  // A lock of the first release knows its items only by their digests.
  const inLock = (committed ? entriesOf(committed, "Done") : []).filter((item) => lock?.done[itemKey(item)]);
  const before = lock?.titles ? Object.values(lock.titles) : inLock.map(({ text }) => text);
  const texts = checkpoint.items.map(({ text }) => text);
  const successorOf = successorsIn(checkpoint);
  const hasLostDetail = (decision: string): boolean => {
    const now: string[] = (successorOf(decision) ?? decision).toLowerCase().match(DETAIL) ?? [];
    return (decision.toLowerCase().match(DETAIL) ?? []).some((detail) => !now.includes(detail));
  };
  return { doneItems: withoutSimilar(before, texts, 0.6), details: lock?.decisions.filter(hasLostDetail) ?? [] };
}

/** Whether `now` is a later version of `before`. This identifies a checkpoint after its folder is renamed. */
export function isSameTask(before: Checkpoint, now: Checkpoint): boolean {
  const kept = new Set(now.items.map(({ section, text }) => section + normalise(text)));
  const entries = before.items.filter(({ kind }) => kind === "entry");
  const shared = entries.filter(({ section, text }) => kept.has(section + normalise(text)));
  const hasSameTitle = before.title !== undefined && normalise(before.title.text) === normalise(now.title?.text ?? "");
  return hasSameTitle || shared.some(({ section }) => section === "Goal") || shared.length * 2 > entries.length;
}
