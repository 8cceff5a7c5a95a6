// After `/clear`, no host tells the new session which the old one was. So each that may be cleared next leaves a note.

import { listNotes, takeNote, writeNote } from "../base/state.js";
import { findRoot } from "../checkpoint/project.js";

export interface LiveSession {
  host: string;
  cwd: string;
  /** Its transcript or, where the event names none, its id. */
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
 * The transcripts of the sessions that this one may follow. A note from the same process rules out the others. But some
 * hosts start a hook through a shell, so its parent is new each time, and under a daemon all sessions have one parent.
 */
export function clearedBefore(session: LiveSession): (string | undefined)[] {
  const prefix = prefixOf(session);
  const all = listNotes<Pick<LiveSession, "transcript" | "pid">>(prefix);
  const ofProcess = all.filter(({ note }) => note.pid === session.pid);
  const notes = ofProcess.length > 0 ? ofProcess : all;
  // Where several may have been cleared, each note stays for the others' successors.
  if (notes.length === 1 && notes[0]) takeNote(notes[0].key);
  return notes.map(({ note }) => note.transcript);
}
