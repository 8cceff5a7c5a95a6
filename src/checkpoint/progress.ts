// A snapshot of a task's work, which can be compared with a later snapshot.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../base/digest.js";
import { listFolder, statOf } from "../base/disk.js";
import { normalise } from "../base/text.js";
import { hashFiles, isSmallEnoughToRead } from "../git/blobs.js";
import { fields, git } from "../git/git.js";
import { onDisk, readWorkTree, type WorkTree } from "../git/work-tree.js";
import { entriesOf, firstStepOf } from "../validator/checkpoint/model.js";
import { lockPathOf } from "./locks.js";
import type { Project } from "./project.js";
import { StoredCheckpoint } from "./stored.js";

export interface WorkState {
  head?: string;
  branch?: string;
  /** A content id for each file, in nested repositories too. Checkpoints are left out. */
  files: Map<string, string>;
  /** The uncommitted files as they are spelt on disk, except the task's own checkpoint and lock. */
  uncommitted: string[];
  /** A digest each for the state of those files, for each Done item, and for the first step. */
  marks: string[];
}

const MAX_HASHED = 2000;

export async function readWork({ root, settings }: Project, path: string): Promise<WorkState> {
  const isOwn = (file: string): boolean => file === path || file === lockPathOf(path);
  const isWork = (file: string): boolean => !file.startsWith(`${settings.directory}/`) && !isOwn(file);
  const files = new Map<string, string>();
  const uncommitted: string[] = [];
  const read = async (folder: string): Promise<WorkTree> => {
    const tree = await readWorkTree(join(root, folder));
    // Git reports no change to a file that is marked skip-worktree, so the index cannot be trusted for that file.
    for (const entry of fields(await git(tree, ["ls-files", "-zt"]).catch(() => "")))
      if (entry.startsWith("S ") && statOf(tree.root, entry.slice(2)))
        tree.files.set(entry.slice(2).normalize(), undefined);
    const own = [...tree.files.keys()].filter((file) => isWork(folder + file));
    const unknown = own.filter((file) => !tree.files.get(file)).slice(0, MAX_HASHED);
    await hashFiles(
      tree,
      unknown.filter((file) => isSmallEnoughToRead(tree, file)),
    );
    for (const file of own)
      files.set(folder + file, tree.files.get(file) ?? String(statOf(tree.root, onDisk(tree, file))?.mtimeMs));
    for (const file of tree.dirty.keys()) if (!isOwn(folder + file)) uncommitted.push(folder + onDisk(tree, file));
    for (const nested of await nestedIn(tree)) await read(`${folder}${nested}/`);
    return tree;
  };
  const { head, branch } = await read("");

  const checkpoint = await new StoredCheckpoint(root, path).parse();
  const items = [...entriesOf(checkpoint, "Done"), firstStepOf(checkpoint) ?? []].flat();
  // HEAD is left out, so that a commit counts only for the work that it takes in.
  const state = JSON.stringify([[...files].map(String).sort(), uncommitted.filter(isWork).sort()]);
  const marks = [state, ...items.map(({ section, text }) => section + normalise(text))].map(digest);
  return { head, branch, files, uncommitted, marks };
}

/** Submodules, clones, and repositories in an ignored folder or directly below one. */
async function nestedIn(tree: WorkTree): Promise<string[]> {
  if (tree.history === "none") return [];
  const listing = await git(tree, ["ls-files", "-zoi", "--exclude-standard", "--directory"]).catch(() => "");
  const ignored = fields(listing).flatMap((path) => (path.endsWith("/") ? path.slice(0, -1) : []));
  const below = ignored.flatMap((folder) =>
    (listFolder(join(tree.root, folder)) ?? []).flatMap((entry) =>
      entry.isDirectory() ? `${folder}/${entry.name}` : [],
    ),
  );
  return [...new Set([...tree.submodules, ...ignored, ...below])].filter((folder) =>
    existsSync(join(tree.root, folder, ".git")),
  );
}

/** The same until a file, a Done item or the first step changes. Rewording is not progress. */
export async function progressOf(project: Project, path: string): Promise<string> {
  return digest((await readWork(project, path)).marks.join());
}

export function changedFiles(before: WorkState, after: WorkState): string[] {
  const all = new Set([...before.files.keys(), ...after.files.keys()]);
  return [...all].filter((file) => before.files.get(file) !== after.files.get(file)).sort();
}
