import { entryAt } from "../base/disk.js";
import { editFile } from "../base/edit.js";
import { assertInside } from "../base/write.js";
import { prepareCheckpointFolder } from "./create.js";
import { lockPathOf } from "./locks.js";

/**
 * The one way to change a checkpoint. `edit` gets its text as it is now, empty if there is no file, and may throw.
 * The checkpoint and its lock are both written, or neither is. A kill between the two leaves the new text with the old
 * lock, which reads as an edit that is not saved yet.
 */
export async function writeCheckpoint(
  root: string,
  path: string,
  edit: (text: string) => string,
  { lock, isPrivate = false }: { lock?: string; isPrivate?: boolean } = {},
): Promise<void> {
  const { formatLock } = await import("./format-lock.js");
  const companion = lock === undefined ? undefined : { path: lockPathOf(path), text: formatLock(lock) };
  assertInside(root, path);
  if (companion) assertInside(root, companion.path);
  if (!entryAt(root, path)) prepareCheckpointFolder(root, path, isPrivate);
  await editFile(root, path, edit, { companion, mode: isPrivate ? 0o600 : 0o666 });
}
