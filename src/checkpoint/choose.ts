// Which checkpoint is meant when none is named. Every purpose is decided here, by a pure function.

import type { Status } from "../validator/checkpoint/model.js";
import { type BranchRelation, isForBranch } from "./branch-relation.js";

export interface Candidate {
  path: string;
  status: Status;
  relation: BranchRelation;
  isTooOld: boolean;
  /** A `flawed` one is broken or half filled in. An `unusable` one is empty, unfilled or unreadable. */
  quality: "ok" | "flawed" | "unusable";
  isAutosaved: boolean;
  /** It has edits that are not saved. */
  isEdited: boolean;
  /** Nothing in it is left open. */
  isFinished: boolean;
  /** It records a file under the current folder. */
  isNearby: boolean;
}

/** What the session's transcript shows: the checkpoint that it belongs to, and the last that it was fed or looked at. */
export interface Known {
  isSession?: boolean;
  own?: string;
  fed?: string;
}

export type Why = "own" | "fed" | "edited" | "latest" | "only";
export type Choice = { path: string; why: Why } | { path?: undefined; why?: Why; among: string[] };

type Filter = (candidate: Candidate) => boolean;
type Rule = [why: Why, fitting: (candidates: Candidate[], known: Known) => Candidate[]];

const isActive: Filter = ({ status }) => status === "active";
const isUsable: Filter = (each) => isActive(each) && each.quality !== "unusable";
const isAskedFor: Filter = ({ isAutosaved }) => !isAutosaved;

function own(admits: Filter = () => true): Rule {
  return ["own", (all, known) => all.filter((each) => each.path === known.own && admits(each))];
}

function fed(admits: Filter): Rule {
  return ["fed", (all, known) => all.filter((each) => !known.own && each.path === known.fed && admits(each))];
}

function outsideSession([why, fitting]: Rule): Rule {
  return [why, (all, known) => (known.isSession ? [] : fitting(all, known))];
}

/** One that is flawed is taken last, so that it hides no other. Then a nearby one goes first, then the branch's own. */
function latest(admits: Filter = () => true): Rule {
  const rank = ({ quality, isNearby, relation }: Candidate): number =>
    (quality === "ok" ? 0 : 4) + (isNearby ? 0 : 2) + (relation === "here" ? 0 : 1);
  const fits: Filter = (each) => isUsable(each) && isForBranch(each) && admits(each);
  return [
    "latest",
    (all) =>
      all
        .filter(fits)
        .sort((a, b) => rank(a) - rank(b))
        .slice(0, 1),
  ];
}

function ifRecent([why, fitting]: Rule): Rule {
  return [why, (all, known) => fitting(all, known).filter(({ isTooOld }) => !isTooOld)];
}

function edited(all: Candidate[]): Candidate[] {
  const filled = all.filter(({ isEdited, quality }) => isEdited && quality !== "unusable");
  return filled.length > 0 ? filled : all.filter(({ isEdited }) => isEdited);
}

/** `close` never guesses. A session that belongs to no task may close only what is plainly finished. */
function closable(all: Candidate[], { isSession }: Known): Candidate[] {
  const active = all.filter(isActive);
  if (active.length === 0) return edited(all);
  if (isSession) return active.filter(({ isFinished }) => isFinished);
  const changed = all.filter(({ isEdited }) => isEdited);
  if (changed.length === 1 && changed[0]?.isFinished) return changed;
  // `list` says to close one that was merged, so that may be meant too.
  const onBranch = active.filter(isForBranch);
  const others = active.filter(({ relation }) => relation === "merged" && !onBranch[0]?.isFinished);
  return onBranch.length === 0 ? [] : [...new Set([...onBranch, ...others, ...changed])];
}

const RULES = {
  save: [
    own(),
    ["edited", edited],
    outsideSession(latest()),
    [
      "only",
      (all) => (all.filter(isActive).length > 1 ? [] : all.filter((each) => isActive(each) && isForBranch(each))),
    ],
  ],
  close: [own(), ["only", closable]],
  resume: [latest(isAskedFor), ["only", (all) => all.filter(isUsable)]],
  start: [own(isUsable), fed(isUsable), ifRecent(latest(isAskedFor))],
  compacted: [own(isUsable), fed(isUsable)],
  recap: [own(isActive), fed(isActive), outsideSession(latest())],
  recover: [own(isUsable)],
  autosave: [own(isActive), fed(isActive)],
  swap: [own(isUsable), fed(isUsable), ifRecent(latest(isAskedFor))],
} satisfies Record<string, Rule[]>;

export type Purpose = keyof typeof RULES;

/** `candidates` are newest first. The first rule that fits any decides; if it fits several, the user must choose. */
export function choose(purpose: Purpose, candidates: Candidate[], known: Known = {}): Choice {
  for (const [why, fitting] of RULES[purpose]) {
    const paths = fitting(candidates, known).map(({ path }) => path);
    if (paths[0]) return paths.length === 1 ? { path: paths[0], why } : { why, among: paths };
  }
  return { among: [] };
}
