import {
  accessSync,
  closeSync,
  constants,
  type Dirent,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  realpathSync,
  type Stats,
  statSync,
} from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { attempt, causeOf, codeOf } from "./errors.js";

/** `path` in the form that all output uses: relative to the root, with forward slashes. */
export function fromRoot(root: string, path: string): string {
  return relative(root, resolve(root, path)).split(sep).join("/");
}

export function isOutside(path: string): boolean {
  // On Windows, a path on another drive stays absolute.
  return path === ".." || path.startsWith("../") || isAbsolute(path);
}

/** Resolves the symlinks in a path. The end of the path need not exist. */
export function realPath(path: string): string {
  const real = attempt(() => realpathSync.native(path));
  return real ?? (dirname(path) === path ? path : join(realPath(dirname(path)), basename(path)));
}

/** Like `fromRoot`, but with symlinks resolved. */
export function follow(root: string, path: string): string {
  return fromRoot(root, realPath(resolve(root, path)));
}

/** True if the path looks as if it is inside the repository, but a symlink leads outside. */
export function escapes(root: string, path: string): boolean {
  return !isOutside(path) && isOutside(follow(root, path));
}

export function statOf(root: string, path: string): Stats | undefined {
  return attempt(() => lstatSync(resolve(root, path)));
}

/** Makes a folder and its missing parents. */
export function makeFolder(folder: string, mode?: number): void {
  // A recursive `mkdir` reports a read-only file system as a missing file, so test the nearest existing parent first.
  let parent = resolve(folder);
  while (!statOf("", parent) && dirname(parent) !== parent) parent = dirname(parent);
  if (parent !== resolve(folder)) accessSync(parent, constants.W_OK);
  mkdirSync(folder, { recursive: true, mode });
}

/** Empty if there is no such folder, and undefined if it may not be read. */
export function listFolder(folder: string): Dirent[] | undefined {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    return codeOf(error) === "EACCES" ? undefined : [];
  }
}

export type Reading = { text: string; problem?: undefined } | { text?: undefined; problem: string };

// The BOM is kept, so that writing the text back changes no byte.
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export function decode(bytes: Buffer): Reading {
  const text = attempt(() => utf8.decode(bytes));
  return text === undefined ? { problem: "is binary, or text in another encoding: save it as UTF-8" } : { text };
}

/** The text of a file of at most `kilobytes`, or why it cannot be read. */
export function readText(root: string, path: string, kilobytes: number): Reading {
  const file = resolve(root, path);
  if (escapes(root, path)) return { problem: "is behind a symlink that leaves the repository" };
  try {
    const stats = statSync(file);
    if (!stats.isFile()) return { problem: "is not a regular file" };
    if (stats.size > kilobytes * 1024) return { problem: `is larger than ${kilobytes} KB` };
    return decode(readFileSync(file));
  } catch (error) {
    return { problem: `cannot be read: ${causeOf(error)}` };
  }
}

/** Like `readText`, for a settings file, which may be a symlink to anywhere. */
export function readSettingsFile(file: string, kilobytes = 4096): Reading {
  const real = realPath(file);
  return readText(dirname(real), real, kilobytes);
}

const startBuffer = Buffer.allocUnsafe(4096);

/** Up to 4 KB from the start of a file. Empty for a symlink, a pipe, or a file that cannot be read. */
export function startOfFile(file: string, bytes = startBuffer.length): string {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    return startBuffer.toString("utf8", 0, readSync(descriptor, startBuffer, 0, bytes, 0));
  } catch {
    return "";
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** The paths of a folder's entries whose names pass `test`. */
export function pathsIn(folder: string, test: (name: string) => boolean = () => true): string[] {
  return (listFolder(folder) ?? []).flatMap(({ name }) => (test(name) ? [folder + sep + name] : []));
}

/** When a file was last written, or 0 if the file does not exist. */
export function modified(file: string): number {
  return attempt(() => lstatSync(file, { throwIfNoEntry: false }))?.mtimeMs ?? 0;
}
