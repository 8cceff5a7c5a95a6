// Sorts sessions into tasks. session/belonging.ts decides for one session; this tells it what each task names, and
// follows a session that took another over to that one's task.

import { resolve } from "node:path";
import { entryAt, modified, realPath } from "../base/disk.js";
import { folderTime, readCheckpoint } from "../checkpoint/catalog.js";
import type { Known } from "../checkpoint/choose.js";
import { parseFile } from "../checkpoint/entries.js";
import { readLock } from "../checkpoint/locks.js";
import type { Project } from "../checkpoint/project.js";
import { belongingOf, type Names } from "../session/belonging.js";
import { sessionOfTask, sessionTask, type TaskEvent } from "../session/mark.js";
import { between, type Edit, filesEdited, type SessionSummary } from "../session/summary.js";
import { endsWithPath } from "../validator/evidence/paths.js";
import { isSameFile, type PastSession, readSessionsSince, sessionWithId, tryReadSession } from "./past-sessions.js";

/** A stretch of a session that belongs to one task. A session that belongs to no other is a task of its own. */
export interface Stint {
  session: PastSession;
  task: string;
  from: number;
  to: number;
}

const MOST_PREDECESSORS = 8;
const FILE_NAME = /[\p{L}\p{N}_./@-]*[\p{L}\p{N}_]\.[a-z]\w*/gu;

/** The stints of these sessions and of those that they took over from, oldest session first. `pending` is a checkpoint that is about to be written. */
export async function stintsOf(project: Project, given: PastSession[], pending?: string): Promise<Stint[]> {
  const sessions = withPredecessors(project, given);
  const named = new Map<string, string[]>();
  for (const { task } of sessions.flatMap(({ summary }) => summary.taskEvents))
    if (task && !named.has(task)) named.set(task, await filesNamedBy(project, task));

  const stints: Stint[] = [];
  const taskOf = (task: string): string =>
    stints.findLast(({ session }) => session.id === sessionOfTask(task))?.task ?? task;
  const names: Names = (task, edit) => (named.get(taskOf(task)) ?? []).some((name) => isEditOf(edit, name));
  // A first save that was refused has written nothing, and takes a session from no other task.
  const isReal = ({ how, task }: TaskEvent): boolean =>
    how !== "wrote" || task === pending || entryAt(project.root, task) !== undefined;
  for (const session of sessions) {
    for (const { task: own = sessionTask(session.id), was, from, to } of belongingOf(
      { ...session.summary, taskEvents: session.summary.taskEvents.filter(isReal) },
      names,
    )) {
      const task = own === sessionTask(session.id) ? own : taskOf(own);
      const earlier = was && taskOf(was);
      for (const stint of stints) if (stint.task === earlier && sessionOfTask(earlier)) stint.task = task;
      stints.push({ session, task, from, to });
      named.set(task, [...new Set([...(named.get(task) ?? []), ...filesEdited(between(session.summary, from, to))])]);
    }
  }
  return stints;
}

export function isEditOf({ path, command = "" }: Edit, name: string): boolean {
  if (path) return endsWithPath(path, name);
  return (command.match(FILE_NAME) ?? []).some((word) => endsWithPath(word, name) || endsWithPath(name, word));
}

/** A session comes after any that it was told of, even if that one's file was written later. */
function withPredecessors(project: Project, given: PastSession[]): PastSession[] {
  const [seen, ordered] = [new Set<string>(), [] as PastSession[]];
  const visit = (session: PastSession | undefined, depth: number): void => {
    if (!session || seen.has(realPath(session.file))) return;
    seen.add(realPath(session.file));
    const ids = new Set(session.summary.taskEvents.flatMap(({ task }) => sessionOfTask(task) ?? []));
    for (const id of depth < MOST_PREDECESSORS ? ids : [])
      visit(given.find((each) => each.id === id) ?? sessionWithId(project, id), depth + 1);
    ordered.push(session);
  };
  for (const session of given.toSorted((a, b) => a.time - b.time)) visit(session, 0);
  return ordered;
}

/** What a checkpoint names under Progress or Next Steps, and what its lock says that its sessions edited. */
async function filesNamedBy({ root }: Project, task: string): Promise<string[]> {
  if (sessionOfTask(task)) return [];
  const { items } = await parseFile(readCheckpoint(root, task));
  const work = items.filter(({ section = "" }) => /^(?:Done|In Progress|Blocked|Progress|Next Steps)$/.test(section));
  const cited = work.flatMap(({ citations }) => citations.flatMap((each) => (each.kind === "file" ? each.path : [])));
  const mentioned = work.flatMap(({ text }) => text.match(FILE_NAME) ?? []);
  const names = [...cited, ...mentioned].map((name) => name.replace(/^(?:\.{1,2}\/)+/, ""));
  return [...names, ...(readLock(root, task).lock?.changed ?? [])];
}

export async function stintsSince(
  project: Project,
  since: number,
  known: PastSession[] = [],
  pending?: string,
): Promise<Stint[]> {
  return stintsOf(project, [...known, ...readSessionsSince(project, since).sessions], pending);
}

export function lastStintOf(stints: Stint[], { file }: PastSession): Stint {
  return stints.findLast(({ session }) => isSameFile(session.file, file)) as Stint;
}

export function summaryOf({ session, from, to }: Stint, since = 0): SessionSummary {
  return between(session.summary, Math.max(from, since), to);
}

/** What `choose` needs to know of a session. */
export async function knownOf(project: Project, session: PastSession | undefined): Promise<Known> {
  if (!session) return {};
  const stint = lastStintOf(await stintsOf(project, [session]), session);
  const offered = summaryOf(stint).taskEvents.filter(
    ({ how, task }) => (how === "fed" || how === "asked") && !sessionOfTask(task),
  );
  return { isSession: true, own: sessionOfTask(stint.task) ? undefined : stint.task, fed: offered.at(-1)?.task };
}

/**
 * The other sessions of a checkpoint's task since its last save, oldest first. Before the first save, they include those
 * that the caller took over from.
 */
export async function transcriptsOfTask(
  project: Project,
  checkpoint: string,
  savedAt: number,
  transcript?: string,
): Promise<{ file: string; from: number; to: number }[]> {
  const caller = tryReadSession(project, transcript);
  const written = modified(resolve(project.root, checkpoint)) || Date.now();
  const since = Math.min(savedAt || (folderTime(checkpoint) ?? 0), written, Date.now());
  const stints = await stintsSince(project, since, caller ? [caller] : [], checkpoint);
  const callers = caller && !savedAt ? lastStintOf(stints, caller).task : "";
  return stints
    .filter(({ task }) => task === checkpoint || (task === callers && sessionOfTask(task)))
    .filter(({ session }) => !isSameFile(session.file, caller?.file))
    .map(({ session, from, to }) => ({ file: session.file, from, to }));
}
