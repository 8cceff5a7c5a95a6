// What a briefing says of its checkpoint, apart from the checkpoint's own items.

import { count, oneLine } from "../base/text.js";
import { describeAge } from "../base/time.js";
import type { Pointer } from "../checkpoint/pointer.js";
import type { Review } from "../validator/evidence/review.js";
import type { FailedCheck } from "./blocks.js";
import { MERGED } from "./pointers.js";

export interface CheckpointReport {
  pointer: Pointer;
  review: Review;
  failed: FailedCheck[];
  /** Anything else that the reader must know first, such as what git could not answer. */
  cautions: string[];
  /** The commits since the save, newest first, each with its subject and author. Their number is not always known. */
  commits: string[];
  commitCount?: number;
  /** The uncommitted files that have changed since the save. */
  uncommitted: string[];
  /** Who last committed the checkpoint, and whether that is somebody other than the user. */
  author?: string;
  isByColleague?: boolean;
  hasUncommittedEdits?: boolean;
  isConflicted?: boolean;
}

export function headerOf({
  pointer,
  review,
  commitCount,
  author,
  hasUncommittedEdits,
  cautions,
}: CheckpointReport): string {
  const { status } = review.checkpoint.frontMatter;
  const facts = [
    `Checkpoint: ${oneLine(pointer.path, 400)}`,
    pointer.branch && `branch ${oneLine(pointer.branch, 100)}`,
    `${review.lock ? "saved" : "written"} ${describeAge(pointer.ageMs)}`,
    author && `last committed by ${author}`,
    commitCount && `${count(commitCount, "commit")} since`,
  ];
  const hasNoDrift = review.lock && status === "active" && review.drift.length + review.facts.unchecked.size === 0;
  const lines = [
    `# ${oneLine(pointer.title, 150)}`,
    `${facts.filter(Boolean).join(", ")}.`,
    hasUncommittedEdits && "It has uncommitted edits, which no other checkout has.",
    status !== "active" && `It is closed (${status}): do not continue it.`,
    pointer.merged && status === "active" && MERGED,
    !review.lock && "It has no usable lock, so drift is unknown.",
    hasNoDrift && "No recorded file has changed since the save.",
    ...cautions.slice(0, 4).map((caution) => oneLine(caution, 400)),
  ];
  return lines.filter(Boolean).join("\n");
}
