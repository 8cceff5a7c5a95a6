// Lets one process at a time change a file.

import { mkdtempSync, rmSync } from "node:fs";
import { basename, dirname } from "node:path";
import { setTimeout } from "node:timers/promises";
import { makeFolder, modified, pathsIn } from "./disk.js";
import { isAlive } from "./programs.js";

/** No write takes this long, so a lock or a temporary file of this age must have been abandoned. */
export const ABANDONED_MS = 60_000;
/** A process in another sandbox looks dead from here, so even a dead process keeps its lock this long. */
const DEAD_HOLDER_MS = 2000;

/**
 * Waits until no other caller holds the lock on `file`, and resolves to the function that releases it. `file` need not
 * exist, and its folder is created. Hold the lock for less than a minute.
 *
 * Each caller makes a claim, which is an empty folder beside the file, so git never shows it. A caller that sees no other
 * claim has the lock. Every claim has a unique name, so removing a stale claim can never remove a new one.
 */
export async function acquireLock(file: string): Promise<() => void> {
  const folder = dirname(file);
  const prefix = `${basename(file)}.lock-`;
  makeFolder(folder);
  for (;;) {
    const own = mkdtempSync(`${file}.lock-${process.pid}-`);
    const release = (): void => removeClaim(own);
    const others = pathsIn(folder, (name) => name.startsWith(prefix) && name !== basename(own));
    if (!others.some(isHeld)) return release;
    release();
    await setTimeout(5 + Math.random() * 30);
  }
}

/** True if the claim is still in use. A stale claim is removed. */
function isHeld(claim: string): boolean {
  const pid = /\.lock-(\d+)-\w{6}$/.exec(claim)?.[1];
  if (!pid) return false;
  const staleMs = isAlive(Number(pid)) ? ABANDONED_MS : DEAD_HOLDER_MS;
  if (Math.abs(Date.now() - modified(claim)) <= staleMs) return true;
  removeClaim(claim);
  return false;
}

function removeClaim(claim: string): void {
  rmSync(claim, { recursive: true, force: true, maxRetries: 3 });
}
