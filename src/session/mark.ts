// How our own output is recognised when it comes back in a transcript. Each pattern stands beside what prints it.

import { escapeForPrompt } from "../base/text.js";
import type { Run, Session, SessionEvent } from "./events.js";

/** What a text of ours gives its reader whole: a checkpoint, the recap of a session, or a request to write a checkpoint. */
export interface Mark {
  checkpoint?: string;
  session?: string;
  write?: string;
}

/** The mark is the last line inside our tags. `escapeForPrompt` disarms a closing tag in the text, so nothing quoted can forge one. */
export function wrap(text: string, mark: Mark = {}, tag: "briefing" | "prompt" = "briefing"): string {
  const fields = Object.entries(mark).flatMap(([key, value]) => (value ? `${key} ${value}` : []));
  const line = fields.length > 0 ? escapeForPrompt(`[handoff-pack: ${fields.join("; ")}]\n`) : "";
  return `<handoff-${tag}>\n${escapeForPrompt(text).trim()}\n\n${line}</handoff-${tag}>`;
}

/** Gemini CLI escapes angle brackets. */
const MARK = /^\[handoff-pack: (.+)\]\r?\n(?:<|&lt;)\/handoff-(?:briefing|prompt)/gm;
/** Versions before 0.3 wrote no mark, and `head` cuts it off. Then the lines that are meant for the reader serve. */
const UNMARKED =
  /(?:<|&lt;)handoff-briefing(?:>|&gt;)\n[\s\S]{0,1500}?^(?:Checkpoint: (.+?\.\w+)(?:, |\.\n)|Session: \w+ ([^\s,]+),)/m;

export function markIn(text: string): Mark {
  const fields = [...text.matchAll(MARK)].flatMap(([, line = ""]) => line.split(/; (?=(?:session|write) )/));
  if (fields.length > 0) return Object.fromEntries(fields.map((field) => field.split(/ (.*)/, 2)));
  const [, checkpoint, session] = UNMARKED.exec(text) ?? [];
  return { checkpoint, session };
}

/** One of these is in the transcript of any session that was given the recap of session `id`. */
export function tracesOf(id: string): string[] {
  return [`session ${id}]`, ` ${id}, last active`];
}

/** Scripts read this line, so it has no mark. It counts only from our command, or about a file of our name. */
export function savedLine(path: string, status: string): string {
  return status === "active" ? `Saved ${path}` : `Closed ${path} as ${status}`;
}

const SAVED = /^(Saved|Closed) (.+?\.md)(?: as \w+)?\r?$|"ok": true,\s+"path": "(.+?\.md)"/m;
/** The path that `new` prints, or that of a finding. */
const NAMED = /^(\S[^\n"]*?handoff\.md)(?:\r?$|:\d+:\d+)|^ {2}"path": "(.+?\.md)"/m;
const VERB = /handoff(?:\.mjs|-pack)?["']? (new|import|save|close|resume|recover)\b/g;
/** Our prompts for a session that `run` or a swap in Pi has started. */
const TOLD_TO_CONTINUE = /continu\w+ the task in the briefing above|You are working unattended/;

/** A session's dealings with a task: a checkpoint's path, or `sessionTask` of a session that had none. */
export interface TaskEvent {
  how: "fed" | "relayed" | "asked" | "wrote" | "saved" | "closed" | "prompted";
  task: string;
}

const SESSION = "session ";

export function sessionTask(id: string): string {
  return SESSION + id;
}

/** Undefined if the task is a checkpoint. */
export function sessionOfTask(task: string): string | undefined {
  return task.startsWith(SESSION) ? task.slice(SESSION.length) : undefined;
}

export function taskEventsIn(event: SessionEvent, session: Session): TaskEvent[] {
  if (event.type === "fed") {
    const { write, ...given } = markIn(event.text);
    return [
      ...taskEventsFor("fed", given),
      ...(write?.split(" or ") ?? []).map((task) => ({ how: "prompted", task }) as const),
      ...(TOLD_TO_CONTINUE.test(event.text) ? [{ how: "relayed", task: "" } as const] : []),
    ];
  }
  if ((event.type === "changed" || event.type === "read") && /[/\\]handoff\.md$/.test(event.path))
    return taskEventsFor(event.type === "read" ? "asked" : "wrote", { checkpoint: session.inProject(event.path) });
  return event.type === "ran" && /handoff|\b(?:save|close)\b/.test(event.command)
    ? taskEventsOfRun(event, session)
    : [];
}

function taskEventsOfRun({ command, output, folder }: Run, session: Session): TaskEvent[] {
  const verb = [...command.matchAll(VERB)].at(-1)?.[1];
  const [, word, printed, inJson] = (/\b(?:save|close)\b/.test(command) && SAVED.exec(output)) || [];
  const saved = printed ?? inJson;
  if (saved && (verb || saved.endsWith("/handoff.md")))
    return taskEventsFor(word === "Closed" || (!word && verb === "close") ? "closed" : "saved", { checkpoint: saved });
  if (verb === "resume" || verb === "recover")
    return taskEventsFor(
      "asked",
      markIn(output.replace(/^ {2}"text": "(.*)/m, (_, text) => text.replaceAll("\\n", "\n"))),
    );

  // Findings name a file from the root. `new` and the shell name it from where they ran.
  const fromHere = (path: string): string | undefined =>
    session.inProject(path.startsWith("/") ? path : `${folder ?? session.folder}/${path}`);
  if (verb) {
    const path = NAMED.exec(output)?.slice(1).join("");
    const checkpoint = path && verb === "new" && path.startsWith("../") ? fromHere(path) : path;
    return taskEventsFor(output.includes("already exists and is active") ? "asked" : "wrote", { checkpoint });
  }
  const [, writer, path] =
    /(?:(>|\btee|\bsed -i.*)|\b(?:cat|sed|head|nl|Get-Content)\b[^\n|;&>]*?) *["']?((?<![^\s"'>])[^\s"'*]+\/handoff\.md)/.exec(
      command,
    ) ?? [];
  return taskEventsFor(writer ? "wrote" : "asked", { checkpoint: path && fromHere(path) });
}

function taskEventsFor(how: TaskEvent["how"], { checkpoint, session }: Mark): TaskEvent[] {
  return [checkpoint, session && sessionTask(session)].flatMap((task) => (task ? { how, task } : []));
}
