// Which checkpoints are active, how old each is, and which one is the latest.

import type { Pointer } from "../briefing/pointers.js";
import { readFrontMatter } from "../checkpoint/front-matter.js";
import { type FrontMatter, isScaffold } from "../checkpoint/model.js";
import { cleanLineEnds } from "../checkpoint/text.js";
import { folderTime, type Stored, slugOf } from "../repository/catalog.js";
import { lastCommitTimes } from "../repository/history.js";
import type { WorkTree } from "../repository/work-tree.js";
import { parseStored } from "./examine.js";

export type Entry = Stored & { frontMatter: FrontMatter; time?: number };

export function frontMatterOf({ text = "" }: Stored): FrontMatter {
  return readFrontMatter(cleanLineEnds(text));
}

export function isActive(stored: Stored): boolean {
  return frontMatterOf(stored).status === "active";
}

/** Newest first. Never by modification time, which a clone or a checkout resets. */
export async function byAge(tree: WorkTree, files: Stored[]): Promise<Entry[]> {
  const entries = files.map((stored) => ({ ...stored, frontMatter: frontMatterOf(stored) }));
  const committed = await lastCommitTimes(
    tree,
    entries.filter(({ frontMatter }) => !frontMatter.updated).map(({ path }) => path),
  );
  return entries
    .map((entry) => {
      const time = entry.frontMatter.updated ?? committed.get(entry.path.normalize("NFC"));
      return { ...entry, time: time ? Date.parse(time) : folderTime(entry.path) };
    })
    .sort((a, b) => (b.time ?? 0) - (a.time ?? 0) || (a.path < b.path ? 1 : -1));
}

export async function activeByAge(tree: WorkTree, files: Stored[]): Promise<Entry[]> {
  return (await byAge(tree, files)).filter(({ frontMatter }) => frontMatter.status === "active");
}

export function isForBranch({ branch, history }: WorkTree, { frontMatter }: Entry): boolean {
  return !frontMatter.branch || history === "none" || frontMatter.branch === branch;
}

/** The newest for this branch. One that is broken beyond its content is taken last, so that it hides no other. */
export async function latestOf(tree: WorkTree, active: Entry[]): Promise<Entry | undefined> {
  let broken: Entry | undefined;
  for (const entry of active.filter((each) => isForBranch(tree, each))) {
    if ((await pointerTo(entry)).unusable) continue;
    const { headings, frontMatter } = await parseStored(entry);
    if (frontMatter.problems.length === 0 && headings.some(({ section }) => section)) return entry;
    broken ??= entry;
  }
  return broken;
}

export async function pointerTo(entry: Entry): Promise<Pointer> {
  const checkpoint = await parseStored(entry);
  const { title, frontMatter, refusal, bodyBytes } = checkpoint;
  const blank = bodyBytes === 0 ? "empty" : isScaffold(checkpoint) ? "an unfilled scaffold" : undefined;
  return {
    path: entry.path,
    title: title?.text || slugOf(entry.path),
    branch: frontMatter.branch,
    ageMs: entry.time === undefined ? undefined : Date.now() - entry.time,
    unusable: refusal ? `unreadable (${refusal})` : blank,
  };
}
