// After `/clear`, no host tells the new session which session it replaces. So each live session leaves a note.

import { listNotes, takeNote, writeNote } from "../base/state.js";
import { findRoot } from "../checkpoint/project.js";

export interface LiveSession {
  host: string;
  cwd: string;
  /** The session's transcript or, if the event names no transcript, its id. */
  key?: string;
  transcript?: string;
  /** The host's process, as far as the hook can tell. */
  pid: string;
}

function prefixOf({ host, cwd }: LiveSession): string {
  return `open-${host}-${findRoot(cwd)}\n`;
}

export function rememberTranscript(session: LiveSession): void {
  const { key = "", transcript, pid } = session;
  writeNote(prefixOf(session) + key, { transcript, pid });
}

export function forgetTranscript(session: LiveSession): void {
  if (session.key) takeNote(prefixOf(session) + session.key);
}

/**
 * The transcripts of the sessions that this session may have replaced. A note from the same process rules out the other
 * notes. That may not settle it: some hosts start each hook through a new shell, and under a daemon all sessions have
 * the same parent process.
 */
export function clearedBefore(session: LiveSession): (string | undefined)[] {
  const prefix = prefixOf(session);
  const all = listNotes<Pick<LiveSession, "transcript" | "pid">>(prefix);
  const ofProcess = all.filter(({ note }) => note.pid === session.pid);
  const notes = ofProcess.length > 0 ? ofProcess : all;
  // If several sessions may have been cleared, keep their notes for the sessions that replace them.
  if (notes.length === 1 && notes[0]) takeNote(notes[0].key);
  return notes.map(({ note }) => note.transcript);
}
