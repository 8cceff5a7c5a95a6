// What the sessions of a task have said and done, as one summary: all of it, or what followed the checkpoint's last save.

import { normalise } from "../base/text.js";
import { commandResultsOf } from "../session/command-results.js";
import { statedRules } from "../session/stated-rules.js";
import { between, merge, type SessionRecord, type SessionSummary } from "../session/summary.js";
import type { Segment } from "./ledger.js";

export interface Work {
  /** Oldest first. */
  sessions: SessionRecord[];
  summary: SessionSummary;
}

/** A checkpoint's last save that changed its text. */
export interface LastSave {
  path: string;
  /** Whatever another session did after this time is news. */
  time: number;
  /** The times at which a transcript may show that save. Empty if a later save changed nothing. */
  recordedAt: number[];
  /** The text of each of the checkpoint's items. */
  items: string[];
}

/** A transcript has the result of a save within this long. */
export const SAVE_MS = 60_000;

/** Undefined if there are no segments. */
export function workOf(segments: Pick<Segment, "session" | "summary">[]): Work | undefined {
  const sorted = segments.toSorted((a, b) => a.session.time - b.session.time);
  const sessions = [...new Set(sorted.map(({ session }) => session))];
  return segments.length > 0 ? { sessions, summary: merge(sorted.map(({ summary }) => summary)) } : undefined;
}

export function since(segment: Segment, time: number): Segment {
  return { ...segment, summary: between(segment.summary, time) };
}

/** The model's closing words after a save are no news. Nor is a commit, because the briefing lists commits. */
export function hasNews({ summary }: Pick<Segment, "summary">): boolean {
  if (summary.messages.length + summary.edits.length + summary.plans.length > 0) return true;
  const { checks, sideEffects } = commandResultsOf(summary);
  return checks.length > 0 || sideEffects.some(({ kind }) => kind !== "commit");
}

/** The segment that made the save, with the save's time in that transcript and the time at which the segment began. */
export function saverOf(
  segments: Segment[],
  save: LastSave,
): { segment: Segment; at: number; began: number } | undefined {
  const saves = segments.flatMap((segment) => {
    const { taskEvents, messages } = segment.summary;
    const began = Math.min(taskEvents[0]?.time || save.time, messages[0]?.time || save.time);
    return taskEvents
      .filter(({ how, checkpoint }) => how === "saved" && checkpoint === save.path)
      .filter(({ time }) => save.recordedAt.some((at) => time >= at && time < at + SAVE_MS))
      .map(({ time }) => ({ segment, at: time, began }));
  });
  return saves.sort((a, b) => a.at - b.at).at(-1);
}

/** The parts of a task's segments that its checkpoint cannot know of. */
export function newsSinceSave(segments: Segment[], save: LastSave): Segment[] {
  const saver = saverOf(segments, save);
  // In the session that saved, the place in its transcript decides, and not the clock.
  const later = segments.map((segment) => since(segment, segment === saver?.segment ? saver.at : save.time));
  const parallel = saver ? segments.filter(({ session }) => session !== saver.segment.session) : [];
  const unheard = parallel.map((segment) => rulesNotIn(save, segment, saver?.began ?? 0));
  return [...unheard, ...later].filter(hasNews);
}

/**
 * Two sessions may share a task, and the session that saves knows nothing of what the other was told meanwhile. It never
 * heard these rules, so an item that is only similar to one of them is a different rule.
 */
function rulesNotIn({ items, time }: LastSave, segment: Segment, from: number): Segment {
  const saved = new Set(items.map(normalise));
  const messages = between(segment.summary, from, time).messages.filter(({ text }) =>
    statedRules(text).some((rule) => !saved.has(normalise(rule))),
  );
  return { ...segment, summary: { ...between(segment.summary, Infinity), messages } };
}
