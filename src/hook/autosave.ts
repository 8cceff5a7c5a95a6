// Asking a model for a checkpoint, and saving what it writes, so that it needs no permission to run a command.

import { digest } from "../base/digest.js";
import { entryAt } from "../base/disk.js";
import { explain } from "../base/errors.js";
import { escapeForPrompt } from "../base/text.js";
import { describeForModel } from "../briefing/findings.js";
import { isAutosaved, markAutosaved } from "../checkpoint/autosaved.js";
import { readUnclosed } from "../checkpoint/catalog.js";
import { datedPath } from "../checkpoint/create.js";
import { activeByAge } from "../checkpoint/entries.js";
import type { Project } from "../checkpoint/project.js";
import { save } from "../checkpoint/save.js";
import { TEMPLATES } from "../checkpoint/scaffold.js";
import { readWorkTree } from "../git/work-tree.js";
import { autosavePrompt, savedPrompt } from "../session/prompts.js";
import { between } from "../session/summary.js";
import type { Pressure } from "../session/threshold.js";
import { chooseEntry } from "../workflow/choose.js";
import { tryReadSession } from "../workflow/past-sessions.js";
import { knownOf } from "../workflow/tasks.js";

/** Undefined if the session has changed nothing since its last save. `hasEdited` is a change that may not be in the transcript yet. */
export async function askForCheckpoint(
  project: Project,
  transcript: string,
  [pressure]: Pressure[],
  hasEdited: boolean,
): Promise<{ text: string; offered: string[] } | undefined> {
  const { root } = project;
  const session = tryReadSession(project, transcript);
  if (!session || session.isSubagent) return undefined;
  const relayed = process.env.HANDOFF_RUN;
  const known = relayed ? { own: relayed } : await knownOf(project, session);
  const active = await activeByAge(project, await readWorkTree(root), readUnclosed(project));
  const { entry: own, why } = await chooseEntry(project, "autosave", active, known);
  const { taskEvents } = session.summary;
  const writtenAt = taskEvents.findLast(({ how }) => how === "wrote" || how === "saved" || how === "closed")?.time ?? 0;
  const { edits, sideEffectRuns } = between(session.summary, Math.max(writtenAt, why === "own" ? (own?.time ?? 0) : 0));
  const hasMerged = sideEffectRuns.some(({ command }) => /\bgit (?:merge|rebase|revert|cherry-pick)/.test(command));
  if (!hasEdited && edits.length === 0 && !hasMerged) return undefined;

  // A checkpoint that was only fed may be about another task.
  let fresh = why === "own" ? undefined : (relayed ?? unusedPath(project, session.id));
  const unshared = [relayed ? undefined : fresh, own && isAutosaved(root, own.path) ? own.path : undefined].filter(
    (path) => path !== undefined,
  );
  try {
    for (const path of unshared) markAutosaved(root, path);
  } catch (error) {
    // A new checkpoint that cannot be made private is not asked for.
    if (!own) throw error;
    fresh = undefined;
  }
  const text = autosavePrompt({
    pressure,
    existing: own?.path,
    fresh,
    unshared: unshared.find((path) => isAutosaved(root, path)),
    template: TEMPLATES.en,
    isRelay: Boolean(relayed),
  });
  return { text, offered: [own?.path, fresh].filter((path) => path !== undefined) };
}

/** The checkpoints that the session has been asked to write since its last compaction. */
export function promptedFor(project: Project, transcript: string | undefined): string[] {
  const { taskEvents = [], compactedAt = 0 } = tryReadSession(project, transcript)?.summary ?? {};
  return taskEvents.filter(({ how, time }) => how === "prompted" && time > compactedAt).map(({ task }) => task);
}

function unusedPath(project: Project, id: string): string {
  for (let attempt = 1; ; attempt++) {
    const path = datedPath(project, `session-${digest(id).slice(0, 8)}`, attempt);
    if (!entryAt(project.root, path)) return path;
  }
}

export async function saveWritten(
  project: Project,
  checkpoint: string,
  transcript?: string,
): Promise<{ text: string; isSaved: boolean }> {
  try {
    const { ok, files, notes } = await save(project, { checkpoint, transcript, isUnasked: true });
    if (!ok)
      return { text: describeForModel(files, "Mend the errors; it is saved as soon as it has none."), isSaved: false };
    return {
      text: savedPrompt(checkpoint, notes.map(escapeForPrompt), Boolean(process.env.HANDOFF_RUN)),
      isSaved: true,
    };
  } catch (error) {
    return {
      text: `The checkpoint could not be saved: ${escapeForPrompt(explain(error))} Carry on with the task.`,
      isSaved: false,
    };
  }
}
