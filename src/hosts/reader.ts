// How to read one host's transcripts. This is separate from `Host`, so that an idle hook loads no reader.

import type { Extent, Json } from "../base/records.js";
import type { SessionEvent } from "../session/events.js";

/** The facts at the top of a transcript. */
export interface Header {
  id?: string;
  /** Where the session began, or the work tree that it has moved to. */
  folder?: string;
  isSubagent?: boolean;
  /** A script started the session, and no person was at its terminal. */
  isHeadless?: boolean;
}

export interface TranscriptReader {
  /** Undefined unless this record, near the top of a file, marks the file as this host's. */
  headerOf(record: Json, file: string): Header | undefined;
  events(file: string, header: Header, extent?: Extent): Iterable<SessionEvent>;
  subagentFiles?(file: string, header: Header): string[];
  /** The possible transcripts of the session that is running this process, according to the environment. */
  calling(root: string): string[];
  /** The sessions whose id starts with `id`, including archived and compressed sessions, which are read only by id. */
  findArchived?(id: string): string[];
  /**
   * Exports the newest session to a file, for a host that keeps sessions in a database. It is slow, so no hook calls
   * it.
   */
  fetchNewest?(root: string, since: number): string[];
}
