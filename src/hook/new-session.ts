// What a session is given at its start, or after a compaction, once there is something to give.

import { oneLine } from "../base/text.js";
import { describeAge, sessionPointer } from "../briefing/pointers.js";
import { describeGit, quoteOf } from "../briefing/recap.js";
import { isAutosaved } from "../checkpoint/autosaved.js";
import { isForBranch, type RelatedEntry } from "../checkpoint/branch-relation.js";
import { type CheckpointFile, type Entry, readCheckpoint } from "../checkpoint/catalog.js";
import type { Known } from "../checkpoint/choose.js";
import { activeByAge, isActive, parseFile, pointerTo } from "../checkpoint/entries.js";
import type { Project } from "../checkpoint/project.js";
import { BRIEFING_GIT_MS, readWorkTree, type WorkTree } from "../git/work-tree.js";
import type { StoredFile } from "../hosts/index.js";
import { sessionOfTask } from "../session/mark.js";
import { isCutOff, lastRequest } from "../session/summary.js";
import { firstStepOf } from "../validator/checkpoint/model.js";
import { brief, point } from "../workflow/brief.js";
import { chooseEntry } from "../workflow/choose.js";
import { isSameFile, type PastSession, tryReadSession } from "../workflow/past-sessions.js";
import { cautionsAbout } from "../workflow/successor.js";
import { hasNews, recapOfWork, type Work, workOfSession } from "../workflow/task-work.js";
import { knownOf } from "../workflow/tasks.js";
import { cutOffWork, leftBehind, readUnfinished } from "../workflow/unfinished.js";

export interface Start {
  /** Absent for a new session. After an `absence`, it was resumed; after a `failure`, it goes on where a limit stopped it. */
  after?: "compaction" | "clearing" | "absence" | "failure";
  /** The session's own transcript. */
  transcript?: string;
  /** The transcripts of the sessions that may be the one that was cleared. */
  cleared?: (string | undefined)[];
}

/** `notice` is the line for the person. */
export interface Told {
  text: string;
  notice?: string;
}

const AUTOSAVE_POINTER_MS = 2 * 86_400_000;
const CUT_OFF =
  "A usage limit cut off the session below. If the user asks you to go on, this is the work that they mean; if they ask for something else, ignore it.";

/**
 * After clearing, a session is given its own checkpoint. Otherwise it is given the task that a limit has just cut off, or
 * the latest if that is recent. The rest is pointed to.
 */
export async function briefSession(
  project: Project,
  unclosed: CheckpointFile[],
  files: StoredFile[],
  start: Start,
): Promise<Told> {
  const tree = await readWorkTree(project.root, BRIEFING_GIT_MS);
  const all = await activeByAge(project, tree, unclosed);
  const isFresh = ({ time = Date.now() }: Entry): boolean => Date.now() - time < AUTOSAVE_POINTER_MS;
  const active = all.filter((entry) => isFresh(entry) || !isAutosaved(project.root, entry.path));
  const offered = project.settings.feed === "full" ? all : [];
  const compacted = start.after === "compaction" ? tryReadSession(project, start.transcript) : undefined;
  if (compacted) return briefCompacted(project, tree, offered, active, compacted);

  const unfinished = project.settings.recap ? readUnfinished(project, files) : [];
  const cleared = start.after === "clearing" ? await knownOfCleared(project, start.cleared ?? [], all) : {};
  const cutOff =
    cleared && !cleared.own && project.settings.feed === "full" ? await cutOffWork(project, unfinished) : undefined;
  const ofCutOff = all.find(({ path }) => path === cutOff?.task);
  const isSuperseded = all.some(
    (entry) => entry !== ofCutOff && isForBranch(entry) && (entry.time ?? 0) > (cutOff?.endedAt ?? 0),
  );
  const known = ofCutOff && isForBranch(ofCutOff) && !isSuperseded ? { own: ofCutOff.path } : cleared;
  const { entry } = await chooseEntry(project, "start", known ? offered : [], known);

  const work = cutOff && (await standsApart(project, cutOff.task, ofCutOff)) ? cutOff.work : undefined;
  const apart = work && {
    heading: "A session that was cut off, which may be other work",
    preface: CUT_OFF,
    recap: await recapOfWork(work, {
      about: [...cautionsAbout(work.sessions.at(-1) as PastSession, tree), describeGit(tree, 250)],
    }),
    session: work.sessions.at(-1)?.id,
  };
  const rest = unfinished.filter(({ file }) => !work?.sessions.some((each) => isSameFile(each.file, file)));
  const options = {
    apart,
    pointers: (await leftBehind(project, rest)).map(sessionPointer),
    known: cutOff?.work.sessions,
  };
  const { text } = await (entry ? brief(project, tree, entry, active, options) : point(active, options));
  const notices = [entry && (await noticeOf(entry)), work && (await noticeOfCutOff(work))];
  return { text, notice: notices.filter(Boolean).join(" ") || undefined };
}

/** A session's words go under its checkpoint's briefing, if that can be fed here. Those of a closed task are of no use. */
async function standsApart({ root }: Project, task: string, entry: RelatedEntry | undefined): Promise<boolean> {
  if (entry) return !isForBranch(entry) || Boolean((await pointerTo(entry)).unusable);
  return sessionOfTask(task) !== undefined || isActive(readCheckpoint(root, task));
}

/** Undefined if it is not known which task the cleared session had, so that only pointers can be given. */
async function knownOfCleared(
  project: Project,
  transcripts: (string | undefined)[],
  active: Entry[],
): Promise<Known | undefined> {
  if (transcripts.length === 0) return active.length > 1 ? undefined : {};
  const all: Known[] = [];
  for (const file of transcripts) all.push(await knownOf(project, tryReadSession(project, file)));
  return new Set(all.map(({ own, fed }) => own ?? fed)).size === 1 ? all[0] : undefined;
}

/** The host's summary keeps the gist of the work. What it can lose is the checkpoint, the user's words and the head. */
async function briefCompacted(
  project: Project,
  tree: WorkTree,
  offered: RelatedEntry[],
  active: Entry[],
  session: PastSession,
): Promise<Told> {
  const { entry, why } = await chooseEntry(project, "compacted", offered, await knownOf(project, session));
  const work = why !== "own" && project.settings.recap ? await workOfSession(project, session) : undefined;
  const apart =
    work && (await hasNews(work.summary))
      ? {
          heading: "This session, which may be about other work",
          preface: "The context was compacted. This is what the user has said and you have done so far.",
          recap: await recapOfWork(work, { isUserOnly: true, about: [describeGit(tree, 250)] }),
        }
      : undefined;
  const options = { apart, known: [session], isCompacted: true };
  const { text } = await (entry ? brief(project, tree, entry, active, options) : point(active, options));
  return { text, notice: entry && (await noticeOf(entry)) };
}

export async function noticeOf(entry: Entry): Promise<string> {
  const { title, ageMs } = await pointerTo(entry);
  const step = firstStepOf(await parseFile(entry));
  return `${oneLine(title, 80)} (saved ${describeAge(ageMs)}).${step ? ` Next: ${oneLine(step.text, 120)}` : ""}`;
}

async function noticeOfCutOff({ sessions, summary }: Work): Promise<string> {
  const { host, time } = sessions.findLast((each) => isCutOff(each.summary)) ?? (sessions.at(-1) as PastSession);
  const request = oneLine(await quoteOf(summary, lastRequest(summary)), 80);
  return `${host} hit a usage limit ${describeAge(Date.now() - time)}. Say "go on" to continue here${request ? `: ${request}` : "."}`;
}
