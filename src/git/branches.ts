import { fields, git, gitEach } from "./git.js";
import type { WorkTree } from "./work-tree.js";

const USUAL_NAMES = ["main", "master", "trunk"];

export interface Branches {
  defaultName?: string;
  /** The blob ids that the given paths have on the default branch, here or on `origin`. */
  defaultBlobs: Set<string>;
  /** Every branch, here or on `origin`. */
  names: Set<string>;
  /** The branches, here or on `origin`, whose tip is HEAD. */
  atHead: Set<string>;
}

export async function readBranches(tree: WorkTree, paths: string[]): Promise<Branches> {
  const format = "--format=%(refname) %(symref) %(objectname)";
  const listing = await git(tree, ["for-each-ref", format, "refs/heads", "refs/remotes/origin"]);
  const rows = fields(listing, "\n").map((line) => line.split(" ") as [ref: string, target: string, commit: string]);
  const refs = new Map(rows.map(([ref, target]) => [ref, target]));
  const refsOf = (name: string): string[] =>
    [`refs/heads/${name}`, `refs/remotes/origin/${name}`].filter((ref) => refs.has(ref));
  const name =
    refs.get("refs/remotes/origin/HEAD")?.replace("refs/remotes/origin/", "") ||
    USUAL_NAMES.find((each) => refsOf(each).length > 0);
  const trees = await Promise.all(refsOf(name ?? "").map((ref) => gitEach(tree, ["ls-tree", ref, "--"], paths)));
  const namesOf = (some: typeof rows): Set<string> =>
    new Set(some.map(([ref]) => ref.replace(/^refs\/(?:heads|remotes\/origin)\//, "")));
  return {
    defaultName: name,
    defaultBlobs: new Set(trees.join("").match(/(?<= blob )\w+/g)),
    names: namesOf(rows),
    atHead: namesOf(rows.filter(([, , commit]) => commit === tree.head)),
  };
}

/**
 * The newest commit that HEAD has of the default branch, on `origin`, on a fork's `upstream` and here. On that branch
 * itself, only a remote shows which commits were pulled.
 */
export async function mergedDefaultCommits(tree: WorkTree): Promise<{ commit: string; remote?: string }[]> {
  const name = tree.head && (await readBranches(tree, [])).defaultName;
  if (!name) return [];
  const remotes = [`origin/${name}`, `upstream/${name}`].map((each) => `refs/remotes/${each}`);
  const refs = name === tree.branch ? remotes : [...remotes, `refs/heads/${name}`];
  const commits = await Promise.all(refs.map((ref) => git(tree, ["merge-base", ref, "HEAD"]).catch(() => "")));
  return commits.flatMap((commit, index) => (commit ? { commit: commit.trim(), remote: remotes[index] } : []));
}

/** Whether a commit reached the remote branch `ref` by a push from this clone, as the reflog of `ref` shows. */
export async function wasPushedFromHere(tree: WorkTree, commit: string, ref: string): Promise<boolean> {
  const lines = async (...args: string[]): Promise<string[]> => fields(await git(tree, args).catch(() => ""), "\n");
  const holders = new Set([commit, ...(await lines("rev-list", "--ancestry-path", `${commit}..${ref}`, "--"))]);
  const updates = await lines("log", "-g", "--format=%H %gs", ref, "--");
  // Cloning makes no entry, so the tip before the oldest entry is asked for too.
  updates.push(...(await lines("rev-parse", "--verify", `${ref}@{${updates.length}}`)));
  return updates.findLast((update) => holders.has(update.split(" ")[0] ?? ""))?.endsWith(" update by push") ?? false;
}

/** Whether commits that followed a save may be gone: the saved commit is lost, or its branch may have been squashed. */
export async function mayBeRewritten(
  tree: WorkTree,
  { commit, branch = tree.branch, lockBlob }: { commit?: string; branch?: string; lockBlob?: string },
): Promise<boolean> {
  if (commit && !(await git(tree, ["merge-base", commit, "HEAD"]).catch(() => "")).startsWith(commit)) return true;
  // If a commit outside this history wrote the same lock, this history has only a copy of that commit.
  const args = "log --raw --no-abbrev -M --format= --branches --remotes ^HEAD -- *.lock.json".split(" ");
  if (lockBlob && new RegExp(` ${lockBlob} (?:[AM]|R0)`).test(await git(tree, args).catch(() => ""))) return true;
  // A squashed branch is often deleted. The work then arrives on a branch of another name, directly or in a merge.
  const merged = await git(tree, ["rev-parse", "--verify", "HEAD^2"]).catch(() => tree.head);
  const { names, atHead } = await readBranches({ ...tree, head: merged?.trim() }, []);
  return branch !== undefined && !names.has(branch) && atHead.size > 0;
}

/** The files under `folder` that HEAD's own commit changed. A shallow clone's first commit seems to add all, so it has none. */
export async function changedByHead(tree: WorkTree, folder: string): Promise<Set<string>> {
  const args = ["diff-tree", "-r", "-z", "--no-commit-id", "--name-only", "HEAD", "--", `:(literal)${folder}`];
  return new Set(fields((await git(tree, args)).normalize("NFC")));
}
