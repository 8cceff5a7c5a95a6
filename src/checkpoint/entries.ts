// Which checkpoints are active, how old each is, and what a line about it says.

import { join } from "node:path";
import { modified } from "../base/disk.js";
import { cleanLineEnds } from "../base/text.js";
import type { Pointer } from "../briefing/pointers.js";
import { lastCommitTimes } from "../git/history.js";
import type { WorkTree } from "../git/work-tree.js";
import { readFrontMatter } from "../validator/checkpoint/front-matter.js";
import { type Checkpoint, type FrontMatter, isScaffold, savedAtOf } from "../validator/checkpoint/model.js";
import { parseCheckpoint, refused } from "../validator/checkpoint/parse.js";
import { type BranchRelation, type RelatedEntry, relateToBranch } from "./branch-relation.js";
import { type CheckpointFile, type Entry, folderTime, slugOf } from "./catalog.js";
import { readLock } from "./locks.js";
import type { Project } from "./project.js";

const parsed = new WeakMap<CheckpointFile, Promise<Checkpoint>>();
/** By path and text: finding whose task a session is reads the same few files again. */
const lastParsed = new Map<string, Promise<Checkpoint>>();
const MOST_KEPT = 8;

export async function parseFile(stored: CheckpointFile): Promise<Checkpoint> {
  if (stored.text === undefined) return refused(`The file ${stored.problem}.`);
  const key = `${stored.path}\n${stored.text}`;
  const checkpoint = parsed.get(stored) ?? lastParsed.get(key) ?? parseCheckpoint(stored.text);
  parsed.set(stored, checkpoint);
  lastParsed.set(key, checkpoint);
  for (const oldest of [...lastParsed.keys()].slice(0, -MOST_KEPT)) lastParsed.delete(oldest);
  return checkpoint;
}

export function frontMatterOf({ text = "" }: CheckpointFile): FrontMatter {
  return readFrontMatter(cleanLineEnds(text));
}

export function isActive(stored: CheckpointFile): boolean {
  return frontMatterOf(stored).status === "active";
}

/** Newest first. A clone or a checkout resets a file's modification time, so that only bounds a time from a fast clock. */
export async function byAge(tree: WorkTree, files: CheckpointFile[]): Promise<Entry[]> {
  const entries = files.map((stored) => ({ ...stored, frontMatter: frontMatterOf(stored) }));
  const undated = entries.filter(({ frontMatter }) => !frontMatter.updated).map(({ path }) => path);
  const committed = await lastCommitTimes(tree, undated);
  const dated = entries.map((entry): Entry => {
    const stated = entry.frontMatter.updated ?? committed.get(entry.path.normalize("NFC"));
    const arrival = Math.min(modified(join(tree.root, entry.path)) || Infinity, Date.now());
    const time = stated ? Math.min(Date.parse(stated), arrival) : timeByFolder(tree.root, entry.path);
    return { ...entry, time, activeAt: time };
  });
  orderByLocks(
    tree.root,
    dated.filter(({ frontMatter }) => frontMatter.status === "active"),
  );
  return dated.sort(newestFirst);
}

export function newestFirst(a: Entry, b: Entry): number {
  return (b.activeAt ?? 0) - (a.activeAt ?? 0) || (a.path < b.path ? 1 : -1);
}

/** A lock has the time to the millisecond. A save that found another as late as itself says so there, and is the later one. */
function orderByLocks(root: string, active: Entry[]): void {
  if (active.length < 2) return;
  const stated = active.map((entry) => {
    const { lock } = readLock(root, entry.path);
    const [written, follows] = [Date.parse(lock?.written ?? ""), Date.parse(lock?.follows ?? "")];
    if (written - (written % 1000) === entry.activeAt) entry.activeAt = written;
    return { entry, follows, time: follows || savedAtOf(entry.frontMatter) };
  });
  stated.sort((a, b) => a.time - b.time || (a.follows || 0) - (b.follows || 0) || -newestFirst(a.entry, b.entry));
  let newest = 0;
  for (const { entry, follows } of stated) {
    if (follows) entry.activeAt = Math.max(entry.activeAt ?? 0, newest + 1);
    newest = Math.max(newest, entry.activeAt ?? 0);
  }
}

/** A folder's name gives the day. If the file was written on that day, it gives the hour too. */
function timeByFolder(root: string, path: string): number | undefined {
  const [day, written] = [folderTime(path), modified(join(root, path))];
  return day !== undefined && written > day && written < day + 86_400_000 ? written : day;
}

export async function activeByAge(project: Project, tree: WorkTree, files: CheckpointFile[]): Promise<RelatedEntry[]> {
  const active = (await byAge(tree, files)).filter(({ frontMatter }) => frontMatter.status === "active");
  return relateToBranch(project, tree, active);
}

export async function pointerTo(entry: Entry & { relation?: BranchRelation }): Promise<Pointer> {
  const checkpoint = await parseFile(entry);
  const { title, frontMatter, refusal, bodyBytes } = checkpoint;
  const blank = bodyBytes === 0 ? "empty" : isScaffold(checkpoint) ? "an unfilled scaffold" : undefined;
  return {
    path: entry.path,
    title: title?.text || slugOf(entry.path),
    branch: frontMatter.branch,
    ageMs: entry.time === undefined ? undefined : Date.now() - entry.time,
    unusable: refusal ? `unreadable (${refusal})` : blank,
    merged: entry.relation === "merged" || undefined,
  };
}
