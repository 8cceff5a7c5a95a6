import { findCheckpoints, readCheckpoint } from "../repository/catalog.js";
import { lockPathOf } from "../repository/locks.js";
import { readSince } from "../repository/past.js";
import type { Project } from "../repository/project.js";
import { readWorkTree } from "../repository/work-tree.js";
import { isError } from "../rules/findings.js";
import { examine, type FileFindings } from "./examine.js";
import { findNamed } from "./named.js";

export interface CheckRequest {
  paths?: string[];
  since?: string;
  strict?: boolean;
  transcript?: string;
}

export interface Checked {
  ok: boolean;
  files: FileFindings[];
  notes: string[];
}

/** Bounds memory, at a handful of git calls for each batch. */
const BATCH = 250;

export async function check(
  project: Project,
  { paths = [], since: ref, strict, transcript }: CheckRequest,
): Promise<Checked> {
  const named = [...new Set(paths.flatMap((name) => findNamed(project, name)))];
  const tree = await readWorkTree(project.root);
  const since = ref === undefined ? undefined : await readSince(tree, ref);
  const isChanged = (path: string): boolean =>
    !since || [path, lockPathOf(path)].some((file) => since.changed.has(file.normalize("NFC")));
  const targets = paths.length > 0 ? named : findCheckpoints(project).filter(isChanged);

  const files: FileFindings[] = [];
  const notes = new Set(tree.notes);
  for (let start = 0; start < targets.length; start += BATCH) {
    const batch = targets.slice(start, start + BATCH).map((path) => readCheckpoint(project.root, path));
    for (const examined of await examine(project, tree, batch, { since, transcript })) {
      files.push({ path: examined.path, findings: examined.findings });
      for (const note of examined.notes) notes.add(note);
    }
  }
  const ok = !files.some(({ findings }) =>
    findings.some((finding) => isError(finding) || (strict && !finding.timeBound)),
  );
  return { ok, files, notes: [...notes] };
}
