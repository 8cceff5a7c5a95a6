import { statSync } from "node:fs";
import type { SessionEvent } from "../session/evidence.js";
import type { TranscriptReader } from "./host.js";
import { HOSTS } from "./index.js";
import { linesOf, parseRecord } from "./records.js";

const READERS = HOSTS.flatMap(({ transcripts }) => transcripts ?? []);

/** One host may run inside another, and inherit its variables. The session that is calling has just written. */
export function findTranscript(env: NodeJS.ProcessEnv, root: string): string | undefined {
  const written = (file: string): number => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return READERS.flatMap((reader) => reader.locate(env, root)).sort((a, b) => written(b) - written(a))[0];
}

export async function readerOf(file: string): Promise<TranscriptReader | undefined> {
  if (!statSync(file).isFile()) return undefined;
  let lines = 0;
  for await (const line of linesOf(file)) {
    const record = parseRecord(line);
    const reader = typeof record === "object" ? READERS.find(({ recognises }) => recognises(record)) : undefined;
    if (reader || ++lines > 200) return reader;
  }
  return undefined;
}

export async function* readTranscript(file: string): AsyncGenerator<SessionEvent> {
  const reader = await readerOf(file);
  if (!reader) throw new Error("it is not a transcript of a known host");
  yield* reader.events(file);
}
