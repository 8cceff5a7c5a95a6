// What the readers of all hosts share: times, and the live branch of a transcript that was rewound.

import { type Extent, type Json, linesOf, parseRecord } from "../base/records.js";
import type { SessionEvent } from "../session/events.js";

export function timeOf(timestamp: Json): number | undefined {
  return (typeof timestamp === "number" ? timestamp : Date.parse(timestamp)) || undefined;
}

/** Gives each event of a record that record's time. Of a subagent's events, only its tool calls are kept. */
export function* stamped(events: Iterable<SessionEvent>, time?: number, bySubagent = false): Generator<SessionEvent> {
  for (const event of events) {
    event.time ??= time;
    if (!bySubagent) yield event;
    else if (["called", "answered", "ran", "read", "changed"].includes(event.type)) yield { ...event, bySubagent };
  }
}

/**
 * A line's place in a transcript. With no `parent`, it follows the previous line. With null, it starts a new history.
 */
interface Link {
  id?: string;
  parent?: string | null;
  /** The line has nothing that a reader needs, so it is not parsed. */
  isSkipped?: boolean;
}

/** `earlier` has the ids of the lines before. */
export type LinkReader = (line: Buffer, earlier: ReadonlyMap<string, number>) => Link;

/**
 * The records on the path from the first record to the last. A rewind leaves the abandoned turns in the file, so a
 * first pass reads only how the lines are linked. A line whose parent is missing follows the previous line. A line that
 * a resumed session writes again under the same id is read only once.
 */
export function* liveRecords(file: string, linkOf: LinkReader, extent?: Extent): Generator<Json> {
  // The tail of a file moves as the file grows, so both passes share one reading of the ends.
  const ends = extent?.endsOnly ? [...linesOf(file, extent)] : undefined;
  const lineOf = new Map<string, number>();
  const parents: number[] = [];
  const skipped: number[] = [];
  for (const line of ends ?? linesOf(file, extent)) {
    const { id, parent, isSkipped } = linkOf(line, lineOf);
    const [before, isRepeat] = [parents.length - 1, id !== undefined && lineOf.has(id)];
    parents.push(isRepeat ? before : parent === null ? -1 : (lineOf.get(parent ?? "") ?? before));
    if (isRepeat || isSkipped) skipped.push(before + 1);
    if (id) lineOf.set(id, before + 1);
  }
  lineOf.clear();

  const isLive = new Uint8Array(parents.length);
  for (let index = parents.length - 1; index >= 0; index = parents[index] ?? -1) isLive[index] = 1;
  for (const index of skipped) isLive[index] = 0;
  let index = 0;
  for (const line of ends ?? linesOf(file, extent)) {
    const record = isLive[index++] ? parseRecord(line) : undefined;
    if (record) yield record;
  }
}

/** The string that a key has in a line of compact JSON, without parsing the line. */
export function peek(line: Buffer, key: string, where: "indexOf" | "lastIndexOf" = "indexOf"): string | undefined {
  const start = line[where](`"${key}":"`) + key.length + 4;
  return start < key.length + 4 ? undefined : line.toString("latin1", start, line.indexOf(34, start));
}
