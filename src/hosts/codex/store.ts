// Where Codex keeps its threads: `rollout-<time>-<thread>.jsonl`, and `…<thread>_<rollout>.jsonl` after a revert.

import { homedir } from "node:os";
import { basename, join } from "node:path";
import { pathsIn } from "../../base/disk.js";
import { isJsonl } from "../../base/records.js";

export function codexFolder(): string {
  return process.env.CODEX_HOME || join(homedir(), ".codex");
}

/** The store is `sessions/YYYY/MM/DD`, by the local day on which each file began. The newest day comes first. */
function dayFolders(home: string): string[] {
  const days = pathsIn(join(home, "sessions")).flatMap((year) => pathsIn(year).flatMap((month) => pathsIn(month)));
  return days.sort().reverse();
}

export function rollouts({ home = codexFolder(), firstDay = "", test = isJsonl } = {}): string[] {
  return dayFolders(home).flatMap((day) => (day >= firstDay ? pathsIn(day, test) : []));
}

/** Every rollout that began at or after `since`. An older thread may have been resumed, so older days fill the list up to `least`. */
export function recentRollouts(since: number, least: number): string[] {
  const files: string[] = [];
  for (const day of dayFolders(codexFolder())) {
    // In every time zone, a day has ended 36 hours after it began in UTC.
    const dayEnd = Date.parse(day.slice(-10).replace(/\D/g, "-")) + 36 * 3_600_000;
    if (dayEnd >= since || files.length < least) files.push(...pathsIn(day, isJsonl));
  }
  return files;
}

/** With those that were archived or compressed. */
export function everyRollout(home = codexFolder()): string[] {
  const isRollout = (name: string): boolean => /\.jsonl(?:\.zst)?$/.test(name);
  return [...pathsIn(join(home, "archived_sessions"), isRollout), ...rollouts({ home, test: isRollout })];
}

export function threadOf(file: string): string {
  return basename(file).replace(/^rollout-(?:[\d-]{10}T[\d-]{9})?|[_.].*/g, "");
}

/** A thread's older files end in turns that were reverted. */
export function newestOfThreads(files: string[]): string[] {
  return [...new Map(files.toSorted().map((file) => [threadOf(file), file])).values()];
}
