import { createHash } from "node:crypto";
import { accessSync, constants, readFileSync } from "node:fs";
import { join } from "node:path";
import { statOf } from "../base/disk.js";
import { explain } from "../base/errors.js";
import { fields, gitEach, TOO_SLOW } from "./git.js";
import { onDisk, type WorkTree } from "./work-tree.js";

const MAX_SEARCHED_FILES = 1000;
const MAX_UNCITED_BYTES = 20 * 2 ** 20;
const MAX_HASHED_BYTES = 100 * 2 ** 20;
const EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";

/** Fills in `tree.files` with the blob id of each of these that is a regular file. Returns why any could not be hashed. */
export async function hashFiles(tree: WorkTree, paths: string[]): Promise<Map<string, string>> {
  const unchecked = new Map<string, string>();
  const unknown = [...new Set(paths)].filter((path) => {
    const stats = tree.files.has(path) && !tree.files.get(path) ? statOf(tree.root, onDisk(tree, path)) : undefined;
    if (!stats?.isFile()) return false;
    const problem =
      stats.size > MAX_HASHED_BYTES ? "it is too large" : isReadable(tree, path) ? "" : "it cannot be read";
    if (problem) unchecked.set(path, problem);
    return !problem;
  });
  const hash = async (some: string[]): Promise<void> => {
    const files = some.map((path) => onDisk(tree, path));
    try {
      const blobs =
        tree.history === "none"
          ? files.map((file) => blobId(readFileSync(join(tree.root, file))))
          : fields(await gitEach(tree, ["hash-object", "--"], files), "\n");
      for (const [index, path] of some.entries()) tree.files.set(path, blobs[index]);
    } catch (error) {
      // One file aborts the whole call: its clean filter is missing, or it was temporary and has vanished.
      if (some.length === 1 || explain(error) === TOO_SLOW)
        for (const path of some) unchecked.set(path, explain(error));
      else for (const half of [some.slice(0, some.length >> 1), some.slice(some.length >> 1)]) await hash(half);
    }
  };
  await hash(unknown);
  return unchecked;
}

/** Whether a file that nobody cited is worth reading. */
export function isSmallEnoughToRead(tree: WorkTree, path: string): boolean {
  return (statOf(tree.root, onDisk(tree, path))?.size ?? 0) <= MAX_UNCITED_BYTES;
}

/** The files that have each of these contents. Empty files are all alike, so they have no copies. */
export async function findCopies(tree: WorkTree, blobs: string[]): Promise<Map<string, string[]>> {
  const copies = new Map(blobs.filter((blob) => blob !== EMPTY_BLOB).map((blob): [string, string[]] => [blob, []]));
  if (copies.size === 0) return copies;
  const unknown = tree.history === "none" ? tree.files.keys() : tree.dirty.keys();
  const searched = [...unknown].slice(0, MAX_SEARCHED_FILES).filter((path) => isSmallEnoughToRead(tree, path));
  await hashFiles(tree, searched);
  for (const [path, blob] of tree.files) copies.get(blob ?? "")?.push(path);
  return copies;
}

export function isReadable(tree: WorkTree, path: string): boolean {
  try {
    accessSync(join(tree.root, onDisk(tree, path)), constants.R_OK);
    return statOf(tree.root, onDisk(tree, path))?.isFile() ?? false;
  } catch {
    return false;
  }
}

function blobId(content: Buffer): string {
  return createHash("sha1").update(`blob ${content.length}\0`).update(content).digest("hex");
}
