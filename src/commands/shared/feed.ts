// What hosts call. Nearly every call has nothing to do, so the validator is loaded only once there is work for it.

import { resolve } from "node:path";
import { follow } from "../../base/disk.js";
import { explain } from "../../base/errors.js";
import { hasCheckpointName, readUnclosed } from "../../project/catalog.js";
import type { Project } from "../../project/project.js";
import { openProject } from "../../project/project.js";

export interface Fed {
  /** For the model. Empty when there is nothing to say. */
  text: string;
  /** For the user. */
  warnings: string[];
}

async function openLeniently(cwd: string, warnings: string[]): Promise<Project> {
  return openProject(cwd, (error) => warnings.push(`${explain(error)} Using the default settings.`));
}

export function feedOverride(): string | undefined {
  return process.env.HANDOFF_FEED?.trim().toLowerCase();
}

/** `isDue` is asked only when there is a checkpoint to feed. */
export async function feed(cwd: string, isDue?: () => Promise<boolean>): Promise<Fed> {
  const override = feedOverride();
  const warnings: string[] = [];
  if (override === "off") return { text: "", warnings };

  const project = await openLeniently(cwd, warnings);
  if (override === "full" || override === "pointer") project.settings = { ...project.settings, feed: override };
  else if (override) warnings.push("HANDOFF_FEED must be full, pointer or off; it is ignored.");
  const unclosed = project.settings.feed === "off" ? [] : readUnclosed(project);
  if (isDue && (unclosed.length === 0 || !(await isDue()))) return { text: "", warnings: [] };
  if (unclosed.length === 0) return { text: "", warnings };

  // Git works while the validator loads.
  const tree = (await import("../../git/work-tree.js")).readWorkTree(project.root);
  const { briefNewSession } = await import("../resume.js");
  return { text: (await briefNewSession(project, await tree, unclosed)).text, warnings };
}

/** The findings on the checkpoints among the files that a model has just written. */
export async function feedBack(cwd: string, written: string[], transcript?: string): Promise<Fed> {
  const warnings: string[] = [];
  const candidates = written.filter(hasCheckpointName);
  if (candidates.length === 0) return { text: "", warnings };

  const project = await openLeniently(cwd, warnings);
  const paths = candidates.map((file) => follow(project.root, resolve(cwd, file)));
  const { findingsForModel } = await import("./findings-for-model.js");
  return { text: await findingsForModel(project, paths, transcript), warnings };
}
