// When two branches save the same checkpoint, the lines that `save` wrote always conflict. This resolves those
// conflicts.

import { findFence } from "../validator/checkpoint/fence.js";

const LINES = String.raw`(?:(?![<|=>]{7}).*\r?\n)*`;
const MARKER = String.raw`{7}.*\r?\n`;
/** Our side and theirs. Some styles of conflict show the base between them. */
const CONFLICT = new RegExp(
  String.raw`^<${MARKER}(${LINES})(?:\|${MARKER}${LINES})?=${MARKER}(${LINES})>${MARKER}`,
  "m",
);
const WRITTEN_BY_SAVE = /^(?:status|branch|updated):/;
const STATUS = /^status:.*/m;

/** Resolves the conflicts in the front matter, unless the two sides disagree on a key that a person added. */
export function settleFrontMatter(text: string): string {
  const conflict = CONFLICT.exec(text);
  if (!conflict) return text;
  const [whole, ours = "", theirs = ""] = conflict;
  const holds = (side: string, other: string): boolean =>
    other.split("\n").every((line) => WRITTEN_BY_SAVE.test(line) || side.split("\n").includes(line));
  const side = holds(ours, theirs) ? ours : holds(theirs, ours) ? theirs : undefined;
  if (side === undefined) return text;
  // If one side closed the task while the other side kept working, closing the task would hide that work.
  const isActive = /^status: active/m.test(ours + theirs);
  const head = text.slice(0, conflict.index) + (isActive ? side.replace(STATUS, "status: active") : side);
  const settled = head + text.slice(conflict.index + whole.length);
  return head.trimEnd().length < (findFence(settled)?.end ?? 0) ? settleFrontMatter(settled) : text;
}

/** The text with both sides of each conflict and no markers, so that it can be read before anybody has resolved it. */
export function withBothSides(text: string): string {
  const withoutRepeats = (ours: string, theirs: string): string[] =>
    theirs.split(/(?<=\n)/).filter((line) => line.trim() === "" || !ours.split(/(?<=\n)/).includes(line));
  return settleFrontMatter(text).replace(
    new RegExp(CONFLICT, "gm"),
    (_, ours, theirs) => ours + withoutRepeats(ours, theirs).join(""),
  );
}
