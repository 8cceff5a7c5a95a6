// A checkpoint that nobody asked for. Its folder's .gitignore keeps it private, and a comment there marks it.

import { chmodSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { listFolder, modified, pathsIn, startOfFile } from "../base/disk.js";
import { assertInside } from "../base/write.js";

const MARK = "# autosave\n";

function ignoreFile(root: string, checkpoint: string): string {
  return join(dirname(resolve(root, checkpoint)), ".gitignore");
}

export function isAutosaved(root: string, checkpoint: string): boolean {
  return startOfFile(ignoreFile(root, checkpoint), MARK.length) === MARK;
}

/** When the model was last asked to write it. */
export function askedAt(root: string, checkpoint: string): number {
  return modified(ignoreFile(root, checkpoint));
}

/** The checkpoint need not exist yet. Folders in which a model never wrote one are cleared away after a day. */
export function markAutosaved(root: string, checkpoint: string): void {
  assertInside(root, checkpoint);
  const folder = dirname(resolve(root, checkpoint));
  mkdirSync(folder, { recursive: true });
  chmodSync(folder, 0o700);
  writeFileSync(ignoreFile(root, checkpoint), `${MARK}*\n`, { mode: 0o600 });
  for (const other of pathsIn(dirname(folder))) {
    const isUnused = listFolder(other)?.length === 1 && isAutosaved(other, "handoff.md");
    if (isUnused && Date.now() - modified(other) > 86_400_000) rmSync(other, { recursive: true });
  }
}

/** Makes it an ordinary checkpoint. */
export function adopt(root: string, checkpoint: string, staysPrivate: boolean): void {
  if (staysPrivate) writeFileSync(ignoreFile(root, checkpoint), "*\n");
  else rmSync(ignoreFile(root, checkpoint));
}
