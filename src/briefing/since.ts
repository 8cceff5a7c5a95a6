// The part of a briefing that is newer than its checkpoint.

import { count, oneLine } from "../base/text.js";
import { sizeOf, within } from "./clip.js";
import type { Recap } from "./recap.js";

export const SINCE = "Since the save";
const NEWER =
  "This is newer than the checkpoint, and outranks it: the first step may since have been done or cancelled.";

export interface SinceSave {
  /** Newest first, each with its subject and author. */
  commits: string[];
  uncommitted: string[];
  /** Which sessions the recap is of, and how they ended; or which could not be read. */
  sessions: string[];
  recap?: Recap;
}

export function sinceItems({ commits, uncommitted, sessions, recap }: SinceSave, bytes: number): string[] {
  const some = (items: string[], share: number, noun: string): string[] => {
    const shown = within(items, bytes * share);
    return shown.length < items.length
      ? [...shown, `and ${count(items.length - shown.length, `more ${noun}`)}`]
      : shown;
  };
  const files = some(
    uncommitted.map((path) => oneLine(path, 150)),
    0.08,
    "file",
  );
  const lines = [
    ...some(
      commits.map((commit) => `Commit ${oneLine(commit, 150)}`),
      0.15,
      "commit",
    ),
    ...(files.length > 0 ? [`Uncommitted: ${files.join(", ")}`] : []),
    ...sessions,
  ].map((line) => `- ${line}`);
  if (!recap) return lines;
  // With too little room the recap is still offered, so that the briefing says that it was left out.
  return [NEWER, ...lines, `\n${recap(Math.max(700, bytes - sizeOf(NEWER, ...lines, "")))}`];
}
