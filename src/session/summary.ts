// What is kept of a session in order to recap it. Every entry has its time, so one reading serves for any stretch of it.

import { type CommandRecord, CommandRecorder, editsIn } from "./commands.js";
import type { Ending, Session, SessionEvent } from "./events.js";
import { describesWork } from "./requests.js";
import { SecretClues } from "./secret-clues.js";
import { type TaskEvent, taskEventsIn } from "./task-events.js";

export interface Timed {
  time: number;
}

export interface Message extends Timed {
  text: string;
  /** The question of a tool that these words answer. */
  question?: string;
}

export interface Edit extends Timed {
  /** Relative to the project's root. Absent if a shell command wrote files without naming them. */
  path?: string;
}

export interface SessionSummary extends CommandRecord {
  /** What the user said, what the model said, the approved plans and the summaries of compactions. */
  messages: Message[];
  notes: Message[];
  plans: Message[];
  summaries: Message[];
  taskEvents: (Timed & TaskEvent)[];
  calls: (Timed & { id: string; tool: string; about: string; isAnswered?: true; isRefused?: true; isFailed?: true })[];
  todos: (Timed & { open: string[] })[];
  edits: Edit[];
  /** The background commands and subagents that have not ended. */
  jobs: (Timed & { id: string; about: string })[];
  /** Passages that may name a secret, from all of the session. A password is named once, and then used bare. */
  secretClues: string[];
  hasWorked: boolean;
  /** When the model last said or did anything, and when a request to it last failed. */
  lastTurnAt: number;
  failedAt?: number;
  compactedAt?: number;
  /** Absent if it stopped in mid-turn. */
  ending?: Ending;
}

/** A session's transcript, and what was read from it. */
export interface SessionRecord {
  host: string;
  id: string;
  file: string;
  /** When the transcript was last written. */
  time: number;
  summary: SessionSummary;
  isSubagent?: boolean;
  isHeadless?: boolean;
  /** Only the two ends of the transcript were read. */
  isSkimmed?: boolean;
  /** The checkpoint for which `run` started the session. */
  startedFor?: string;
}

/** How many of the newest entries of each list are kept, so that memory does not grow with the transcript. */
const KEPT = {
  messages: 1000,
  notes: 2000,
  plans: 20,
  summaries: 20,
  taskEvents: 1000,
  calls: 200,
  checkRuns: Infinity,
  sideEffectRuns: Infinity,
  refused: Infinity,
  skills: Infinity,
  todos: 200,
  jobs: 200,
  edits: 2000,
};
type List = keyof typeof KEPT;
const LISTS = Object.keys(KEPT) as List[];

function emptySummary(): SessionSummary {
  const lists = Object.fromEntries(LISTS.map((list) => [list, []])) as Record<List, never[]>;
  return { ...lists, secretClues: [], hasWorked: false, lastTurnAt: 0 };
}

/** `directory` holds checkpoints, and writing in it is not an edit of the work. */
export function summarise(session: Session, directory: string): SessionSummary {
  const summary = emptySummary();
  const clues = new SecretClues();
  const commands = new CommandRecorder(summary, session.folder);
  let time = 0;
  let isAfterTurn = false;
  for (const event of session.events) {
    // The order in the file counts, whatever the clock did. Events of one record share a time, and some have none.
    time = Math.max(time + 0.001, event.time ?? 0);
    clues.see(event);
    if (!event.bySubagent) {
      for (const each of taskEventsIn(event, session)) keep(summary, "taskEvents", { time, ...each, isAfterTurn });
      if (event.type === "user" || event.type === "ended") isAfterTurn = event.type === "ended";
      trackTalk(summary, event, time);
      trackTurn(summary, event, time, session.folder);
    }
    commands.see(event, time);
    for (const { path } of editsIn(event, session, directory))
      keep(summary, "edits", { time, path: path?.includes("*") ? undefined : path || undefined });
  }
  return { ...summary, secretClues: clues.all() };
}

function trackTalk(summary: SessionSummary, event: SessionEvent, time: number): void {
  if (event.type === "user") keep(summary, "messages", { time, text: shortened(event.text), question: event.question });
  if (event.type === "note") keep(summary, "notes", { time, text: shortened(event.text) });
  if (event.type === "plan") keep(summary, "plans", { time, text: shortened(event.text) });
  if (event.type === "compacted") summary.compactedAt = time;
  if (event.type === "compacted" && event.summary) keep(summary, "summaries", { time, text: shortened(event.summary) });
  if (event.type === "todos") keep(summary, "todos", { time, open: event.open });
}

function trackTurn(summary: SessionSummary, event: SessionEvent, time: number, folder: string): void {
  if (event.type === "user" || event.type === "called") summary.ending = undefined;
  if (event.type === "note" || event.type === "called" || event.type === "ended") summary.lastTurnAt = time;
  if (event.type === "ended") {
    summary.ending = { how: event.how, detail: event.detail, resetsAt: event.resetsAt };
    if (isCutOff(summary)) summary.failedAt = time;
  } else if (event.type === "called") {
    // Paths are shown from the session's folder, so a `cd` to that folder says nothing.
    const about = shortened(event.about)
      .replaceAll(`${folder}/`, "")
      .replace(`cd ${folder} && `, "")
      .replace(`cd ${folder}; `, "");
    keep(summary, "calls", { time, id: event.id, tool: event.tool, about });
    // Loading our skill, or running `recover`, is no work yet.
    summary.hasWorked ||=
      !/^(?:activate_)?skill$/i.test(event.tool) && !/handoff(?:\.mjs|.SKILL\.md)|^handoff /.test(about);
  } else if (event.type === "answered") {
    const call = summary.calls.findLast(({ id }) => id === event.id);
    if (call) Object.assign(call, { isAnswered: true, isRefused: event.isRefused, isFailed: event.isFailed });
  } else if (event.type === "job") {
    summary.jobs = summary.jobs.filter(({ id }) => id !== event.id);
    if (event.isRunning) keep(summary, "jobs", { time, id: event.id, about: shortened(event.about) });
  }
}

function keep<L extends List>(summary: SessionSummary, name: L, entry: SessionSummary[L][number]): void {
  const list: Timed[] = summary[name];
  // The first message usually states the task, and the first task event says where the session came from.
  if (list.push(entry) > KEPT[name]) list.splice(name === "messages" || name === "taskEvents" ? 1 : 0, 1);
}

/** No recap shows this much, so a secret that the cut splits is never seen. */
export function shortened(text: string): string {
  return text.length > 50_000 ? `${text.slice(0, 25_000)}\n…\n${text.slice(-25_000)}` : text;
}

/** By a usage limit or an error. One that was killed cannot be told from one that is still running. */
export function isCutOff({ ending }: SessionSummary): boolean {
  return ending?.how === "limit" || ending?.how === "error";
}

/** A few words after the model has asked a question are an answer, and no new request. */
export function isShortAnswer({ text, time }: Message, notes: Message[]): boolean {
  return text.length < 30 && /[?？]\s*$/.test(notes.findLast((note) => note.time < time)?.text ?? "");
}

/** The messages that say what to work on. */
export function requestsIn({ messages, notes }: SessionSummary): Message[] {
  const aboutWork = messages.filter(({ text, question }) => !question && describesWork(text));
  const requests = aboutWork.filter((message) => !isShortAnswer(message, notes));
  return requests.length > 0 ? requests : aboutWork;
}

export function lastRequest(summary: SessionSummary): Message | undefined {
  return requestsIn(summary).at(-1);
}

/** Planning and research are work too, though they may use no tool. */
export function isDiscussion({ messages, plans }: SessionSummary): boolean {
  return plans.length > 0 || messages.filter(({ text }) => describesWork(text)).length > 1;
}

/** It used a tool, or the user and the model went on after a first request, if only with "yes". */
export function didWork(summary: SessionSummary): boolean {
  const { hasWorked, plans, messages, notes } = summary;
  return hasWorked || plans.length > 0 || (messages.length > 1 && notes.length > 0 && requestsIn(summary).length > 0);
}

/** The message that names the task: the first request or, with none, the title of the approved plan. */
export function firstRequest(summary: SessionSummary): Message | undefined {
  const [plan] = summary.plans;
  const title = plan?.text.trim().split("\n", 1)[0]?.replace(/^#+ */, "");
  return requestsIn(summary)[0] ?? (plan && { ...plan, text: title ?? "" });
}

export function filesEdited({ edits }: SessionSummary): string[] {
  return [...new Set(edits.flatMap(({ path }) => path ?? []).reverse())];
}

/** What happened from one time up to, but not at, another. */
export function between(summary: SessionSummary, from: number, to = Infinity): SessionSummary {
  const lists = LISTS.map((name) => [name, summary[name].filter(({ time }) => time >= from && time < to)]);
  return { ...summary, ...Object.fromEntries(lists) };
}

/** One summary of several sessions, given oldest first. How it ends is how the last did. */
export function merge(all: SessionSummary[]): SessionSummary {
  const { ending, jobs = [] } = all.at(-1) ?? {};
  const merged = { ...emptySummary(), ending, secretClues: all.flatMap(({ secretClues }) => secretClues) };
  for (const name of LISTS) {
    const entries = all.flatMap((summary): Timed[] => summary[name]).sort((a, b) => a.time - b.time);
    for (const entry of entries) keep(merged, name, entry as never);
  }
  return { ...merged, jobs };
}

/** Of these lists, a recap shows only the newest entries. They are cut here, after the stretch has been chosen. */
export function withNewestOnly(summary: SessionSummary): SessionSummary {
  const { plans, summaries, calls } = summary;
  return { ...summary, plans: plans.slice(-1), summaries: summaries.slice(-1), calls: calls.slice(-3) };
}
