import {
  chmodSync,
  closeSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync as writePlainly,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { writeFileSync } from "atomically";
import { entryAt, follow, isOutside, modified, realPath } from "./disk.js";
import { causeOf, codeOf, isRefusal, Refusal } from "./errors.js";

export function assertInside(root: string, path: string): void {
  if (isOutside(follow(root, path))) throw new Refusal(`${path} leads outside the repository, so it is not written.`);
}

/** Replaces a file whole or not at all. It keeps its mode unless one is given. */
export function replaceFile(root: string, path: string, text: string, mode?: number): void {
  const file = resolve(root, path);
  try {
    mkdirSync(dirname(file), { recursive: true });
    // With no time to retry, a refused write fails at once.
    writeFileSync(file, text, { mode, timeout: 0 });
    sweep(file);
  } catch (error) {
    throw new Refusal(`Cannot write ${path}: ${causeOf(error)}. The file is unchanged.`);
  }
}

/** Removes the temporary files of writes that were killed. A young one may belong to a write that is under way. */
function sweep(file: string): void {
  const folder = dirname(file);
  for (const name of readdirSync(folder).filter((each) => each.startsWith(`${basename(file)}.tmp-`))) {
    if (Date.now() - (entryAt(folder, name)?.mtimeMs ?? 0) > 60_000) rmSync(join(folder, name), { force: true });
  }
}

/** A rival's edit takes milliseconds, so a turn that has lasted this long was cut short by a kill. */
const TURN_MS = 2000;

/**
 * Replaces a file with `edit` of its text, unless somebody else writes it meanwhile: then their text stays, and this
 * returns false. As in git, the temporary file is also the lock by which our own processes take turns.
 */
export async function editFile(root: string, path: string, edit: (text: string) => string): Promise<boolean> {
  const file = realPath(resolve(root, path));
  const temporary = `${file}.tmp-edit`;
  let [hasTurn, old] = [false, -1];
  try {
    await takeTurn(temporary);
    hasTurn = true;
    const before = readFileSync(file, "utf8");
    writePlainly(temporary, edit(before), { flush: true });
    chmodSync(temporary, statSync(file).mode);
    // The old file is held open, to catch a write that lands between the last look and the rename. Windows forbids that.
    if (process.platform !== "win32") old = openSync(file, "r");
    if (readFileSync(file, "utf8") !== before) return false;
    renameSync(temporary, file);
    hasTurn = false;
    const late = old < 0 ? before : readFileSync(old, "utf8");
    if (late !== before) replaceFile(root, path, late);
    return late === before;
  } catch (error) {
    throw isRefusal(error) ? error : new Refusal(`Cannot write ${path}: ${causeOf(error)}. The file is unchanged.`);
  } finally {
    if (old >= 0) closeSync(old);
    if (hasTurn) rmSync(temporary, { force: true });
  }
}

async function takeTurn(temporary: string): Promise<void> {
  for (;;) {
    try {
      return writePlainly(temporary, "", { flag: "wx", mode: 0o600 });
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
      const written = modified(temporary);
      if (written && Math.abs(Date.now() - written) > TURN_MS) rmSync(temporary, { force: true });
      await setTimeout(10);
    }
  }
}
