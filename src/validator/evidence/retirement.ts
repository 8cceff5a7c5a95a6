// The constraints that this version of a checkpoint retires, and the retired constraints that it brings back.

import { normalise } from "../../base/text.js";
import { hasQuote } from "../checkpoint/citations.js";
import { isRetired, isSameRule } from "../checkpoint/constraints.js";
import type { Constraint, RuleText } from "../checkpoint/model.js";
import { knownConstraints, recordedIn } from "./continuity.js";
import type { Verdict } from "./lock.js";
import { constraintsOf } from "./record.js";
import type { Review } from "./review.js";

export interface Retirement {
  text: string;
  reason: string;
  /** The verdict on the user's words in the reason; `none` if it quotes none. */
  quote: Verdict | "none";
}

/** The constraints retired since the last save or, with `--since`, the merge base, even if their lines are gone. */
export function retirementsOf(review: Review): Retirement[] {
  const before = retiredBefore(review);
  // "~~Never~~ push to main" retires nothing: it is the dropped constraint "Never push to main".
  const dropped = review.droppedConstraints.map(normalise);
  return constraintsOf(review).flatMap(({ text, markdown, retired: reason, quote = "attested" }) =>
    reason &&
    !dropped.includes(normalise(text + reason)) &&
    !before.some((other) => isSameRule(other, { text, markdown }))
      ? { text, reason, quote: hasQuote(reason) ? quote : "none" }
      : [],
  );
}

export function revivalsOf(review: Review): Constraint[] {
  const before = retiredBefore(review);
  return review.checkpoint.constraints.filter(
    (constraint) => !constraint.struck && before.some((other) => isSameRule(other, constraint)),
  );
}

/** A rule that is struck in HEAD may have been put back by a save since. */
function retiredBefore(review: Review): RuleText[] {
  const { base, committed } = review;
  const recorded = base ? recordedIn(base.lock) : knownConstraints(review);
  const written = (base ? base.checkpoint : committed)?.constraints.filter(isRetired) ?? [];
  const isPutBack = (struck: Constraint): boolean =>
    !base && recorded.some((other) => other.revived && isSameRule(other, struck));
  return [...recorded.filter(({ retired }) => retired), ...written.filter((struck) => !isPutBack(struck))];
}
