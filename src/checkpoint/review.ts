// What `save`, `check`, `resume` and `list` share: text -> checkpoint -> facts and session evidence -> review -> findings.

import { resolve } from "node:path";
import { modified } from "../base/disk.js";
import { explain, Refusal } from "../base/errors.js";
import { TOO_SLOW } from "../git/git.js";
import type { WorkTree } from "../git/work-tree.js";
import { isPlainlyClosed } from "../validator/checkpoint/fence.js";
import { describeUnchecked } from "../validator/evidence/drift.js";
import { NO_FACTS } from "../validator/evidence/facts.js";
import { isSaved, itemKey } from "../validator/evidence/lock.js";
import type { Retirement } from "../validator/evidence/retirement.js";
import { type Inputs, type Review, review } from "../validator/evidence/review.js";
import { type Finding, findingsOf } from "../validator/rules/findings.js";
import { gatherFacts, type Subject } from "./facts.js";
import { lockPathOf } from "./locks.js";
import { filesOfOtherTasks } from "./other-tasks.js";
import { findNeverCommitted } from "./path-history.js";
import type { Project } from "./project.js";
import { checkProtectedFiles, describeUnprotected } from "./protected-files.js";
import type { StoredCheckpoint } from "./stored.js";
import type { CheckpointSummary } from "./summary.js";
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

export interface EvidenceRequest {
  stored: StoredCheckpoint;
  tree: WorkTree;
  isCommitted: boolean;
  /** Read the task's other sessions too, and not only the caller's. */
  withOtherSessions: boolean;
  /** Collects notes for the user about the search. */
  notes: string[];
}

export type FoundEvidence = Pick<Inputs, "session" | "committedAt" | "filesOfOthers">;

/** Reads transcripts. task/evidence.ts supplies it. */
export type EvidenceSource = (request: EvidenceRequest) => Promise<FoundEvidence>;

export interface ReviewOptions extends Pick<Inputs, "closingAs" | "inherited"> {
  since?: Since;
  /** Without it, runs and quotes are only attested. */
  evidence?: EvidenceSource;
  /** A lock is about to be written. */
  recording?: boolean;
  isBriefing?: boolean;
}

const MAX_SEARCHED = 10;
/** Finding a task's sessions means reading many transcripts, so a command does it for no more checkpoints than this. */
const MAX_TRACED = 3;

export async function reviewAll(
  project: Project,
  tree: WorkTree,
  files: StoredCheckpoint[],
  options: ReviewOptions = {},
): Promise<Reviewed[]> {
  const { since, evidence, recording, isBriefing, closingAs, inherited } = options;
  const subjects = [];
  for (const stored of files) {
    const { path, lockReading: reading } = stored;
    // Git works while the Markdown is parsed. With many checkpoints, searching history for each would be too slow.
    const withConflicts = Boolean(recording) || [path, lockPathOf(path)].some((file) => tree.dirty.has(file));
    const isSearched = since || (files.length <= MAX_SEARCHED && !isPlainlyClosed(stored.text ?? ""));
    const searching = isSearched
      ? readOtherLocks(tree, path, { lock: reading.lock, since, withConflicts })
      : Promise.resolve([]);
    const parsing = stored.parse();
    const comparing = parsing.then((checkpoint) => readEarlierVersions(tree, path, checkpoint, since));
    const notes: string[] = [];
    // With --since, a checkpoint that cannot be compared must not pass.
    const unchecked = (error: unknown): undefined => {
      if (since) throw error;
      notes.push(explain(error));
    };
    const [otherLocks, earlier] = await Promise.all([searching.catch(unchecked), comparing.catch(unchecked)]);
    subjects.push({ stored, path, notes, checkpoint: await parsing, ...reading, ...earlier, otherLocks });
  }

  const scope = { directory: project.settings.directory, recording, mergeBase: since?.revision };
  const all: Reviewed[] = [];
  const gathered = await gatherFacts(tree, subjects, scope);
  const unjudged = recording ? gathered : evidence ? withUnjudgedClaims(project, gathered) : [];
  for (const inputs of gathered) {
    const { stored, path, checkpoint, lock, committed, facts } = inputs;
    const withOtherSessions = unjudged.slice(0, MAX_TRACED).includes(inputs);
    const mayHaveNewClaims = withOtherSessions || (!isSaved(checkpoint, lock) && (since || committed !== checkpoint));
    const request = { stored, tree, withOtherSessions, isCommitted: committed !== undefined, notes: inputs.notes };
    const found = mayHaveNewClaims ? await evidence?.(request) : undefined;
    if (since) facts.neverCommitted = await findNeverCommitted(tree, inputs, since.revision);
    // A task's protection ends once it is closed, but the branch that closes it is still checked.
    const isOpen = stored.isActive || (since && (inputs.base?.checkpoint?.frontMatter.status ?? "active") === "active");
    const isOn = project.settings.rules["protected-path-changed"] !== "off";
    const isProtecting = recording || (isOn && isOpen && (since || isBriefing));
    const protections = isProtecting ? await checkProtectedFiles(tree, { ...inputs, inherited }, scope) : [];
    const notes = [...new Set(inputs.notes), ...describeUnchecked(facts)];
    for (const { pattern, problem } of protections)
      if (problem) notes.push(`The protected pattern \`${pattern}\` ${problem}, so it is unchecked (${path}).`);
    if (isProtecting && !isBriefing) notes.push(...(await describeUnprotected(tree, inputs, path)));
    const filesOfOthers = new Set([
      ...(recording ? filesOfOtherTasks(project, tree, path) : []),
      ...(found?.filesOfOthers ?? []),
    ]);
    const reviewed = review({ ...inputs, ...found, closingAs, inherited, filesOfOthers, protections });
    all.push({ path, review: reviewed, findings: findingsOf(reviewed, project.settings.rules), notes });
  }
  return all;
}

/** The checkpoints that cite a run or a quote which no save has judged, the most recently written first. */
function withUnjudgedClaims<S extends Subject>({ root }: Project, subjects: S[]): S[] {
  const isUnjudged = ({ checkpoint, lock }: Subject): boolean =>
    !isSaved(checkpoint, lock) &&
    checkpoint.items.some((item) =>
      item.citations.some(({ kind }) => kind === "user" || (kind === "run" && !lock?.done[itemKey(item)])),
    );
  const writtenAt = ({ path }: Subject): number => modified(resolve(root, path));
  return subjects.filter(isUnjudged).sort((a, b) => writtenAt(b) - writtenAt(a));
}

export async function reviewOne(
  project: Project,
  tree: WorkTree,
  file: StoredCheckpoint,
  options?: ReviewOptions,
): Promise<Reviewed> {
  return (await reviewAll(project, tree, [file], options))[0] as Reviewed;
}

/** For a briefing, which is given even when git fails: the text and the lock still tell the constraints. */
export async function reviewLeniently(
  project: Project,
  tree: WorkTree,
  file: StoredCheckpoint,
  options?: ReviewOptions,
): Promise<Reviewed> {
  try {
    if (tree.isUnknown) throw new Refusal(TOO_SLOW);
    return await reviewOne(project, tree, file, { ...options, isBriefing: true });
  } catch (error) {
    const { path, lockReading: reading } = file;
    const unchecked = new Map(Object.keys(reading.lock?.files ?? {}).map((recorded) => [recorded, ""]));
    const reviewed = review({ checkpoint: await file.parse(), ...reading, facts: { ...NO_FACTS, unchecked } });
    const findings = findingsOf(reviewed, project.settings.rules).filter(({ rule }) => !rule.startsWith("evidence-"));
    return { path, review: reviewed, findings, notes: [`Files and commits are unchecked: ${explain(error)}.`] };
  }
}

export interface Checked {
  ok: boolean;
  files: FileFindings[];
  notes: string[];
  /** With `--since`. */
  summary?: CheckpointSummary[];
}
