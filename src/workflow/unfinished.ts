// The sessions here that did not finish, and whether anybody has taken them over.

import { linesOf } from "../base/records.js";
import type { Project } from "../checkpoint/project.js";
import { HOSTS, type StoredFile, storedFiles } from "../hosts/index.js";
import { sessionOfTask, tracesOf } from "../session/mark.js";
import { lastRequest } from "../session/summary.js";
import { isSameFile, type PastSession, readSessions } from "./past-sessions.js";
import { type Work, workOfSession } from "./task-work.js";
import { lastStintOf, stintsOf, stintsSince, summaryOf } from "./tasks.js";

const RECAP_MS = 86_400_000;
const MOST_READ = 8;
const MOST_POINTERS = 3;

/** Newest first. One that never got further than "go on" has nothing to tell. */
export function readUnfinished(project: Project, files: StoredFile[]): PastSession[] {
  const { sessions } = readSessions(project, files.slice(0, MOST_READ));
  return sessions.filter(
    ({ summary }) => summary.ending?.how !== "finished" && (summary.hasWorked || lastRequest(summary)),
  );
}

/** The work that a usage limit cut off within a day, unless a later session has edited a file. */
export async function cutOffWork(
  project: Project,
  unfinished: PastSession[],
): Promise<{ task: string; work: Work; endedAt: number } | undefined> {
  const limited = unfinished.filter(
    ({ summary, time }) => summary.ending?.how === "limit" && Date.now() - time < RECAP_MS,
  );
  // One that was turned away at its first request must not hide the one that was at work.
  for (const session of new Set([limited.find(({ summary }) => summary.hasWorked), limited[0]])) {
    if (!session) continue;
    const endedAt = Math.min(session.time, session.summary.failedAt || Infinity);
    const stints = await stintsSince(project, endedAt, [session]);
    if (
      stints.some(
        (stint) =>
          !isSameFile(stint.session.file, session.file) &&
          stint.session.time >= endedAt &&
          summaryOf(stint, endedAt).edits.length > 0,
      )
    )
      continue;
    return { task: lastStintOf(stints, session).task, work: await workOfSession(project, session, stints), endedAt };
  }
  return undefined;
}

/** Those that belong to no checkpoint, and that no later session has taken over. */
export async function leftBehind(project: Project, sessions: PastSession[]): Promise<PastSession[]> {
  const alone = await stintsOf(project, sessions);
  const unfinished = sessions.filter((session) => sessionOfTask(lastStintOf(alone, session).task));
  if (unfinished.length === 0) return [];
  // A search of bytes is quick, and spares parsing a week of sessions.
  const traces = unfinished.flatMap(({ id }) => tracesOf(id));
  const later = storedFiles(project.root, Math.min(...unfinished.map(({ time }) => time)), HOSTS, true);
  const stints = await stintsOf(project, [
    ...sessions,
    ...readSessions(project, later, (file) => holdsAny(file, traces)).sessions,
  ]);
  const isLeft = (session: PastSession): boolean => {
    const stint = lastStintOf(stints, session);
    const successors = stints.slice(stints.indexOf(stint) + 1).filter(({ task }) => task === stint.task);
    return sessionOfTask(stint.task) !== undefined && !successors.some((each) => each.session.summary.hasWorked);
  };
  return unfinished.filter(isLeft).slice(0, MOST_POINTERS);
}

function holdsAny(file: string, texts: string[]): boolean {
  try {
    for (const line of linesOf(file))
      if (line.includes("handoff-briefing") && texts.some((text) => line.includes(text))) return true;
  } catch {
    // It has gone, or may not be read.
  }
  return false;
}
