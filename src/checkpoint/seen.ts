// A session must not replace a task, or a save, that it has never seen.

import { realPath } from "../base/disk.js";
import { Refusal } from "../base/errors.js";
import { readNote, writeNote } from "../base/state.js";
import { normalise, oneLine } from "../base/text.js";
import { type Checkpoint, entriesOf } from "../validator/checkpoint/model.js";
import { isSaved, itemKey } from "../validator/evidence/lock.js";
import type { Review } from "../validator/evidence/review.js";
import type { StoredCheckpoint } from "./stored.js";

/** One session's view of one checkpoint. */
export interface View {
  root: string;
  path: string;
  transcript?: string;
}

function keyOf({ root, path, transcript = "" }: View): string {
  return `seen-${root}/${path}-${realPath(transcript)}`;
}

/** Only digests are kept. Returns false if nothing could be stored. */
export function noteSeen(view: View, { items }: Checkpoint): boolean {
  return writeNote(keyOf(view), items.map(itemKey));
}

/**
 * The items that another save has added since the session last saw the checkpoint, and that are missing from the
 * reviewed text. They count as seen from now on, so the caller must show them.
 */
export async function takeUnseen(
  view: View,
  stored: StoredCheckpoint,
  { checkpoint, lock }: Review,
): Promise<string[]> {
  const seen = readNote<string[]>(keyOf(view));
  // Without a transcript, the note is shared by every caller, so it says nothing about this one.
  if (!seen || view.transcript === undefined) return [];
  const current = await stored.parse();
  if (!isSaved(current, lock)) return [];
  const known = new Set([...seen, ...checkpoint.items.map(itemKey)]);
  const unseen = current.items.filter((item) => item.kind === "entry" && !known.has(itemKey(item)));
  // If the note cannot be stored, report nothing. Otherwise the same text would be refused every time.
  return unseen.length > 0 && noteSeen(view, current) ? unseen.map(({ text }) => text) : [];
}

/**
 * Two people may choose one slug for two tasks. `replaced` is the text on disk, if the new text came on stdin. Otherwise
 * the file has been overwritten already, and the last commit has the earlier task.
 */
export async function refuseToOverwriteUnseenTask(
  view: View,
  replaced: Checkpoint | undefined,
  { checkpoint, committed, lock }: Review,
  isKnownToSession: () => Promise<boolean>,
): Promise<void> {
  const earlier = replaced ?? (committed && isSaved(committed, lock) ? committed : undefined);
  if (!earlier?.title || entriesOf(earlier, "Goal").length === 0 || earlier.frontMatter.status !== "active") return;
  const titleOf = ({ title }: Checkpoint): string => normalise(title?.text ?? "");
  const goalOf = (each: Checkpoint): string => {
    const texts = entriesOf(each, "Goal").map(({ text }) => text);
    return normalise(texts.join());
  };
  if (titleOf(earlier) === titleOf(checkpoint) || goalOf(earlier) === goalOf(checkpoint)) return;
  if (readNote(keyOf(view)) || (await isKnownToSession())) return;
  const restore = replaced ? "" : `, and restore this file with \`git checkout HEAD -- ${view.path}\``;
  throw new Refusal(
    `${view.path} holds another task, "${oneLine(earlier.title.text, 100)}", which this session has not opened. Nothing was saved. \
Save your task under another slug${restore}. If it is the same task, read it first with \`resume\`, and keep what still holds.`,
  );
}
