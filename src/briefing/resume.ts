// The briefing that somebody asks for: with `resume`, through the library, or in a swap in Pi.

import { Refusal } from "../base/errors.js";
import { escapeForPrompt } from "../base/text.js";
import { describeAge } from "../base/time.js";
import { type RelatedCheckpoint, relateToBranch } from "../checkpoint/branch-relation.js";
import { type Elsewhere, findElsewhere } from "../checkpoint/elsewhere.js";
import { readNamed } from "../checkpoint/named.js";
import { privacyOf } from "../checkpoint/privacy.js";
import type { Project } from "../checkpoint/project.js";
import { noteSeen } from "../checkpoint/seen.js";
import type { StoredCheckpoint } from "../checkpoint/stored.js";
import { BRIEFING_GIT_MS, type WorkTree } from "../git/work-tree.js";
import { chooseCheckpoint } from "../task/choose.js";
import type { Scan } from "../task/load.js";
import { openWorkspace } from "../task/workspace.js";
import type { Drift } from "../validator/evidence/drift.js";
import { gather, linesFor, planSinceSave, reportOn } from "./gather.js";
import { markdownOf } from "./markdown.js";
import { describeTask } from "./notice.js";
import { renderBriefing } from "./render.js";

export interface Briefing {
  /** Null when `text` only lists checkpoints, or there is nothing to resume. */
  checkpoint: string | null;
  others: string[];
  drift: Drift[];
  text: string;
  notes: string[];
  /** The tasks on other branches if there is nothing to resume here, or else a newer save of this task. */
  elsewhere?: Elsewhere[];
}

interface ResumeOptions {
  /** Markdown for a person, with nothing from a transcript. */
  forPerson?: boolean;
  /** That of the calling session. */
  transcript?: string;
  /** Takes the line that stands for the briefing in a terminal. */
  onNotice?(line: string): unknown;
}

/** The named checkpoint, else the latest, else the only active one. */
export async function resume(
  shared: Project,
  name?: string,
  { forPerson, transcript, onNotice }: ResumeOptions = {},
): Promise<Briefing> {
  const { project, tree, active, scan } = await openWorkspace(shared, BRIEFING_GIT_MS);
  const named = name === undefined ? undefined : await readOrPoint(project, tree, name);
  const checkpoint = named
    ? (await relateToBranch(project, tree, [named]))[0]
    : (await chooseCheckpoint(scan, tree, { purpose: "resume", among: active })).checkpoint;
  if (!checkpoint) return forPerson ? refuseToChoose(active) : listOnly(scan, tree, active);

  const { path } = checkpoint;
  if (forPerson) {
    const { review, pointer, failed } = await reportOn(scan, tree, checkpoint);
    return {
      checkpoint: path,
      others: [],
      drift: review.drift,
      text: markdownOf(review, pointer, failed),
      notes: tree.notes,
    };
  }
  const searching = findElsewhere(project, tree, path);
  const parts = await gather(scan, tree, await planSinceSave(scan, checkpoint, privacyOf(project.settings)), {
    checkpoint,
    active,
  });
  // Another branch may have a different task at the same path.
  const elsewhere = (await searching).elsewhere.filter(({ title }) => title === parts.report?.pointer.title);
  parts.report?.cautions.unshift(...elsewhere.map(describeNewerSave));
  if (parts.report) onNotice?.(describeTask(parts.report));
  noteSeen({ root: project.root, path, transcript }, await checkpoint.parse());
  return {
    checkpoint: path,
    others: active.map((other) => other.path).filter((other) => other !== path),
    drift: parts.report?.review.drift ?? [],
    text: renderBriefing(parts),
    notes: tree.notes,
    elsewhere: elsewhere.length > 0 ? elsewhere : undefined,
  };
}

function describeNewerSave({ branch, workTree, author, ageMs, command }: Elsewhere): string {
  const about = [describeAge(ageMs), author && `by ${author}`].filter(Boolean).join(", ");
  return `A newer save of this checkpoint is in ${workTree ?? branch} (${about}), and not in this checkout. Tell the user. To get it: ${command}`;
}

async function refuseToChoose(active: RelatedCheckpoint[]): Promise<never> {
  const choices = (await linesFor(active)).join(" ");
  throw new Refusal(active.length > 0 ? `Name a checkpoint. ${choices}` : "There is no active checkpoint.");
}

async function listOnly(scan: Scan, tree: WorkTree, active: RelatedCheckpoint[]): Promise<Briefing> {
  const { elsewhere, notes, lines } = await findElsewhere(scan.project, tree);
  const here = renderBriefing(await gather(scan, tree, { separate: [] }, { active }));
  const text = [here, escapeForPrompt(lines.join("\n"))].filter(Boolean).join("\n");
  const others = active.map(({ path }) => path);
  return { checkpoint: null, others, drift: [], text, elsewhere, notes: [...tree.notes, ...notes] };
}

/** A name that matches nothing here may be that of a task on another branch. */
async function readOrPoint(project: Project, tree: WorkTree, name: string): Promise<StoredCheckpoint> {
  try {
    return readNamed(project, name);
  } catch (error) {
    const { lines, notes } = await findElsewhere(project, tree, name);
    const found = [...lines, ...notes].join(" ");
    throw found ? new Refusal(`"${name}" is not in this checkout. ${found}`) : error;
  }
}
