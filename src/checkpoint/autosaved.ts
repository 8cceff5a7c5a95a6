// An autosaved checkpoint is private: its folder has a .gitignore. A comment in that file marks it as autosaved.

import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { listFolder, makeFolder, modified, pathsIn, startOfFile } from "../base/disk.js";
import { DAY_MS } from "../base/time.js";
import { assertInside } from "../base/write.js";

const MARK = "# autosave\n";

function ignoreFile(root: string, checkpoint: string): string {
  return join(dirname(resolve(root, checkpoint)), ".gitignore");
}

export function isAutosaved(root: string, checkpoint: string): boolean {
  return startOfFile(ignoreFile(root, checkpoint), MARK.length) === MARK;
}

/** When the model was last asked to write the checkpoint. */
export function askedAt(root: string, checkpoint: string): number {
  return modified(ignoreFile(root, checkpoint));
}

/** The checkpoint need not exist yet. Folders in which the model never wrote a checkpoint are removed after a day. */
export function markAutosaved(root: string, checkpoint: string): void {
  assertInside(root, checkpoint);
  const folder = dirname(resolve(root, checkpoint));
  makeFolder(folder);
  chmodSync(folder, 0o700);
  writeFileSync(ignoreFile(root, checkpoint), `${MARK}*\n`, { mode: 0o600 });
  for (const other of pathsIn(dirname(folder))) {
    const isUnused = listFolder(other)?.length === 1 && isAutosaved(other, "handoff.md");
    if (isUnused && Date.now() - modified(other) > DAY_MS) rmSync(other, { recursive: true });
  }
}

/** Turns an autosaved checkpoint into an ordinary checkpoint. */
export function makeOrdinary(root: string, checkpoint: string, staysPrivate: boolean): void {
  if (staysPrivate) writeFileSync(ignoreFile(root, checkpoint), "*\n");
  else rmSync(ignoreFile(root, checkpoint));
}
