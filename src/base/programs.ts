import { accessSync, constants, existsSync, readFileSync, statSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { codeOf } from "./errors.js";

/**
 * A program's absolute path, from PATH alone. Given a bare name, Windows would look in the current folder first, and
 * so run a `git.exe` that somebody had committed.
 */
export function findProgram(name: string, windowsEndings = [".exe"]): string | undefined {
  const folders = basename(name) === name ? (process.env.PATH ?? "").split(delimiter).filter(isAbsolute) : ["."];
  const endings = process.platform === "win32" && !/\.(?:exe|cmd)$/i.test(name) ? windowsEndings : [""];
  return folders.flatMap((folder) => endings.map((ending) => resolve(folder, name + ending))).find(isExecutable);
}

/** A shim's last command: Node's flags, if any, and a file's path relative to the shim's folder. */
const SHIM_TARGET = /((?: +--?[^\s"]+)*) *"%~?dp0%?\\([^"]+)" +%\*/;

/**
 * The program and arguments that start `name` without a shell. On Windows, npm installs a program as a `.cmd` shim,
 * which only a shell can run, so this returns the command inside the shim.
 */
export function findCommand(name: string): string[] | undefined {
  const program = findProgram(name, [".exe", ".cmd"]);
  if (!program || !/\.cmd$/i.test(program)) return program ? [program] : undefined;
  const [, flags = "", target] = SHIM_TARGET.exec(readFileSync(program, "utf8")) ?? [];
  const file = target && resolve(dirname(program), ...target.split("\\"));
  if (!file || !existsSync(file)) return undefined;
  return /\.exe$/i.test(file) ? [file] : [process.execPath, ...flags.split(" ").filter(Boolean), file];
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
