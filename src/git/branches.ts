import { fields, git, gitEach } from "./git.js";
import type { WorkTree } from "./work-tree.js";

const USUAL_NAMES = ["main", "master", "trunk"];

export interface Branches {
  defaultName?: string;
  /** The blob ids that the given paths have on the default branch, here or on `origin`. */
  defaultBlobs: Set<string>;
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
  const atHead = rows.filter(([, , commit]) => commit === tree.head);
  return {
    defaultName: name,
    defaultBlobs: new Set(trees.join("").match(/(?<= blob )\w+/g)),
    atHead: new Set(atHead.map(([ref]) => ref.replace(/^refs\/(?:heads|remotes\/origin)\//, ""))),
  };
}

/** The newest commits of the default branch that HEAD has. On that branch itself, only `origin` shows which were pulled. */
export async function mergedDefaultCommits(tree: WorkTree): Promise<string[]> {
  const name = tree.head && (await readBranches(tree, [])).defaultName;
  const refs = name ? [`refs/remotes/origin/${name}`, ...(name === tree.branch ? [] : [`refs/heads/${name}`])] : [];
  const commits = await Promise.all(refs.map((ref) => git(tree, ["merge-base", ref, "HEAD"]).catch(() => "")));
  return [...new Set(fields(commits.join(""), "\n"))];
}

/** Whether commits that followed a save may be gone: the saved commit is lost, or its branch may have been squashed. */
export async function mayBeRewritten(tree: WorkTree, commit?: string, branch = tree.branch): Promise<boolean> {
  if (commit && !(await git(tree, ["merge-base", commit, "HEAD"]).catch(() => "")).startsWith(commit)) return true;
  if (branch === tree.branch || tree.branch !== (await readBranches(tree, [])).defaultName || !tree.branch)
    return false;
  return (await git(tree, ["rev-list", "--merges", "--no-walk", "HEAD"])) === "";
}

/** The files under `folder` that HEAD's own commit changed. A shallow clone's first commit seems to add all, so it has none. */
export async function changedByHead(tree: WorkTree, folder: string): Promise<Set<string>> {
  const args = ["diff-tree", "-r", "-z", "--no-commit-id", "--name-only", "HEAD", "--", `:(literal)${folder}`];
  return new Set(fields((await git(tree, args)).normalize("NFC")));
}
