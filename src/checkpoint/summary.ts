// What the reviewer of a pull request is told about a checkpoint.

import { oneLine } from "../base/text.js";
import { entriesOf, type Status } from "../validator/checkpoint/model.js";
import { allEvidence, type Review } from "../validator/evidence/review.js";
import { openItemsOf } from "./save-notes.js";

export interface CheckpointSummary {
  path: string;
  title: string;
  /** `deleted` is for an active checkpoint that the branch deletes. The other keys then describe the merge base. */
  status: Status | "deleted";
  goal: string;
  constraints: string[];
  openItems: string[];
  /** A run is `seen` if a transcript showed it with the reported result. Otherwise it is only claimed. */
  runs: { command: string; result: string; seen: boolean }[];
}

export function summaryOf(path: string, review: Review): CheckpointSummary {
  const { checkpoint, droppedConstraints } = review;
  const goals = entriesOf(checkpoint, "Goal").map(({ text }) => text);
  return {
    path,
    title: checkpoint.title?.text ?? "",
    status: checkpoint.frontMatter.status,
    goal: oneLine(goals.join(" ")),
    constraints: [...checkpoint.constraints.flatMap(({ text, struck }) => (struck ? [] : text)), ...droppedConstraints],
    openItems: openItemsOf(checkpoint).map(({ section, text }) => oneLine(`${section}: ${text}`)),
    runs: allEvidence(review).flatMap(({ citation, verdict }) =>
      citation.kind === "run" ? { command: citation.span, result: citation.result, seen: verdict === "observed" } : [],
    ),
  };
}
