// What the sessions of a task, in any agent, show about its checkpoint.

import { resolve } from "node:path";
import { entryAt, modified } from "../base/disk.js";
import { causeOf } from "../base/errors.js";
import type { Subject } from "../checkpoint/facts.js";
import type { Project } from "../checkpoint/project.js";
import { lastCommittedAt } from "../git/revisions.js";
import type { WorkTree } from "../git/work-tree.js";
import { openSession } from "../hosts/transcripts.js";
import { readEvidence } from "../session/evidence.js";
import { citationsOf, savedAtOf } from "../validator/checkpoint/model.js";
import { isSaved, itemKey } from "../validator/evidence/lock.js";
import { isCode } from "../validator/evidence/paths.js";
import type { Inputs } from "../validator/evidence/review.js";
import { transcriptsOfTask } from "../workflow/tasks.js";

/** Finding a task's sessions means reading many, so a command does it for no more checkpoints than this. */
const MOST_TRACED = 3;

/** The most recently written checkpoints that cite a run or a quote which no save has judged. */
export function worthTracing<S extends Subject>({ root }: Project, subjects: S[]): S[] {
  const isUnjudged = ({ checkpoint, lock }: Subject): boolean =>
    !isSaved(checkpoint, lock) &&
    checkpoint.items.some((item) =>
      item.citations.some(({ kind }) => kind === "user" || (kind === "run" && !lock?.done[itemKey(item)])),
    );
  const age = ({ path }: Subject): number => -modified(resolve(root, path));
  return subjects
    .filter(isUnjudged)
    .sort((a, b) => age(a) - age(b))
    .slice(0, MOST_TRACED);
}

/** `transcript` is the caller's. `isTraced` adds the task's other sessions. */
export async function evidenceOf(
  project: Project,
  tree: WorkTree,
  subject: Subject & Inputs & { notes: string[] },
  { transcript, isTraced }: { transcript?: string; isTraced: boolean },
): Promise<Pick<Inputs, "session" | "committedAt">> {
  const { root, cwd, settings } = project;
  const { path, checkpoint, committed, notes } = subject;
  const found = isTraced ? await transcriptsOfTask(project, path, savedAtOf(checkpoint.frontMatter), transcript) : [];
  if (!transcript && found.length === 0) return {};
  try {
    const caller = transcript ? openSession(root, resolve(cwd, transcript)) : undefined;
    const others = found.map(({ file, ...span }) => ({ session: openSession(root, file), ...span }));
    const session = await readEvidence(caller, citationsOf(checkpoint), settings.directory, others);
    if (!caller && session.runs.size > 0 && isEditedByHand(project, tree, found)) session.runs.clear();
    const committedAt = committed && session.runs.size > 0 ? await lastCommittedAt(tree, path) : undefined;
    return { session, committedAt };
  } catch (error) {
    const what = transcript ? `The transcript ${transcript}` : "A transcript of this task";
    notes.push(`${what} cannot be read (${causeOf(error)}), so its runs and quotes are only attested.`);
    // A claim that another session refuted must not pass because this one's transcript is damaged.
    return transcript ? evidenceOf(project, tree, subject, { isTraced }) : {};
  }
}

/** Code has changed since any of these was written. A person may have mended it, and run the tests where nobody saw. */
function isEditedByHand({ root, settings }: Project, tree: WorkTree, transcripts: { file: string }[]): boolean {
  const last = Math.max(...transcripts.map(({ file }) => entryAt("", file)?.ctimeMs ?? 0));
  return [...tree.files.keys()].some(
    (path) => isCode(path) && !path.startsWith(`${settings.directory}/`) && modified(resolve(root, path)) > last,
  );
}
