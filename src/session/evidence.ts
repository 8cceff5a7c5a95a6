import { wording } from "../base/text.js";
import type { Citation } from "../checkpoint/model.js";
import { maskSecrets } from "../checkpoint/secrets.js";
import { shortened } from "./account.js";
import type { CitedRun, LastRun } from "./cited-runs.js";
import { mayEdit } from "./commands.js";
import type { Session } from "./events.js";
import { isCode } from "./events.js";

/** What a transcript says about a checkpoint's runs and quotes, by span. */
export interface SessionEvidence {
  runs: Map<string, LastRun>;
  quotes: Set<string>;
  read: Set<string>;
  /** With the time of each file's last edit. */
  changed: Map<string, number>;
  /** The shell lines that seem to write files. */
  shellEdits: { command: string; time: number }[];
  /** The user's words, without long pastes. */
  messages: { text: string; time?: number }[];
}

export function hasEdited({ changed, shellEdits }: SessionEvidence, path: string, since: number): boolean {
  const name = path.slice(path.lastIndexOf("/") + 1);
  return (
    (changed.get(path) ?? 0) > since || shellEdits.some(({ command, time }) => time > since && command.includes(name))
  );
}

/** Whether a quote is in a text that `wording` has been applied to. An ellipsis skips words. */
export function isQuoted(quote: string, words: string): boolean {
  const parts = quote.split(/…+|\.{3}/).map(wording);
  return parts.join("") !== "" && parts.every((part) => words.includes(part));
}

/** Keeps only the user's words and what bears on `citations`, so memory does not grow with the tools' output. `directory` holds checkpoints. */
export async function readEvidence(
  session: Session,
  citations: Citation[],
  directory: string,
): Promise<SessionEvidence> {
  const evidence: SessionEvidence = {
    runs: new Map(),
    quotes: new Set(),
    read: new Set(),
    changed: new Map(),
    shellEdits: [],
    messages: [],
  };
  const spans = (kind: Citation["kind"]): string[] => [
    ...new Set(citations.filter((each) => each.kind === kind).map(({ span }) => span)),
  ];
  const quotes = spans("user");
  const runs = new Map<string, CitedRun>();
  for (const span of spans("run")) runs.set(span, new (await import("./cited-runs.js")).CitedRun(span, session));

  for (const event of session.events) {
    if (event.type === "user") {
      evidence.messages.push({ text: shortened(event.text), time: event.time });
      const words = quotes.length > 0 ? wording(event.text) : "";
      for (const quote of quotes) if (isQuoted(quote, words)) evidence.quotes.add(quote);
    } else if (event.type === "read" || event.type === "changed") {
      const path = session.inProject(event.path);
      if (!path || path.startsWith(`${directory}/`)) continue;
      if (event.type === "read") evidence.read.add(path);
      else evidence.changed.set(path, event.time ?? Infinity);
      if (event.type === "changed" && isCode(path)) for (const run of runs.values()) run.edited(path);
    } else {
      if (event.type === "ran" && mayEdit(event.command))
        evidence.shellEdits.push({ command: event.command.slice(0, 1000), time: event.time ?? Infinity });
      for (const run of runs.values()) run.see(event);
    }
  }

  for (const [span, { last }] of runs) {
    // Findings quote the summaries.
    for (const summary of last?.summaries ?? []) summary.text = (await maskSecrets(summary.text)).masked;
    if (last) evidence.runs.set(span, last);
  }
  return evidence;
}
