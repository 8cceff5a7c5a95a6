// How a checkpoint relates to what is checked out.

import { changedByHead, onDefaultBranch } from "../git/branches.js";
import type { WorkTree } from "../git/work-tree.js";
import type { Entry } from "./catalog.js";
import { readLock } from "./locks.js";
import type { Project } from "./project.js";

/**
 * - `here`: saved on this branch, or on none.
 * - `moved`: saved on another, but HEAD is still where it was saved or committed, as after `checkout -b` or a detach.
 * - `merged`: saved on another, and the default branch has its very content.
 */
export type BranchRelation = "here" | "moved" | "merged" | "elsewhere";

export type RelatedEntry = Entry & { relation: BranchRelation };

export function isForBranch({ relation }: { relation: BranchRelation }): boolean {
  return relation === "here" || relation === "moved";
}

export async function relateToBranch({ settings }: Project, tree: WorkTree, entries: Entry[]): Promise<RelatedEntry[]> {
  const isHere = ({ frontMatter: { branch } }: Entry): boolean =>
    !branch || (tree.history === "none" && !tree.branch) || branch === (tree.branch ?? tree.rebasing);
  const foreign = entries.filter((entry) => !isHere(entry)).map(({ path }) => path);
  const asked =
    foreign.length > 0 && tree.head
      ? Promise.all([onDefaultBranch(tree, foreign), changedByHead(tree, settings.directory)])
      : undefined;
  // If git cannot say, the checkpoint is still pointed to.
  const [main, changed] = (await asked?.catch(() => undefined)) ?? [];

  const relationOf = (entry: Entry): BranchRelation => {
    if (isHere(entry)) return "here";
    const path = entry.path.normalize("NFC");
    if (entry.frontMatter.branch !== main?.name && main?.blobs.has(tree.files.get(path) ?? "")) return "merged";
    const { lock } = readLock(tree.root, entry.path);
    return lock && (lock.head === tree.head || changed?.has(path)) ? "moved" : "elsewhere";
  };
  return entries.map((entry) => Object.assign(entry, { relation: relationOf(entry) }));
}
