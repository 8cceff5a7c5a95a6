import type { Checkpoint } from "../checkpoint/model.js";
import { parseCheckpoint } from "../checkpoint/parse.js";
import { type EarlierVersions, isSameTask } from "../evidence/continuity.js";
import { changedSince, isInHead, mergeBase, readAt } from "../git/history.js";
import type { WorkTree } from "../git/work-tree.js";
import { hasCheckpointName, slugOf } from "./catalog.js";
import { lockPathOf, parseLock } from "./locks.js";

/** The merge base of `--since`, and what differs from it. */
export interface Since {
  revision: string;
  changed: Set<string>;
}

export async function readSince(tree: WorkTree, ref: string): Promise<Since> {
  const revision = await mergeBase(tree, ref);
  return { revision, changed: await changedSince(tree, revision) };
}

export async function readEarlierVersions(
  tree: WorkTree,
  path: string,
  checkpoint: Checkpoint,
  since?: Since,
): Promise<Omit<EarlierVersions, "lock">> {
  if (!tree.head) return {};
  const key = path.normalize("NFC");
  const isClean = isInHead(tree, key) && !tree.dirty.has(key);
  const head = { revision: "HEAD", changed: tree.dirty };
  const committed = isClean
    ? checkpoint
    : (await versionAt(tree, head, key, checkpoint, isInHead(tree, key)))?.checkpoint;
  if (!since) return { committed };

  const base = await versionAt(tree, since, key, checkpoint, true);
  const lock = base && (await readAt(tree, since.revision, lockPathOf(base.path)));
  return { committed, base: { checkpoint: base?.checkpoint, lock: lock ? parseLock(lock).lock : undefined } };
}

/** The checkpoint at a revision: at its own path, else at one that has gone since, for it may have been moved. */
async function versionAt(
  tree: WorkTree,
  { revision, changed }: { revision: string; changed: { keys(): Iterable<string> } },
  path: string,
  current: Checkpoint,
  mayBeInPlace: boolean,
): Promise<{ path: string; checkpoint: Checkpoint } | undefined> {
  const text = mayBeInPlace ? await readAt(tree, revision, path) : undefined;
  if (text !== undefined) return { path, checkpoint: await parseCheckpoint(text) };

  for (const gone of changed.keys()) {
    if (tree.files.has(gone) || !hasCheckpointName(gone)) continue;
    const checkpoint = await parseCheckpoint((await readAt(tree, revision, gone)) ?? "");
    if (slugOf(gone) === slugOf(path) || isSameTask(checkpoint, current)) return { path: gone, checkpoint };
  }
  return undefined;
}
