// Where Codex keeps its threads: `rollout-<time>-<thread>.jsonl`, and `…<thread>_<rollout>.jsonl` after a revert.

import { homedir } from "node:os";
import { basename, join } from "node:path";
import { pathsIn } from "../../base/disk.js";
import { isJsonl } from "../../base/records.js";

export function codexFolder(): string {
  return process.env.CODEX_HOME || join(homedir(), ".codex");
}

/**
 * The store is `sessions/YYYY/MM/DD`, by the local day on which each file began. This lists every file from `firstDay`
 * on, newest day first, and then older days until there are `least` files.
 */
export function rollouts({ home = codexFolder(), firstDay = "", least = 0, test = isJsonl } = {}): string[] {
  const days = pathsIn(join(home, "sessions")).flatMap((year) => pathsIn(year).flatMap((month) => pathsIn(month)));
  const files: string[] = [];
  for (const day of days.sort().reverse())
    if (day >= firstDay || files.length < least) files.push(...pathsIn(day, test));
  return files;
}

/** The folder of a time's day in UTC. The local day is at most one day earlier or later. */
export function dayFolder(time: number, home = codexFolder()): string {
  return join(home, "sessions", ...new Date(time).toISOString().split(/[-T]/, 3));
}

/** Includes the files that were archived or compressed. */
export function everyRollout(home = codexFolder()): string[] {
  const isRollout = (name: string): boolean => /\.jsonl(?:\.zst)?$/.test(name);
  return [...pathsIn(join(home, "archived_sessions"), isRollout), ...rollouts({ home, test: isRollout })];
}

export function threadOf(file: string): string {
  return basename(file).replace(/^rollout-(?:[\d-]{10}T[\d-]{9})?|[_.].*/g, "");
}

/** Keeps only each thread's newest file. Its older files end in turns that were reverted. */
export function newestOfThreads(files: string[]): string[] {
  return [...new Map(files.toSorted().map((file) => [threadOf(file), file])).values()];
}
