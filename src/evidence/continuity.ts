// What the previous version of a checkpoint said, and this one no longer does.

import { oneLine, wording } from "../base/text.js";
import { isRetired } from "../checkpoint/constraints.js";
import { type Checkpoint, entriesOf } from "../checkpoint/model.js";
import type { Lock } from "./lock.js";

export interface EarlierVersions {
  lock?: Lock;
  /** The checkpoint as HEAD holds it. */
  committed?: Checkpoint;
  /** Present with `--since`: the checkpoint and its lock at the merge base. */
  base?: { checkpoint?: Checkpoint; lock?: Lock };
}

export function droppedConstraints(checkpoint: Checkpoint, earlier: EarlierVersions): string[] {
  const previous = earlier.base ?? { checkpoint: earlier.committed, lock: earlier.lock };
  const recorded = previous.lock?.constraints ?? [];
  const written = previous.checkpoint?.constraints ?? [];
  const binding = [
    ...recorded.filter(({ retired }) => retired === undefined),
    ...written.filter(({ struck }) => !struck),
  ];
  const settled = [
    ...checkpoint.constraints.filter((constraint) => !constraint.struck || isRetired(constraint)),
    ...(earlier.lock?.constraints ?? []).filter(({ retired }) => retired),
  ];
  const seen = new Set(settled.map(({ text }) => wording(text)));
  return binding.map(({ text }) => text).filter((text) => !seen.has(wording(text)) && seen.add(wording(text)));
}

export function decisionsOf(checkpoint: Checkpoint): string[] {
  return entriesOf(checkpoint, "Decisions").map(({ text }) => oneLine(text));
}

/** A decision is known by its subject, the words before a colon or a dash, so its reasons may be rewritten. */
export function droppedDecisions(checkpoint: Checkpoint, { lock, committed, base }: EarlierVersions): string[] {
  const previous = base ? base.checkpoint : committed;
  const before = (base ? undefined : lock?.decisions) ?? (previous ? decisionsOf(previous) : []);
  const now = decisionsOf(checkpoint).map(wording).join("\n");
  return before.filter((text) => !now.includes(wording(text.split(/[:：]|\s[—–-]\s/, 1)[0] ?? "")));
}

/** Whether `now` is a later version of `before`: how a checkpoint is followed when its folder is renamed. */
export function isSameTask(before: Checkpoint, now: Checkpoint): boolean {
  const kept = new Set(now.items.map(({ section, text }) => section + wording(text)));
  const entries = before.items.filter(({ kind }) => kind === "entry");
  const shared = entries.filter(({ section, text }) => kept.has(section + wording(text)));
  const hasSameTitle = before.title !== undefined && wording(before.title.text) === wording(now.title?.text ?? "");
  return hasSameTitle || shared.some(({ section }) => section === "Goal") || shared.length * 2 > entries.length;
}
