// What it takes to read one host's transcripts. It is apart from `Host`, so that an idle hook loads none of it.

import type { Extent, Json } from "../base/records.js";
import type { SessionEvent } from "../session/events.js";

/** What a transcript says of itself at its top. */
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
  /** The files that may be the session which is running this process, going by the environment. */
  calling(root: string): string[];
  /** The sessions whose id starts with `id`, including archived and compressed sessions, which are read only by id. */
  findArchived?(id: string): string[];
  /** Makes a file of the newest session, where the store is not made of files. It is slow, so no hook calls it. */
  fetchNewest?(root: string, since: number): string[];
}
