import { follow } from "../base/disk.js";
import { Refusal } from "../base/errors.js";
import { findCheckpoints, hasCheckpointName } from "../checkpoint/catalog.js";
import { lockPathOf } from "../checkpoint/locks.js";
import { findNamed } from "../checkpoint/named.js";
import type { Project } from "../checkpoint/project.js";
import { type Checked, type FileFindings, reviewAll } from "../checkpoint/review.js";
import { StoredCheckpoint } from "../checkpoint/stored.js";
import { readSince } from "../checkpoint/versions.js";
import { readWorkTree } from "../git/work-tree.js";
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
  project: Project,
  { paths = [], since: ref, strict, transcript }: CheckRequest,
): Promise<Checked> {
  const named = [...new Set(paths.flatMap((name) => findNamed(project, name)))];
  const tree = await readWorkTree(project.root);
  const since = ref === undefined ? undefined : await readSince(project, tree, ref);
  const isChanged = (path: string): boolean =>
    !since ||
    [path, lockPathOf(path), follow(project.root, path)].some((file) => since.changed.has(file.normalize("NFC")));
  const targets = paths.length > 0 ? named : findCheckpoints(project).filter(isChanged);

  const evidence = evidenceFrom(project, transcript);
  const files: FileFindings[] = [];
  const notes = new Set(tree.notes);
  const isHidden = (path: string): boolean =>
    path.startsWith(`${project.settings.directory}/`) && hasCheckpointName(path);
  if (!since && targets.length === 0 && [...tree.files.keys()].some(isHidden))
    throw new Refusal(`The checkpoints in ${project.settings.directory} are not checked out, so they are unchecked.`);
  for (let start = 0; start < targets.length; start += BATCH) {
    const batch = targets.slice(start, start + BATCH).map((path) => new StoredCheckpoint(project.root, path));
    for (const reviewed of await reviewAll(project, tree, batch, { since, evidence })) {
      files.push({
        path: reviewed.path,
        findings: reviewed.findings,
        retired: since && retirementsOf(reviewed.review),
      });
      for (const note of reviewed.notes) notes.add(note);
    }
  }
  const ok = !files.some(({ findings }) =>
    findings.some((finding) => isError(finding) || (strict && !finding.timeBound)),
  );
  return { ok, files, notes: [...notes] };
}
