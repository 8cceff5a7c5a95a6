// The path that every command shares: stored text -> checkpoint -> facts and testimony -> review -> findings.

import { resolve } from "node:path";
import { type Checkpoint, citationsOf } from "../checkpoint/model.js";
import { parseCheckpoint, refused } from "../checkpoint/parse.js";
import { type Inputs, type Review, review } from "../evidence/review.js";
import { hear, type Testimony, type TranscriptEvent } from "../evidence/testimony.js";
import type { Stored } from "../repository/catalog.js";
import { follow, isOutside } from "../repository/disk.js";
import { gatherFacts } from "../repository/facts.js";
import { readLock } from "../repository/locks.js";
import { readPast, type Since } from "../repository/past.js";
import type { Project } from "../repository/project.js";
import { causeOf } from "../repository/refusal.js";
import type { WorkTree } from "../repository/work-tree.js";
import { type Finding, findingsOf } from "../rules/findings.js";
import { readTranscript } from "../transcripts/index.js";

export interface FileFindings {
  path: string;
  findings: Finding[];
}

export interface Examined extends FileFindings {
  review: Review;
  notes: string[];
}

export interface Examination {
  since?: Since;
  transcript?: string;
  /** A lock is about to be written. */
  recording?: boolean;
  closingAs?: Inputs["closingAs"];
}

const parsed = new WeakMap<Stored, Promise<Checkpoint>>();

export async function parseStored(stored: Stored): Promise<Checkpoint> {
  if (stored.text === undefined) return refused(`The file ${stored.problem}.`);
  const checkpoint = parsed.get(stored) ?? parseCheckpoint(stored.text);
  parsed.set(stored, checkpoint);
  return checkpoint;
}

export async function examine(
  project: Project,
  tree: WorkTree,
  files: Stored[],
  options: Examination = {},
): Promise<Examined[]> {
  const { since, transcript, recording, closingAs } = options;
  const subjects = [];
  for (const stored of files) {
    const { path } = stored;
    const checkpoint = await parseStored(stored);
    subjects.push({
      path,
      checkpoint,
      ...readLock(project.root, path),
      ...(await readPast(tree, path, checkpoint, since)),
    });
  }

  const scope = { directory: project.settings.directory, recording, judgingCommitted: since !== undefined };
  const examined: Examined[] = [];
  for (const inputs of await gatherFacts(tree, subjects, scope)) {
    const { path, checkpoint, lock, committed } = inputs;
    const notes: string[] = [];
    const mayHaveNewClaims = lock?.body !== checkpoint.bodyHash && (since || committed !== checkpoint);
    let testimony: Testimony | undefined;
    if (transcript && (recording || mayHaveNewClaims)) {
      try {
        testimony = await hear(
          inProject(project, readTranscript(resolve(project.cwd, transcript))),
          citationsOf(checkpoint),
        );
      } catch (error) {
        notes.push(
          `The transcript ${transcript} cannot be read (${causeOf(error)}), so runs and quotes are only attested.`,
        );
      }
    }
    const reviewed = review({ ...inputs, testimony, closingAs });
    examined.push({ path, review: reviewed, findings: findingsOf(reviewed, project.settings.rules), notes });
  }
  return examined;
}

export async function examineOne(
  project: Project,
  tree: WorkTree,
  file: Stored,
  options?: Examination,
): Promise<Examined> {
  return (await examine(project, tree, [file], options))[0] as Examined;
}

/** Makes file events relative to the root, and drops those about other folders or about checkpoints. */
async function* inProject(
  { root, settings }: Project,
  events: AsyncIterable<TranscriptEvent>,
): AsyncGenerator<TranscriptEvent> {
  const paths = new Map<string, string>();
  for await (const event of events) {
    if (!("path" in event)) {
      yield event;
      continue;
    }
    const path = paths.get(event.path) ?? follow(root, event.path);
    paths.set(event.path, path);
    if (path !== "" && !isOutside(path) && !path.startsWith(`${settings.directory}/`)) yield { ...event, path };
  }
}
