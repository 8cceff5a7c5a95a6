// The state that is kept outside the repository: one private folder, whose contents expire. An idle hook loads this file.
// A hook must answer even if the folder cannot be used, so a note that cannot be read or written is not an error.

import {
  chmodSync,
  existsSync,
  linkSync,
  lutimesSync,
  readFileSync,
  renameSync,
  rmSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import Module from "node:module";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { makeFolder, modified, pathsIn, statOf } from "./disk.js";
import { attempt, Refusal } from "./errors.js";
import { SCRIPTS } from "./programs.js";
import { DAY_MS } from "./time.js";

const KEPT_DAYS = 30;
/** All the hooks of one event finish within this time, because the host ends them sooner. */
const EVENT_MS = 60_000;

/** A subfolder of the state folder. With `""`, the state folder itself. */
export function stateFolder(name: string): string {
  const { XDG_STATE_HOME = "" } = process.env;
  const base = isAbsolute(XDG_STATE_HOME) ? XDG_STATE_HOME : join(attempt(homedir) ?? "", ".local", "state");
  return join(base, "handoff-pack", name);
}

/** A symlink could lead to files that we must not remove, and another user's folder cannot be trusted. */
function isOurs(folder: string): boolean {
  const stats = statOf("", folder);
  return isAbsolute(folder) && stats?.isDirectory() === true && stats.uid === (process.getuid?.() ?? stats.uid);
}

/** Creates a `stateFolder`, replacing any file of that name, and removes its expired entries. */
export function prepareFolder(folder: string): string {
  const top = stateFolder("");
  if (isAbsolute(top) && !statOf("", top)) makeFolder(top, 0o700);
  if (!isOurs(top)) throw new Refusal(`${top} is not a plain folder of yours. Move it away, or set XDG_STATE_HOME.`);
  chmodSync(top, 0o700);
  if (statOf("", folder)?.isDirectory() === false) rmSync(folder, { force: true });
  makeFolder(folder, 0o700);
  for (const file of pathsIn(folder)) {
    const time = modified(file);
    if (time > 0 && Date.now() - time > KEPT_DAYS * DAY_MS) rmSync(file, { force: true, recursive: true });
  }
  return folder;
}

/** A small JSON value that one process stores for a later process. */
export interface Note<T> {
  key: string;
  note: T;
  /** When it was last written. */
  time: number;
}

function toFileName(key: string): string {
  return key.replace(/[^\w-]/g, "_").slice(0, 80);
}

/**
 * The file's name is the start of the key, and a hash of the whole key. The hash is FNV-1a: node:crypto is slow to
 * load.
 */
function fileOf(key: string): string {
  let hash = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(key)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return join(stateFolder("notes"), `${toFileName(key)}.${hash.toString(16)}`);
}

/** Undefined if the note is missing or damaged, or if its path contains a symlink. */
function load<T>(file: string): Note<T> | undefined {
  if (!statOf("", file)?.isFile() || ![stateFolder(""), dirname(file)].every(isOurs)) return undefined;
  return attempt(() => {
    const { key, note } = JSON.parse(readFileSync(file, "utf8"));
    return note && fileOf(key) === file ? { key, note, time: modified(file) } : undefined;
  });
}

/** Writes a note atomically. `renameSync` replaces an existing note, and `linkSync` fails if the note exists. */
function store(key: string, note: object, publish: typeof renameSync): boolean {
  const file = fileOf(key);
  const temporary = `${file}.${process.pid}`;
  try {
    if (!load(file)) prepareFolder(dirname(file));
    writeFileSync(temporary, JSON.stringify({ key, note }), { flag: "wx", mode: 0o600 });
    if (statOf("", file)?.isDirectory()) rmSync(file, { recursive: true });
    publish(temporary, file);
    return true;
  } catch {
    return false;
  } finally {
    attempt(() => unlinkSync(temporary));
  }
}

export function readNote<T>(key: string): T | undefined {
  return load<T>(fileOf(key))?.note;
}

/** True if the note was stored. */
export function writeNote(key: string, note: object): boolean {
  return store(key, note, renameSync);
}

/** Reads a note and removes it. If several processes try at once, only one of them gets the note. */
export function takeNote<T>(key: string): T | undefined {
  return attempt(() => {
    const note = readNote<T>(key);
    if (note) unlinkSync(fileOf(key));
    return note;
  });
}

/** The notes whose keys begin with `prefix`, newest first. */
export function listNotes<T>(prefix: string): Note<T>[] {
  return pathsIn(stateFolder("notes"), (name) => name.startsWith(toFileName(prefix)))
    .flatMap((file) => load<T>(file) ?? [])
    .filter(({ key }) => key.startsWith(prefix))
    .sort((a, b) => b.time - a.time);
}

/**
 * Lets several hook processes agree on which of them acts. `mine` means that `owner` has reserved the key before, or
 * that the reservation cannot be stored. Without an `owner`, the result only tells whether this is the first call.
 */
export function reserve(key: string, owner = ""): "first" | "mine" | "taken" {
  // The same event can come again after its owner was moved or upgraded, so each occurrence gets a new round.
  for (let round = 0; ; round++) {
    const name = `reserved-${round}-${key}`;
    const file = fileOf(name);
    if (!modified(file) && store(name, { owner, scripts: SCRIPTS }, linkSync)) return "first";
    const held = load<{ owner: string; scripts: string }>(file);
    if (!held || !owner) return "mine";
    if (Date.now() - held.time < EVENT_MS && existsSync(held.note.scripts))
      return held.note.owner === owner ? "mine" : "taken";
  }
}

/** Records that a hook ran. `doctor` needs this, because a hook that prints nothing leaves no trace in a transcript. */
export function noteStart(host: string, folder: string): void {
  const key = `started-${host}-${folder}`;
  // Replacing a file makes some file systems wait for the disk.
  if (readNote(key)) attempt(() => lutimesSync(fileOf(key), new Date(), new Date()));
  else writeNote(key, {});
}

export function lastStart(host: string, folder: string): number {
  return modified(fileOf(`started-${host}-${folder}`));
}

/** Turns on the compile cache of Node 22 and later. Node checks that cache for damage. */
export function cacheCompiledCode(): void {
  const { enableCompileCache } = Module as { enableCompileCache?(folder: string): void };
  attempt(() => enableCompileCache?.(prepareFolder(stateFolder("compiled"))));
}
