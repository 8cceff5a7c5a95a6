import { resolve } from "node:path";
import { editedMeanwhile } from "../base/edit.js";
import { Refusal } from "../base/errors.js";
import { cleanLineEnds } from "../base/text.js";
import { assertInside } from "../base/write.js";
import { prefersPrivate } from "../git/git.js";
import { readWorkTree, type WorkTree } from "../git/work-tree.js";
import { FORMAT, writeFrontMatter } from "../validator/checkpoint/front-matter.js";
import { hashBody } from "../validator/checkpoint/parse.js";
import type { Drift } from "../validator/evidence/drift.js";
import { isSaved } from "../validator/evidence/lock.js";
import { record } from "../validator/evidence/record.js";
import type { Review } from "../validator/evidence/review.js";
import { isError } from "../validator/rules/findings.js";
import { chooseTarget } from "../workflow/choose.js";
import { adopt, askedAt, isAutosaved } from "./autosaved.js";
import { type CheckpointFile, findCheckpoints, hasCheckpointName, readCheckpoint, readUnclosed } from "./catalog.js";
import { settleFrontMatter } from "./conflicts.js";
import { countAsEdited, type Replacement, revised } from "./draft.js";
import { frontMatterOf, isActive } from "./entries.js";
import { lockPathOf, readLock, serialiseLock } from "./locks.js";
import { pathsOf, readNamed } from "./named.js";
import type { Project } from "./project.js";
import { type Checked, type ReviewOptions, reviewOne } from "./review.js";
import { describeUnseen, notesOnSave } from "./save-notes.js";
import { noteSeen, takeUnseen } from "./seen.js";
import { writeCheckpoint } from "./write-checkpoint.js";

export interface SaveRequest extends Pick<ReviewOptions, "transcript" | "closingAs"> {
  checkpoint?: string;
  replacement?: Replacement;
  /** A hook or a relay is saving, and not the user's request. */
  isUnasked?: boolean;
  /** The time to record, when the session went on after it wrote the checkpoint. */
  writtenAt?: number;
}

export interface Saved extends Checked {
  path: string;
  status: string;
  /** What drifted between the last save and this one. `own` marks the saving session's own edits. */
  drift: Drift[];
}

const ASKS_FOR_HANDOFF =
  /hand[- ]?(?:it )?o(?:ff|ver)|checkpoint|save (?:\w+ )?(?:progress|state|work)|交接|保存|存档/i;

/** Reviews first and writes second, so a refusal changes nothing. */
export async function save(project: Project, request: SaveRequest): Promise<Saved> {
  const { transcript, closingAs, replacement } = request;
  const { root } = project;
  const tree = await readWorkTree(root);
  const stored = replacement?.stored ?? (await targetOf(project, tree, request));
  const { path } = stored;
  assertInside(root, path);
  const { isNewer, isConflicted, lockProblem } = readLock(root, path);
  if (isNewer) throw new Refusal(`${path}: ${lockProblem}`);

  const draft = stored.text === undefined ? stored : { path, text: revised(stored.text, replacement) };
  if (replacement) await countAsEdited(tree, replacement);
  const { review, ...reviewed } = await reviewOne(project, tree, draft, { transcript, closingAs, recording: true });
  const { checkpoint, drift } = review;
  const status = closingAs ?? checkpoint.frontMatter.status;
  const findings = reviewed.findings.filter(({ rule }) => rule !== "not-saved");
  const notes = [...tree.notes, ...reviewed.notes];
  // Findings point into the text that the author has in hand, whose front matter may be longer or shorter.
  const resultFor = (ok: boolean, text = ""): Saved => {
    const shift = linesIn(text) - linesIn(draft.text);
    for (const finding of findings) if (finding.line > 1) finding.line = Math.max(1, finding.line + shift);
    return { ok, path, status, drift, files: [{ path, findings }], notes };
  };

  const view = { root, path, transcript: transcript && resolve(project.cwd, transcript) };
  const unseen = replacement && describeUnseen(path, await takeUnseen(view, stored, review));
  const errors = findings.filter(isError);
  const obstacle = checkpoint.refusal ?? checkpoint.frontMatter.problems[0]?.text;
  const bringsSecret = replacement && errors.some(({ rule }) => rule === "secret");
  if (errors.length > 0 && (obstacle || bringsSecret || closingAs !== "abandoned")) {
    if (unseen) notes.push(unseen);
    return resultFor(false, replacement?.body ?? stored.text);
  }
  if (unseen) throw new Refusal(unseen);
  if (obstacle) throw new Refusal(`${path}: ${obstacle}`);
  if (!hasCheckpointName(path) && !checkpoint.headings.some(({ section }) => section))
    throw new Refusal(`${path} is not a checkpoint.`);

  const written = await write(project, tree, stored, review, request);
  noteSeen(view, checkpoint);
  if (status === "active" && !request.isUnasked && isAutosaved(root, path) && isAskedFor(review, askedAt(root, path)))
    adopt(root, path, await prefersPrivate(root));
  if (status !== "abandoned") notes.push(...(await notesOnSave(project, tree, path, review, isConflicted)));
  return resultFor(true, written);
}

async function targetOf(project: Project, tree: WorkTree, request: SaveRequest): Promise<CheckpointFile> {
  const { checkpoint: name, transcript, closingAs } = request;
  if (name !== undefined) return readNamed(project, name);
  // During a merge, a bare save is about the conflict, whatever else the session has in hand.
  const conflicted = (closingAs ? [] : findCheckpoints(project))
    .filter((path) => [path, lockPathOf(path)].some((file) => tree.dirty.has(file.normalize("NFC"))))
    .map((path) => readCheckpoint(tree.root, path))
    .filter(({ path, text = "" }) => settleFrontMatter(text) !== text || readLock(tree.root, path).isConflicted);
  if (conflicted.length > 1)
    throw new Refusal(`Several checkpoints have merge conflicts: ${pathsOf(conflicted)}. Save each by name.`);
  return conflicted[0] ?? chooseTarget(project, tree, transcript, Boolean(closingAs));
}

function linesIn(text = ""): number {
  return cleanLineEnds(text).split("\n").length;
}

/** Whether the user has asked for a handoff since then. With no transcript, the command was typed by a person. */
function isAskedFor({ session }: Review, since: number): boolean {
  return (
    !session?.own || session.messages.some(({ text, time = Infinity }) => time > since && ASKS_FOR_HANDOFF.test(text))
  );
}

/** Every other checkpoint here was saved before this one, even if a fast clock gave it a later time. */
function newestNotBefore(project: Project, path: string, updated: string): string | undefined {
  return readUnclosed(project)
    .filter((other) => other.path !== path && isActive(other))
    .flatMap((other) => [frontMatterOf(other).updated ?? "", readLock(project.root, other.path).lock?.follows ?? ""])
    .filter((time) => Date.parse(time) >= Date.parse(updated))
    .sort((a, b) => Date.parse(b) - Date.parse(a))[0];
}

/** Writes the lock and the checkpoint, unless another has since it was read, and gives the checkpoint's text. */
async function write(
  project: Project,
  tree: WorkTree,
  stored: CheckpointFile,
  review: Review,
  { closingAs, replacement, writtenAt = Date.now() }: SaveRequest,
): Promise<string> {
  const { path, text: before = "" } = stored;
  const { bodyHash, frontMatter } = review.checkpoint;
  const status = closingAs ?? frontMatter.status;
  const branch = tree.history === "none" ? {} : { branch: tree.branch ?? tree.rebasing };
  const updated = new Date(writtenAt).toISOString().replace(/\.\d+Z$/, "Z");
  const isUnchanged = isSaved(review.checkpoint, review.lock);
  const lock = serialiseLock({
    ...record(review),
    written: isUnchanged ? (review.lock?.written ?? frontMatterOf(stored).updated) : new Date(writtenAt).toISOString(),
    follows: newestNotBefore(project, path, updated),
  });
  let written = "";
  const edit = (text: string): string => {
    if (![hashBody(before), bodyHash].includes(hashBody(text))) throw editedMeanwhile(path);
    if (!closingAs && frontMatterOf({ path, text }).status !== frontMatterOf(stored).status)
      throw new Refusal(`${path} was closed while it was being saved.`);
    written = writeFrontMatter(revised(text, replacement), { handoff: FORMAT, status, ...branch, updated });
    return written;
  };
  // An abandoned body was not checked in full, so its claims are not recorded as judged.
  const options = { lock: status === "abandoned" ? undefined : lock, isPrivate: replacement?.isPrivate };
  await writeCheckpoint(tree.root, path, edit, options);
  return written;
}
