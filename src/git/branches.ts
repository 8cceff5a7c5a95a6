import { fields, git, gitEach } from "./git.js";
import type { WorkTree } from "./work-tree.js";

const USUAL_NAMES = ["main", "master", "trunk"];

/** The default branch's name, and the blob ids that these paths have on it, here or on `origin`. */
export async function onDefaultBranch(tree: WorkTree, paths: string[]): Promise<{ name?: string; blobs: Set<string> }> {
  const listing = await git(tree, [
    "for-each-ref",
    "--format=%(refname) %(symref)",
    "refs/heads",
    "refs/remotes/origin",
  ]);
  const refs = new Map(fields(listing, "\n").map((line) => line.split(" ") as [string, string]));
  const refsOf = (name: string): string[] =>
    [`refs/heads/${name}`, `refs/remotes/origin/${name}`].filter((ref) => refs.has(ref));
  const name =
    refs.get("refs/remotes/origin/HEAD")?.replace("refs/remotes/origin/", "") ||
    USUAL_NAMES.find((each) => refsOf(each).length > 0);
  const trees = await Promise.all(refsOf(name ?? "").map((ref) => gitEach(tree, ["ls-tree", ref, "--"], paths)));
  return { name, blobs: new Set(trees.join("").match(/(?<= blob )\w+/g)) };
}

/** The files under `folder` that HEAD's own commit changed. A shallow clone's first commit seems to add all, so it has none. */
export async function changedByHead(tree: WorkTree, folder: string): Promise<Set<string>> {
  const args = ["diff-tree", "-r", "-z", "--no-commit-id", "--name-only", "HEAD", "--", `:(literal)${folder}`];
  return new Set(fields((await git(tree, args)).normalize("NFC")));
}
