import { rmSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { writeFileSync } from "atomically";
import { follow, isOutside, makeFolder, modified, pathsIn } from "./disk.js";
import { causeOf, Refusal } from "./errors.js";
import { ABANDONED_MS } from "./file-lock.js";

/** How long a write is retried. On Windows, it fails while a virus scanner or a sync client has the file open. */
export const BUSY_MS = 2000;

export function assertInside(root: string, path: string): void {
  if (isOutside(follow(root, path))) throw new Refusal(`${path} leads outside the repository, so it is not written.`);
}

export function cannotWrite(path: string, error: unknown): Refusal {
  return new Refusal(`Cannot write ${path}: ${causeOf(error)}. The file is unchanged.`);
}

/** Replaces a file atomically. The file keeps its permissions unless `mode` is given. */
export function replaceFile(root: string, path: string, text: string | Buffer, mode?: number): void {
  const file = resolve(root, path);
  try {
    makeFolder(dirname(file));
    writeFileSync(file, text, { mode, timeout: BUSY_MS });
    removeAbandoned(file);
  } catch (error) {
    throw cannotWrite(path, error);
  }
}

/** Removes the temporary files of writes that were killed. */
export function removeAbandoned(file: string): void {
  for (const temporary of pathsIn(dirname(file), (name) => name.startsWith(`${basename(file)}.tmp-`)))
    if (Date.now() - modified(temporary) > ABANDONED_MS) rmSync(temporary, { force: true });
}
