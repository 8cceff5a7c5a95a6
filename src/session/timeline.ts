// Places the events of a task's sessions in time. Within a session its own order holds; clocks only interleave sessions.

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
 * Reads one session after another, so only one file is open at a time. A stable sort by `time` puts whatever the caller
 * keeps of the events in order.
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
