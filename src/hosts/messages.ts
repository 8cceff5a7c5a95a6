// Works out who said what. A host adds its own text to messages with the user's role, and a user also answers through
// tools.

import { type Json, listOf } from "../base/records.js";
import type { SessionEvent } from "../session/events.js";

/** The text of a message's content, which is a string or a list of parts. */
export function contentOf(content: Json): string {
  if (typeof content === "string") return content;
  return listOf(content)
    .flatMap((part) => (typeof part?.text === "string" && !part.thought ? [part.text] : []))
    .join("\n");
}

/** The text of a user's message, with a mark if an image came with it. An image that a tool returned is not the user's. */
export function promptOf(content: Json): string {
  const [text, parts] = [contentOf(content), listOf(content)];
  const hasImage = parts.some((part) => /image/i.test(part?.mimeType ?? part?.inlineData?.mimeType ?? part?.type));
  const isResult = parts.some((part) => part?.type === "tool_result" || part?.functionResponse);
  return hasImage && !isResult && !/\[image/i.test(text) ? `${text}\n[image]`.trim() : text;
}

/**
 * A pattern for the text that a host puts between these tags, and for our own text. People also mention tags in their
 * messages, so a block counts only if it is closed, and a mentioned tag must not be paired with the end of a later
 * block.
 */
export function injected(...tags: string[]): RegExp {
  const names = ["handoff-briefing", "handoff-prompt", "system[-_](?:reminder|instructions?)", ...tags].join("|");
  const fromLineStart = `^<(${names})[\\s>](?:(?!^<\\1[\\s>])[^])*?</\\1>`;
  const inLine = `(?<!\`)<(${names})[\\s>](?:(?!<\\2[\\s>])[^])*?</\\2>`;
  const oursCutShort = "(?:<handoff-(?:briefing|prompt)>\\n|^\\[handoff-pack: this message is generated)[^]*";
  return new RegExp([fromLineStart, inLine, oursCutShort].join("|"), "gm");
}

/**
 * A program that launches an agent may put its own instructions above the prompt, in a tag such as `<system>` or
 * `<workspace_context>`. People use tags too, but plain ones such as `<context>`, or those named for the user or the task.
 */
const LAUNCHER_BLOCKS =
  /^(?:<(?!user|my|task|project|additional)(system|[a-z][\w-]*[-_](?:instructions?|context|prompt|preamble|system))(?: [^>\n]*)?>[\s\S]*?<\/\1>\s*)+/i;

/** The events of a message with the user's role: any briefing in it, and the words that the user typed. */
export function* fromUser(text: string, tags: RegExp, question?: string): Generator<SessionEvent> {
  const typed = text.replace(tags, " ").trim();
  // A block with nothing after it is the prompt itself.
  const words = typed.replace(LAUNCHER_BLOCKS, "") || typed;
  if (words !== text.trim()) yield* fromHook(text);
  if (words) yield { type: "user", text: words, question };
}

export function* fromHook(text: string): Generator<SessionEvent> {
  if (text) yield { type: "injected", text };
}

/** A host gives the model many texts. Only a text that holds our briefing or our prompt matters. */
export function* ifOurs(text: string): Generator<SessionEvent> {
  if (/handoff-(?:briefing|prompt)/.test(text)) yield* fromHook(text);
}

export function* fromModel(text: string): Generator<SessionEvent> {
  if (text.trim()) yield { type: "note", text };
}

const OURS = injected();
const CHOICE_KEYS = ["answer", "answers", "labels", "selected", "selectedOptions", "label", "values", "value"];
const TYPED_KEYS = ["custom", "customInput", "comment", "notes"];

/** What the user chose or typed in a question tool. `answers` is a list, or is keyed by each question's id or text. */
export function* fromAnswers(questions: Json, answers: Json): Generator<SessionEvent> {
  for (const [key, answer] of Object.entries<Json>(typeof answers === "object" ? { ...answers } : {})) {
    const asked = listOf(questions).find((each) => each?.id === (answer?.id ?? key)) ?? listOf(questions)[Number(key)];
    const question = answer?.question ?? asked?.question ?? asked?.prompt ?? key;
    yield* fromUser([...new Set(wordsOf(answer))].join("\n"), OURS, String(question));
  }
}

function wordsOf(answer: Json): string[] {
  if (!answer || typeof answer !== "object") return typeof answer === "string" ? [answer.trim()] : [];
  if (Array.isArray(answer)) return answer.flatMap(wordsOf);
  const choice = CHOICE_KEYS.map((key) => answer[key]).find(Boolean);
  return wordsOf([choice, ...TYPED_KEYS.map((key) => answer[key])]);
}
