// What the sessions of one task have said and done: since its checkpoint was saved, or all of it if it has none.

import { resolve } from "node:path";
import { modified } from "../base/disk.js";
import { normalise } from "../base/text.js";
import { sessionPointer } from "../briefing/pointers.js";
import { describeSession, loadCommandResults, type Recap, type RecapOptions, recapOf } from "../briefing/recap.js";
import type { Entry } from "../checkpoint/catalog.js";
import { parseFile } from "../checkpoint/entries.js";
import { readLock } from "../checkpoint/locks.js";
import type { Project } from "../checkpoint/project.js";
import { sessionOfTask, type TaskEvent } from "../session/mark.js";
import { statedRules } from "../session/stated-rules.js";
import { between, merge, type SessionSummary, type Timed } from "../session/summary.js";
import { savedAtOf } from "../validator/checkpoint/model.js";
import { isSameFile, type PastSession, readSessionsSince } from "./past-sessions.js";
import { lastStintOf, type Stint, stintsOf, summaryOf } from "./tasks.js";

export interface Work {
  /** Oldest first. */
  sessions: PastSession[];
  summary: SessionSummary;
}

const DAY_MS = 86_400_000;
/** A transcript has the result of a save within this long. */
const SAVE_MS = 60_000;

/** Undefined if there are no parts. */
export function workOf(parts: [PastSession, SessionSummary][]): Work | undefined {
  const sorted = parts.toSorted(([a], [b]) => a.time - b.time);
  const sessions = [...new Set(sorted.map(([session]) => session))];
  return parts.length > 0 ? { sessions, summary: merge(sorted.map(([, summary]) => summary)) } : undefined;
}

/** Its user may have said no more than "go on", so the sessions that it took over from are included. */
export async function workOfSession(project: Project, session: PastSession, among?: Stint[]): Promise<Work> {
  const stints = among ?? (await stintsOf(project, [session]));
  const { task } = lastStintOf(stints, session);
  return workOf(
    stints.filter((stint) => stint.task === task).map((stint) => [stint.session, summaryOf(stint)]),
  ) as Work;
}

export function recapOfWork(
  { sessions, summary }: Work,
  { about = [], ...options }: RecapOptions = {},
): Promise<Recap> {
  const lines = [...sessions.slice(-3).map(describeSession), ...about];
  return recapOf(summary, { about: options.isUserOnly ? about : lines, id: sessions.at(-1)?.id, ...options });
}

/** The model's closing words after a save are no news, and nor is a commit, which git tells of. */
export async function hasNews(summary: SessionSummary): Promise<boolean> {
  if (summary.messages.length + summary.edits.length + summary.plans.length > 0) return true;
  const { checks, lasting } = await loadCommandResults(summary);
  return checks.length > 0 || lasting.some(({ command }) => !/^git commit/.test(command));
}

/** `known` sessions are read whatever their age. `others` are the lines for sessions that are not known to be the task's. */
export async function workSinceSave(
  project: Project,
  entry: Entry,
  known: PastSession[] = [],
): Promise<{ work?: Work; others: string[] }> {
  const { path, time = 0, frontMatter } = entry;
  // A save that changed nothing has taken in nothing that was said since the one before.
  const written = Date.parse(readLock(project.root, path).lock?.written ?? "");
  // If the clock has stepped back since the save, what followed has earlier times.
  const hasSteppedBack = modified(resolve(project.root, path)) > Date.now() + SAVE_MS;
  // Front matter has only whole seconds.
  const savedAt = hasSteppedBack ? time - DAY_MS : written < time + 1000 ? written : time;
  const isTheSave = (contact: Timed & TaskEvent): boolean =>
    !(written < savedAtOf(frontMatter)) &&
    contact.how === "saved" &&
    contact.task === path &&
    [time, savedAtOf(frontMatter)].some((at) => contact.time >= at && contact.time < at + SAVE_MS);

  const { sessions, unread } = readSessionsSince(project, savedAt);
  const stints = await stintsOf(project, [...known, ...sessions]);
  const own = stints.filter(({ task }) => task === path);
  const saves = own.flatMap((stint) =>
    summaryOf(stint)
      .taskEvents.filter(isTheSave)
      .map(({ time: at }) => ({ stint, at })),
  );
  const save = saves.sort((a, b) => a.at - b.at).at(-1);
  const parts = save ? await rulesUnseenBy(project, entry, save.stint, savedAt) : [];
  for (const stint of own) {
    // In the session that saved, the place in its transcript decides, and not the clock.
    const summary = summaryOf(stint, stint === save?.stint ? save.at : savedAt);
    if (await hasNews(summary)) parts.push([stint.session, summary]);
  }
  const loose = stints.filter((stint) => sessionOfTask(stint.task) && summaryOf(stint, savedAt).edits.length > 0);
  const strangers = loose.filter(({ session }) => !known.some(({ file }) => isSameFile(file, session.file)));
  return {
    work: workOf(parts),
    others: [...strangers.slice(-3).map(({ session }) => sessionPointer(session)), ...unread],
  };
}

/** Two sessions may share a task. The one that saves knows nothing of what the other was told while it worked. */
async function rulesUnseenBy(
  project: Project,
  entry: Entry,
  saver: Stint,
  savedAt: number,
): Promise<[PastSession, SessionSummary][]> {
  const { taskEvents, messages } = summaryOf(saver);
  const since = Math.min(taskEvents[0]?.time || savedAt, messages[0]?.time || savedAt);
  const held = new Set((await parseFile(entry)).items.map(({ text }) => normalise(text)));
  const others = (await stintsOf(project, readSessionsSince(project, since, true).sessions)).filter(
    ({ task, session }) => task === entry.path && !isSameFile(session.file, saver.session.file),
  );
  return others.flatMap((stint): [PastSession, SessionSummary][] => {
    const said = between(summaryOf(stint), since, savedAt).messages;
    // The author never heard these, so an item that is only like one is another rule.
    const omitted = said.filter(({ text }) => statedRules(text).some((rule) => !held.has(normalise(rule))));
    return omitted.length > 0 ? [[stint.session, { ...summaryOf(stint, Infinity), messages: omitted }]] : [];
  });
}
