import { wording } from "../base/text.js";
import { decisionsOf } from "./continuity.js";
import { citedFiles, MAX_UNCITED_FILES } from "./facts.js";
import { LOCK_VERSION, type Lock, type Recorded, type RecordedConstraint, spanKey } from "./lock.js";
import type { DoneItem, Review } from "./review.js";
import { verdictsOnQuotes } from "./review.js";

/** The lock that a save of this review writes. */
export function record(review: Review): Lock {
  const { checkpoint, facts, lock, session } = review;
  const cited = citedFiles(facts.resolved);
  const files = [...facts.files];
  const uncited = files.filter(([path, { uncommitted }]) => uncommitted && !cited.has(path));
  const accumulate = (key: "read" | "changed"): string[] =>
    [...new Set([...(lock?.[key] ?? []), ...(session?.[key] ?? [])])].sort();

  return {
    version: LOCK_VERSION,
    body: checkpoint.bodyHash,
    head: facts.head,
    files: Object.fromEntries([
      ...files.filter(([path, { blob }]) => blob && cited.has(path)),
      ...uncited.slice(0, MAX_UNCITED_FILES),
    ]),
    done: Object.fromEntries(review.done.map((judged) => [judged.key, verdictsOf(judged, lock)])),
    constraints: constraintsOf(review),
    quotes: Object.fromEntries(review.quotes.map(({ citation, verdict }) => [spanKey(citation), verdict])),
    decisions: decisionsOf(checkpoint),
    read: accumulate("read"),
    changed: accumulate("changed"),
  };
}

/** A claim is judged once, so what can no longer be checked keeps the verdict that it had. */
function verdictsOf({ key, evidence }: DoneItem, lock: Lock | undefined): Record<string, Recorded> {
  return Object.fromEntries(
    evidence.map(({ citation, verdict, path }) => {
      const earlier = verdict === "unverifiable" ? lock?.done[key]?.[spanKey(citation)] : undefined;
      return [spanKey(citation), earlier ?? { verdict, path }];
    }),
  );
}

function constraintsOf(review: Review): RecordedConstraint[] {
  const { checkpoint, lock } = review;
  const current = checkpoint.constraints.map((constraint): RecordedConstraint => {
    const verdicts = verdictsOnQuotes(constraint, review);
    const quote = verdicts.find((verdict) => verdict !== "observed") ?? verdicts[0];
    return { text: constraint.text, retired: constraint.struck?.reason, quote };
  });
  const present = new Set(current.map(({ text }) => wording(text)));
  const removed = lock?.constraints.filter(({ text, retired }) => retired !== undefined && !present.has(wording(text)));
  return [...current, ...(removed ?? [])];
}
