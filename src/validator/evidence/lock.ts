import { digest } from "../../base/digest.js";
import { normalise } from "../../base/text.js";
import type { Checkpoint, Citation, Item } from "../checkpoint/model.js";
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
  /** The text with its links, if it has any. */
  markdown?: string;
  /** It is a bullet under a `Protected:` label. */
  underLabel?: true;
  /** How often it was put back after being retired. When two locks disagree, this shows which lock is newer. */
  revived?: number;
}

/** The files of a `Protected:` pattern at the first save that held it: those of `head`, except where `files` differs. */
export interface Baseline {
  pattern: string;
  head?: string;
  /** Blob ids. Null for a file that was not there. */
  files: Record<string, string | null | undefined>;
  /** Only `files` are compared, and not those of `head`. */
  listedOnly?: true;
  /** How many uncommitted files did not fit. */
  omitted?: number;
}

/** `schemas/lock.schema.json` describes the same shape. */
export interface Lock {
  version: number;
  body: string;
  /** By `contentKey`. */
  content?: string;
  /** When the text last changed. A save that leaves it as it was keeps this. */
  written?: string;
  /** The later timestamp of another checkpoint that was saved earlier. It keeps the order of saves under clock skew. */
  follows?: string;
  /** The checkpoint that `--from` named, and whether that was still active at the time. */
  parent?: string;
  sideTask?: true;
  head?: string;
  files: Record<string, FileState>;
  /** By `itemKey`, then by `spanKey`. */
  done: Record<string, Record<string, Recorded>>;
  /** The start of each Done item, by `itemKey`. */
  titles?: Record<string, string>;
  /** What the cited lines held, by `rangeKey`. */
  ranges?: Record<string, string>;
  constraints: RecordedConstraint[];
  protected?: Baseline[];
  /** The verdicts on quotes outside Done, by `spanKey`. */
  quotes?: Record<string, Verdict>;
  decisions: string[];
  read: string[];
  changed: string[];
}

// Keys are digests because spans may hold absolute paths and command output. They are stored, so a change to what
// goes into them, `normalise` included, is a new lock version.

export function itemKey({ text, citations }: Item): string {
  const targets = citations.flatMap((citation) => (citation.kind === "file" && citation.link ? [citation.span] : []));
  return digest([normalise(text), ...targets].join("\n")).slice(0, 16);
}

export function spanKey(citation: Citation): string {
  const result = citation.kind === "run" ? normalise(citation.result) : "";
  return `${citation.kind}-${digest(`${citation.span}\n${result}`).slice(0, 12)}`;
}

export function rangeKey(path: string, { from, to }: { from: number; to: number }): string {
  return `${path}:${from}-${to}`;
}

/** A digest that stays the same when a formatter restyles the checkpoint. */
export function contentKey({ title, items }: Checkpoint): string {
  const described = items.map(({ section, checked, text, source, citations }) => {
    const spelt = [text, ...new Set(citations.map(({ span }) => span))].join().replace(/\s+/g, "");
    return [section, checked, spelt, source.split("~~").length];
  });
  return digest(JSON.stringify([normalise(title?.text ?? ""), described])).slice(0, 32);
}

export function isSaved(checkpoint: Checkpoint, lock: Lock | undefined): boolean {
  return lock?.body === checkpoint.bodyHash || (lock?.content !== undefined && lock.content === contentKey(checkpoint));
}
