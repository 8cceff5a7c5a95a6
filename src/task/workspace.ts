// What a command needs before it can ask which task is meant.

import { type RelatedCheckpoint, relateToBranch } from "../checkpoint/branch-relation.js";
import { withPersonalSettings } from "../checkpoint/personal-settings.js";
import type { Project } from "../checkpoint/project.js";
import { readWorkTree, type WorkTree } from "../git/work-tree.js";
import { Scan } from "./load.js";

export interface Workspace {
  /** Includes the user's own settings. */
  project: Project;
  tree: WorkTree;
  /** The active checkpoints, newest first. */
  active: RelatedCheckpoint[];
  scan: Scan;
}

export async function openWorkspace(shared: Project, gitTimeoutMs?: number): Promise<Workspace> {
  const [project, tree] = await Promise.all([withPersonalSettings(shared), readWorkTree(shared.root, gitTimeoutMs)]);
  const active = await relateToBranch(project, tree);
  return { project, tree, active, scan: new Scan(project, active) };
}
