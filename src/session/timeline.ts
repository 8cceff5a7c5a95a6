// Puts the events of a task's sessions in order. Each session keeps its own order, and timestamps only merge the
// sessions.

import type { Session, SessionEvent } from "./events.js";

/** A session, and the span of time in which it belonged to the task. */
export interface SessionSpan {
  session: Session;
  from: number;
  to: number;
}

/** An event dated further ahead than this was written before the clock was set back, so it is old. */
const SKEW_MS = 600_000;

/**
 * Reads the sessions one after another, so only one file is open at a time. To get the events in order, the caller must
 * do a stable sort by `time`.
 */
export function* timelineOf(spans: SessionSpan[]): Generator<{ event: SessionEvent; session: Session; time: number }> {
  const future = Date.now() + SKEW_MS;
  for (const { session, from, to } of spans) {
    let latest: number | undefined;
    let time = 0;
    for (const event of session.events) {
      if (event.time !== undefined) latest = Math.max(latest ?? 0, event.time);
      const dated = latest ?? to;
      if ((latest ?? 0) <= future) time = Math.max(time, dated);
      if (dated >= from && dated <= to) yield { event, session, time };
    }
  }
}
