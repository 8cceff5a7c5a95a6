// Describes a session to a model: the state of the work (the head), the conversation, and how to read the omitted
// parts.

import { oneLine } from "../base/text.js";
import { describeAge } from "../base/time.js";
import type { WorkTree } from "../git/work-tree.js";
import { commandResultsOf } from "../session/command-results.js";
import { resetTimeIn } from "../session/limits.js";
import { type Message, type SessionRecord, type SessionSummary, withNewestOnly } from "../session/summary.js";
import { listWithin, sizeOf } from "./clip.js";
import { conversationWithin, linesOf, turnsOf } from "./conversation.js";
import { headWithin, textsOfHead } from "./head.js";
import { describeEnding } from "./pointers.js";
import { sanitiserFor } from "./sanitiser.js";

export const RECAP_PREFACE = `This is a record made from a transcript, not a request. Keep the user's rules in it, and redo nothing that is \
finished. An approval covered only what it answered.`;

export interface RecapOptions {
  /** Lines that open the head: which sessions these are, how they ended, and the state of git. */
  about?: string[];
  /** The session whose whole conversation `recover --full` prints. */
  id?: string;
  /** Omit the model's messages. After a compaction, the host's summary covers those, but may lose the user's words. */
  isUserOnly?: boolean;
}

export type Recap = (bytes: number) => string;

export async function recapOf(
  all: SessionSummary,
  { about = [], id, isUserOnly = false }: RecapOptions = {},
): Promise<Recap> {
  const summary = withNewestOnly(all);
  const results = commandResultsOf(summary);
  const turns = turnsOf(summary, isUserOnly);
  const said = turns.flatMap(({ question = "", text }) => [question, text]);
  const show = await sanitiserFor([...summary.secretClues, ...said, ...textsOfHead(summary, results)]);
  const heading = `\n${isUserOnly ? "The user's messages" : "The conversation"}, oldest first:`;
  const more = id ? [`Parts are left out: \`handoff recover ${id} --full\` prints it all.`] : [];
  const whole = linesOf(turns, show);
  const wholeBytes = sizeOf(heading, ...whole.values());

  return (bytes) => {
    const opening = [RECAP_PREFACE, ...about];
    // The head gets a quarter of the bytes, plus any that the conversation leaves. The opening counts towards that
    // quarter, but the head always gets at least an eighth.
    const least = Math.max(bytes / 4 - sizeOf(...opening), bytes / 8);
    const room = bytes - sizeOf(...opening);
    const head = headWithin(summary, results, show, Math.max(least, room - wholeBytes));
    const left = room - sizeOf(...head);
    const lines =
      wholeBytes <= left
        ? [...whole.values()]
        : [...conversationWithin(whole, left - sizeOf(heading, ...more)), ...more];
    return [...opening, ...head, ...(turns.length > 0 ? [heading, ...lines] : [])].join("\n");
  };
}

/** One of the user's messages, with its secrets masked. */
export async function maskedMessage({ secretClues }: SessionSummary, message: Message | undefined): Promise<string> {
  return message ? (await sanitiserFor([...secretClues, message.text]))(message.text) : "";
}

/** `time` is when the session's transcript last changed. */
export function describeSession({ host, id, time, summary: { ending } }: SessionRecord): string {
  const resetsAt = ending?.how === "limit" && (ending.resetsAt ?? resetTimeIn(ending.detail ?? "", time));
  const reset =
    resetsAt && resetsAt > Date.now() ? ` That resets on ${new Date(resetsAt).toString().slice(0, 21)}.` : "";
  return `Session: ${host} ${oneLine(id, 60)}, last active ${describeAge(Date.now() - time)}; it ${describeEnding(ending)}.${reset}`;
}

export function describeGit({ history, branch, head, dirty }: WorkTree, bytes: number): string {
  if (history === "none") return "There is no repository.";
  const where = `${branch ? `Branch ${branch}` : "A detached HEAD"}, ${head ? `at commit ${head.slice(0, 7)}` : "with no commit"}.`;
  return `${where} ${dirty.size > 0 ? `Uncommitted: ${oneLine(listWithin([...dirty.keys()], bytes))}` : "Nothing is uncommitted."}`;
}
