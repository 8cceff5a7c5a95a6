import { rmSync } from "node:fs";
import { resolve } from "node:path";
import { entryAt } from "../base/disk.js";
import { editFile } from "../base/edit.js";
import { assertInside } from "../base/write.js";
import { createCheckpoint } from "./create.js";
import { lockPathOf } from "./locks.js";

/**
 * The one way to change a checkpoint. `edit` gets its text as it is now, empty if there is no file, and may throw.
 * The checkpoint and its lock are both written, or neither is.
 */
export async function writeCheckpoint(
  root: string,
  path: string,
  edit: (text: string) => string,
  { lock, isPrivate }: { lock?: string; isPrivate?: boolean } = {},
): Promise<void> {
  const companion = lock === undefined ? undefined : { path: lockPathOf(path), text: lock };
  assertInside(root, path);
  if (companion) assertInside(root, companion.path);
  const isNew = !entryAt(root, path) && createCheckpoint(root, path, "", isPrivate);
  try {
    await editFile(root, path, edit, companion);
  } finally {
    if (isNew && entryAt(root, path)?.size === 0) rmSync(resolve(root, path));
  }
}
