import { describeAge, type Pointer } from "../briefing/pointers.js";
import type { Status } from "../checkpoint/model.js";
import { count, oneLine } from "../checkpoint/text.js";
import type { Drift } from "../evidence/drift.js";
import { findCheckpoints, readCheckpoint, readUnclosed } from "../repository/catalog.js";
import type { Project } from "../repository/project.js";
import { readWorkTree } from "../repository/work-tree.js";
import { examine } from "./examine.js";
import { activeByAge, byAge, isForBranch, pointerTo } from "./latest.js";

export interface Listed extends Pointer {
  status: Status;
  /** It was saved on the current branch, or on none. */
  onBranch: boolean;
  drift: Drift[];
}

/** Newest first. */
export async function list(
  project: Project,
  { all = false } = {},
): Promise<{ checkpoints: Listed[]; notes: string[] }> {
  const tree = await readWorkTree(project.root);
  const entries = all
    ? await byAge(
        tree,
        findCheckpoints(project).map((path) => readCheckpoint(project.root, path)),
      )
    : await activeByAge(tree, readUnclosed(project));
  const examined = await examine(project, tree, entries);
  const checkpoints = await Promise.all(
    entries.map(async (entry, index) => ({
      ...(await pointerTo(entry)),
      status: entry.frontMatter.status,
      onBranch: isForBranch(tree, entry),
      drift: examined[index]?.review.drift ?? [],
    })),
  );
  return { checkpoints, notes: tree.notes };
}

export function describeListed({ path, title, branch, ageMs, status, drift, unusable }: Listed): string {
  const drifted = drift.length > 0 ? `${count(drift.length, "file")} drifted` : "no drift";
  const state = unusable ?? (status === "active" ? drifted : status);
  return oneLine(`${path}: ${oneLine(title, 80)} (${branch ?? "any branch"}, ${describeAge(ageMs)}, ${state})`);
}
