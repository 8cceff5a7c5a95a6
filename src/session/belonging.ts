// Which task a session belongs to, and from when. Nothing is stored about that: it is read from what the session did.

import { sessionOfTask, type TaskEvent } from "./mark.js";
import { isRealRequest, onlyAsksForHandoff, saysToContinue } from "./requests.js";
import { type Edit, isCutOff, type Message, type SessionSummary, type Timed } from "./summary.js";

/** A stretch of a session. With no task, it belongs to none. */
export interface Span {
  task?: string;
  from: number;
  to: number;
  /** The task with no checkpoint that this one grew out of, when the session gave it one. */
  was?: string;
}

/** Whether an edit is of a file that the task's checkpoint names, or that its sessions edited. */
export type Names = (task: string, edit: Edit) => boolean;

/** How firmly a session belongs. "Go on" is only a presumption until the session edits something. */
type Hold = "none" | "presumed" | "worked" | "wrote" | "closed";

export function belongingOf(summary: SessionSummary, names: Names): Span[] {
  const walk = new Walk(names);
  const steps: [Timed, () => void][] = [
    ...summary.messages.map((message): [Timed, () => void] => [message, () => walk.hear(message)]),
    ...summary.taskEvents.map((contact): [Timed, () => void] => [contact, () => walk.meet(contact)]),
    ...summary.edits.map((edit): [Timed, () => void] => [edit, () => walk.edit(edit)]),
  ];
  for (const [, step] of steps.sort(([a], [b]) => a.time - b.time)) step();
  if (isCutOff(summary)) walk.cutOff();
  return walk.spans;
}

class Walk {
  readonly spans: Span[] = [{ from: 0, to: Infinity }];
  private hold: Hold = "none";
  private readonly fed: string[] = [];
  /** Each with the request in which it was asked for, and whether that came before any of the request's edits. */
  private asked: { task: string; request: number; isOpening: boolean }[] = [];
  private firstRequest?: Message;
  /** The time of the last real request, and whether anything was edited since. */
  private request = 0;
  private hasEdited = false;
  private hasEverEdited = false;

  constructor(private readonly names: Names) {}

  private get span(): Span {
    return this.spans.at(-1) as Span;
  }

  hear(message: Message): void {
    if (message.question) return;
    this.firstRequest ??= message;
    if (message === this.firstRequest) this.presume();
    if (!isRealRequest(message.text) || onlyAsksForHandoff(message.text)) return;
    [this.request, this.hasEdited] = [message.time, false];
    // What is asked after a close is other work.
    if (this.hold === "closed") this.move(undefined, "none");
  }

  meet({ how, task }: TaskEvent): void {
    if (how === "fed") {
      this.fed.push(task);
      // Some hosts record the briefing after the first prompt.
      if (!this.hasEverEdited) this.presume();
    } else if (how === "relayed" && this.hold === "none") this.move(this.fed.at(-1), "presumed");
    else if (how === "asked") this.asked.push({ task, request: this.request, isOpening: !this.hasEdited });
    else if (how === "wrote" || how === "saved") this.move(task, "wrote");
    else if (how === "closed") this.move(task, "closed");
  }

  edit(edit: Edit): void {
    const { task } = this.span;
    const isNamedBy = (other: string): boolean => this.names(other, edit);
    const named = this.asked.findLast((ask) => isNamedBy(ask.task));
    const isOwn = task !== undefined && isNamedBy(task) && !(this.hold === "presumed" && named);
    const ask = isOwn ? undefined : (named ?? this.pendingAsk());
    const fed = !isOwn && !this.isSettled() ? this.fed.findLast(isNamedBy) : undefined;
    if (ask && (named || !fed)) this.move(ask.task, "worked", ask.request);
    else if (!this.isSettled()) this.move(fed ?? task, "worked");
    this.hasEdited = this.hasEverEdited = true;
  }

  cutOff(): void {
    const ask = this.pendingAsk();
    if (ask) this.move(ask.task, "worked", ask.request);
  }

  private isSettled(): boolean {
    return this.hold !== "none" && this.hold !== "presumed";
  }

  /** In mid-task, another task is only looked at, unless a request opens by asking for it. */
  private pendingAsk(): Walk["asked"][number] | undefined {
    if (!this.isSettled()) return this.asked.at(-1);
    return this.asked.findLast(
      ({ request, isOpening }) => this.hold === "worked" && isOpening && request === this.request,
    );
  }

  private presume(): void {
    if (this.hold === "none" && saysToContinue(this.firstRequest?.text ?? "")) this.move(this.fed.at(-1), "presumed");
  }

  /** A session's first task gets all of its words. A later one gets them from the request that led to the move. */
  private move(task: string | undefined, hold: Hold, request = this.request): void {
    const { span } = this;
    const getsCheckpoint = hold !== "worked" && span.task !== undefined && sessionOfTask(span.task) !== undefined;
    if (task !== span.task) {
      if (getsCheckpoint && task) Object.assign(span, { task, was: span.task });
      else if (!this.isSettled()) span.task = task;
      else {
        span.to = Math.max(request, span.from);
        this.spans.push({ task, from: span.to, to: Infinity });
      }
    } else if (this.hold === "wrote" && hold === "worked") return;
    this.hold = task ? hold : "none";
    if (task && hold !== "presumed") this.asked = [];
  }
}
