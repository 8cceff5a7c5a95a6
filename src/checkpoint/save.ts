// Reviews a checkpoint and, if it has no error, writes its front matter and its lock.

import { resolve } from "node:path";
import { editedMeanwhile } from "../base/edit.js";
import { Refusal } from "../base/errors.js";
import { cleanLineEnds } from "../base/text.js";
import { assertInside } from "../base/write.js";
import { prefersPrivate } from "../git/git.js";
import type { WorkTree } from "../git/work-tree.js";
import { asksForHandoff } from "../session/requests.js";
import { FORMAT, writeFrontMatter } from "../validator/checkpoint/front-matter.js";
import { hashBody } from "../validator/checkpoint/parse.js";
import { allLocks, bindingConstraints } from "../validator/evidence/continuity.js";
import type { Drift } from "../validator/evidence/drift.js";
import { isSaved, type Lock } from "../validator/evidence/lock.js";
import { record } from "../validator/evidence/record.js";
import type { Review } from "../validator/evidence/review.js";
import { isError } from "../validator/rules/findings.js";
import { askedAt, isAutosaved, makeOrdinary } from "./autosaved.js";
import { hasCheckpointName } from "./catalog.js";
import { countAsEdited, type Replacement, textToSave } from "./draft.js";
import { serialiseLock } from "./locks.js";
import type { Project } from "./project.js";
import { type Checked, type ReviewOptions, reviewOne } from "./review.js";
import { describeUnseen, notesOnSave } from "./save-notes.js";
import { noteSeen, refuseToOverwriteUnseenTask, takeUnseen } from "./seen.js";
import { activeCheckpoints, type StoredCheckpoint } from "./stored.js";
import { writeCheckpoint } from "./write-checkpoint.js";

export interface SaveOptions extends Pick<ReviewOptions, "evidence" | "closingAs"> {
  /** The calling session's transcript. */
  transcript?: string;
  replacement?: Replacement;
  /** The checkpoint whose constraints this one must carry. */
  parent?: StoredCheckpoint;
  /** False if the caller has never seen the checkpoint, as far as can be told. */
  isKnownToSession(): Promise<boolean>;
  /** A hook or `run` is saving, without a request from the user. */
  isAutomatic?: boolean;
  /** The time to record, when the session went on after it wrote the checkpoint. */
  writtenAt?: number;
}

export interface Saved extends Checked {
  path: string;
  status: string;
  /** What drifted between the last save and this one. `own` marks the saving session's own edits. */
  drift: Drift[];
  /** Set when this save split the checkpoint off from a task that is still active. */
  sideTaskOf?: string;
}

/** Reviews first and writes second, so a refusal changes nothing. */
export async function saveCheckpoint(
  project: Project,
  tree: WorkTree,
  stored: StoredCheckpoint,
  options: SaveOptions,
): Promise<Saved> {
  const { transcript, closingAs, replacement, parent, evidence } = options;
  const { root, path } = stored;
  assertInside(root, path);
  const { isNewer, isConflicted, lockProblem } = stored.lockReading;
  if (isNewer) throw new Refusal(`${path}: ${lockProblem}`);

  const draft = stored.text === undefined ? stored : stored.withText(textToSave(stored.text, replacement));
  if (replacement) await countAsEdited(tree, replacement);
  const inherited = parent && bindingConstraints(parent.lock?.constraints ?? [], await parent.parse());
  const { review, ...reviewed } = await reviewOne(project, tree, draft, {
    evidence,
    closingAs,
    inherited,
    recording: true,
  });
  const { checkpoint, drift } = review;
  const status = closingAs ?? checkpoint.frontMatter.status;
  const findings = reviewed.findings.filter(({ rule }) => rule !== "not-saved");
  const notes = [...tree.notes, ...reviewed.notes];
  // Findings point into the text that the author sent, whose front matter may be longer or shorter.
  const resultFor = (ok: boolean, text = ""): Saved => {
    const shift = linesIn(text) - linesIn(draft.text);
    for (const finding of findings) if (finding.line > 1) finding.line = Math.max(1, finding.line + shift);
    return { ok, path, status, drift, files: [{ path, findings }], notes };
  };

  const view = { root, path, transcript: transcript && resolve(project.cwd, transcript) };
  await refuseToOverwriteUnseenTask(view, replacement && (await stored.parse()), review, options.isKnownToSession);
  const unseen = replacement && describeUnseen(path, await takeUnseen(view, stored, review));
  const errors = findings.filter(isError);
  const obstacle = checkpoint.refusal ?? checkpoint.frontMatter.problems[0]?.text;
  const bringsSecret = replacement && errors.some(({ rule }) => rule === "secret");
  if (errors.length > 0 && (obstacle || bringsSecret || closingAs !== "abandoned")) {
    if (unseen) notes.push(unseen);
    if (parent && review.droppedConstraints.length > 0)
      notes.push(`With --from, the checkpoint must have every constraint of ${parent.path}.`);
    return resultFor(false, replacement?.body ?? stored.text);
  }
  if (unseen) throw new Refusal(unseen);
  if (obstacle) throw new Refusal(`${path}: ${obstacle}`);
  if (!hasCheckpointName(path) && !checkpoint.headings.some(({ section }) => section))
    throw new Refusal(`${path} is not a checkpoint.`);

  const written = await write(project, tree, stored, review, options);
  if (transcript) noteSeen(view, checkpoint);
  const mayBecomeShared = status === "active" && !options.isAutomatic && isAutosaved(root, path);
  if (mayBecomeShared && wasRequestedSince(review, askedAt(root, path)))
    makeOrdinary(root, path, await prefersPrivate(root));
  if (status !== "abandoned") notes.push(...(await notesOnSave(project, tree, path, review, isConflicted)));
  return { ...resultFor(true, written), sideTaskOf: parent?.isActive ? parent.path : undefined };
}

function linesIn(text = ""): number {
  return cleanLineEnds(text).split("\n").length;
}

/** True if the user has asked for a handoff after `since`. With no transcript, a person typed the command. */
function wasRequestedSince({ session }: Review, since: number): boolean {
  return !session?.own || session.messages.some(({ text, time = Infinity }) => time > since && asksForHandoff(text));
}

/** Every other checkpoint here was saved before this one, even if a fast clock gave it a later time. */
function newestNotBefore(project: Project, path: string, updated: string): string | undefined {
  return activeCheckpoints(project)
    .filter((other) => other.path !== path)
    .flatMap(({ frontMatter, lock }) => [frontMatter.updated ?? "", lock?.follows ?? ""])
    .filter((time) => Date.parse(time) >= Date.parse(updated))
    .sort((a, b) => Date.parse(b) - Date.parse(a))[0];
}

function originOf(parent: StoredCheckpoint | undefined, review: Review): Pick<Lock, "parent" | "sideTask"> {
  const earlier = allLocks(review).find((each) => each?.parent);
  if (!parent) return { parent: earlier?.parent, sideTask: earlier?.sideTask };
  return { parent: parent.path, sideTask: parent.isActive || undefined };
}

/** Writes the lock and the checkpoint, unless somebody else has written it since it was read. Returns the new text. */
async function write(
  project: Project,
  tree: WorkTree,
  stored: StoredCheckpoint,
  review: Review,
  { closingAs, replacement, parent, writtenAt = Date.now() }: SaveOptions,
): Promise<string> {
  const { path, text: before = "" } = stored;
  const { bodyHash, frontMatter } = review.checkpoint;
  const status = closingAs ?? frontMatter.status;
  const branch = tree.history === "none" ? {} : { branch: tree.branch ?? tree.rebasing };
  const updated = new Date(writtenAt).toISOString().replace(/\.\d+Z$/, "Z");
  const isUnchanged = isSaved(review.checkpoint, review.lock);
  const lock = serialiseLock({
    ...record(review),
    ...originOf(parent, review),
    written: isUnchanged ? (review.lock?.written ?? stored.frontMatter.updated) : new Date(writtenAt).toISOString(),
    follows: newestNotBefore(project, path, updated),
  });
  let written = "";
  const edit = (text: string): string => {
    if (![hashBody(before), bodyHash].includes(hashBody(text))) throw editedMeanwhile(path);
    if (!closingAs && stored.withText(text).frontMatter.status !== stored.frontMatter.status)
      throw new Refusal(`${path} was closed while it was being saved.`);
    written = writeFrontMatter(textToSave(text, replacement), { handoff: FORMAT, status, ...branch, updated });
    return written;
  };
  // An abandoned body was not checked in full, so its claims are not recorded as judged.
  const options = { lock: status === "abandoned" ? undefined : lock, isPrivate: replacement?.isPrivate };
  await writeCheckpoint(tree.root, path, edit, options);
  return written;
}
