// When each checkpoint was saved, and which was saved last.

import { join } from "node:path";
import { modified } from "../base/disk.js";
import { DAY_MS } from "../base/time.js";
import { lastCommitTimes } from "../git/history.js";
import type { WorkTree } from "../git/work-tree.js";
import { savedAtOf } from "../validator/checkpoint/model.js";
import { folderTime } from "./catalog.js";
import type { StoredCheckpoint } from "./stored.js";

export type DatedCheckpoint = StoredCheckpoint & {
  /** When it was saved. */
  time?: number;
  /** The same time, adjusted so that the order of saves survives clock skew. */
  order?: number;
};

/** Newest first. A checkout resets a file's modification time, so that time only corrects a date from a fast clock. */
export async function withDates(tree: WorkTree, checkpoints: StoredCheckpoint[]): Promise<DatedCheckpoint[]> {
  const undated = checkpoints.filter(({ frontMatter }) => !frontMatter.updated).map(({ path }) => path);
  const committed = await lastCommitTimes(tree, undated);
  const dated = checkpoints.map((checkpoint): DatedCheckpoint => {
    const { path, frontMatter } = checkpoint;
    const stated = frontMatter.updated ?? committed.get(path.normalize("NFC"));
    const arrival = Math.min(modified(join(tree.root, path)) || Infinity, Date.now());
    const time = stated ? Math.min(Date.parse(stated), arrival) : timeByFolder(checkpoint);
    return Object.assign(checkpoint, { time, order: time });
  });
  orderByLocks(dated.filter(({ isActive }) => isActive));
  return dated.sort(newestFirst);
}

function newestFirst(a: DatedCheckpoint, b: DatedCheckpoint): number {
  return (b.order ?? 0) - (a.order ?? 0) || (a.path < b.path ? 1 : -1);
}

/** A lock has the time to the millisecond. It also names an earlier save whose clock was ahead, in `follows`. */
function orderByLocks(active: DatedCheckpoint[]): void {
  if (active.length < 2) return;
  const saves = active.map((checkpoint) => {
    const { written = "", follows = "" } = checkpoint.lock ?? {};
    const [writtenAt, followsAt] = [Date.parse(written), Date.parse(follows) || 0];
    if (writtenAt - (writtenAt % 1000) === checkpoint.order) checkpoint.order = writtenAt;
    return { checkpoint, followsAt, time: followsAt || savedAtOf(checkpoint.frontMatter) };
  });
  saves.sort((a, b) => a.time - b.time || a.followsAt - b.followsAt || -newestFirst(a.checkpoint, b.checkpoint));
  let newest = 0;
  for (const { checkpoint, followsAt } of saves) {
    if (followsAt) checkpoint.order = Math.max(checkpoint.order ?? 0, newest + 1);
    newest = Math.max(newest, checkpoint.order ?? 0);
  }
}

/** A folder's name gives the day. If the file was written on that day, the file gives the hour too. */
function timeByFolder({ root, path }: StoredCheckpoint): number | undefined {
  const [day, written] = [folderTime(path), modified(join(root, path))];
  return day !== undefined && written > day && written < day + DAY_MS ? written : day;
}
