// How a checkpoint relates to the branch that is checked out.

import { changedByHead, readBranches } from "../git/branches.js";
import type { WorkTree } from "../git/work-tree.js";
import type { BranchRelation } from "./choose.js";
import { type DatedCheckpoint, withDates } from "./dates.js";
import type { Project } from "./project.js";
import { activeCheckpoints, type StoredCheckpoint } from "./stored.js";

export type RelatedCheckpoint = DatedCheckpoint & { relation: BranchRelation };

/** Dates the checkpoints, by default the active ones, and relates each to the branch. Newest first. */
export async function relateToBranch(
  project: Project,
  tree: WorkTree,
  checkpoints = activeCheckpoints(project),
): Promise<RelatedCheckpoint[]> {
  const isHere = ({ frontMatter: { branch } }: StoredCheckpoint): boolean =>
    !branch || (tree.history === "none" && !tree.branch) || branch === (tree.branch ?? tree.rebasing);
  const foreign = checkpoints.filter((checkpoint) => !isHere(checkpoint)).map(({ path }) => path);
  const asking =
    foreign.length > 0 && tree.head
      ? Promise.all([readBranches(tree, foreign), changedByHead(tree, project.settings.directory)])
      : undefined;
  // If git cannot answer, the checkpoint is still listed.
  const [branches, changed] = (await asking?.catch(() => undefined)) ?? [];

  const relationOf = (checkpoint: StoredCheckpoint): BranchRelation => {
    if (isHere(checkpoint)) return "here";
    const { lock, frontMatter } = checkpoint;
    const path = checkpoint.path.normalize("NFC");
    const blob = tree.files.get(path) ?? "";
    if (frontMatter.branch !== branches?.defaultName && branches?.defaultBlobs.has(blob)) return "merged";
    // A shallow clone cannot tell which commit last changed the file, so the tip of its branch stands for that commit.
    const isAtTip = tree.history === "shallow" && branches?.atHead.has(frontMatter.branch ?? "");
    return lock && (lock.head === tree.head || changed?.has(path) || isAtTip) ? "moved" : "elsewhere";
  };
  const dated = await withDates(tree, checkpoints);
  return dated.map((checkpoint) => Object.assign(checkpoint, { relation: relationOf(checkpoint) }));
}
