// The one line that the user sees when a session is briefed.

import { count, oneLine } from "../base/text.js";
import { describeAge } from "../base/time.js";
import type { RelatedCheckpoint } from "../checkpoint/branch-relation.js";
import { pointerTo } from "../checkpoint/pointer.js";
import { MAX_COMMITS_LISTED } from "../git/history.js";
import { firstRequest, lastRequest, type SessionRecord } from "../session/summary.js";
import type { Work } from "../task/work.js";
import { firstStepOf, questionsOf } from "../validator/checkpoint/model.js";
import type { Plan } from "./plan.js";
import { agentName } from "./pointers.js";
import { maskedMessage } from "./recap.js";
import type { CheckpointReport } from "./report.js";

/** `others` are the active checkpoints that were not loaded. `passedOver` is a colleague's newer one among them. */
export async function noticeOf(
  { separate, limited }: Plan,
  report?: CheckpointReport,
  others: RelatedCheckpoint[] = [],
  passedOver?: RelatedCheckpoint,
): Promise<string | undefined> {
  const cutOff = separate.find(({ reason }) => reason === "cutOff")?.work;
  const continued = separate.find(({ reason }) => reason === "continue")?.work;
  const sentences = [
    report && describeTask(report),
    limited && `${limited.host} hit a usage limit ${ageOf(limited)}.`,
    cutOff && `Say "go on" to continue here${await subjectOf(cutOff, lastRequest)}`,
    continued && (await describeContinued(continued)),
    passedOver && `A colleague's newer task was not loaded: ${await titleOf(passedOver)}.`,
    await describeOthers(others, report !== undefined),
  ];
  return sentences.filter(Boolean).join(" ") || undefined;
}

/** The task's title and age, a question that waits for the user, and the next step. */
export function describeTask(report: CheckpointReport): string {
  const { pointer, review, commits, commitCount, author, isByColleague, isConflicted } = report;
  // The commit of the checkpoint itself is no news, and `commits` leaves it out. But it lists only the newest.
  const newCommits = commits.length < MAX_COMMITS_LISTED ? commits.length : (commitCount ?? commits.length);
  const facts = [
    `saved ${describeAge(pointer.ageMs)}${isByColleague ? ` by ${author}` : ""}`,
    newCommits > 0 && `${count(newCommits, "commit")} since`,
  ];
  const [question] = questionsOf(review.checkpoint);
  const step = firstStepOf(review.checkpoint);
  const sentences = [
    `${oneLine(pointer.title, 80)} (${facts.filter(Boolean).join(", ")}).`,
    isConflicted && "The checkpoint has a merge conflict.",
    question && `Waiting for you: ${oneLine(question, 120)}`,
    step && `Next: ${oneLine(step.text, 120)}`,
  ];
  return sentences.filter(Boolean).join(" ");
}

async function describeContinued(work: Work): Promise<string> {
  const session = work.sessions.at(-1) as SessionRecord;
  return `Continuing the ${agentName(session.host)} session from ${ageOf(session)}${await subjectOf(work, firstRequest)}`;
}

async function describeOthers(others: RelatedCheckpoint[], isOneLoaded: boolean): Promise<string | undefined> {
  const unmerged = others.filter(({ relation }) => relation !== "merged");
  const [newest] = unmerged;
  if (!newest) return undefined;
  if (isOneLoaded) return `${count(unmerged.length, "other task")} ${unmerged.length === 1 ? "is" : "are"} active.`;
  const branch = newest.relation === "elsewhere" ? ` (branch ${oneLine(newest.frontMatter.branch ?? "", 60)})` : "";
  const more = unmerged.length > 1 ? `, and ${unmerged.length - 1} more` : "";
  return `Active, but not loaded: ${await titleOf(newest)}${branch}${more}. Ask to resume a task to load it.`;
}

async function titleOf(checkpoint: RelatedCheckpoint): Promise<string> {
  return oneLine((await pointerTo(checkpoint)).title, 80);
}

/** The end of a sentence: a request after a colon, or else a full stop. */
async function subjectOf({ summary }: Work, pick: typeof lastRequest): Promise<string> {
  const request = oneLine(await maskedMessage(summary, pick(summary) ?? firstRequest(summary)), 80);
  return request ? `: ${request}` : ".";
}

function ageOf({ time }: SessionRecord): string {
  return describeAge(Date.now() - time);
}
