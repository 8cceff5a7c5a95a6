import { count, oneLine } from "../base/text.js";
import { describeAge } from "../base/time.js";
import { authorsOf } from "../git/history.js";
import { readWorkTree, type WorkTree } from "../git/work-tree.js";
import type { Status } from "../validator/checkpoint/model.js";
import type { Drift } from "../validator/evidence/drift.js";
import { relateToBranch } from "./branch-relation.js";
import { isForBranch } from "./choose.js";
import { type Pointer, pointerTo } from "./pointer.js";
import type { Project } from "./project.js";
import { reviewAll } from "./review.js";
import { allCheckpoints } from "./stored.js";

export interface Listed extends Pointer {
  status: Status;
  /** The checkpoint applies to the current branch. */
  onBranch: boolean;
  drift: Drift[];
  /** The author of the checkpoint's last commit. */
  author?: string;
}

/** Newest first. */
export async function list(
  project: Project,
  { all = false, tree: known }: { all?: boolean; tree?: WorkTree } = {},
): Promise<{ checkpoints: Listed[]; notes: string[] }> {
  const tree = known ?? (await readWorkTree(project.root));
  const entries = await relateToBranch(project, tree, all ? allCheckpoints(project) : undefined);
  const paths = entries.map(({ path }) => path);
  const [authors, reviewed] = await Promise.all([authorsOf(tree, paths), reviewAll(project, tree, entries)]);
  const checkpoints = await Promise.all(
    entries.map(async (entry, index) => ({
      ...(await pointerTo(entry)),
      status: entry.frontMatter.status,
      onBranch: isForBranch(entry),
      drift: reviewed[index]?.review.drift ?? [],
      author: authors.get(entry.path)?.name,
    })),
  );
  return { checkpoints, notes: tree.notes };
}

export function describeListed(listed: Listed): string {
  const { path, title, branch, ageMs, status, drift, unusable, merged, author } = listed;
  const drifted = drift.length > 0 ? `${count(drift.length, "file")} drifted` : "no drift";
  const state =
    unusable ?? (status !== "active" ? status : merged ? "merged: close it if the task is finished" : drifted);
  const by = author ? `, by ${author}` : "";
  return oneLine(`${path}: ${oneLine(title, 80)} (${branch ?? "any branch"}, ${describeAge(ageMs)}, ${state})${by}`);
}
