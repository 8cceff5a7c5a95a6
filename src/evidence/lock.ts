import { digest } from "../base/digest.js";
import { wording } from "../base/text.js";
import type { Citation, Item } from "../checkpoint/model.js";
import type { FileState } from "./facts.js";

export const LOCK_VERSION = 1;

export type Verdict =
  "found" | "observed" | "attested" | "unobserved" | "outdated" | "contradicted" | "not-found" | "unverifiable";

export interface Recorded {
  verdict: Verdict;
  /** The file that the span resolved to. */
  path?: string;
}

export interface RecordedConstraint {
  text: string;
  /** The reason given when it was struck through. */
  retired?: string;
  /** The weakest verdict among the user's words that it quotes. */
  quote?: Verdict;
}

/** `schemas/lock.schema.json` describes the same shape. */
export interface Lock {
  version: number;
  body: string;
  head?: string;
  files: Record<string, FileState>;
  /** By `itemKey`, then by `spanKey`. */
  done: Record<string, Record<string, Recorded>>;
  constraints: RecordedConstraint[];
  /** The verdicts on quotes outside Done, by `spanKey`. */
  quotes?: Record<string, Verdict>;
  decisions: string[];
  read: string[];
  changed: string[];
}

// Keys are digests because spans may hold absolute paths and command output. They are stored, so a change to what
// goes into them, `wording` included, is a new lock version.

export function itemKey({ text, citations }: Item): string {
  const targets = citations.flatMap((citation) => (citation.kind === "file" && citation.link ? [citation.span] : []));
  return digest([wording(text), ...targets].join("\n")).slice(0, 16);
}

export function spanKey(citation: Citation): string {
  const result = citation.kind === "run" ? wording(citation.result) : "";
  return `${citation.kind}-${digest(`${citation.span}\n${result}`).slice(0, 12)}`;
}
