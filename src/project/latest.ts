// Which checkpoints are active, how old each is, and which one is the latest.

import { join } from "node:path";
import { fromRoot, modified } from "../base/disk.js";
import { cleanLineEnds } from "../base/text.js";
import type { Pointer } from "../briefing/pointers.js";
import { readFrontMatter } from "../checkpoint/front-matter.js";
import type { Checkpoint } from "../checkpoint/model.js";
import { type FrontMatter, isScaffold } from "../checkpoint/model.js";
import { parseCheckpoint, refused } from "../checkpoint/parse.js";
import { lastCommitTimes } from "../git/history.js";
import type { WorkTree } from "../git/work-tree.js";
import type { CheckpointFile } from "./catalog.js";
import { folderTime, slugOf } from "./catalog.js";
import { readLock } from "./locks.js";
import type { Project } from "./project.js";
import type { Placed, Standing } from "./standing.js";
import { isForBranch, place } from "./standing.js";

export type Entry = CheckpointFile & { frontMatter: FrontMatter; time?: number };

const parsed = new WeakMap<CheckpointFile, Promise<Checkpoint>>();

export async function parseFile(stored: CheckpointFile): Promise<Checkpoint> {
  if (stored.text === undefined) return refused(`The file ${stored.problem}.`);
  const checkpoint = parsed.get(stored) ?? parseCheckpoint(stored.text);
  parsed.set(stored, checkpoint);
  return checkpoint;
}

export function frontMatterOf({ text = "" }: CheckpointFile): FrontMatter {
  return readFrontMatter(cleanLineEnds(text));
}

export function isActive(stored: CheckpointFile): boolean {
  return frontMatterOf(stored).status === "active";
}

/** Newest first. Never by modification time, which a clone or a checkout resets. */
export async function byAge(tree: WorkTree, files: CheckpointFile[]): Promise<Entry[]> {
  const entries = files.map((stored) => ({ ...stored, frontMatter: frontMatterOf(stored) }));
  const undated = entries.filter(({ frontMatter }) => !frontMatter.updated).map(({ path }) => path);
  const committed = await lastCommitTimes(tree, undated);
  return entries
    .map((entry) => {
      const time = entry.frontMatter.updated ?? committed.get(entry.path.normalize("NFC"));
      return { ...entry, time: time ? Date.parse(time) : timeByFolder(tree.root, entry.path) };
    })
    .sort((a, b) => (b.time ?? 0) - (a.time ?? 0) || (a.path < b.path ? 1 : -1));
}

/** A folder's name gives the day. If the file was written on that day, it gives the hour too. */
function timeByFolder(root: string, path: string): number | undefined {
  const [day, written] = [folderTime(path), modified(join(root, path))];
  return day !== undefined && written > day && written < day + 86_400_000 ? written : day;
}

export async function activeByAge(project: Project, tree: WorkTree, files: CheckpointFile[]): Promise<Placed[]> {
  const active = (await byAge(tree, files)).filter(({ frontMatter }) => frontMatter.status === "active");
  return place(project, tree, active);
}

/**
 * The newest for this branch. One that records a file under the current folder goes first, and then the branch's own.
 * One that is broken or half filled in is taken last, so that it hides no other.
 */
export async function latestOf({ root, cwd }: Project, active: Placed[]): Promise<Placed | undefined> {
  const folder = fromRoot(root, cwd);
  const isNearby = ({ path }: Placed): boolean =>
    folder !== "" && Object.keys(readLock(root, path).lock?.files ?? {}).some((file) => file.startsWith(`${folder}/`));
  const ranked = active
    .filter(isForBranch)
    .map((entry) => ({ entry, rank: (isNearby(entry) ? 0 : 2) + (entry.standing === "here" ? 0 : 1) }))
    .sort((a, b) => a.rank - b.rank);

  let flawed: Placed | undefined;
  for (const { entry } of ranked) {
    if ((await pointerTo(entry)).unusable) continue;
    const { headings, frontMatter, placeholders } = await parseFile(entry);
    if (frontMatter.problems.length + placeholders.length === 0 && headings.some(({ section }) => section))
      return entry;
    flawed ??= entry;
  }
  return flawed;
}

export async function pointerTo(entry: Entry & { standing?: Standing }): Promise<Pointer> {
  const checkpoint = await parseFile(entry);
  const { title, frontMatter, refusal, bodyBytes } = checkpoint;
  const blank = bodyBytes === 0 ? "empty" : isScaffold(checkpoint) ? "an unfilled scaffold" : undefined;
  return {
    path: entry.path,
    title: title?.text || slugOf(entry.path),
    branch: frontMatter.branch,
    ageMs: entry.time === undefined ? undefined : Date.now() - entry.time,
    unusable: refusal ? `unreadable (${refusal})` : blank,
    merged: entry.standing === "merged" || undefined,
  };
}
