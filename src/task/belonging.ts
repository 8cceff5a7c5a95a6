// Which task a session belongs to, and from when. Nothing is stored about that: it is read from what the session did.

import { continuesWithoutSubject, describesWork, isRealRequest, saysToContinue } from "../session/requests.js";
import {
  type Edit,
  isCutOff,
  isShortAnswer,
  type Message,
  type SessionSummary,
  type Timed,
} from "../session/summary.js";
import type { TaskEvent } from "../session/task-events.js";

/** What this file needs to know of a task. */
export interface TaskLike {
  checkpoint?: string;
  /** True if the task's checkpoint names the edited file, or one of the task's sessions edited it. */
  involves(edit: Edit): boolean;
}

/** A task event, with the task that it names. `isInferred` is set if that task is itself only a guess. */
export type ResolvedEvent<T> = Timed & TaskEvent & { task?: T; isInferred?: boolean };

/** The bounds of one of the ledger's segments. Without `task`, the segment is new work. */
export interface Span<T> {
  task?: T;
  from: number;
  to: number;
  /** The task is a guess. For example, the session only edited one of the task's files. */
  isInferred?: boolean;
  /** Set when the session wrote a task's first checkpoint: the earlier task, whose sessions now belong to `task`. */
  grewFrom?: T;
}

/**
 * How firmly a session belongs to its task: it was told to go on (`presumed`), it has edited project files (`worked`),
 * or it has written the checkpoint (`wrote`).
 */
type Confidence = "none" | "presumed" | "worked" | "wrote" | "closed";

/** A task that the session itself has read, and may yet take up. A task that a hook gave it is "loaded" instead. */
interface Opened<T> {
  task: T;
  /** The time of the request during which it was opened. */
  requestedAt: number;
  /** It was opened in answer to that request, and before any edit. */
  wasOpenedFirst: boolean;
}

export function spansOf<T extends TaskLike>(
  summary: SessionSummary,
  events: ResolvedEvent<T>[],
  startedFor?: T,
): Span<T>[] {
  const tracker = new Tracker(startedFor, summary.notes);
  const steps: [Timed, () => void][] = [
    ...summary.messages.map((message): [Timed, () => void] => [message, () => tracker.onUserMessage(message)]),
    ...events.map((event): [Timed, () => void] => [event, () => tracker.onTaskEvent(event)]),
    ...summary.edits.map((edit): [Timed, () => void] => [edit, () => tracker.onEdit(edit)]),
  ];
  for (const [, step] of steps.sort(([a], [b]) => a.time - b.time)) step();
  if (isCutOff(summary)) tracker.onCutOff();
  return tracker.spans;
}

class Tracker<T extends TaskLike> {
  readonly spans: Span<T>[];
  private confidence: Confidence;
  private readonly loaded: ResolvedEvent<T>[] = [];
  private opened: Opened<T>[] = [];
  /** What the user's first message asks for. A later message replaces a greeting. */
  private firstMessage?: { isGreeting: boolean; continues: boolean; hasNoSubject: boolean };
  /** The time of the last request for work, and how many there have been since the first message. */
  private requestedAt = 0;
  private laterRequests = 0;
  private lastEditAt = -1;

  constructor(
    startedFor: T | undefined,
    private readonly modelMessages: Message[],
  ) {
    this.spans = [{ task: startedFor, from: 0, to: Infinity }];
    this.confidence = startedFor ? "wrote" : "none";
  }

  private get span(): Span<T> {
    return this.spans.at(-1) as Span<T>;
  }

  /** A session that has edited or written for its task is not moved by a mere look at another task. */
  private get isSettled(): boolean {
    return this.confidence !== "none" && this.confidence !== "presumed";
  }

  private get isInFirstRequest(): boolean {
    return this.firstMessage !== undefined && this.laterRequests === 0;
  }

  /** "Continue" identifies a task only if a single task was loaded. */
  private get hasSingleLoadedTask(): boolean {
    return this.loaded.every(({ task, isInferred }) => task === this.loaded[0]?.task && !isInferred);
  }

  onUserMessage(message: Message): void {
    const { text, time, question } = message;
    if (question) return;
    const isFirst = this.firstMessage?.isGreeting ?? true;
    if (isFirst) {
      const continues = saysToContinue(text);
      const isGreeting = !continues && !isRealRequest(text);
      this.firstMessage = { isGreeting, continues, hasNoSubject: continuesWithoutSubject(text) };
      this.presumeLoadedTask();
    }
    if (!describesWork(text)) return;
    this.requestedAt = time;
    if (!isFirst && !isShortAnswer(message, this.modelMessages)) this.laterRequests++;
    // A request after a close is new work.
    if (this.confidence === "closed") this.moveTo(undefined, "none");
  }

  onTaskEvent(event: ResolvedEvent<T>): void {
    const { how, task, isAfterTurn } = event;
    if (how === "continued" && this.confidence === "none") this.moveTo(this.loaded.at(-1)?.task, "presumed");
    const closesOtherTask = how === "closed" && this.span.task?.checkpoint && task !== this.span.task;
    if (!task || how === "prompted" || closesOtherTask) return;
    if (how === "loaded") {
      this.loaded.push(event);
      // Some agents record the briefing after the first prompt.
      if (this.isInFirstRequest && this.opened.length === 0) this.presumeLoadedTask();
    } else if (how === "resumed" || how === "read" || how === "named") {
      this.opened.push({
        task,
        requestedAt: this.requestedAt,
        wasOpenedFirst: !isAfterTurn && this.lastEditAt < this.requestedAt,
      });
      if (how === "resumed" && this.isInFirstRequest && !this.isSettled) this.moveTo(task, "presumed", event);
      else if (how === "resumed" && task === this.span.task) this.span.isInferred = event.isInferred;
    } else this.moveTo(task, how === "closed" ? "closed" : "wrote");
  }

  /** An edit shows which task the session is working on. The first case that applies decides. */
  onEdit(edit: Edit): void {
    this.lastEditAt = edit.time;
    const { task } = this.span;
    const opened = this.opened.findLast((each) => each.task.involves(edit));
    const loaded = this.isSettled ? undefined : this.loaded.findLast((each) => each.task?.involves(edit))?.task;
    const prefersOpened = this.confidence === "presumed" && opened && opened.task !== task;
    const isOwnFile = task?.involves(edit) && !prefersOpened;
    // "Continue the export" is known to mean the loaded task once a file of that task is edited.
    const isConfirmed = this.firstMessage?.continues && this.hasSingleLoadedTask;

    if (!isOwnFile) {
      // The file belongs to a task that the session has opened, or to a task that a hook has loaded.
      if (opened) return void this.moveTo(opened.task, "worked", opened);
      if (loaded) return void this.moveTo(loaded, "worked", { isInferred: !isConfirmed });
      // No task names the file, but the session opened a task in order to work on it.
      const switched = this.taskToSwitchTo();
      if (switched) return void this.moveTo(switched.task, "worked", switched);
    } else if (isConfirmed && task === this.loaded[0]?.task) this.span.isInferred = false;
    if (!this.isSettled) this.moveTo(task, "worked", { isInferred: this.span.isInferred });
  }

  /**
   * A session that is cut off before it has a task gets the task that it last opened. Any other session keeps its task,
   * because the user's last message may hold a rule for that task.
   */
  onCutOff(): void {
    const opened = this.opened.at(-1);
    const isFree = this.confidence === "none" || (!this.isSettled && this.isInFirstRequest);
    if (opened && isFree && opened.task !== this.span.task) this.moveTo(opened.task, "worked", opened);
  }

  /**
   * Opening another task in the middle of a task is no switch, unless that was the first thing done for this request.
   */
  private taskToSwitchTo(): Opened<T> | undefined {
    if (!this.isSettled) return this.opened.at(-1);
    const isTakenUp = ({ requestedAt, wasOpenedFirst }: Opened<T>): boolean =>
      wasOpenedFirst && requestedAt === this.requestedAt;
    return this.confidence === "worked" ? this.opened.findLast(isTakenUp) : undefined;
  }

  private presumeLoadedTask(): void {
    const last = this.loaded.at(-1);
    if (!last || this.isSettled || this.lastEditAt >= 0 || !this.firstMessage?.continues) return;
    const isStated = this.hasSingleLoadedTask && this.firstMessage.hasNoSubject;
    this.moveTo(last.task, "presumed", { isInferred: !isStated });
  }

  /**
   * The span of a session's first task starts with the session. A later span starts at the request that caused the
   * switch.
   */
  private moveTo(
    task: T | undefined,
    confidence: Confidence,
    cause: { requestedAt?: number; isInferred?: boolean } = {},
  ): void {
    const { span } = this;
    const { requestedAt = this.requestedAt, isInferred } = cause;
    if (task !== span.task) {
      const getsCheckpoint = (confidence === "wrote" || confidence === "closed") && span.task && !span.task.checkpoint;
      if (getsCheckpoint) Object.assign(span, { task, grewFrom: span.task });
      else if (!this.isSettled) span.task = task;
      else {
        span.to = Math.max(requestedAt, span.from);
        this.spans.push({ task, from: span.to, to: Infinity });
      }
    } else if (this.confidence === "wrote" && confidence === "worked") return;
    this.span.isInferred = isInferred;
    this.confidence = task ? confidence : "none";
    if (task && confidence !== "presumed") this.opened = [];
  }
}
