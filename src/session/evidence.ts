import { wording } from "../base/text.js";
import type { Citation } from "../checkpoint/model.js";
import { maskSecrets } from "../checkpoint/secrets.js";
import { shortened } from "./account.js";
import type { CitedRun, LastRun } from "./cited-runs.js";
import type { Session } from "./events.js";
import { isCode } from "./events.js";

/** What a transcript says about a checkpoint's runs and quotes, by span. */
export interface SessionEvidence {
  runs: Map<string, LastRun>;
  quotes: Set<string>;
  read: Set<string>;
  changed: Set<string>;
  /** The user's words, without long pastes. */
  messages: { text: string; time?: number }[];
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
    changed: new Set(),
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
      evidence[event.type].add(path);
      if (event.type === "changed" && isCode(path)) for (const run of runs.values()) run.edited(path);
    } else for (const run of runs.values()) run.see(event);
  }

  for (const [span, { last }] of runs) {
    // Findings quote the summaries.
    for (const summary of last?.summaries ?? []) summary.text = (await maskSecrets(summary.text)).masked;
    if (last) evidence.runs.set(span, last);
  }
  return evidence;
}
