// Measures how full a running session's context is. This runs after every tool call, so it reads only the transcript's
// end.

import { type Json, parseRecord, tailOf } from "../base/records.js";
import type { ContextUsage } from "../session/threshold.js";

export interface Gauge {
  /** For each marker, the last line that holds it is read. The newest value of each field is used. */
  markers: string[];
  usageIn(record: Json): ContextUsage | undefined;
  /** Marks a compaction. A token count from before a compaction is out of date. */
  compacted: string;
  /** Marks a request that failed, as at a usage limit. */
  failed: string;
  /** Marks a resume. The start hook then reports what followed a failure, so the prompt hook must not repeat it. */
  resumed?: string;
  /** The size of the context window, if the host does not record it. */
  window?: number;
  /** The token count at which the host's settings make it compact a session in `cwd`. */
  compactsAt(window: number, cwd: string): number;
}

const TAIL_BYTES = 2 * 2 ** 20;
const MAX_TRIES = 8;

/** The usage, and the file offsets of the last compaction and the last failed request, if they were recent. */
export type Gauged = ContextUsage & { compactedAt?: number; failedAt?: number };

/** `reported` is the usage that the hook's event reports. */
export function readGauge(gauge: Gauge, transcript: string, reported: ContextUsage = {}, cwd = process.cwd()): Gauged {
  const { tail, offset } = tailOf(transcript, TAIL_BYTES);
  const compaction = tail.lastIndexOf(gauge.compacted);
  const failure = tail.lastIndexOf(gauge.failed);
  const readings = gauge.markers.flatMap((marker) => {
    for (let end = tail.length, tries = 0; end > 0 && tries < MAX_TRIES; tries++) {
      const at = tail.lastIndexOf(marker, end - 1);
      if (at < 0) break;
      end = tail.lastIndexOf(10, at) + 1;
      const lineEnd = tail.indexOf(10, at);
      const usage = gauge.usageIn(parseRecord(tail.subarray(end, lineEnd < 0 ? undefined : lineEnd)) ?? {});
      if (usage) return [{ at, usage: at > compaction ? usage : { ...usage, tokens: undefined } }];
    }
    return [];
  });
  const oldestFirst = [...readings.sort((a, b) => a.at - b.at).map(({ usage }) => usage), reported];
  const known: ContextUsage = Object.fromEntries(
    oldestFirst.flatMap(Object.entries).filter(([, value]) => value != null),
  );
  const window = known.window ?? gauge.window;
  return {
    window,
    compactsAt: window && gauge.compactsAt(window, cwd),
    ...known,
    compactedAt: compaction < 0 ? undefined : offset + compaction,
    failedAt: failure <= (gauge.resumed ? tail.lastIndexOf(gauge.resumed) : -1) ? undefined : offset + failure,
  };
}
