import { statOf } from "../base/disk.js";
import { editFile } from "../base/edit.js";
import { assertInside } from "../base/write.js";
import { prepareCheckpointFolder } from "./create.js";
import { lockPathOf } from "./locks.js";

/**
 * Every change to a checkpoint goes through this function. `edit` receives the current text, which is empty if there is
 * no file, and may throw. Either the checkpoint and its lock are both written, or neither is. If the process is killed
 * between the two writes, the new text has the old lock, and so looks like an unsaved edit.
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
  if (!statOf(root, path)) prepareCheckpointFolder(root, path, isPrivate);
  await editFile(root, path, edit, { companion, mode: isPrivate ? 0o600 : 0o666 });
}
