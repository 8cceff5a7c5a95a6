// Editing a file that a model, a person or another of our processes may be writing at the same moment.

import { chmodSync, closeSync, mkdirSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { realPath, statOf } from "./disk.js";
import { codeOf, Refusal } from "./errors.js";
import { acquireLock } from "./file-lock.js";
import { BUSY_MS, cannotWrite, removeAbandoned, replaceFile } from "./write.js";

interface EditOptions {
  /** A file that describes the edited file. It is written last, so it never describes a text that was not stored. */
  companion?: { path: string; text: string };
  /** The permissions of a new file. */
  mode?: number;
}

export function editedMeanwhile(path: string): Refusal {
  return new Refusal(`${path} was edited while it was being saved. Read it, and save again.`);
}

/**
 * Replaces a file's text with the result of `edit`. A missing file has an empty text. If another process writes the
 * file meanwhile, or a write fails, this throws a `Refusal` and undoes its own changes to both files.
 */
export async function editFile(
  root: string,
  path: string,
  edit: (text: string) => string,
  { companion, mode = 0o666 }: EditOptions,
): Promise<void> {
  const file = realPath(resolve(root, path));
  const staging = `${file}.saving`;
  const clearStaging = (): void => rmSync(staging, { recursive: true, force: true, maxRetries: 3 });
  const stage = (name: string, text: string): string => {
    writeFileSync(join(staging, name), text, { mode, flush: true });
    const existing = statOf("", file);
    if (existing) chmodSync(join(staging, name), existing.mode & 0o666);
    return join(staging, name);
  };
  let release: (() => void) | undefined;
  try {
    release = await acquireLock(file);
    removeAbandoned(file);
    clearStaging();
    mkdirSync(staging, { mode: 0o700 });
    // If this process is killed, git must not show the files that are left behind.
    writeFileSync(join(staging, ".gitignore"), "*\n");

    const before = await retryWhileBusy(() => readIfPresent(file));
    const after = edit(before ?? "");
    const stagedText = stage("text", after);
    const stagedCompanion = stage("companion", companion?.text ?? "");
    await retryWhileBusy(() => replaceIfUnchanged(file, stagedText, before, path));
    if (!companion) return;
    await retryWhileBusy(() => renameSync(stagedCompanion, realPath(resolve(root, companion.path)))).catch((error) => {
      if (readIfPresent(file) !== after) throw editedMeanwhile(path);
      if (before === undefined) rmSync(file);
      else replaceFile(root, path, before);
      throw cannotWrite(companion.path, error);
    });
  } catch (error) {
    throw error instanceof Refusal ? error : cannotWrite(path, error);
  } finally {
    if (release) clearStaging();
    release?.();
  }
}

function readIfPresent(file: string): string | undefined {
  return statOf("", file) ? readFileSync(file, "utf8") : undefined;
}

function replaceIfUnchanged(file: string, staged: string, before: string | undefined, path: string): void {
  // The old file is held open, to catch a write that lands between the last read and the rename. Windows forbids that.
  const old = before === undefined || process.platform === "win32" ? undefined : openSync(file, "r");
  try {
    if (readIfPresent(file) !== before) throw editedMeanwhile(path);
    renameSync(staged, file);
    const late = old === undefined ? undefined : readFileSync(old, "utf8");
    if (late === undefined || late === before) return;
    replaceFile("", file, late);
    throw editedMeanwhile(path);
  } finally {
    if (old !== undefined) closeSync(old);
  }
}

async function retryWhileBusy<T>(work: () => T): Promise<T> {
  for (const deadline = Date.now() + BUSY_MS; ; await setTimeout(50)) {
    try {
      return work();
    } catch (error) {
      if (!["EBUSY", "EPERM", "EACCES"].includes(codeOf(error)) || Date.now() > deadline) throw error;
    }
  }
}
