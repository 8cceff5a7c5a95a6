// What must be remembered about a session. It lives outside the repository, is private to the user, and expires.

import { mkdirSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { modified, pathsIn } from "./disk.js";

const KEPT_DAYS = 30;

export function stateFolder(name: string): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "handoff-pack", name);
}

/** Makes the folder if need be, and removes what has expired from it. */
export function prepareFolder(folder: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const file of pathsIn(folder)) {
    if (Date.now() - modified(file) > KEPT_DAYS * 86_400_000) rmSync(file, { force: true });
  }
  return folder;
}
