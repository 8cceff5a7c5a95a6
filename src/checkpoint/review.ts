// What `save`, `check`, `resume` and `list` share: text -> checkpoint -> facts and session evidence -> review -> findings.

import { explain, Refusal } from "../base/errors.js";
import { TOO_SLOW } from "../git/git.js";
import type { WorkTree } from "../git/work-tree.js";
import { evidenceOf, worthTracing } from "../task/evidence.js";
import { isPlainlyClosed } from "../validator/checkpoint/fence.js";
import { describeUnchecked } from "../validator/evidence/drift.js";
import { NO_FACTS } from "../validator/evidence/facts.js";
import { isSaved } from "../validator/evidence/lock.js";
import type { Retirement } from "../validator/evidence/retirement.js";
import { type Inputs, type Review, review } from "../validator/evidence/review.js";
import { type Finding, findingsOf } from "../validator/rules/findings.js";
import type { CheckpointFile } from "./catalog.js";
import { parseFile } from "./entries.js";
import { gatherFacts } from "./facts.js";
import { lockPathOf, readLock } from "./locks.js";
import { filesOfOtherTasks } from "./other-tasks.js";
import type { Project } from "./project.js";
import { readEarlierVersions, readOtherLocks, type Since } from "./versions.js";

export interface FileFindings {
  path: string;
  findings: Finding[];
  /** With `--since`: the constraints that the branch retires. */
  retired?: Retirement[];
}

export interface Reviewed extends FileFindings {
  review: Review;
  notes: string[];
}

export interface ReviewOptions {
  since?: Since;
  transcript?: string;
  /** Only drift is wanted, so no transcript is sought. */
  withoutSessions?: boolean;
  /** A lock is about to be written. */
  recording?: boolean;
  closingAs?: Inputs["closingAs"];
}

const MOST_SEARCHED = 10;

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
    const reading = readLock(project.root, path);
    // Git works while the Markdown is parsed. A listing of many checkpoints does not pay for a search of history each.
    const withConflicts = Boolean(recording) || [path, lockPathOf(path)].some((file) => tree.dirty.has(file));
    const isSearched = since || (files.length <= MOST_SEARCHED && !isPlainlyClosed(stored.text ?? ""));
    const searching = isSearched
      ? readOtherLocks(tree, path, { lock: reading.lock, since, withConflicts })
      : Promise.resolve([]);
    const parsing = parseFile(stored);
    const comparing = parsing.then((checkpoint) => readEarlierVersions(tree, path, checkpoint, since));
    const notes: string[] = [];
    // With --since, what cannot be compared must not pass.
    const unchecked = (error: unknown): undefined => {
      if (since) throw error;
      notes.push(explain(error));
    };
    const [otherLocks, earlier] = await Promise.all([searching.catch(unchecked), comparing.catch(unchecked)]);
    subjects.push({ path, notes, checkpoint: await parsing, ...reading, ...earlier, otherLocks });
  }

  const scope = { directory: project.settings.directory, recording, judgingCommitted: since !== undefined };
  const all: Reviewed[] = [];
  const gathered = await gatherFacts(tree, subjects, scope);
  const traced = recording ? gathered : options.withoutSessions ? [] : worthTracing(project, gathered);
  for (const inputs of gathered) {
    const { path, checkpoint, lock, committed, facts } = inputs;
    const isTraced = traced.includes(inputs);
    const mayHaveNewClaims = isTraced || (!isSaved(checkpoint, lock) && (since || committed !== checkpoint));
    const evidence = mayHaveNewClaims ? await evidenceOf(project, tree, inputs, { transcript, isTraced }) : {};
    const notes = [...new Set(inputs.notes), ...describeUnchecked(facts)];
    const filesOfOthers = recording ? filesOfOtherTasks(project, tree, path) : undefined;
    const reviewed = review({ ...inputs, ...evidence, closingAs, filesOfOthers });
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

/** For a briefing, which is given even when git fails: the text and the lock still tell the constraints. */
export async function reviewLeniently(project: Project, tree: WorkTree, file: CheckpointFile): Promise<Reviewed> {
  try {
    if (tree.isUnknown) throw new Refusal(TOO_SLOW);
    return await reviewOne(project, tree, file);
  } catch (error) {
    const { path } = file;
    const reading = readLock(project.root, path);
    const unchecked = new Map(Object.keys(reading.lock?.files ?? {}).map((recorded) => [recorded, ""]));
    const reviewed = review({ checkpoint: await parseFile(file), ...reading, facts: { ...NO_FACTS, unchecked } });
    const findings = findingsOf(reviewed, project.settings.rules).filter(({ rule }) => !rule.startsWith("evidence-"));
    return { path, review: reviewed, findings, notes: [`Files and commits are unchecked: ${explain(error)}.`] };
  }
}

export interface Checked {
  ok: boolean;
  files: FileFindings[];
  notes: string[];
}
