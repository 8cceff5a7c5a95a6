// Gathers what checkpoint/choose.ts needs to know of each checkpoint, and no more than the choice depends on.

import { fromRoot } from "../base/disk.js";
import { DAY_MS } from "../base/time.js";
import { isAutosaved } from "../checkpoint/autosaved.js";
import type { RelatedCheckpoint } from "../checkpoint/branch-relation.js";
import {
  type Candidate,
  type Choice,
  choose,
  isForBranch,
  type Purpose,
  type SessionHints,
} from "../checkpoint/choose.js";
import { isSomebodyElse } from "../checkpoint/personal-settings.js";
import { pointerTo } from "../checkpoint/pointer.js";
import { isTooOld } from "../checkpoint/project.js";
import { authorsOf } from "../git/history.js";
import type { WorkTree } from "../git/work-tree.js";
import { isCutOff } from "../session/summary.js";
import { isWrite } from "../session/task-events.js";
import { type Ledger, type Segment, taskOfCheckpoint } from "./ledger.js";
import type { Scan } from "./load.js";
import { isMoreThanTalk } from "./recent.js";

export type Chosen = Choice & {
  checkpoint?: RelatedCheckpoint;
  /** A newer checkpoint that was passed over because it is a colleague's. */
  passedOver?: RelatedCheckpoint;
};

export interface ChoiceRequest {
  purpose: Purpose;
  /** Newest first. */
  among: RelatedCheckpoint[];
  hints?: SessionHints;
  /** What only the caller knows of each checkpoint. */
  details?: Map<string, Partial<Candidate>>;
}

type Entry = { checkpoint: RelatedCheckpoint; candidate: Candidate };

export async function chooseCheckpoint(scan: Scan, tree: WorkTree, request: ChoiceRequest): Promise<Chosen> {
  const entries = request.among.map((checkpoint) => ({
    checkpoint,
    candidate: candidateOf(scan, checkpoint, request),
  }));
  const choice = await chooseAmong(entries, request);
  // Transcripts and authors are read only if it matters who has worked on which task.
  const rivals = entries.filter(({ checkpoint }) => checkpoint.isActive && isForBranch(checkpoint));
  const isUndecided = !choice.reason && request.purpose === "start" && rivals.length > 0;
  if (!isUndecided && !(choice.reason === "latest" && rivals.length > 1)) return choice;

  const ranked = await rankByWork(scan, tree, entries, rivals);
  const chosen = await chooseAmong(ranked, request);
  const newer = ranked.slice(
    0,
    Math.max(
      0,
      ranked.findIndex(({ checkpoint }) => checkpoint === chosen.checkpoint),
    ),
  );
  return { ...chosen, passedOver: newer.find(({ candidate }) => candidate.isByColleague)?.checkpoint };
}

function candidateOf({ project }: Scan, checkpoint: RelatedCheckpoint, { among, details }: ChoiceRequest): Candidate {
  const { path, frontMatter, relation, order, isActive } = checkpoint;
  const folder = fromRoot(project.root, project.cwd);
  const { files = {}, parent } = (isActive && among.length > 1 && checkpoint.lock) || {};
  return {
    path,
    status: frontMatter.status,
    relation,
    quality: "ok",
    isTooOld: order !== undefined && isTooOld(project, Date.now() - order),
    isAutosaved: isAutosaved(project.root, path),
    isNearby: Object.keys(files).some((file) => file.startsWith(`${folder}/`)),
    isSideTask: among.some((other) => other.path === parent && other.isActive),
    ...details?.get(path),
  };
}

/** Orders the entries by their last save or their last work in this work tree, and tells which are somebody else's. */
async function rankByWork(scan: Scan, tree: WorkTree, entries: Entry[], rivals: Entry[]): Promise<Entry[]> {
  const { project } = scan;
  const committed = rivals.map(({ checkpoint }) => checkpoint.path).filter((path) => !tree.dirty.has(path));
  const authors = rivals.length > 1 && project.emails?.length ? await authorsOf(tree, committed) : undefined;
  for (const { candidate } of rivals) candidate.isByColleague = isSomebodyElse(project, authors?.get(candidate.path));

  // Only work since the save of the checkpoint that would win without it can change the choice.
  const leader = rivals.find(({ candidate: each }) => !each.isAutosaved && !each.isSideTask && !each.isByColleague);
  const oldest = Date.now() - project.settings.maxAgeDays * DAY_MS;
  const ledger = await scan.readSince(Math.max((leader ?? rivals[0])?.checkpoint.order ?? 0, oldest));
  const activeAt = ({ checkpoint }: Entry): number =>
    Math.max(checkpoint.order ?? 0, taskOfCheckpoint(ledger, checkpoint.path)?.lastActive ?? 0);
  for (const entry of rivals) {
    entry.candidate.isTooOld &&= activeAt(entry) < oldest;
    if (isWorkedOn(ledger, entry.checkpoint.path))
      Object.assign(entry.candidate, { isByColleague: false, isSideTask: false });
  }
  return entries.toSorted((a, b) => activeAt(b) - activeAt(a));
}

/** A session that only looked at the task, asked about it, or only touched one of its files, does not count. */
function isWorkedOn(ledger: Ledger, path: string): boolean {
  const isWork = ({ isInferred, summary }: Segment): boolean =>
    !isInferred && (isMoreThanTalk(summary) || isCutOff(summary) || summary.taskEvents.some(isWrite));
  return taskOfCheckpoint(ledger, path)?.segments.some(isWork) ?? false;
}

/** Parsing is slow, so each checkpoint is assumed to be sound until it is about to be chosen. */
async function chooseAmong(entries: Entry[], { purpose, hints }: ChoiceRequest): Promise<Chosen> {
  const candidates = entries.map(({ candidate }) => candidate);
  const unparsed = new Set(entries);
  for (;;) {
    const choice = choose(purpose, candidates, hints);
    const paths = choice.path === undefined ? choice.among.slice(0, 2) : [choice.path];
    const entry = [...unparsed].find(({ candidate }) => paths.includes(candidate.path));
    if (!entry)
      return { ...choice, checkpoint: entries.find(({ candidate }) => candidate.path === choice.path)?.checkpoint };
    entry.candidate.quality = await qualityOf(entry.checkpoint);
    unparsed.delete(entry);
  }
}

async function qualityOf(checkpoint: RelatedCheckpoint): Promise<Candidate["quality"]> {
  if ((await pointerTo(checkpoint)).unusable) return "unusable";
  const { headings, frontMatter, placeholders } = await checkpoint.parse();
  const isSound = frontMatter.problems.length + placeholders.length === 0 && headings.some(({ section }) => section);
  return isSound ? "ok" : "flawed";
}
