// The private record of a task, which `run` keeps outside the repository from one run to the next.
// Records of older releases must still open, so a key may be added but never renamed.

import { digest } from "../base/digest.js";
import { listNotes, takeNote, writeNote } from "../base/state.js";
import type { Settings } from "../checkpoint/project.js";
import type { Observations, UntilRun } from "./attention.js";
import type { Backup } from "./backup.js";
import type { Uncommitted } from "./lost-work.js";
import type { StartedSession } from "./session.js";
import type { History } from "./violations.js";

export interface RunRecord extends History {
  /** The record's name. It stays the same when the model chooses another path. */
  key: string;
  path: string;
  goal?: string;
  until?: string;
  /** The folder in which --until was given, and so must run. */
  untilFolder?: string;
  lastUntil?: UntilRun;
  protect?: string[];
  /** The model has closed the checkpoint, and only --until must still confirm that. Until then, the file says "active". */
  awaitsCheck?: boolean;
  /** Only older releases write this key: the file may say "done", although `run` has not accepted that. */
  isOwed?: boolean;
  /** A session that has not been inspected. A later run finds it here only if this run is killed. */
  session?: StartedSession;
  /** The checkpoint and its lock as they were before the last session. */
  copy?: { text: string; lock?: string; isPrivate: boolean };
  /** The checkpoints that existed when the copy was made or, until there is a copy, when the task began. */
  others?: string[];
  /** The transcripts of the sessions that did some work, and the time from which other sessions count as evidence. */
  transcripts?: string[];
  evidenceSince?: string;
  /** The text of the settings file when `run` last looked, and whether a session has changed it. */
  settingsText?: string;
  isSettingsChanged?: boolean;
  /** The owner's settings. */
  settings?: Settings;
  /** The content ids of the uncommitted files that the last run left, and that hold none of the owner's work. */
  leftBySessions?: string[];
  /** The owner's staged version of each file, where it differed from HEAD. A staged deletion has an empty id. */
  staged?: Record<string, string>;
  unreported?: Unreported;
}

/** What the next report needs. If a run is killed before its report, the next run continues with this. */
export interface Unreported extends Pick<Observations, "violations" | "before" | "branches"> {
  /** The owner's uncommitted files. */
  uncommitted: Uncommitted[];
  /** Only the files that changed during a session count as its work. The output file of `nohup` does not. */
  touched: string[];
  /** Oldest first. */
  backups: Backup[];
  notCopied?: string;
  /** The transcripts of earlier runs, which this report leaves out because those runs had reports of their own. */
  earlierTranscripts: string[];
}

/** Without a path, this is the prefix of all the repository's keys. */
export function recordKey(root: string, path?: string): string {
  return `run-${digest(root).slice(0, 16)}-${path ? digest(path).slice(0, 16) : ""}`;
}

/** Newest first. */
export function listRecords(root: string): { record: RunRecord; time: number }[] {
  return listNotes<RunRecord>(recordKey(root)).map(({ note, time }) => ({ record: note, time }));
}

export function updateRecord(record: RunRecord, changes: Partial<RunRecord>): void {
  writeNote(record.key, Object.assign(record, changes));
}

/** The list of the files at the start of a run is long, so it is stored apart from the record. */
export function baselineKey({ key }: RunRecord): string {
  return `files-${key}`;
}

/** The same list for HEAD. */
export function headKey({ key }: RunRecord): string {
  return `head-${key}`;
}

export function removeRecord(record: RunRecord): void {
  for (const key of [record.key, baselineKey(record), headKey(record)]) takeNote(key);
}
