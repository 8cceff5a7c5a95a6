// What the user and the model said to each other, in time order and within a number of bytes.

import { oneLine } from "../base/text.js";
import { isRealRequest } from "../session/requests.js";
import { statedRules } from "../session/stated-rules.js";
import type { Message, SessionSummary } from "../session/summary.js";
import { clip, clipAround, fairShare, sizeOf } from "./clip.js";
import type { Sanitise } from "./sanitiser.js";

export const SPEAKERS = {
  user: "User",
  model: "Model",
  plan: "Approved plan",
  summary: "The model's summary of what came before",
};

export interface Said {
  speaker: string;
  text: string;
  question?: string;
  /** How often the text was said. It is shown once, at the last time. */
  times?: number;
}

/** `answers` is the whole message of the model's from which the question of a short answer was taken. */
type Reply = Message & { answers?: string };
type Turn = Said & Reply;

/** No recap has room for more of the model's words than this. */
const MAX_MODEL_BYTES = 150_000;
/** A message is not cut below a few sentences. */
const LEAST_BYTES = 300;
const SHORT_REQUEST_BYTES = 160;
/**
 * This many of each speaker's newest messages are preferred whatever their wording, because they show the current
 * state.
 */
const NEWEST = 3;
/** A reply such as "yes", "B" or "let's do that". */
const BARE_ANSWER =
  /^(?:(?:(?:y(?:es|ep|eah)|no|sure|ok(?:ay)?|please|let['’]?s|do|it|that|this|go ahead|\w)\b|[好是的不行]|可以)[\s\p{P}]*){1,6}$/iu;
/** Words with which a user states a preference or corrects the model. */
const PREFERENCE = /\b(?:want|prefer|keep|only|instead|rather|no|not)\b|希望|想要|保留|改[成用]|不是/i;
/** A sentence that only says what the model will do next. */
const LEAD_IN =
  /^(?:(?:good|great|perfect|excellent|ok(?:ay)?|now|next|first)[,.!]? )*(?:let me|let['’]s|now (?!I (?:have|see|under))|I(?:['’]ll|['’]m| will| need to) |(?:still )?(?:check|look|runn|read|search|try|work|wait|verify|continu)ing|现在|让我|正在|我来|继续)|[:：]$/i;
const GIVES_REASON = /\b(?:because|since)\b|因为/i;

export function turnsOf({ messages, notes, plans, summaries }: SessionSummary, isUserOnly: boolean): Turn[] {
  const folded = (speaker: string, all: Reply[]): Turn[] => {
    const turns = new Map<string, Turn>();
    for (const message of all) {
      const key = `${message.answers ?? message.question}\n${message.text.trim()}`;
      const times = (turns.get(key)?.times ?? 0) + 1;
      turns.delete(key);
      turns.set(key, { ...message, speaker, times });
    }
    return [...turns.values()];
  };
  const users = folded(SPEAKERS.user, withQuestions(messages, notes));
  if (isUserOnly) return users;
  let room = MAX_MODEL_BYTES;
  const newest = folded(SPEAKERS.model, notes)
    .reverse()
    .filter(({ text }) => {
      room -= Math.min(text.length, 4000);
      return room > 0;
    });
  return [...users, ...newest, ...folded(SPEAKERS.plan, plans), ...folded(SPEAKERS.summary, summaries)].sort(
    (a, b) => a.time - b.time,
  );
}

/**
 * "Yes" means nothing alone, so it is paired with the line of the model's message that it answers. So is any other
 * short answer that was given more than once, which would otherwise be shown only once.
 */
function withQuestions(messages: Message[], notes: Message[]): Reply[] {
  const short = messages.map(({ text }) => text.trim()).filter((text) => sizeOf(text) <= SHORT_REQUEST_BYTES);
  const repeated = new Set(short.filter((text, index) => short.indexOf(text) < index));
  return messages.map((message, index) => {
    const isBare = BARE_ANSWER.test(message.text.replace(/\bthank(?:s| you)\b/i, ""));
    if (message.question || !(isBare || repeated.has(message.text.trim()))) return message;
    const asked = notes.findLast(({ time }) => time < message.time && time > (messages[index - 1]?.time ?? 0));
    const lines = asked?.text.trim().split(/\n+/) ?? [];
    const questions = lines.slice(-5).flatMap((line) => /^.*(?:\?(?=[\s*]|$)|？)/.exec(line) ?? []);
    const question = questions.at(-1) ?? (isBare ? lines.at(-1) : undefined);
    return question ? { ...message, question, answers: asked?.text } : message;
  });
}

export function lineOf({ speaker, text, question, times = 1 }: Said, show: Sanitise): string {
  const who = question ? `Asked "${clip(oneLine(show(question)), 300, 0.3)}", the user answered` : speaker;
  return `- ${who}${times > 1 ? ` (${times} times)` : ""}: ${show(text)}`;
}

type Lines = Map<Turn, string>;

/** Removes padding, which makes up most of a text pasted from a terminal, and of a table's borders. */
export function linesOf(turns: Turn[], show: Sanitise): Lines {
  const unpadded = (line: string): string => line.replace(/(?<! ) +$/gm, "").replace(/(?<=\S)([ ─-])\1{3,}/g, "$1$1$1");
  return new Map(turns.map((turn) => [turn, unpadded(lineOf(turn, show))]));
}

/** The turns of each kind, with the most useful first. */
type Ranked = Record<"users" | "models" | "documents", Turn[]>;

export function conversationWithin(whole: Lines, bytes: number): string[] {
  const turns = [...whole.keys()];
  const users = turns.filter(({ speaker }) => speaker === SPEAKERS.user);
  const models = turns.filter(({ speaker }) => speaker === SPEAKERS.model);
  const ranked = {
    users: [...new Set(rankUsers(users))],
    models: [...new Set(rankModels(models, users))],
    documents: turns.filter(({ speaker }) => speaker !== SPEAKERS.user && speaker !== SPEAKERS.model),
  };
  const trimmed = new Map(whole);
  for (const turn of ranked.models.slice(NEWEST)) trimmed.set(turn, withoutLeadIn(whole.get(turn) as string));
  // The "[3 left out]" lines need room too, and their number depends on which turns are kept.
  for (let room = bytes; ; ) {
    const lines = withGaps(turns, select(trimmed, ranked, room));
    const excess = sizeOf(...lines) - bytes;
    if (excess <= 0 || room <= 0) return lines;
    room -= Math.max(excess, 20);
  }
}

/** The user gets up to half. The plan and the summary share the rest evenly with the model. Unused room goes to the others. */
function select(whole: Lines, { users, models, documents }: Ranked, bytes: number): Lines {
  const sizesOf = (some: Turn[]): number[] => some.map((turn) => sizeOf(whole.get(turn) as string));
  const need = (some: Turn[], most = Infinity): number =>
    sizesOf(some).reduce((sum, size) => sum + Math.min(size, most), 0);

  const forModel = need(models, bytes / 6);
  const forOthers = bytes - Math.min(need(users), bytes / 2);
  const forDocuments = Math.min(need(documents), Math.max(forOthers / 2, bytes - forModel - need(users)));
  const forUser = Math.max(bytes / 2, bytes - forModel - forDocuments);
  const kept: Lines = new Map();
  /** Each turn gets an equal share, but at least `least` bytes. The two that rank highest get at least `first` bytes. */
  const take = (
    ranked: Turn[],
    room: number,
    first: number,
    least: number,
    findImportant?: (text: string) => string[],
  ): void => {
    const share = Math.max(Math.min(least, room / 3), fairShare(sizesOf(ranked), room));
    let left = room;
    for (const [rank, turn] of ranked.entries()) {
      const line = whole.get(turn) as string;
      const most = Math.min(Math.max(share, rank < 2 ? first : 0), left);
      if (most < Math.min(sizeOf(line), LEAST_BYTES, share)) continue;
      kept.set(turn, clipAround(line, most - 1, findImportant));
      left -= sizeOf(kept.get(turn) as string);
    }
  };
  take(users, forUser, forUser / 4, LEAST_BYTES);
  take(documents, forDocuments, 0, 0, numberedLines);
  take(models, bytes - sizeOf(...kept.values()), bytes / 6, bytes / 6, numberedLines);
  return kept;
}

/** The first and the newest messages, then the rules, then the preferences, then the rest. "Go on" comes last. */
function rankUsers(users: Turn[]): Turn[] {
  const real = users.filter(({ text, question }) => question || isRealRequest(text)).reverse();
  const rules = real.filter(({ text }) => statedRules(text).length > 0);
  const requests = real.filter(({ text, answers }) => !answers && !BARE_ANSWER.test(text));
  const preferences = requests.filter(({ text }) => text.length < LEAST_BYTES && PREFERENCE.test(text));
  return [
    ...real.slice(0, 1),
    ...real.slice(-1),
    ...real.slice(0, NEWEST),
    ...rules,
    ...preferences,
    ...requests,
    ...users.toReversed(),
  ];
}

/** The newest first, without lead-ins and repeats. A short request, such as "do 1 and 2", needs the message that it answers. */
function rankModels(models: Turn[], users: Turn[]): Turn[] {
  const request = users.findLast(({ text, question }) => question || isRealRequest(text));
  const answered =
    request && sizeOf(request.text) <= SHORT_REQUEST_BYTES ? models.filter(({ time }) => time < request.time) : [];
  const shapes = new Set<string>();
  const informative = models
    .toReversed()
    .filter(({ text, times = 1 }) => !(text.length < 120 && times > 1) && withoutLeadIn(text).length > 15);
  // A message that differs from a newer one only in its numbers gets whatever room is left.
  const distinct = informative.filter(({ text }) => {
    const shape = text.replace(/\d+/g, "");
    return !shapes.has(shape) && shapes.add(shape);
  });
  return [...models.slice(-1), ...answered.slice(-1), ...distinct, ...informative];
}

/** A message without the sentences at its end that only announce the next step. */
function withoutLeadIn(text: string): string {
  const sentences = text.trim().split(/(?<=[.!?]\**\s|[。！？\n])/);
  const isLeadIn = (sentence: string): boolean =>
    sentence.length < 200 && LEAD_IN.test(sentence.trim()) && !GIVES_REASON.test(sentence);
  return sentences
    .slice(0, sentences.findLastIndex((each) => each.trim() && !isLeadIn(each)) + 1)
    .join("")
    .trim();
}

function numberedLines(text: string): string[] {
  return (text.match(/^[ \t#*]*(?:\d+|[A-D])[.)、].*/gm) ?? []).map((line) =>
    oneLine(line).replace(/^(.{100}).+/u, "$1"),
  );
}

function withGaps(turns: Turn[], kept: Lines): string[] {
  let gap = 0;
  return turns.flatMap((turn, index) => {
    gap = kept.has(turn) ? 0 : gap + 1;
    if (gap === 0) return kept.get(turn) as string;
    const next = turns[index + 1];
    return next && !kept.has(next) ? [] : `[${gap} left out]`;
  });
}
