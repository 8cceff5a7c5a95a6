// Finds the checkpoint after its folder was renamed, so that the task keeps its record.

import { findCheckpoints } from "../checkpoint/catalog.js";
import type { Project } from "../checkpoint/project.js";
import { StoredCheckpoint } from "../checkpoint/stored.js";
import { entriesOf } from "../validator/checkpoint/model.js";
import { copyOf } from "./put-back.js";
import type { RunRecord } from "./record.js";

/** The checkpoints that have appeared since `run` last listed them. */
export function addedCheckpoints(project: Project, { others }: RunRecord): string[] {
  return others ? findCheckpoints(project).filter((path) => !others.includes(path)) : [];
}

/**
 * If the checkpoint is gone, points the record at a new checkpoint that has the same lock, title or goal. `taken` are
 * the checkpoints that have records of their own.
 */
export async function followRename(project: Project, record: RunRecord, taken: string[] = []): Promise<void> {
  const { root } = project;
  if (!record.copy || new StoredCheckpoint(root, record.path).exists) return;
  const traitsOf = async (path: string, copy: RunRecord["copy"]): Promise<(string | undefined)[]> => {
    const checkpoint = await new StoredCheckpoint(root, path, copy?.text).parse();
    return [copy?.lock, checkpoint.title?.text, entriesOf(checkpoint, "Goal")[0]?.text];
  };
  const known = await traitsOf(record.path, record.copy);
  for (const path of addedCheckpoints(project, record).filter((each) => !taken.includes(each))) {
    const traits = await traitsOf(path, copyOf(root, path));
    if (traits.some((trait, index) => trait && trait === known[index])) record.path = path;
  }
}
