// Reads the lines that a citation names, and finds them again after an edit has moved them.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../base/digest.js";
import { isReadable, isSmallEnoughToRead } from "../git/blobs.js";
import { onDisk, type WorkTree } from "../git/work-tree.js";
import { type Facts, type Range, soleFile } from "../validator/evidence/facts.js";
import { type Lock, rangeKey } from "../validator/evidence/lock.js";

const cache = new WeakMap<WorkTree, Map<string, string[] | undefined>>();

/** Undefined for a file that is too large, unreadable, or absent from a sparse checkout. */
export function linesOfFile(tree: WorkTree, path: string): string[] | undefined {
  const known = cache.get(tree) ?? new Map<string, string[] | undefined>();
  cache.set(tree, known);
  if (!known.has(path)) {
    const text =
      isReadable(tree, path) && isSmallEnoughToRead(tree, path)
        ? readFileSync(join(tree.root, onDisk(tree, path)), "utf8")
        : undefined;
    known.set(path, text === "" ? [] : text?.replace(/\n$/, "").split("\n"));
  }
  return known.get(path);
}

const short = (text: string): string => digest(text).slice(0, 8);
const joined = (lines: string[]): string => lines.map((line) => line.trim()).join("\n");

/** The first line gets a separate digest, so that a search can hash single lines instead of every possible range. */
function contentOf(lines: string[]): string {
  return short(joined(lines.slice(0, 1))) + short(joined(lines));
}

export function traceRanges(tree: WorkTree, resolved: Facts["resolved"], lock: Lock | undefined): Facts["ranges"] {
  const ranges: Facts["ranges"] = new Map();
  for (const [citation, target] of resolved) {
    const path = soleFile(target);
    const lines = path && citation.lines && linesOfFile(tree, path);
    if (!path || !citation.lines || !lines) continue;
    const { from, to } = citation.lines;
    const key = rangeKey(path, citation.lines);
    const [now, then] = [contentOf(lines.slice(from - 1, to)), lock?.ranges?.[key]];
    const isAt = (start: number): boolean =>
      Boolean(then?.startsWith(short(joined([lines[start] ?? ""])))) &&
      contentOf(lines.slice(start, start + to - from + 1)) === then;
    // Lines that occur twice, such as a lone brace, cannot be followed.
    const [start, another] = then && then !== now ? [...lines.keys()].filter(isAt) : [];
    const movedTo =
      start === undefined || another !== undefined ? undefined : { from: start + 1, to: start + 1 + to - from };
    // If the new position is cited too, the author knows about the move, and the old numbers mean other lines.
    const isKnown =
      movedTo &&
      [...resolved].some(
        ([other, at]) =>
          soleFile(at) === path && other.lines?.from === movedTo?.from && other.lines?.to === movedTo?.to,
      );
    const range: Range = movedTo && then && !isKnown ? { key, content: then, movedTo } : { key, content: now };
    ranges.set(citation, range);
  }
  return ranges;
}
