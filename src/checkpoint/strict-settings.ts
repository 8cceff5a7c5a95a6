// A branch must not pass `check --since` by changing the settings that judge it.

import { follow } from "../base/disk.js";
import { readAt } from "../git/revisions.js";
import type { WorkTree } from "../git/work-tree.js";
import { RULES } from "../validator/rules/index.js";
import { DEFAULTS, type Project, SETTINGS_FILE } from "./project.js";
import { readSettings } from "./settings.js";

const SEVERITIES = ["off", "warning", "error"];

/** Gives each rule the stricter of its severities here and at the merge base, and names the checkpoint folders of both. */
export async function withStricterSettings(
  project: Project,
  tree: WorkTree,
  mergeBase: string,
): Promise<{ project: Project; directories: string[]; notes: string[] }> {
  const { root, settings } = project;
  const [rules, notes] = [{ ...settings.rules }, [] as string[]];
  const text = await readAt(tree, mergeBase, SETTINGS_FILE);
  // A file that git ignores is the user's own, and no part of the branch.
  let base = text === undefined && !tree.files.has(SETTINGS_FILE) ? settings : DEFAULTS;
  try {
    if (text !== undefined) base = { ...DEFAULTS, ...readSettings(root, SETTINGS_FILE, DEFAULTS.directory, text) };
  } catch {
    notes.push(`${SETTINGS_FILE} is invalid at the merge base, so the default settings stand in for that version.`);
  }
  for (const { id, severity } of RULES) {
    const [before, now] = [base.rules[id] ?? severity, rules[id] ?? severity];
    if (SEVERITIES.indexOf(now) >= SEVERITIES.indexOf(before)) continue;
    rules[id] = before;
    notes.push(
      `This branch relaxes ${id} from "${before}" to "${now}" in ${SETTINGS_FILE}. The stricter setting applies.`,
    );
  }
  const directories = [...new Set([settings.directory, follow(root, base.directory)])];
  if (directories.length > 1)
    notes.push(
      `This branch changes "directory" in ${SETTINGS_FILE}, so ${directories.join(" and ")} are both checked.`,
    );
  return { project: { ...project, settings: { ...settings, rules } }, directories, notes };
}
