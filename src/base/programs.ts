import { accessSync, constants, statSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { codeOf } from "./errors.js";

/**
 * A program's absolute path, from PATH alone. Given a bare name, Windows would look in the current folder first, and
 * so run a `git.exe` that somebody had committed.
 */
export function findProgram(name: string): string | undefined {
  const folders = basename(name) === name ? (process.env.PATH ?? "").split(delimiter).filter(isAbsolute) : ["."];
  const endings = process.platform === "win32" && !name.endsWith(".exe") ? [".exe"] : [""];
  return folders.flatMap((folder) => endings.map((ending) => resolve(folder, name + ending))).find(isExecutable);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

export function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

/** The built skill's `scripts` folder, which this code is running from. */
export const SCRIPTS = dirname(fileURLToPath(import.meta.url));
