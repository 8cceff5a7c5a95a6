import { statSync } from "node:fs";
import { resolve } from "node:path";
import { Refusal } from "../base/errors.js";
import { assertInside, replaceFile } from "../base/write.js";
import { FORMAT, writeFrontMatter } from "../checkpoint/front-matter.js";
import { hashBody } from "../checkpoint/parse.js";
import type { Drift } from "../evidence/drift.js";
import { record } from "../evidence/record.js";
import { isInHead } from "../git/history.js";
import type { WorkTree } from "../git/work-tree.js";
import { readWorkTree } from "../git/work-tree.js";
import type { CheckpointFile } from "../project/catalog.js";
import { hasCheckpointName, readAll, readCheckpoint } from "../project/catalog.js";
import { activeByAge, byAge, frontMatterOf, latestOf, pointerTo } from "../project/latest.js";
import { lockPathOf, readLock, serialiseLock } from "../project/locks.js";
import { pathsOf, readNamed } from "../project/named.js";
import type { Project } from "../project/project.js";
import { isError } from "../rules/findings.js";
import type { Checked } from "./check.js";
import type { ReviewOptions } from "./shared/review.js";
import { reviewOne } from "./shared/review.js";

export interface SaveRequest extends Pick<ReviewOptions, "transcript" | "closingAs"> {
  checkpoint?: string;
}

export interface Saved extends Checked {
  path: string;
  status: string;
  /** What drifted between the last save and this one. */
  drift: Drift[];
}

export async function save(project: Project, { checkpoint: name, transcript, closingAs }: SaveRequest): Promise<Saved> {
  const { root, settings } = project;
  const tree = await readWorkTree(root);
  const stored = name === undefined ? await chooseTarget(project, tree) : readNamed(project, name);
  const { path } = stored;
  assertInside(root, path);
  const { isNewer, lockProblem } = readLock(root, path);
  if (isNewer) throw new Refusal(`${path}: ${lockProblem}`);

  const reviewed = await reviewOne(project, tree, stored, { transcript, closingAs, recording: true });
  const { checkpoint, drift } = reviewed.review;
  const status = closingAs ?? checkpoint.frontMatter.status;
  const findings = reviewed.findings.filter(({ rule }) => rule !== "not-saved");
  const notes = [...tree.notes, ...reviewed.notes];
  const result = { path, status, drift, files: [{ path, findings }], notes };

  const isValid = !findings.some(isError);
  const obstacle = checkpoint.refusal ?? checkpoint.frontMatter.problems[0]?.text;
  if (!isValid && (obstacle || closingAs !== "abandoned")) return { ok: false, ...result };
  if (obstacle) throw new Refusal(`${path}: ${obstacle}`);
  if (!hasCheckpointName(path) && !checkpoint.headings.some(({ section }) => section))
    throw new Refusal(`${path} is not a checkpoint.`);

  const { text } = readCheckpoint(root, path);
  if (text === undefined || hashBody(text) !== checkpoint.bodyHash)
    throw new Refusal(`${path} was edited while it was being saved. Save it again.`);
  // The lock does not depend on the front matter, so a kill between the two writes leaves a consistent pair.
  // An abandoned body was not checked in full, so its claims are not recorded as judged.
  if (status !== "abandoned") {
    assertInside(root, lockPathOf(path));
    const mode = statSync(resolve(root, path)).mode & 0o666;
    replaceFile(root, lockPathOf(path), serialiseLock(record(reviewed.review)), mode);
  }
  const branch = tree.history === "none" ? {} : { branch: tree.branch };
  const updated = new Date().toISOString().replace(/\.\d+Z$/, "Z");
  const written = writeFrontMatter(text, { handoff: FORMAT, status, ...branch, updated });
  replaceFile(root, path, written);
  // Findings point into the file as it now is.
  const added = written.split("\n").length - text.split("\n").length;
  for (const finding of findings) if (finding.line > 1) finding.line += added;

  if (lockProblem && status !== "abandoned")
    notes.push("The previous lock was damaged, so drift since the last save is unknown.");
  if (!path.startsWith(`${settings.directory}/`) || !hasCheckpointName(path)) {
    notes.push(
      `Only a handoff.md under ${settings.directory}/ is fed to new sessions. Open this one with \`resume ${path}\`.`,
    );
  }
  return { ok: true, ...result };
}

/** The one checkpoint with unsaved edits, else the latest. */
async function chooseTarget(project: Project, tree: WorkTree): Promise<CheckpointFile> {
  const all = readAll(project);
  const edited = await byAge(
    tree,
    all.filter((stored) => hasUnsavedEdits(tree, stored)),
  );
  const pointers = await Promise.all(edited.map(pointerTo));
  const filled = edited.filter((_, index) => !pointers[index]?.unusable);
  const [only, another] = filled.length > 0 ? filled : edited;
  if (another) throw new Refusal(`Several checkpoints have unsaved edits: ${pathsOf(edited)}. Name one.`);
  if (only) return only;

  const active = await activeByAge(tree, all);
  const latest = await latestOf(tree, active);
  if (latest) return latest;
  if (active.length === 0) throw new Refusal("There is no active checkpoint. Start one with `new <slug>`.");
  throw new Refusal(`No checkpoint is edited or belongs to this branch. Name one of: ${pathsOf(active)}.`);
}

function hasUnsavedEdits(tree: WorkTree, stored: CheckpointFile): boolean {
  const { lock } = readLock(tree.root, stored.path);
  const isEdited = lock
    ? lock.body !== hashBody(stored.text ?? "")
    : !isInHead(tree, stored.path) || tree.dirty.has(stored.path.normalize("NFC"));
  return isEdited && frontMatterOf(stored).status !== "abandoned";
}
