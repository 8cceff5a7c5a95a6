import { Refusal } from "../base/errors.js";
import { escapeForPrompt } from "../base/text.js";
import { relateToBranch } from "../checkpoint/branch-relation.js";
import { type CheckpointFile, readUnclosed } from "../checkpoint/catalog.js";
import { type Elsewhere, findElsewhere } from "../checkpoint/elsewhere.js";
import { activeByAge, byAge } from "../checkpoint/entries.js";
import { readNamed } from "../checkpoint/named.js";
import { withPersonalSettings } from "../checkpoint/personal-settings.js";
import type { Project } from "../checkpoint/project.js";
import { BRIEFING_GIT_MS, readWorkTree, type WorkTree } from "../git/work-tree.js";
import { type Briefing, brief, briefPerson, linesFor, point } from "../workflow/brief.js";
import { chooseEntry } from "../workflow/choose.js";

/** What the user asked for: the named checkpoint, else the latest, else the only active one. */
export async function resume(
  project: Project,
  name?: string,
  { forPerson = false } = {},
): Promise<Briefing & { notes: string[]; elsewhere?: Elsewhere[] }> {
  const tree = await readWorkTree(project.root, BRIEFING_GIT_MS);
  const named = name === undefined ? undefined : await readOrPoint(project, tree, name);
  const active = await activeByAge(project, tree, readUnclosed(project));
  const [entry] = named
    ? await relateToBranch(project, tree, await byAge(tree, [named]))
    : [(await chooseEntry(project, "resume", active)).entry];
  if (forPerson && !entry) {
    const choices = await linesFor(active);
    throw new Refusal(active.length > 0 ? `Name a checkpoint. ${choices.join(" ")}` : "There is no active checkpoint.");
  }
  if (entry) {
    const briefing = await (forPerson ? briefPerson : brief)(await withPersonalSettings(project), tree, entry, active);
    return { ...briefing, notes: tree.notes };
  }
  const { elsewhere, notes, lines } = await findElsewhere(project, { ...tree, deadline: undefined });
  const pointers = await point(active);
  const text = [pointers.text, escapeForPrompt(lines.join("\n"))].filter(Boolean).join("\n");
  return { ...pointers, text, elsewhere, notes: [...tree.notes, ...notes] };
}

/** A name that matches nothing here may be that of a task on another branch. */
async function readOrPoint(project: Project, tree: WorkTree, name: string): Promise<CheckpointFile> {
  try {
    return readNamed(project, name);
  } catch (error) {
    const { lines } = await findElsewhere(project, { ...tree, deadline: undefined }, name);
    throw lines.length > 0 ? new Refusal(`"${name}" is not in this checkout. ${lines.join(" ")}`) : error;
  }
}
