// The ledger sorts sessions into tasks. It is pure: load.ts reads the transcripts and the checkpoints for it.

import type { SessionHints } from "../checkpoint/choose.js";
import {
  between,
  type Edit,
  filesEdited,
  isCutOff,
  lastRequest,
  type SessionRecord,
  type SessionSummary,
  type Timed,
} from "../session/summary.js";
import { isWrite, type TaskEvent } from "../session/task-events.js";
import { endsWithPath } from "../validator/evidence/paths.js";
import { type ResolvedEvent, spansOf } from "./belonging.js";

/** What the ledger needs to know of a checkpoint that a session has dealt with. */
export interface CheckpointFacts {
  /** False after a first save that was refused, or once the file was deleted. */
  exists: boolean;
  isClosed: boolean;
  /** The files that it names under Progress or Next Steps, or whose edits its lock records. */
  files: string[];
  /** The checkpoint that was still active when this one was split off from it. */
  sideTaskOf?: string;
}

/** A stretch of a session that belongs to one task. */
export interface Segment {
  session: SessionRecord;
  from: number;
  to: number;
  /** What happened in that stretch. */
  summary: SessionSummary;
  /** The session never said that this is its task. */
  isInferred: boolean;
}

/** A checkpoint with its sessions, or a chain of sessions that has no checkpoint. */
export interface Task {
  checkpoint?: string;
  isClosed: boolean;
  sideTaskOf?: string;
  /** A session comes after the sessions that it took over from. */
  segments: Segment[];
  /** The time of the last request or edit. */
  lastActive: number;
  /** When a usage limit or an error last stopped the task, and the session whose work it cut off. */
  cutOff?: { session: SessionRecord; at: number; isLimit: boolean };
  /** A later session of the task that has edited a file since that cut-off. */
  takenOverBy?: SessionRecord;
}

export interface Ledger {
  /** The task with the most recently written transcript comes first. */
  tasks: Task[];
  /** The modification times of the transcripts that were too large to read whole. */
  incomplete: number[];
}

/** A task while its sessions are being collected. */
class TaskBuilder {
  segments: Segment[] = [];
  readonly files: Set<string>;

  constructor(
    readonly checkpoint?: string,
    readonly facts?: CheckpointFacts,
  ) {
    this.files = new Set(facts?.files);
  }

  involves({ path }: Edit): boolean {
    return (
      path !== undefined && (this.files.has(path) || (this.facts?.files ?? []).some((name) => endsWithPath(path, name)))
    );
  }

  add(segment: Segment): void {
    this.segments.push(segment);
    for (const file of filesEdited(segment.summary)) this.files.add(file);
  }
}

export function buildTasks(sessions: SessionRecord[], checkpoints: Map<string, CheckpointFacts>): Task[] {
  const byCheckpoint = new Map([...checkpoints].map(([path, facts]) => [path, new TaskBuilder(path, facts)]));
  /** The task in which each session ended, by the session's id. */
  const bySession = new Map<string, TaskBuilder>();
  const all = new Set(byCheckpoint.values());

  const resolve = (event: ResolvedEvent<TaskBuilder>): ResolvedEvent<TaskBuilder> => {
    const { checkpoint = "", session: id } = event;
    if (!id) return { ...event, task: byCheckpoint.get(checkpoint) };
    // If that session's transcript is gone, its successors still share a task.
    const task = bySession.get(id) ?? new TaskBuilder();
    bySession.set(id, task);
    const isInferred =
      task.checkpoint !== undefined && task.segments.findLast(({ session }) => session.id === id)?.isInferred;
    return { ...event, task, isInferred };
  };

  for (const session of predecessorsFirst(sessions)) {
    const events = effectiveEvents(session.summary, checkpoints).map(resolve);
    for (const span of spansOf(session.summary, events, byCheckpoint.get(session.startedFor ?? ""))) {
      const { task = new TaskBuilder(), grewFrom, from, to, isInferred = false } = span;
      for (const earlier of grewFrom?.segments.splice(0) ?? []) {
        task.add({ ...earlier, isInferred: false });
        if (earlier.to === Infinity) bySession.set(earlier.session.id, task);
      }
      task.add({ session, from, to, isInferred, summary: between(session.summary, from, to) });
      bySession.set(session.id, task);
      all.add(task);
    }
  }
  const tasks = [...all].filter(({ segments }) => segments.length > 0).map(finish);
  return tasks.sort((a, b) => newestSessionOf(b).time - newestSessionOf(a).time);
}

/** A session comes after every session that it was told of, even if that session's file was written later. */
function predecessorsFirst(sessions: SessionRecord[]): SessionRecord[] {
  const byId = new Map(sessions.map((session) => [session.id, session]));
  const [visited, ordered] = [new Set<SessionRecord>(), [] as SessionRecord[]];
  const visit = (session: SessionRecord | undefined): void => {
    if (!session || visited.has(session)) return;
    visited.add(session);
    for (const event of session.summary.taskEvents) visit(byId.get(event.session ?? ""));
    ordered.push(session);
  };
  for (const session of sessions.toSorted((a, b) => a.time - b.time)) visit(session);
  return ordered;
}

/**
 * Leaves out the events that do not bear on the session's own task. A first save that was refused has written nothing.
 * A side task is written for somebody else, so its author stays on the parent, unless it later resumes the side task and
 * edits a file. An author that closes the parent before any further edit has written the next phase, and no side task.
 */
function effectiveEvents(
  { taskEvents, edits }: SessionSummary,
  checkpoints: Map<string, CheckpointFacts>,
): SessionSummary["taskEvents"] {
  const hasEditBetween = (from: Timed, to: Timed): boolean =>
    edits.some(({ time }) => time > from.time && time < to.time);
  const eventsOf = (how: TaskEvent["how"], checkpoint: string | undefined): Timed[] =>
    taskEvents.filter((event) => event.how === how && event.checkpoint === checkpoint);

  return taskEvents.flatMap((event) => {
    const { exists, sideTaskOf: parent } = checkpoints.get(event.checkpoint ?? "") ?? {};
    if (event.how === "wrote" && !exists) return [];
    const fork = parent && taskEvents.find(({ isFork, checkpoint }) => isFork && checkpoint === event.checkpoint);
    if (!fork || event.how === "resumed") return event;
    if (eventsOf("closed", parent).some((close) => !hasEditBetween(fork, close))) return event;
    if (event === fork) return { ...event, how: "wrote" as const, checkpoint: parent };
    return eventsOf("resumed", event.checkpoint).some((resume) => hasEditBetween(resume, event)) ? event : [];
  });
}

function finish({ checkpoint, facts, segments }: TaskBuilder): Task {
  const activeAt = ({ session, summary }: Segment): number =>
    Math.min(Math.max(lastRequest(summary)?.time ?? 0, summary.edits.at(-1)?.time ?? 0), session.time + 1000);
  const cutOff = cutOffIn(segments);
  return {
    checkpoint,
    isClosed: facts?.isClosed ?? false,
    sideTaskOf: facts?.sideTaskOf,
    segments,
    lastActive: Math.max(...segments.map(activeAt)),
    cutOff,
    takenOverBy: cutOff && segments.find((segment) => hasEditedSince(segment, cutOff))?.session,
  };
}

function cutOffIn(segments: Segment[]): Task["cutOff"] {
  const stops = segments
    .filter(({ session, to }) => to === Infinity && isCutOff(session.summary))
    .map(({ session }) => {
      const { ending, failedAt = Infinity } = session.summary;
      return { session, at: Math.min(session.time, failedAt), isLimit: ending?.how === "limit" };
    })
    .sort((a, b) => a.at - b.at);
  const last = stops.at(-1);
  // A retry that hit the same limit did no work, so prefer the earlier session that did.
  const atWork = stops.findLast(
    (stop) => stop.session.summary.hasWorked && !segments.some((each) => hasEditedSince(each, stop)),
  );
  return last && { ...last, session: (atWork ?? last).session };
}

/** True if the segment is of another session than the one that was cut off, and has an edit after the cut-off. */
export function hasEditedSince({ session, summary }: Segment, cutOff: NonNullable<Task["cutOff"]>): boolean {
  return session !== cutOff.session && session.time >= cutOff.at && (summary.edits.at(-1)?.time ?? 0) >= cutOff.at;
}

export function sessionsOf({ segments }: Task): SessionRecord[] {
  return [...new Set(segments.map(({ session }) => session))];
}

export function newestSessionOf(task: Task): SessionRecord {
  return sessionsOf(task).reduce((a, b) => (b.time >= a.time ? b : a));
}

export function taskOfCheckpoint({ tasks }: Ledger, path: string | undefined): Task | undefined {
  return path === undefined ? undefined : tasks.find(({ checkpoint }) => checkpoint === path);
}

/** The task in which a session of the ledger ended, and its last segment. */
export function placeOf({ tasks }: Ledger, { file }: SessionRecord): { task: Task; segment: Segment } {
  for (const task of tasks) {
    const segment = task.segments.find(({ session, to }) => session.file === file && to === Infinity);
    if (segment) return { task, segment };
  }
  throw new Error(`${file} is not in the ledger.`);
}

export function hintsOf(ledger: Ledger, session: SessionRecord | undefined): SessionHints {
  if (!session) return {};
  const { task, segment } = placeOf(ledger, session);
  const seen = segment.summary.taskEvents.findLast(
    (event) => event.checkpoint && !isWrite(event) && event.how !== "prompted",
  );
  return { isSession: true, own: task.checkpoint, isInferred: segment.isInferred, loaded: seen?.checkpoint };
}
