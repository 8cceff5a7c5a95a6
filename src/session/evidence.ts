import { normalise } from "../base/text.js";
import { mayEdit } from "../shell/prefilter.js";
import type { Citation } from "../validator/checkpoint/model.js";
import { maskSecrets } from "../validator/checkpoint/secrets.js";
import { isQuoted, type SessionEvidence } from "../validator/evidence/session.js";
import type { CitedRun } from "./cited-runs.js";
import type { Session } from "./events.js";
import { shortened } from "./summary.js";
import { type SessionSpan, timelineOf } from "./timeline.js";

/**
 * Keeps only the user's words and what bears on `citations`, so memory does not grow with the tools' output. `directory`
 * holds checkpoints. `others` are the task's sessions apart from the caller's, oldest first.
 */
export async function readEvidence(
  caller: Session | undefined,
  citations: Citation[],
  directory: string,
  others: SessionSpan[] = [],
): Promise<SessionEvidence> {
  const own: SessionEvidence["own"] = caller && { changed: new Map(), shellEdits: [] };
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
  const runs = new Map<string, CitedRun>();
  for (const span of spans("run")) runs.set(span, new (await import("./cited-runs.js")).CitedRun(span, directory));

  const sessions = caller ? [...others, { session: caller, from: 0, to: Infinity }] : others;
  for (const { event, session } of timelineOf(sessions)) {
    for (const run of runs.values()) run.see(event, session);
    if (event.type === "user") {
      evidence.messages.push({ text: shortened(event.text), time: event.time, isOwn: session === caller });
      const words = quotes.length > 0 ? normalise(event.text) : "";
      for (const quote of quotes) if (isQuoted(quote, words)) evidence.quotes.add(quote);
    } else if (event.type === "read" || event.type === "changed") {
      const path = session.inProject(event.path);
      if (!path || path.startsWith(`${directory}/`)) continue;
      evidence[event.type].add(path);
      if (event.type === "changed" && session === caller) own?.changed.set(path, event.time ?? Infinity);
    } else if (event.type === "ran" && session === caller && mayEdit(event.command))
      own?.shellEdits.push({ command: event.command.slice(0, 1000), time: event.time ?? Infinity });
  }

  for (const [span, { last }] of runs) {
    // Findings quote the summaries.
    for (const summary of last?.summaries ?? []) summary.text = (await maskSecrets(summary.text)).masked;
    if (last) evidence.runs.set(span, last);
  }
  return evidence;
}
