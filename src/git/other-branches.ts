// Reads other branches and work trees. Git is started only a few times, however many branches there are.

import { existsSync } from "node:fs";
import { realPath } from "../base/disk.js";
import { explain } from "../base/errors.js";
import { fields, git, gitEach, TOO_SLOW, type Where } from "./git.js";

export interface Branch {
  /** The short name: `fix`, or `origin/fix`. */
  name: string;
  isRemote: boolean;
  commit: string;
}

/** `broken` lists the branches that git cannot read. */
export async function listBranches(where: Where): Promise<{ branches: Branch[]; broken: string[] }> {
  let warnings = "";
  const args = ["for-each-ref", "--format=%(objectname) %(refname) %(symref)", "refs/heads", "refs/remotes"];
  const listing = await git(where, args, { onWarnings: (text) => (warnings = text) });
  const branches = [...listing.matchAll(/^(\w+) refs\/(\w+)\/(\S+) $/gm)].map(([, commit = "", kind, name = ""]) => ({
    name,
    isRemote: kind === "remotes",
    commit,
  }));
  return { branches, broken: warnings.match(/(?<=refs\/(?:heads|remotes)\/)\S+/g) ?? [] };
}

export async function otherWorkTrees(where: { root: string }): Promise<{ root: string; branch?: string }[]> {
  const listing = await git(where, ["worktree", "list", "--porcelain"]);
  return [...listing.matchAll(/^worktree (.+)\nHEAD \w+\n(?:branch refs\/heads\/(.+))?/gm)]
    .map(([, root = "", branch]) => ({ root, branch }))
    .filter(({ root }) => existsSync(root) && realPath(root) !== where.root);
}

/** A file as a commit left it. */
export interface Change {
  path: string;
  /** Absent if the commit deleted the file. */
  blob?: string;
  /** The branch tip from which git reached the commit. */
  tip: string;
  time: number;
  author: string;
  hasParents: boolean;
}

/** For each tip, the last change to each file among the commits that are not in HEAD, newest first. */
export async function unmergedChanges(where: Where, tips: string[], glob: string): Promise<Change[]> {
  const args = ["log", "-z", "--raw", "-c", "--root", "--no-abbrev", "--no-renames", "--date-order", "--source"];
  // A branch with no commit yet has no HEAD.
  const after = ["--ignore-missing", "^HEAD", "--", `:(glob)${glob}`];
  const log = await gitEach(where, [...args, "--format=%x01%S%x00%ct%x00%P%x00%aN%x00"], tips, { after });
  const changes = new Map<string, Change>();
  for (const commit of fields(log, "\x01")) {
    const [tip = "", seconds, parents, author = ""] = commit.split("\0");
    for (const [, id = "", path = ""] of commit.matchAll(/ (\w{40,}) [A-Z]+\0([^\0]+)\0/g)) {
      const change = { path, tip, author, time: Number(seconds) * 1000, hasParents: parents !== "" };
      if (!changes.has(tip + path)) changes.set(tip + path, { ...change, blob: /[^0]/.test(id) ? id : undefined });
    }
  }
  return [...changes.values()].sort((a, b) => b.time - a.time);
}

/** `cat-file --batch` would need stdin, so `grep` prints every line of every blob. */
export async function readBlobs(where: Where, blobs: string[]): Promise<[blob: string, text: string][]> {
  const args = ["grep", "-z", "--text", "--no-color", "--no-line-number", "--no-column", "-e", ""];
  const lines = fields(await gitEach(where, args, blobs, { mayFindNothing: true }), "\n");
  const textOf = (blob: string): string[] =>
    lines.flatMap((line) => (line.startsWith(blob) ? line.slice(blob.length + 1) : []));
  return blobs.map((blob) => [blob, textOf(blob).join("\n")]);
}

/**
 * One missing object makes a whole git command fail, so this bisects `ids` to find the bad ids, and adds them to
 * `failed`. After a timeout, it adds all the ids of that command, and `TOO_SLOW`.
 */
export async function skippingFailures<T>(
  ids: string[],
  read: (ids: string[]) => Promise<T[]>,
  failed: Set<string>,
): Promise<T[]> {
  try {
    return await read(ids);
  } catch (error) {
    if (explain(error) === TOO_SLOW) failed.add(TOO_SLOW);
    if (ids.length === 1 || failed.has(TOO_SLOW)) {
      for (const id of ids) failed.add(id);
      return [];
    }
    const first = await skippingFailures(ids.slice(0, ids.length >> 1), read, failed);
    return [...first, ...(await skippingFailures(ids.slice(ids.length >> 1), read, failed))];
  }
}
