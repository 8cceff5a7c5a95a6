// What `save`, `check`, `resume` and `list` share: text -> checkpoint -> facts and session evidence -> review -> findings.

import { resolve } from "node:path";
import { causeOf } from "../../base/errors.js";
import { citationsOf } from "../../checkpoint/model.js";
import type { Inputs, Review } from "../../evidence/review.js";
import { review } from "../../evidence/review.js";
import type { WorkTree } from "../../git/work-tree.js";
import { openSession } from "../../hosts/transcripts.js";
import type { CheckpointFile } from "../../project/catalog.js";
import { gatherFacts } from "../../project/facts.js";
import { parseFile } from "../../project/latest.js";
import { readLock } from "../../project/locks.js";
import type { Project } from "../../project/project.js";
import type { Since } from "../../project/versions.js";
import { readEarlierVersions } from "../../project/versions.js";
import type { Finding } from "../../rules/findings.js";
import { findingsOf } from "../../rules/findings.js";
import type { SessionEvidence } from "../../session/evidence.js";
import { readEvidence } from "../../session/evidence.js";

export interface FileFindings {
  path: string;
  findings: Finding[];
}

export interface Reviewed extends FileFindings {
  review: Review;
  notes: string[];
}

export interface ReviewOptions {
  since?: Since;
  transcript?: string;
  /** A lock is about to be written. */
  recording?: boolean;
  closingAs?: Inputs["closingAs"];
}

export async function reviewAll(
  project: Project,
  tree: WorkTree,
  files: CheckpointFile[],
  options: ReviewOptions = {},
): Promise<Reviewed[]> {
  const { since, transcript, recording, closingAs } = options;
  const subjects = [];
  for (const stored of files) {
    const { path } = stored;
    const checkpoint = await parseFile(stored);
    const earlier = await readEarlierVersions(tree, path, checkpoint, since);
    subjects.push({ path, checkpoint, ...readLock(project.root, path), ...earlier });
  }

  const scope = { directory: project.settings.directory, recording, judgingCommitted: since !== undefined };
  const all: Reviewed[] = [];
  for (const inputs of await gatherFacts(tree, subjects, scope)) {
    const { path, checkpoint, lock, committed } = inputs;
    const notes: string[] = [];
    const mayHaveNewClaims = lock?.body !== checkpoint.bodyHash && (since || committed !== checkpoint);
    let session: SessionEvidence | undefined;
    if (transcript && (recording || mayHaveNewClaims)) {
      try {
        const opened = openSession(project.root, resolve(project.cwd, transcript));
        session = await readEvidence(opened, citationsOf(checkpoint), project.settings.directory);
      } catch (error) {
        notes.push(
          `The transcript ${transcript} cannot be read (${causeOf(error)}), so runs and quotes are only attested.`,
        );
      }
    }
    const reviewed = review({ ...inputs, session, closingAs });
    all.push({ path, review: reviewed, findings: findingsOf(reviewed, project.settings.rules), notes });
  }
  return all;
}

export async function reviewOne(
  project: Project,
  tree: WorkTree,
  file: CheckpointFile,
  options?: ReviewOptions,
): Promise<Reviewed> {
  return (await reviewAll(project, tree, [file], options))[0] as Reviewed;
}
