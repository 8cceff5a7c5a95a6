// Finds the checkpoints on disk. This runs at every session start, so it loads no library.

import { posix } from "node:path";
import { escapes, listFolder, startOfFile } from "../base/disk.js";
import { isPlainlyClosed } from "../validator/checkpoint/fence.js";
import type { Project } from "./project.js";

export const CHECKPOINT_NAME = "handoff.md";

export function hasCheckpointName(path: string): boolean {
  return /(?:^|[/\\])handoff\.md$/i.test(path);
}

/** Every handoff.md under a folder. Symlinked folders are not entered. */
export function findCheckpoints({ root, settings }: Project, folder = settings.directory): string[] {
  const walk = (path: string): string[] => {
    const entries = listFolder(`${root}/${path}`);
    // Treat a folder that cannot be listed as a checkpoint that cannot be read, so that the problem is reported.
    if (!entries) return [`${path}/${CHECKPOINT_NAME}`];
    return entries.flatMap((entry) => {
      const child = `${path}/${entry.name}`;
      if (entry.isDirectory()) return [".git", "node_modules"].includes(entry.name) ? [] : walk(child);
      return hasCheckpointName(entry.name) ? [child] : [];
    });
  };
  return escapes(root, folder) ? [] : walk(folder).sort();
}

/** The checkpoints that may be active: all except those whose first bytes show that they are closed. */
export function findUnclosed(project: Project): string[] {
  return findCheckpoints(project).filter((path) => !isPlainlyClosed(startOfFile(`${project.root}/${path}`, 512)));
}

const DATED = /^(\d{4})-?(\d\d)-?(\d\d)(?:[-_]|$)/;

/** A folder's name ends in `--2` if another branch had already used the name. */
export function slugOf(path: string): string {
  return posix
    .basename(posix.dirname(path))
    .replace(DATED, "")
    .replace(/--\d+$/, "")
    .normalize("NFC");
}

/** Local midnight of the date in the folder's name. */
export function folderTime(path: string): number | undefined {
  const [, year, month, day] = DATED.exec(posix.basename(posix.dirname(path))) ?? [];
  return year ? new Date(Number(year), Number(month) - 1, Number(day)).getTime() : undefined;
}

/** A slug that is used twice in a day gets the folder `<date>-<slug>-2`, which still matches the slug. */
export function matchesSlug(path: string, slug: string, all: string[]): boolean {
  const first = path.replace(/-\d{1,2}(?=\/[^/]+$)/, "");
  return [path, ...(all.includes(first) ? [first] : [])].some((each) => slugOf(each).toLowerCase() === slug);
}
