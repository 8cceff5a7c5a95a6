import { createReadStream } from "node:fs";
import type { SessionEvent } from "../session/evidence.js";

/** Transcripts are internal formats of other programs, so nothing about their shape is taken on trust. */
// biome-ignore lint/suspicious/noExplicitAny: read with optional chaining, and coerced where it is used
export type Json = any;

/** Splits at LF alone: `readline` may also split at U+2028, which JSON leaves unescaped. */
export async function* linesOf(file: string): AsyncGenerator<Buffer> {
  let parts: Buffer[] = [];
  for await (const chunk of createReadStream(file) as AsyncIterable<Buffer>) {
    let start = 0;
    for (let end = chunk.indexOf(10); end >= 0; start = end + 1, end = chunk.indexOf(10, start)) {
      const tail = chunk.subarray(start, end);
      yield parts.length > 0 ? Buffer.concat([...parts, tail]) : tail;
      parts = [];
    }
    parts.push(chunk.subarray(start));
  }
  yield Buffer.concat(parts);
}

/** Undefined for a damaged line, such as the last one of a session that is still being written. */
export function parseRecord(line: Buffer): Json {
  try {
    return JSON.parse(line.toString().trim()) ?? undefined;
  } catch {
    return undefined;
  }
}

export async function* recordsOf(file: string): AsyncGenerator<Json> {
  for await (const line of linesOf(file)) {
    const record = parseRecord(line);
    if (record) yield record;
  }
}

export function listOf(value: Json): Json[] {
  return Array.isArray(value) ? value : [];
}

/** The text of a message's content, be that a string or a list of parts. */
export function textOf(content: Json): string {
  if (typeof content === "string") return content;
  return listOf(content)
    .flatMap((part) => (typeof part?.text === "string" ? [part.text] : []))
    .join("\n");
}

/** Hosts put briefings, skills, files and reminders into user messages, inside tags. None of that is the user's words. */
export function userWords(text: string, tags: string[] = []): SessionEvent {
  const injected = new RegExp(`<(${["handoff-briefing", ...tags].join("|")})[\\s>][\\s\\S]*?(?:</\\1>|$)`, "g");
  return { type: "said", text: text.replace(injected, " ") };
}
