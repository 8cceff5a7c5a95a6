import { follow, statOf } from "../base/disk.js";
import { Refusal } from "../base/errors.js";
import { findCheckpoints, hasCheckpointName } from "../checkpoint/catalog.js";
import { lockPathOf } from "../checkpoint/locks.js";
import { findNamed } from "../checkpoint/named.js";
import type { Project } from "../checkpoint/project.js";
import { type Checked, type FileFindings, reviewAll } from "../checkpoint/review.js";
import { StoredCheckpoint } from "../checkpoint/stored.js";
import { withStricterSettings } from "../checkpoint/strict-settings.js";
import { type CheckpointSummary, summaryOf } from "../checkpoint/summary.js";
import { readSince, type Since } from "../checkpoint/versions.js";
import { mergeBase } from "../git/history.js";
import { readAt } from "../git/revisions.js";
import { readWorkTree, type WorkTree } from "../git/work-tree.js";
import { evidenceFrom } from "../task/evidence.js";
import { retirementsOf } from "../validator/evidence/retirement.js";
import { isError } from "../validator/rules/findings.js";

export interface CheckRequest {
  paths?: string[];
  since?: string;
  strict?: boolean;
  transcript?: string;
}

/** Bounds memory, at a handful of git calls for each batch. */
const BATCH = 250;

export async function check(
  opened: Project,
  { paths = [], since: ref, strict, transcript }: CheckRequest,
): Promise<Checked> {
  const named = [...new Set(paths.flatMap((name) => findNamed(opened, name)))];
  const tree = await readWorkTree(opened.root);
  const revision = ref === undefined ? undefined : await mergeBase(tree, ref);
  const stricter = revision ? await withStricterSettings(opened, tree, revision) : undefined;
  const { project = opened, directories = [opened.settings.directory] } = stricter ?? {};
  const since = revision ? await readSince(tree, revision, directories) : undefined;
  const isChanged = (path: string): boolean =>
    !since ||
    [path, lockPathOf(path), follow(project.root, path)].some((file) => since.changed.has(file.normalize("NFC")));
  const found = paths.length > 0 ? [] : directories.flatMap((directory) => findCheckpoints(project, directory));
  const targets = [...new Set([...named, ...found.filter(isChanged)])];

  const evidence = evidenceFrom(project, transcript);
  const files: FileFindings[] = [];
  const summary: CheckpointSummary[] = [];
  const notes = new Set([...tree.notes, ...(stricter?.notes ?? [])]);
  const isCheckpoint = (path: string): boolean =>
    directories.some((directory) => path.startsWith(`${directory}/`)) && hasCheckpointName(path);
  const deleted = new Set(paths.length > 0 ? [] : [...(since?.changed ?? [])].filter(isCheckpoint));
  if (!since && targets.length === 0 && [...tree.files.keys()].some(isCheckpoint))
    throw new Refusal(`The checkpoints in ${project.settings.directory} are not checked out, so they are unchecked.`);
  for (let start = 0; start < targets.length; start += BATCH) {
    const batch = targets.slice(start, start + BATCH).map((path) => new StoredCheckpoint(project.root, path));
    for (const { path, findings, review, ...rest } of await reviewAll(project, tree, batch, { since, evidence })) {
      files.push({ path, findings, retired: since && retirementsOf(review) });
      if (since) summary.push(summaryOf(path, review));
      // A checkpoint that was moved is not deleted.
      deleted.delete(review.base?.path ?? path);
      for (const note of rest.notes) notes.add(note);
    }
  }
  const gone = since ? await activeAtBase(tree, since, deleted) : [];
  for (const { path, review, ...rest } of gone.length > 0 ? await reviewAll(project, tree, gone, { since }) : []) {
    const findings = rest.findings.filter(({ rule }) => rule === "protected-path-changed");
    if (findings.length > 0) files.push({ path, findings, retired: [] });
    summary.push({ ...summaryOf(path, review), status: "deleted", runs: [] });
    for (const note of rest.notes) notes.add(note);
  }
  const findings = files.flatMap((file) => file.findings);
  const ok = !findings.some((finding) => isError(finding) || (strict && !finding.timeBound));
  return { ok, files, notes: [...notes], summary: since && summary };
}

/** The merge base's version of each deleted checkpoint that was active there. */
async function activeAtBase(tree: WorkTree, { revision }: Since, paths: Set<string>): Promise<StoredCheckpoint[]> {
  const versions: StoredCheckpoint[] = [];
  for (const path of paths) {
    const text = statOf(tree.root, path) ? undefined : await readAt(tree, revision, path);
    if (text !== undefined) versions.push(new StoredCheckpoint(tree.root, path, text));
  }
  return versions.filter(({ isActive }) => isActive);
}
