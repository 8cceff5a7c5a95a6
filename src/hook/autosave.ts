// Asks a model to write a checkpoint, and saves the checkpoint for it, so the model needs no permission to run a
// command.

import { digest } from "../base/digest.js";
import { statOf } from "../base/disk.js";
import { explain } from "../base/errors.js";
import { escapeForPrompt } from "../base/text.js";
import { describeForModel } from "../briefing/findings.js";
import { isAutosaved, markAutosaved } from "../checkpoint/autosaved.js";
import { relateToBranch } from "../checkpoint/branch-relation.js";
import { datedPath } from "../checkpoint/create.js";
import type { Project } from "../checkpoint/project.js";
import { TEMPLATES } from "../checkpoint/scaffold.js";
import { readWorkTree } from "../git/work-tree.js";
import { hasMerged } from "../session/commands.js";
import { autosavePrompt, savedPrompt } from "../session/prompts.js";
import { between } from "../session/summary.js";
import { isWrite } from "../session/task-events.js";
import type { Pressure } from "../session/threshold.js";
import { chooseCheckpoint } from "../task/choose.js";
import { hintsOf } from "../task/ledger.js";
import { Scan } from "../task/load.js";
import { save } from "../task/save.js";

/**
 * Returns undefined if the session has changed nothing since its last save. `hasEdited` reports an edit that the
 * transcript may not show yet.
 */
export async function askForCheckpoint(
  project: Project,
  transcript: string,
  [pressure]: Pressure[],
  hasEdited: boolean,
): Promise<{ text: string; offered: string[] } | undefined> {
  const { root } = project;
  const tree = await readWorkTree(root);
  const among = await relateToBranch(project, tree);
  const scan = new Scan(project, among);
  const session = scan.tryRead(transcript);
  if (!session || session.isSubagent) return undefined;
  const pinned = process.env.HANDOFF_RUN;
  const hints = pinned ? { own: pinned } : hintsOf(await scan.ledger(), session);
  const { checkpoint: own, reason } = await chooseCheckpoint(scan, tree, { purpose: "autosave", among, hints });
  const writtenAt = session.summary.taskEvents.findLast(isWrite)?.time ?? 0;
  const unsaved = between(session.summary, Math.max(writtenAt, reason === "own" ? (own?.time ?? 0) : 0));
  if (!hasEdited && unsaved.edits.length === 0 && !hasMerged(unsaved)) return undefined;

  // Unless the session has said that this is its task, the model may choose a new checkpoint instead.
  let fresh = reason === "own" && !hints.isInferred ? undefined : (pinned ?? unusedPath(project, session.id));
  const unshared = [pinned ? undefined : fresh, own && isAutosaved(root, own.path) ? own.path : undefined].filter(
    (path) => path !== undefined,
  );
  try {
    for (const path of unshared) markAutosaved(root, path);
  } catch (error) {
    // Do not ask for a new checkpoint if it cannot be made private.
    if (!own) throw error;
    fresh = undefined;
  }
  const text = autosavePrompt({
    pressure,
    existing: own?.path,
    fresh,
    unshared: unshared.find((path) => isAutosaved(root, path)),
    template: TEMPLATES.en,
    isRun: Boolean(pinned),
  });
  return { text, offered: [own?.path, fresh].filter((path) => path !== undefined) };
}

/** The checkpoints that the session has been asked to write since its last compaction. */
export function promptedFor(project: Project, transcript: string | undefined): string[] {
  const { taskEvents = [], compactedAt = 0 } = new Scan(project).tryRead(transcript)?.summary ?? {};
  return taskEvents.flatMap(({ how, time, checkpoint = [] }) =>
    how === "prompted" && time > compactedAt ? checkpoint : [],
  );
}

function unusedPath(project: Project, id: string): string {
  for (let attempt = 1; ; attempt++) {
    const path = datedPath(project, `session-${digest(id).slice(0, 8)}`, attempt);
    if (!statOf(project.root, path)) return path;
  }
}

export async function saveWritten(
  project: Project,
  checkpoint: string,
  transcript?: string,
): Promise<{ text: string; isSaved: boolean }> {
  try {
    const { ok, files, notes } = await save(project, { checkpoint, transcript, isAutomatic: true });
    if (!ok)
      return { text: describeForModel(files, "Fix the errors; it is saved as soon as it has none."), isSaved: false };
    const text = savedPrompt(checkpoint, notes.map(escapeForPrompt), Boolean(process.env.HANDOFF_RUN));
    return { text, isSaved: true };
  } catch (error) {
    const text = `The checkpoint could not be saved: ${escapeForPrompt(explain(error))} Carry on with the task.`;
    return { text, isSaved: false };
  }
}
