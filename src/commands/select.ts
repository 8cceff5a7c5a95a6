// Which checkpoint is meant: by name, or the latest.

import { statSync } from "node:fs";
import { posix, resolve } from "node:path";
import type { Pointer } from "../briefing/pointers.js";
import { readFrontMatter } from "../checkpoint/front-matter.js";
import { type FrontMatter, isScaffold } from "../checkpoint/model.js";
import { cleanLineEnds } from "../checkpoint/text.js";
import {
  CHECKPOINT_NAME,
  findCheckpoints,
  folderTime,
  readCheckpoint,
  type Stored,
  slugOf,
} from "../repository/catalog.js";
import { entryAt, follow, fromRoot, isOutside } from "../repository/disk.js";
import { lastCommitTimes } from "../repository/history.js";
import type { Project } from "../repository/project.js";
import { Refusal } from "../repository/refusal.js";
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

/** The checkpoints that a file, a folder or a slug stands for. */
export function findNamed(project: Project, name: string): string[] {
  const { root, cwd, settings } = project;
  const written = name.replaceAll("\\", "/");
  const found = [cwd, root].map((base) => resolve(base, written)).find((path) => entryAt(root, path));
  // An absolute path may reach the repository through a symlink, as macOS's /tmp does.
  const path = found && (isOutside(fromRoot(root, found)) ? follow(root, found) : fromRoot(root, found));
  if (found && path && !statSync(found, { throwIfNoEntry: false })?.isDirectory()) return [path];

  const inFolder = path === undefined ? [] : findCheckpoints(project, path || settings.directory);
  const isNamed = (each: string): boolean =>
    [slugOf(each), posix.basename(posix.dirname(each))].some(
      (word) => word.toLowerCase() === name.normalize("NFC").toLowerCase(),
    );
  const paths = inFolder.length > 0 ? inFolder : findCheckpoints(project).filter(isNamed);
  if (paths.length > 0 || path === settings.directory || path === "") return paths;
  throw new Refusal(
    `No checkpoint matches "${name}". Give a slug, a folder with a ${CHECKPOINT_NAME} or a file; \`list --all\` shows them.`,
  );
}

/** A slug that several dates share means the active one, else the newest. */
export function readNamed(project: Project, name: string): Stored {
  const all = findNamed(project, name).map((path) => readCheckpoint(project.root, path));
  const active = all.filter(isActive);
  if (active.length > 1) throw new Refusal(`"${name}" fits several checkpoints: ${pathsOf(active)}. Name one.`);
  const stored = active[0] ?? all.at(-1);
  if (!stored) throw new Refusal(`There is no checkpoint in "${name}".`);
  return stored;
}

export function pathsOf(files: Stored[]): string {
  return (
    files
      .slice(0, 10)
      .map(({ path }) => path)
      .join(", ") + (files.length > 10 ? " and more" : "")
  );
}
