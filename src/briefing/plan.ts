// Decides which sessions' work a briefing holds, and under which heading. Every function here is a view of the ledger.

import { DAY_MS, RECENT_MS } from "../base/time.js";
import { type BranchRelation, isForBranch } from "../checkpoint/choose.js";
import type { Privacy } from "../checkpoint/privacy.js";
import { didWork, filesEdited, lastRequest, type SessionRecord } from "../session/summary.js";
import { hasEditedSince, type Ledger, placeOf, type Segment, type Task, taskOfCheckpoint } from "../task/ledger.js";
import { isSubstantial, recentTasks } from "../task/recent.js";
import { hasNews, type LastSave, newsSinceSave, since, type Work, workOf } from "../task/work.js";

/** Work that is not known to be the checkpoint's, so it stands under a heading of its own. */
export interface SeparateWork {
  reason: "cutOff" | "inferred" | "compacted" | "continue";
  work: Work;
  /** The checkpoint of that work, if it has one that the briefing does not hold. */
  checkpoint?: string;
}

export interface Plan {
  /** What the checkpoint's own sessions did after its last save. */
  sinceSave?: Work;
  separate: SeparateWork[];
  /** The tasks for the list of recent sessions, and whether that list may quote them. */
  recent?: { tasks: Task[]; withQuotes: boolean };
  /** The session that a usage limit cut off, if the briefing holds its work. */
  limited?: SessionRecord;
  /** How many transcripts since the save were too large to read whole. */
  incompleteCount?: number;
}

export interface Situation {
  ledger: Ledger;
  privacy: Privacy;
  now: number;
  /** The last save of the checkpoint that the briefing holds. */
  save?: LastSave;
  /** The active checkpoints, with the time of each one's last save. */
  checkpoints?: { path: string; time?: number; relation: BranchRelation }[];
}

/** A session in mid-turn that wrote this recently is probably still running. */
const RUNNING_MS = 60_000;

/** The task that a usage limit cut off within a day, unless the user has moved on since. */
export function findCutOff({ ledger, privacy, now, checkpoints = [] }: Situation): Task | undefined {
  if (privacy.sessions !== "quoted") return undefined;
  const onBranch = checkpoints.filter(isForBranch);
  const waiting = ledger.tasks.filter((task) => {
    const { cutOff, isClosed, checkpoint } = task;
    if (!cutOff?.isLimit || isClosed || now - cutOff.session.time >= DAY_MS) return false;
    const { summary } = cutOff.session;
    // A side task and its parent go on side by side, so work on one does not show that the user has left the other.
    const parallel = ledger.tasks.filter((other) => isSideTaskOf(other, task) || isSideTaskOf(task, other));
    const isAnother = (path: string): boolean => [task, ...parallel].every((each) => each.checkpoint !== path);
    const isAnotherSavedSince =
      onBranch.some(({ path }) => path === checkpoint) &&
      onBranch.some(({ path, time = 0 }) => isAnother(path) && time > cutOff.at);
    const segments = ledger.tasks.flatMap((other) => (parallel.includes(other) ? [] : other.segments));
    const hasMovedOn = isAnotherSavedSince || segments.some((segment) => hasEditedSince(segment, cutOff));
    return (summary.hasWorked || lastRequest(summary)) && !hasMovedOn;
  });
  // Prefer a session that did work to a session that hit the limit at its first prompt.
  return waiting.find(({ cutOff }) => cutOff?.session.summary.hasWorked) ?? waiting[0];
}

function isSideTaskOf({ sideTaskOf }: Task, parent: Task): boolean {
  return sideTaskOf !== undefined && sideTaskOf === parent.checkpoint;
}

/** What followed the save. The words of a session whose task is only inferred are set apart. */
export function planCheckpoint({ ledger, privacy, save }: Situation): Plan {
  if (!save || !privacy.mayQuote) return { separate: [] };
  const segments = taskOfCheckpoint(ledger, save.path)?.segments ?? [];
  const news = newsSinceSave(segments, save);
  const inferred = workOf(news.filter(({ isInferred }) => isInferred));
  return {
    sinceSave: workOf(news.filter(({ isInferred }) => !isInferred)),
    separate: inferred ? [{ reason: "inferred", work: inferred }] : [],
    incompleteCount: ledger.incomplete.filter((time) => time >= save.time).length,
  };
}

export interface NewSession {
  /** It has no task of its own, so it may be told of a session that a usage limit cut off. */
  mayTakeOver: boolean;
  /** The session that `/clear` ended. */
  cleared?: SessionRecord;
  /** The first message only asks to continue. */
  isContinuing?: boolean;
  wantsRecentSessions: boolean;
}

export function planNewSession(situation: Situation, session: NewSession): Plan {
  const { ledger, privacy, now, save } = situation;
  const cutOffTask = session.mayTakeOver ? findCutOff(situation) : undefined;
  const plan = { ...planCheckpoint(situation), limited: cutOffTask?.cutOff?.session };
  const loaded = taskOfCheckpoint(ledger, save?.path);
  if (cutOffTask && cutOffTask !== loaded) plan.separate.push(wholeTask("cutOff", cutOffTask));
  else if (plan.limited && placeOf(ledger, plan.limited).segment.isInferred)
    plan.separate = plan.separate.map((inferred) => ({ ...inferred, reason: "cutOff" }));

  const covered = new Set([loaded, cutOffTask]);
  const continued = session.isContinuing ? findContinued(situation, session.cleared, cutOffTask) : undefined;
  if (continued && !covered.has(continued)) plan.separate.push(wholeTask("continue", continued));
  covered.add(continued);

  if (!session.wantsRecentSessions || privacy.sessions === "off") return plan;
  const tasks = recentTasks(
    ledger.tasks.filter((task) => !covered.has(task)),
    now,
  );
  return { ...plan, recent: { tasks, withQuotes: privacy.sessions === "quoted" } };
}

function wholeTask(reason: SeparateWork["reason"], { segments, checkpoint }: Task): SeparateWork {
  return { reason, checkpoint, work: workOf(segments) as Work };
}

/**
 * The task that a bare "continue" most likely means: the cleared session's, else that of the newest session that did
 * work. A headless session that edited nothing, such as a script's review, comes last.
 */
function findContinued(
  { ledger, privacy, now, save }: Situation,
  cleared?: SessionRecord,
  cutOffTask?: Task,
): Task | undefined {
  if (privacy.sessions !== "quoted") return undefined;
  const isScripted = ({ isHeadless, summary }: SessionRecord): number =>
    Number(isHeadless === true && summary.edits.length === 0);
  const candidates = ledger.tasks
    .flatMap((task) => task.segments.map(({ session, to }) => ({ task, session, to })))
    .filter(
      ({ task, session, to }) =>
        to === Infinity && !task.isClosed && now - session.time < RECENT_MS && didWork(session.summary),
    )
    .sort((a, b) => isScripted(a.session) - isScripted(b.session) || b.session.time - a.session.time);
  const ofCleared = candidates.find(({ session }) => session.file === cleared?.file);
  if (ofCleared || !candidates[0]) return ofCleared?.task;

  const { task, session } = candidates[0];
  // The user was told that "go on" means the task that was cut off. A question in between does not change that.
  if (cutOffTask && !isSubstantial(session)) return cutOffTask;
  const isRunning = !session.summary.ending && now - session.time < RUNNING_MS;
  const loadedAt = Math.max(save?.time ?? 0, taskOfCheckpoint(ledger, save?.path)?.lastActive ?? 0);
  return isRunning || loadedAt > session.time ? undefined : task;
}

/** After a compaction, repeats the checkpoint and the user's messages, which the agent's own summary may have lost. */
export function planCompaction(situation: Situation, session: SessionRecord): Plan {
  const { ledger, privacy, save } = situation;
  const plan = planCheckpoint(situation);
  const { task, segment } = placeOf(ledger, session);
  if (task.checkpoint !== undefined && task.checkpoint === save?.path) {
    const separate = plan.separate.map((each) =>
      segment.isInferred ? { ...each, reason: "compacted" as const } : each,
    );
    return { ...plan, separate };
  }
  // The user may have said no more than "go on", so the sessions that this session took over from are included.
  const own = wholeTask("compacted", privacy.sessions === "quoted" ? task : { ...task, segments: [segment] });
  return privacy.mayQuote && hasNews(own.work) ? { ...plan, separate: [...plan.separate, own] } : plan;
}

/** What others did after `leftAt`, while `session` was away. `named` are the sessions that are mentioned without their words. */
export function planResumedSession(
  ledger: Ledger,
  privacy: Privacy,
  session: SessionRecord,
  leftAt: number,
): { work?: Work; named: SessionRecord[] } {
  if (privacy.sessions === "off") return { named: [] };
  const { task, segment } = placeOf(ledger, session);
  const laterIn = ({ segments }: Task): Segment[] =>
    segments.filter((other) => other.session.file !== session.file).map((other) => since(other, leftAt));
  // A session that was only turned away by the same limit has nothing to tell.
  const news = laterIn(task).filter((other) => (other.summary.hasWorked ? hasNews(other) : lastRequest(other.summary)));
  // Another session may have carried on without a briefing, and is known only by the files that it edited.
  const files = new Set(filesEdited(segment.summary));
  const overlapping = ledger.tasks
    .filter((other) => other !== task && !other.checkpoint)
    .flatMap(laterIn)
    .filter(({ summary }) => filesEdited(summary).some((file) => files.has(file)));
  const mayQuoteOthers = privacy.sessions === "quoted";
  const named = (mayQuoteOthers ? overlapping : [...news, ...overlapping]).map((other) => other.session);
  return { work: mayQuoteOthers ? workOf(news) : undefined, named: [...new Set(named)] };
}
