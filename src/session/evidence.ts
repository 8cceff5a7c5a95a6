import { normalise } from "../base/text.js";
import type { Citation } from "../validator/checkpoint/model.js";
import { maskSecrets } from "../validator/checkpoint/secrets.js";
import { isQuoted, type SessionEvidence } from "../validator/evidence/session.js";
import { CitedRun } from "./cited-runs.js";
import { editsIn } from "./commands.js";
import type { Session } from "./events.js";
import { shortened } from "./summary.js";
import { type SessionSpan, timelineOf } from "./timeline.js";

/**
 * Keeps only the user's messages and the events that matter to `citations`, so memory does not grow with the tools'
 * output. `directory` holds the checkpoints. `others` are the task's other sessions, oldest first.
 */
export async function readEvidence(
  caller: Session | undefined,
  citations: Citation[],
  directory: string,
  others: SessionSpan[] = [],
): Promise<SessionEvidence> {
  const own: SessionEvidence["own"] = caller && { changed: new Map() };
  const evidence: SessionEvidence = {
    runs: new Map(),
    quotes: new Set(),
    read: new Set(),
    changed: new Set(),
    messages: [],
    own,
  };
  const spans = (kind: Citation["kind"]): string[] => [
    ...new Set(citations.filter((each) => each.kind === kind).map(({ span }) => span)),
  ];
  const quotes = spans("user");
  const runs = new Map(spans("run").map((span) => [span, new CitedRun(span)]));
  const messages: { time: number; message: SessionEvidence["messages"][number] }[] = [];

  const sessions = caller ? [...others, { session: caller, from: 0, to: Infinity }] : others;
  for (const { event, session, time } of timelineOf(sessions)) {
    const edits = runs.size > 0 || session === caller ? editsIn(event, session, directory) : [];
    for (const run of runs.values()) run.see(event, session, time, edits);
    for (const { path } of edits) if (path && session === caller) own?.changed.set(path, event.time ?? Infinity);
    if (event.type === "user") {
      messages.push({ time, message: { text: shortened(event.text), time: event.time, isOwn: session === caller } });
      const words = quotes.length > 0 ? normalise(event.text) : "";
      for (const quote of quotes) if (isQuoted(quote, words)) evidence.quotes.add(quote);
    } else if (event.type === "read" || event.type === "changed") {
      const path = session.inProject(event.path);
      if (path && !path.startsWith(`${directory}/`)) evidence[event.type].add(path);
    }
  }
  evidence.messages = messages.sort((a, b) => a.time - b.time).map(({ message }) => message);

  for (const [span, run] of runs) {
    const last = run.last();
    // Findings quote the summaries.
    for (const summary of last?.summaries ?? []) summary.text = (await maskSecrets(summary.text)).masked;
    if (last) evidence.runs.set(span, last);
  }
  return evidence;
}
