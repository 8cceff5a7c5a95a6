import { createHash } from "node:crypto";
import { accessSync, constants, readFileSync } from "node:fs";
import { join } from "node:path";
import { entryAt } from "../base/disk.js";
import { fields, gitEach } from "./git.js";
import { onDisk, type WorkTree } from "./work-tree.js";

const MAX_SEARCHED_FILES = 1000;
const MAX_UNCITED_BYTES = 20 * 2 ** 20;
const EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";

/** Fills in `tree.files` with the blob id of each of these that is a readable, regular file. */
export async function hashFiles(tree: WorkTree, paths: string[]): Promise<void> {
  // One unreadable path would abort the whole call.
  const unknown = [...new Set(paths)].filter(
    (path) => tree.files.has(path) && !tree.files.get(path) && isReadable(tree, path),
  );
  const files = unknown.map((path) => onDisk(tree, path));
  try {
    const blobs =
      tree.history === "none"
        ? files.map((file) => blobId(readFileSync(join(tree.root, file))))
        : fields(await gitEach(tree.root, ["hash-object", "--"], files), "\n");
    for (const [index, path] of unknown.entries()) tree.files.set(path, blobs[index]);
  } catch (error) {
    // A temporary file, such as an editor's or another save's, can vanish while it waits its turn.
    const remaining = unknown.filter((path) => isReadable(tree, path));
    if (remaining.length === unknown.length) throw error;
    await hashFiles(tree, remaining);
  }
}

/** Whether a file that nobody cited is worth reading. */
export function isSmallEnoughToRead(tree: WorkTree, path: string): boolean {
  return (entryAt(tree.root, onDisk(tree, path))?.size ?? 0) <= MAX_UNCITED_BYTES;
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

function isReadable(tree: WorkTree, path: string): boolean {
  try {
    accessSync(join(tree.root, onDisk(tree, path)), constants.R_OK);
    return entryAt(tree.root, onDisk(tree, path))?.isFile() ?? false;
  } catch {
    return false;
  }
}

function blobId(content: Buffer): string {
  return createHash("sha1").update(`blob ${content.length}\0`).update(content).digest("hex");
}
