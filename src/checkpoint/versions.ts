import { escapes, statOf } from "../base/disk.js";
import { Refusal } from "../base/errors.js";
import { changedSince, isInHead } from "../git/history.js";
import { blobsInConflict, blobsSince, readAt, readBlob } from "../git/revisions.js";
import { onDisk, type WorkTree } from "../git/work-tree.js";
import type { Checkpoint } from "../validator/checkpoint/model.js";
import { parseCheckpoint } from "../validator/checkpoint/parse.js";
import { type EarlierVersions, isSameTask } from "../validator/evidence/continuity.js";
import type { Lock } from "../validator/evidence/lock.js";
import { hasCheckpointName, slugOf } from "./catalog.js";
import { lockPathOf, parseLock } from "./locks.js";

/** The merge base of `--since`, and what differs from it. */
export interface Since {
  revision: string;
  changed: Set<string>;
}

/** Refuses if a changed checkpoint is not on disk, because finding nothing to check would look like success. */
export async function readSince(tree: WorkTree, revision: string, directories: string[]): Promise<Since> {
  const changed = await changedSince(tree, revision, directories);
  for (const directory of directories) assertCheckedOut(tree, directory, changed);
  return { revision, changed };
}

function assertCheckedOut(tree: WorkTree, directory: string, changed: Set<string>): void {
  const isInside = (folder: string): boolean => `${directory}/`.startsWith(`${folder}/`);
  if (escapes(tree.root, directory) || tree.submodules.some(isInside))
    throw new Refusal(
      `${directory} is in a submodule or behind a symlink that leaves the repository, so its history is unchecked.`,
    );
  const hidden = [...changed].find(
    (path) => path.startsWith(`${directory}/`) && tree.files.has(path) && !statOf(tree.root, onDisk(tree, path)),
  );
  if (hidden)
    throw new Refusal(
      `${hidden} has changed but is not checked out, so it is unchecked. Run \`git sparse-checkout add ${directory}\`.`,
    );
}

export async function readEarlierVersions(
  tree: WorkTree,
  path: string,
  checkpoint: Checkpoint,
  since?: Since,
): Promise<Pick<EarlierVersions, "committed" | "base">> {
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
  return { committed, base: { ...base, lock: lock ? parseLock(lock).lock : undefined } };
}

/**
 * A merge that takes one side's lock forgets what the other side saved, so the locks since the last save are read too.
 * `withConflicts` adds the sides of a conflict that is not committed yet.
 */
export async function readOtherLocks(
  tree: WorkTree,
  checkpoint: string,
  { lock, since, withConflicts }: { lock?: Lock; since?: Since; withConflicts: boolean },
): Promise<Lock[]> {
  const path = lockPathOf(checkpoint).normalize("NFC");
  // A new checkpoint is not compared with an old checkpoint that once had the same path.
  const isNew = !lock && !isInHead(tree, checkpoint);
  const found = await Promise.all([
    withConflicts ? blobsInConflict(tree, path) : [],
    isNew ? [] : blobsSince(tree, path, since?.revision ?? lock?.head),
  ]);
  const blobs = [...new Set(found.flat())].filter((blob) => blob !== tree.files.get(path));
  const locks: Lock[] = [];
  for (const blob of blobs) {
    const other = parseLock(await readBlob(tree, blob, path)).lock;
    if (other) locks.push(other);
  }
  return locks;
}

/** The checkpoint at a revision: at its own path or, in case it was moved, at a path that has gone since. */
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
