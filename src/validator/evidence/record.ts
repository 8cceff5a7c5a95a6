import { oneLine } from "../../base/text.js";
import { isSameRule } from "../checkpoint/constraints.js";
import type { Item } from "../checkpoint/model.js";
import { allLocks, decisionsOf, knownConstraints } from "./continuity.js";
import { citedFiles, MAX_UNCITED_FILES } from "./facts.js";
import { contentKey, LOCK_VERSION, type Lock, type Recorded, type RecordedConstraint, spanKey } from "./lock.js";
import { type DoneItem, type Review, verdictsOnQuotes } from "./review.js";
import { hasEdited } from "./session.js";

/** The lock that a save of this review writes. */
export function record(review: Review): Lock {
  const { checkpoint, facts, session } = review;
  const locks = allLocks(review);
  const cited = citedFiles(facts.resolved);
  const files = [...facts.files];
  const accumulate = (key: "read" | "changed"): string[] =>
    [...new Set([...locks.flatMap((lock) => lock[key]), ...(session?.[key] ?? [])])].sort();
  const changed = accumulate("changed");
  const uncited = files
    .filter(([path, { uncommitted }]) => uncommitted && !cited.has(path))
    .map(([path, state]) => [path, isUnrelated(path, changed, review) ? { ...state, unrelated: true } : state]);

  return {
    version: LOCK_VERSION,
    body: checkpoint.bodyHash,
    content: contentKey(checkpoint),
    head: facts.head,
    files: Object.fromEntries([
      ...files.filter(([path, { blob }]) => blob && cited.has(path)),
      ...uncited.slice(0, MAX_UNCITED_FILES),
    ]),
    done: Object.fromEntries(review.done.map((judged) => [judged.key, verdictsOf(judged, locks)])),
    titles: Object.fromEntries(review.done.map(({ key, item }) => [key, titleOf(item)])),
    ranges: Object.fromEntries([...facts.ranges.values()].map(({ key, content }) => [key, content])),
    constraints: constraintsOf(review),
    protected: review.protections?.length ? review.protections.flatMap(({ baseline }) => baseline ?? []) : undefined,
    quotes: Object.fromEntries(review.quotes.map(({ citation, verdict }) => [spanKey(citation), verdict])),
    decisions: decisionsOf(checkpoint),
    read: accumulate("read"),
    changed,
  };
}

/** Whether an uncommitted file that the checkpoint does not cite is somebody else's work. `changed` are the task's edits. */
function isUnrelated(path: string, changed: string[], { session, lock, filesOfOthers }: Review): boolean {
  if (changed.includes(path) || (session && hasEdited(session, path, 0))) return false;
  const before = lock?.files[path];
  // If transcripts show the task's edits, any file that they do not show belongs to other work.
  return filesOfOthers?.has(path) || (before ? before.unrelated === true : Boolean(session?.own && changed.length > 0));
}

/** A short title for an item. Absolute paths are removed, because they would reveal details of the author's machine. */
function titleOf({ text }: Item): string {
  return oneLine(text.replace(/(?<![\w.])(?:[a-z]:)?[/\\](?:[^\s`/\\]+[/\\])+/gi, "").split("→", 1)[0] ?? "", 100);
}

/** A claim is judged once, so a citation that can no longer be checked keeps its earlier verdict. */
function verdictsOf({ key, evidence }: DoneItem, locks: Lock[]): Record<string, Recorded> {
  return Object.fromEntries(
    evidence.map(({ citation, verdict, path }) => {
      const earlier =
        verdict === "unverifiable" ? locks.find(({ done }) => done[key])?.done[key]?.[spanKey(citation)] : undefined;
      return [spanKey(citation), earlier ?? { verdict, path }];
    }),
  );
}

/** The constraints in the text, and the retired constraints that were removed from the text. */
export function constraintsOf(review: Review): RecordedConstraint[] {
  const { constraints } = review.checkpoint;
  const known = knownConstraints(review);
  const current = constraints.map((constraint): RecordedConstraint => {
    const { text, markdown, underLabel, struck } = constraint;
    const verdicts = verdictsOnQuotes(constraint, review);
    const quote = verdicts.find((verdict) => verdict !== "observed") ?? verdicts[0];
    const { revived = 0, retired } = known.find((other) => isSameRule(other, constraint)) ?? {};
    const isRevived = retired !== undefined && !struck;
    const revivals = revived + Number(isRevived) || undefined;
    return { text, markdown, underLabel, retired: struck?.reason, quote, revived: revivals };
  });
  const removed = known.filter(
    (other) => other.retired !== undefined && !constraints.some((each) => isSameRule(other, each)),
  );
  return [...current, ...removed];
}
