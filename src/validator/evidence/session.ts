// What the transcripts of a task show, as the validator takes it. src/session reads it from the events.

import { normalise } from "../../base/text.js";

export interface RunnerSummary {
  text: string;
  /** Where it ends in the output. */
  end: number;
  ok: boolean;
  /** `whole` is each number that may fairly be given for a run with no failure, such as the total with skipped tests. */
  counts?: { passed: number; failed: number; whole: number[] };
}

export interface RunOutcome {
  result: "passed" | "failed" | "unknown" | "skipped";
  /** The summaries that only this command could have printed. */
  summaries: RunnerSummary[];
  /** Why the result is unknown. */
  doubt?: "unfinished" | "piped" | "no-exit-code" | "wrapped" | "different";
}

export interface LastRun extends RunOutcome {
  /** Where it ran, from the project's root. */
  folder?: string;
  /** A source file that was edited after it began. */
  outdatedBy?: string;
  /** An earlier run failed, so a report of a failure may be about that run. */
  failedBefore?: boolean;
  /** When it ran. For a command that kept failing, when it first failed. */
  since?: number;
}

/** What the transcripts say about a checkpoint's runs and quotes, by span. */
export interface SessionEvidence {
  runs: Map<string, LastRun>;
  quotes: Set<string>;
  read: Set<string>;
  changed: Set<string>;
  /** The user's words, without long pastes. */
  messages: { text: string; time?: number; isOwn: boolean }[];
  /** Absent when the caller has no transcript. What was not seen may then have happened all the same. */
  own?: {
    /** The files that the caller edited, with a tool or through the shell, and the time of each file's last edit. */
    changed: Map<string, number>;
  };
}

/** True if the calling session edited `path` after `since`. */
export function hasEdited({ own }: SessionEvidence, path: string, since: number): boolean {
  return (own?.changed.get(path) ?? 0) > since;
}

/** Whether a quote is in a text that `normalise` has been applied to. An ellipsis skips words. */
export function isQuoted(quote: string, words: string): boolean {
  const parts = quote.split(/…+|\.{3}/).map(normalise);
  return parts.join("") !== "" && parts.every((part) => words.includes(part));
}
