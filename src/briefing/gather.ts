// Asks git and the disk for what a plan needs, and makes its recaps. The result is ready to render.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { modified, statOf } from "../base/disk.js";
import { SCRIPTS } from "../base/programs.js";
import { count, oneLine, quoteForShell } from "../base/text.js";
import { DAY_MS } from "../base/time.js";
import type { RelatedCheckpoint } from "../checkpoint/branch-relation.js";
import { slugOf } from "../checkpoint/catalog.js";
import { withBothSides } from "../checkpoint/conflicts.js";
import type { DatedCheckpoint } from "../checkpoint/dates.js";
import { lockPathOf } from "../checkpoint/locks.js";
import { isSomebodyElse } from "../checkpoint/personal-settings.js";
import { pointerTo } from "../checkpoint/pointer.js";
import type { Privacy } from "../checkpoint/privacy.js";
import { reviewLeniently } from "../checkpoint/review.js";
import { authorsOf, commitsAfter, isInHead } from "../git/history.js";
import type { WorkTree } from "../git/work-tree.js";
import { HOSTS } from "../hosts/index.js";
import type { SessionRecord } from "../session/summary.js";
import { evidenceFrom } from "../task/evidence.js";
import type { Scan } from "../task/load.js";
import type { Work } from "../task/work.js";
import { maskerOf } from "../validator/checkpoint/secrets.js";
import type { Review } from "../validator/evidence/review.js";
import { type Finding, isError } from "../validator/rules/findings.js";
import { listWithin } from "./clip.js";
import { type Plan, planCheckpoint, type SeparateWork } from "./plan.js";
import { MAX_POINTERS, mergedLine, pointerLines } from "./pointers.js";
import { describeGit, describeSession, type Recap, type RecapOptions, recapOf } from "./recap.js";
import { describeRecent } from "./recent-sessions.js";
import type { BriefingParts, RecapSection } from "./render.js";
import type { CheckpointReport } from "./report.js";

/** The warnings that bear on whether a claim can be relied on, other than drift, which has its own lines. */
const BRIEFED_WARNINGS = ["not-saved", "evidence-unverifiable", "path-not-found"];
const CONFLICT = `It has an unresolved merge conflict, and both sides are shown below. Tell the user. To resolve it, keep every \
constraint from both sides, remove the markers, and run \`save\`.`;
const MAY_WAKE =
  "If it is still open, it goes on by itself when the limit resets. Tell the user to close it, or two agents will share these files.";

const INTRODUCTIONS: Record<SeparateWork["reason"], Omit<RecapSection, "recap">> = {
  cutOff: {
    heading: "A session that was cut off, which may be other work",
    preface:
      "A usage limit cut off the session below. If the user asks you to go on, this is the work that they mean; if they ask for something else, ignore it.",
  },
  inferred: {
    heading: "A later session, which may be other work",
    preface:
      "The session below never said that it was continuing this task, so it may be other work. Where it disagrees with the checkpoint, ask the user.",
  },
  compacted: {
    heading: "This session, which may be about other work",
    preface: "The context was compacted. This is what the user has said and you have done so far.",
  },
  continue: {
    heading: "The last session, which may be other work",
    preface:
      "The user asked to continue. The session below is the most recent work in this folder, so go on from where it stopped.",
  },
};
const GUESS =
  "That is a guess, because another task was loaded too. If it is unclear which of the two the user means, ask.";

export interface Subjects {
  checkpoint?: DatedCheckpoint;
  /** The checkpoints to point to. */
  active?: RelatedCheckpoint[];
  isCompacted?: boolean;
  /** An earlier hook has given the session a checkpoint, or a recap. */
  isOtherWorkLoaded?: boolean;
  /** More lines for the head of each recap. */
  about?: string[];
}

/** Plans a briefing of one checkpoint. Transcripts are read only if they may be quoted. */
export async function planSinceSave(
  scan: Scan,
  checkpoint: DatedCheckpoint | undefined,
  privacy: Privacy,
): Promise<Plan> {
  if (!checkpoint || !privacy.mayQuote) return { separate: [] };
  return planCheckpoint({ ...(await scan.readSinceSave(checkpoint)), privacy, now: Date.now() });
}

export async function gather(scan: Scan, tree: WorkTree, plan: Plan, subjects: Subjects): Promise<BriefingParts> {
  const {
    checkpoint,
    active = [],
    isCompacted,
    isOtherWorkLoaded = Boolean(checkpoint ?? plan.limited),
    about = [],
  } = subjects;
  const { sinceSave, separate, recent, incompleteCount } = plan;
  const takenOver = separate.findLast(({ reason }) => reason === "cutOff" || reason === "continue");
  return {
    report: checkpoint && (await reportOn(scan, tree, checkpoint)),
    sinceSave: sinceSave && (await recapOfWork(sinceSave, { about, isUserOnly: isCompacted })),
    caveat: incompleteCount
      ? `${count(incompleteCount, "session")} since the save ${incompleteCount === 1 ? "is" : "are"} too large to read now, so some of the user's words may be left out. \`recover --list\` shows the newest.`
      : undefined,
    separate: await Promise.all(separate.map((each) => sectionOf(each, tree, isOtherWorkLoaded, isCompacted))),
    otherCheckpoints: await linesFor(active.filter(({ path }) => path !== checkpoint?.path)),
    recentSessions: recent?.tasks.length
      ? await describeRecent(recent.tasks, recent.withQuotes, cliCommand())
      : undefined,
    isCompacted,
    mark: { checkpoint: checkpoint?.path, session: takenOver?.work.sessions.at(-1)?.id },
  };
}

async function sectionOf(
  { reason, work, checkpoint }: SeparateWork,
  tree: WorkTree,
  isBesideOtherWork: boolean,
  isUserOnly?: boolean,
): Promise<RecapSection> {
  const { heading, preface } = INTRODUCTIONS[reason];
  const about = [
    ...(checkpoint && statOf(tree.root, checkpoint)
      ? [`Its checkpoint is ${checkpoint}. Read it: its Constraints bind.`]
      : []),
    ...(isUserOnly ? [] : cautionsAbout(work.sessions.at(-1) as SessionRecord, tree)),
    describeGit(tree, 250),
  ];
  const isGuess = reason === "continue" && isBesideOtherWork;
  return {
    heading,
    preface: isGuess ? `${preface} ${GUESS}` : preface,
    recap: await recapOfWork(work, { about, isUserOnly }),
  };
}

export function recapOfWork(
  { sessions, summary }: Work,
  { about = [], ...options }: RecapOptions = {},
): Promise<Recap> {
  const lines = [...sessions.slice(-3).map(describeSession), ...about];
  return recapOf(summary, { about: options.isUserOnly ? about : lines, id: sessions.at(-1)?.id, ...options });
}

/** Warns that the session may resume by itself, and lists the files that changed after it stopped. */
export function cautionsAbout({ host, time, summary }: SessionRecord, { root, dirty }: WorkTree): string[] {
  const wakes = HOSTS.some(({ name, resumesAfterLimit }) => name === host && resumesAfterLimit);
  const mayWake = wakes && summary.ending?.how === "limit" && Date.now() - time < DAY_MS;
  const changed = [...dirty.keys()].filter((path) => modified(join(root, path)) > time + 5000);
  const warning = `Changed after it stopped, so look before you redo anything: ${oneLine(listWithin(changed, 200))}`;
  return [...(mayWake ? [MAY_WAKE] : []), ...(changed.length > 0 ? [warning] : [])];
}

export async function reportOn(scan: Scan, tree: WorkTree, checkpoint: DatedCheckpoint): Promise<CheckpointReport> {
  const { project } = scan;
  const { directory } = project.settings;
  const { path, time, lock, text } = checkpoint;
  const shown = text === undefined ? checkpoint : checkpoint.withText(withBothSides(text));
  const isConflicted = shown !== checkpoint;
  const [commits, authors, { review, findings, notes }] = await Promise.all([
    commitsAfter(tree, { head: lock?.head, time }, directory),
    authorsOf(tree, [path]),
    reviewLeniently(project, tree, shown, { evidence: evidenceFrom(scan) }),
  ]);
  const hasUncommittedEdits = isInHead(tree, path) && tree.dirty.has(path.normalize("NFC"));
  return {
    review,
    pointer: await pointerTo(shown),
    // The line numbers would be wrong, and half of the findings would only repeat the conflict.
    failed: isConflicted ? [] : failedChecks(findings),
    cautions: [...(isConflicted ? [CONFLICT] : []), ...(tree.history === "none" ? tree.notes : []), ...notes],
    commits: commits.lines.map(await maskerOf(commits.lines.join("\n"))),
    commitCount: commits.count,
    uncommitted: editedSince(tree, review, checkpoint).filter((file) => !file.startsWith(`${directory}/`)),
    author: authors.get(path)?.name,
    isByColleague: !hasUncommittedEdits && isSomebodyElse(project, authors.get(path)),
    hasUncommittedEdits,
    isConflicted,
  };
}

function failedChecks(findings: Finding[]): Finding[] {
  const warnings = findings.filter((finding) => !isError(finding) && BRIEFED_WARNINGS.includes(finding.rule));
  return [...findings.filter(isError), ...warnings];
}

/** The uncommitted files that have changed since the last save. */
function editedSince(
  { root, dirty }: WorkTree,
  { lock, drift }: Review,
  { path: own, time = 0 }: DatedCheckpoint,
): string[] {
  if (!lock) return [];
  const hasChanged = (path: string): boolean =>
    lock.files[path] && !lock.files[path].unrelated
      ? drift.some((each) => each.path === path)
      : (statOf(root, path)?.mtimeMs ?? Infinity) >= time;
  return [...dirty.keys()].filter((path) => path !== own && path !== lockPathOf(own) && hasChanged(path));
}

/** A line for each of the first few checkpoints. Several merged ones share a line. */
export async function linesFor(checkpoints: RelatedCheckpoint[]): Promise<string[]> {
  const merged = checkpoints.filter(({ relation }) => relation === "merged");
  const single = merged.length > 1 ? checkpoints.filter(({ relation }) => relation !== "merged") : checkpoints;
  const lines = pointerLines(await Promise.all(single.slice(0, MAX_POINTERS).map(pointerTo)), single.length);
  return merged.length > 1 ? [...lines, mergedLine(merged.map(({ path }) => slugOf(path)))] : lines;
}

/**
 * The command that runs our CLI by its full path. In Pi's package this code is in `dist`, and the script is not beside
 * it.
 */
function cliCommand(): string {
  const beside = join(SCRIPTS, "handoff.mjs");
  const script = existsSync(beside) ? beside : join(SCRIPTS, "../skills/handoff/scripts/handoff.mjs");
  return /[$`"!]/.test(script) ? `node ${quoteForShell(script)}` : `node "${script}"`;
}
