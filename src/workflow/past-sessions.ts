// Reading the sessions of this work tree, of any host.

import { resolve } from "node:path";
import { entryAt, modified, realPath } from "../base/disk.js";
import { oneLine } from "../base/text.js";
import type { SessionFacts } from "../briefing/pointers.js";
import type { Project } from "../checkpoint/project.js";
import { HOSTS, type StoredFile, storedFiles } from "../hosts/index.js";
import { openSession, sessionsAmong } from "../hosts/transcripts.js";
import { summarise } from "../session/summary.js";

export interface PastSession extends SessionFacts {
  file: string;
  isSubagent?: boolean;
}

/** What is read unasked, so that a session's start stays quick whatever is on disk. */
const MOST_SESSIONS = 32;
const MOST_BYTES = 200 * 2 ** 20;

/** Several questions are put to the same few transcripts. One that has changed is read again. */
const lastRead = new Map<string, PastSession>();

export function readSession({ root, cwd, settings }: Project, name: string): PastSession {
  const file = resolve(cwd, name);
  const time = modified(file);
  const key = [root, settings.directory, file, time, sizeOfFile(file)].join();
  if (!lastRead.has(key)) {
    const session = openSession(root, file);
    const { host, id = "unnamed", isSubagent } = session;
    lastRead.set(key, {
      host,
      id: String(id),
      isSubagent,
      file,
      time,
      summary: summarise(session, settings.directory),
    });
    for (const oldest of [...lastRead.keys()].slice(0, -MOST_SESSIONS)) lastRead.delete(oldest);
  }
  return lastRead.get(key) as PastSession;
}

/** Undefined if there is no such transcript, or it is too large or cannot be read. */
export function tryReadSession(project: Project, file: string | undefined): PastSession | undefined {
  try {
    return file && sizeOfFile(resolve(project.cwd, file)) <= MOST_BYTES ? readSession(project, file) : undefined;
  } catch {
    return undefined;
  }
}

export function readSessionsSince(
  project: Project,
  since: number,
  isQuickScan = false,
): { sessions: PastSession[]; unread: string[] } {
  // File times are coarser than the clock.
  return readSessions(project, storedFiles(project.root, since - 1000, HOSTS, isQuickScan));
}

/** The newest of these that are the project's and that `isWanted`, and a line for each that is too large. */
export function readSessions(
  project: Project,
  files: StoredFile[],
  isWanted: (file: string) => boolean = () => true,
): { sessions: PastSession[]; unread: string[] } {
  const [sessions, unread]: [PastSession[], string[]] = [[], []];
  let [tries, bytes] = [0, 0];
  for (const { file, host, id } of sessionsAmong(project.root, files)) {
    if (++tries > MOST_SESSIONS) break;
    if (bytes + sizeOfFile(file) > MOST_BYTES) {
      unread.push(`- Session ${host} ${oneLine(String(id), 60)} is left out: it is too large to read now.`);
      continue;
    }
    bytes += sizeOfFile(file);
    // One that has only just begun, such as the one being briefed, has nothing to read.
    const session = isWanted(file) ? tryReadSession(project, file) : undefined;
    if (session) sessions.push(session);
  }
  return { sessions, unread: unread.slice(0, 2) };
}

export function sessionWithId(project: Project, id: string): PastSession | undefined {
  // Most hosts name a transcript for its session, so that is tried first.
  const files = storedFiles(project.root, 0).sort((a, b) => Number(b.file.includes(id)) - Number(a.file.includes(id)));
  for (const session of sessionsAmong(project.root, files))
    if (session.id === id) return tryReadSession(project, session.file);
  return undefined;
}

export function isSameFile(a: string | undefined, b: string | undefined): boolean {
  return a !== undefined && b !== undefined && realPath(a) === realPath(b);
}

function sizeOfFile(file: string): number {
  return entryAt("", file)?.size ?? 0;
}
