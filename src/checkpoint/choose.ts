// Which checkpoint is meant when none is named. Every purpose is decided here, by a pure function.

import type { Status } from "../validator/checkpoint/model.js";

/**
 * - `here`: saved on this branch, or on none.
 * - `moved`: saved on another branch, but HEAD is still where it was saved or committed, as after `checkout -b`.
 * - `merged`: saved on another branch, and the default branch has the same file.
 */
export type BranchRelation = "here" | "moved" | "merged" | "elsewhere";

export function isForBranch({ relation }: { relation: BranchRelation }): boolean {
  return relation === "here" || relation === "moved";
}

export interface Candidate {
  path: string;
  status: Status;
  relation: BranchRelation;
  /** A `flawed` checkpoint is broken or half filled in. An `unusable` one is empty, unfilled or unreadable. */
  quality: "ok" | "flawed" | "unusable";
  isTooOld?: boolean;
  isAutosaved?: boolean;
  /** It has edits that are not saved. */
  isEdited?: boolean;
  /** It has a merge conflict that `save` can resolve. */
  isConflicted?: boolean;
  /** Nothing in it is left open. */
  isFinished?: boolean;
  /** It records a file under the current folder. */
  isNearby?: boolean;
  /** It was split off from a task that is still active, and no session here has worked on it. */
  isSideTask?: boolean;
  /** Somebody else committed it last, and no session here has worked on it. */
  isByColleague?: boolean;
}

/** What a session's transcript shows about its checkpoint. */
export interface SessionHints {
  isSession?: boolean;
  /** The checkpoint of the session's task, and whether that task is only inferred. */
  own?: string;
  isInferred?: boolean;
  /** The last checkpoint that the session was given, or looked at. */
  loaded?: string;
  /** The checkpoint of a session that a usage limit has just cut off. */
  cutOff?: string;
}

export type Reason = "own" | "loaded" | "conflicted" | "edited" | "latest" | "only";
export type Choice = { path: string; reason: Reason } | { path?: undefined; reason?: Reason; among: string[] };

type Filter = (candidate: Candidate) => boolean;
type Preference = [reason: Reason, fitting: (candidates: Candidate[], hints: SessionHints) => Candidate[]];

const isActive: Filter = ({ status }) => status === "active";
const isUsable: Filter = (each) => isActive(each) && each.quality !== "unusable";
const isShared: Filter = ({ isAutosaved }) => !isAutosaved;

function own(admits: Filter = () => true): Preference {
  return ["own", (all, hints) => all.filter((each) => each.path === hints.own && admits(each))];
}

function loaded(admits: Filter): Preference {
  return ["loaded", (all, hints) => all.filter((each) => !hints.own && each.path === hints.loaded && admits(each))];
}

const cutOff: Preference = [
  "own",
  (all, hints) => all.filter((each) => each.path === hints.cutOff && isUsable(each) && isForBranch(each)),
];

function outsideSession([reason, fitting]: Preference): Preference {
  return [reason, (all, hints) => (hints.isSession ? [] : fitting(all, hints))];
}

/** The newest checkpoint of this branch, after the penalties below, of which the first weighs most. */
function latest(admits: Filter = () => true): Preference {
  const fitting = (all: Candidate[]): Candidate[] => {
    const admitted = all.filter((each) => isUsable(each) && isForBranch(each) && !each.isSideTask && admits(each));
    const hasOwn = admitted.some((each) => !each.isByColleague && !each.isTooOld);
    const penaltyOf = ({ quality, isByColleague, isTooOld, isNearby, relation }: Candidate): number =>
      (quality === "ok" ? 0 : 8) +
      (hasOwn && admitted.some((each) => each.isByColleague) && (isByColleague || isTooOld) ? 4 : 0) +
      (isNearby ? 0 : 2) +
      (relation === "here" ? 0 : 1);
    return admitted.sort((a, b) => penaltyOf(a) - penaltyOf(b)).slice(0, 1);
  };
  return ["latest", fitting];
}

function ifRecent([reason, fitting]: Preference): Preference {
  return [reason, (all, hints) => fitting(all, hints).filter(({ isTooOld }) => !isTooOld)];
}

function edited(all: Candidate[]): Candidate[] {
  const filled = all.filter(({ isEdited, quality }) => isEdited && quality !== "unusable");
  return filled.length > 0 ? filled : all.filter(({ isEdited }) => isEdited);
}

function onlyActive(all: Candidate[]): Candidate[] {
  const active = all.filter(isActive);
  return active.length > 1 ? [] : active.filter(isForBranch);
}

/** `close` never guesses. A session that belongs to no task may close only a task that is plainly finished. */
function closable(all: Candidate[], { isSession }: SessionHints): Candidate[] {
  const active = all.filter(isActive);
  if (active.length === 0) return edited(all);
  if (isSession) return active.filter(({ isFinished }) => isFinished);
  const changed = all.filter(({ isEdited }) => isEdited);
  if (changed.length === 1 && changed[0]?.isFinished) return changed;
  // `list` advises closing a merged task, so that task may be meant too.
  const onBranch = active.filter(isForBranch);
  const merged = active.filter(({ relation }) => relation === "merged" && !onBranch[0]?.isFinished);
  return onBranch.length === 0 ? [] : [...new Set([...onBranch, ...merged, ...changed])];
}

const PREFERENCES = {
  save: [
    ["conflicted", (all) => all.filter(({ isConflicted }) => isConflicted)],
    own(),
    ["edited", edited],
    outsideSession(latest()),
    ["only", onlyActive],
  ],
  close: [own(), ["only", closable]],
  resume: [latest(isShared), ["only", (all) => all.filter(isUsable)]],
  start: [own(isUsable), cutOff, loaded(isUsable), ifRecent(latest(isShared))],
  compacted: [own(isUsable), loaded(isUsable)],
  recap: [own(isActive), loaded(isActive), outsideSession(latest())],
  recover: [own(isUsable)],
  autosave: [own(isActive), loaded(isActive)],
} satisfies Record<string, Preference[]>;

export type Purpose = keyof typeof PREFERENCES;

/** `candidates` are newest first. The first preference that fits any decides. If it fits several, the user must choose. */
export function choose(purpose: Purpose, candidates: Candidate[], hints: SessionHints = {}): Choice {
  for (const [reason, fitting] of PREFERENCES[purpose]) {
    const paths = fitting(candidates, hints).map(({ path }) => path);
    if (paths[0]) return paths.length === 1 ? { path: paths[0], reason } : { reason, among: paths };
  }
  return { among: [] };
}
