// Which of the recent sessions are worth telling of, and how far back a scan must read to know that.

import { DAY_MS, RECENT_MS } from "../base/time.js";
import { saysToContinue } from "../session/requests.js";
import { isDiscussion, lastRequest, type SessionRecord, type SessionSummary } from "../session/summary.js";
import { type Ledger, newestSessionOf, type Segment, type Task } from "./ledger.js";

const MAX_LISTED = 3;

/** It edited a file, made a plan, or was stopped in the middle of its work. */
export function isMoreThanTalk({ edits, plans, hasWorked, ending }: SessionSummary): boolean {
  return edits.length + plans.length > 0 || (hasWorked && ending?.how !== "finished");
}

/** More than a question and its answer. */
export function isSubstantial({ summary }: Pick<SessionRecord, "summary">): boolean {
  return isMoreThanTalk(summary) || isDiscussion(summary);
}

/** Up to three of `tasks`, newest first, and headless sessions last. Later questions never push out the newest work. */
export function recentTasks(tasks: Task[], now: number): Task[] {
  const hasSubject = ({ segments, checkpoint }: Task): boolean =>
    segments.some(
      ({ summary }) =>
        lastRequest(summary) ||
        summary.plans.length > 0 ||
        (summary.hasWorked && (checkpoint || summary.edits.length > 0)),
    );
  const isHeadless = (task: Task): number => Number(task.segments.every(({ session }) => session.isHeadless));
  const eligible = tasks
    .filter((task) => !task.isClosed && hasSubject(task) && now - newestSessionOf(task).time < RECENT_MS)
    .sort((a, b) => isHeadless(a) - isHeadless(b));
  const newestWhere = (holds: (segment: Segment) => boolean): Task | undefined =>
    eligible.find(({ segments }) => segments.some(holds));
  const newestWork = newestWhere(isSubstantial) ?? newestWhere(({ summary }) => summary.hasWorked);
  // A discussion may be the work that matters, or only two questions, so the newest session that did more is kept too.
  const beyondTalk = newestWhere(({ summary, session }) => isMoreThanTalk(summary) && !session.isHeadless);
  const kept = [...new Set([newestWork, beyondTalk, ...eligible])].filter(Boolean).slice(0, MAX_LISTED);
  return eligible.filter((task) => kept.includes(task));
}

/** Takes sessions, newest first, until they can fill the list and no usage limit of the last day can still matter. */
export function takeRecent(sessions: Iterable<SessionRecord>, now: number): void {
  let [separateTasks, hasSeenWork, hasSeenEdit] = [0, false, false];
  for (const session of sessions) {
    const { messages, taskEvents, edits } = session.summary;
    const mayJoinAnother = saysToContinue(messages[0]?.text ?? "") || taskEvents.some(({ how }) => how !== "loaded");
    if (!mayJoinAnother && !session.isHeadless && lastRequest(session.summary)) separateTasks++;
    hasSeenWork ||= !mayJoinAnother && !session.isHeadless && isSubstantial(session);
    hasSeenEdit ||= edits.length > 0;
    if (separateTasks >= MAX_LISTED && hasSeenWork && (hasSeenEdit || now - session.time >= DAY_MS)) return;
  }
}

/** What a bare `recover` means, among sessions that are given newest first. */
export function sessionToRecover({ tasks }: Ledger, sessions: SessionRecord[]): SessionRecord | undefined {
  const newestAt = sessions[0]?.time ?? 0;
  const waiting = new Set(
    tasks.flatMap(({ cutOff, takenOverBy }) => (cutOff && !takenOverBy ? cutOff.session.file : [])),
  );
  const stopped = sessions.filter(({ file, time }) => waiting.has(file) && newestAt - time < DAY_MS);
  const cutOff = stopped.find(({ summary }) => summary.hasWorked) ?? stopped[0];
  return cutOff ?? sessions.find(isSubstantial) ?? sessions[0];
}
