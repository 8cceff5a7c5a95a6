// Text that is sent whole replaces what is there, so a session must not send it over a save that it has never seen.

import { realPath } from "../base/disk.js";
import { readNote, writeNote } from "../base/state.js";
import type { Checkpoint } from "../validator/checkpoint/model.js";
import { isSaved, itemKey } from "../validator/evidence/lock.js";
import type { Review } from "../validator/evidence/review.js";
import type { CheckpointFile } from "./catalog.js";
import { parseFile } from "./entries.js";

/** One session's view of one checkpoint. */
export interface View {
  root: string;
  path: string;
  transcript?: string;
}

function keyOf({ root, path, transcript = "" }: View): string {
  return `seen-${root}/${path}-${realPath(transcript)}`;
}

/** Only digests are kept. Tells whether they were. */
export function noteSeen(view: View, { items }: Checkpoint): boolean {
  return view.transcript !== undefined && writeNote(keyOf(view), items.map(itemKey));
}

/**
 * The items that another save has added since the session last saw the checkpoint, and that the reviewed text lacks.
 * They count as seen from now on, so the caller must show them.
 */
export async function takeUnseen(view: View, stored: CheckpointFile, { checkpoint, lock }: Review): Promise<string[]> {
  const seen = readNote<string[]>(keyOf(view));
  if (!seen) return [];
  const current = await parseFile(stored);
  if (!isSaved(current, lock)) return [];
  const known = new Set([...seen, ...checkpoint.items.map(itemKey)]);
  const unseen = current.items.filter((item) => item.kind === "entry" && !known.has(itemKey(item)));
  // If that cannot be remembered, the same text would be refused for ever.
  return unseen.length > 0 && noteSeen(view, current) ? unseen.map(({ text }) => text) : [];
}
