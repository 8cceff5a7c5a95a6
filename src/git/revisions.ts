// Reading files as they were. "It was not there" and "git cannot tell" are kept apart.

import { explain, Refusal } from "../base/errors.js";
import { git, TOO_SLOW } from "./git.js";
import { onDisk, type WorkTree } from "./work-tree.js";

const MAX_COMMITS = 200;

export function readBlob(tree: WorkTree, id: string, path: string): Promise<string> {
  return git(tree, ["cat-file", "blob", id]).catch((error) => {
    throw explain(error) === TOO_SLOW
      ? error
      : new Refusal(
          `An earlier version of ${path} is not in this clone, so it is unchecked. Clone without --filter, or fetch it with \`git log -p -- ${path}\`.`,
        );
  });
}

/** Undefined if the revision has no such file. */
export async function readAt(tree: WorkTree, revision: string, path: string): Promise<string | undefined> {
  try {
    return await readBlob(tree, `${revision}:${onDisk(tree, path)}`, path);
  } catch (error) {
    const entry = await git(tree, ["ls-tree", revision, "--", onDisk(tree, path)]).catch(() => " blob ");
    if (entry.includes(" blob ")) throw error;
    return undefined;
  }
}

/** The paths and blob ids that the commits after `since` changed, on any side of a merge, in git's raw format. */
export function rawLog(tree: WorkTree, since: string | undefined, args: string[]): Promise<string> {
  const options = ["--raw", "--no-abbrev", "--no-renames", "--full-history", "-m", "--format=", "--ignore-missing"];
  return git(tree, ["log", ...options, "HEAD", ...(since ? [`^${since}`] : []), ...args]);
}

/** The blobs that a file has had on any side of the commits since `since`, newest first. */
export async function blobsSince(tree: WorkTree, path: string, since: string | undefined): Promise<string[]> {
  if (!tree.head || since === tree.head) return [];
  const log = await rawLog(tree, since, [`-n${MAX_COMMITS}`, "--", `:(literal)${onDisk(tree, path)}`]);
  return log.match(/(?<=^:\d+ 100\d+ \w+ )\w+/gm) ?? [];
}

/** The files that may differ between a commit and the work tree, each with its blob id in that commit, if it has one. */
export async function blobsChangedSince(tree: WorkTree, commit: string): Promise<Map<string, string | undefined>> {
  const diff = commit === tree.head ? "" : await git(tree, ["diff-tree", "-r", "-z", "--no-renames", commit, "HEAD"]);
  const blobs = new Map(tree.dirty);
  for (const [, mode = "", blob, path = ""] of diff.normalize("NFC").matchAll(/:(\d+) \d+ (\w+) \w+ \w\0([^\0]+)/g))
    blobs.set(path, /^1[02]/.test(mode) ? blob : undefined);
  return blobs;
}

/** The two sides of a conflict in a file, which git remembers after it is resolved: of a merge, a rebase or a squash. */
export async function blobsInConflict(tree: WorkTree, path: string): Promise<string[]> {
  if (tree.history === "none") return [];
  const stages = await git(tree, ["ls-files", "--unmerged", "--resolve-undo", "--", `:(literal)${onDisk(tree, path)}`]);
  return stages.match(/(?<=^100\d+ )\w+(?= [23]\t)/gm) ?? [];
}

/** A moment just after the last commit of a file, since git keeps whole seconds. */
export async function lastCommittedAt(tree: WorkTree, path: string): Promise<number> {
  const seconds = await git(tree, ["log", "-1", "--format=%ct", "--", `:(literal)${onDisk(tree, path)}`]);
  return (Number(seconds) + 1) * 1000;
}
