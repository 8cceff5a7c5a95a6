// A constraint that begins with `Protected:` names files that the task must not change.

import { posix } from "node:path";
import type { Constraint, RuleText } from "./model.js";
import { afterLabels, listIn, pathsIn } from "./protected-list.js";

export const MATCHES_NOTHING = "matches no file, or only files that git ignores";

/** Matching takes much longer with each further wildcard. */
const MAX_WILDCARDS = 6;

/**
 * The patterns of these constraints, as written. Pass the constraints in force, in their order, from a checkpoint or
 * from a lock. A label that names nothing gives an empty pattern, so that `patternProblem` reports it.
 */
export function protectedPatterns(constraints: RuleText[]): string[] {
  const patterns = constraints.flatMap(({ text, underLabel }, index) => {
    const rests = afterLabels(text);
    if (rests.length === 0) return underLabel ? patternsOfBullet(text) : [];
    const own = rests.flatMap((rest) => listIn(rest).paths);
    if (own.length > 0) return own;
    // The bullets of the list are nested under the label, or follow it without being indented.
    const following = constraints.slice(index + 1);
    const isNested = following[0]?.underLabel;
    const end = following.findIndex((next) => (isNested ? !next.underLabel : patternsOfBullet(next.text).length === 0));
    const bullets = isNested || !rests.at(-1) ? following.slice(0, end < 0 ? undefined : end) : [];
    const listed = bullets.flatMap((bullet) => patternsOfBullet(bullet.text));
    return listed.length > 0 ? listed : [""];
  });
  return [...new Set(patterns)];
}

function patternsOfBullet(text: string): string[] {
  const { paths, standsAlone } = listIn(text);
  return standsAlone ? paths : [];
}

/** The paths in the items that speak of protection, whether or not they were read as patterns. */
export function pathsNearProtection(constraints: Constraint[]): string[] {
  const relevant = constraints.filter(({ item, underLabel }) => underLabel || /\bprotect|保[护護]/i.test(item.text));
  return [...new Set(relevant.flatMap(({ text }) => pathsIn(text)))];
}

/** With forward slashes, in Unicode NFC, and without `./` or a final slash, as git's paths are. */
function canonical(pattern: string): string {
  return posix.normalize(pattern.normalize("NFC").replaceAll("\\", "/")).replace(/(?<=.)\/$/, "");
}

/** Why a pattern cannot be used, as the end of a sentence about it. */
export function patternProblem(pattern: string): string | undefined {
  const path = canonical(pattern);
  if (pattern.trim() === "") return "is empty: no path follows the label";
  if (/^(?:\/|~(?:\/|$)|[a-z]:)/i.test(path)) return "is absolute, and must be relative to the repository's root";
  if (/(?:^|[/{,])\.\.(?:[/},]|$)/.test(path)) return "leaves the repository";
  if (path.startsWith("!")) return "is malformed: a pattern cannot be negated";
  if (!isBalanced(path)) return "is malformed: its brackets or braces do not match";
  if (path.length > 1000 || (path.match(/\*+/g)?.length ?? 0) > MAX_WILDCARDS)
    return `is malformed: it is too long, or has more than ${MAX_WILDCARDS} wildcards`;
  return undefined;
}

function isBalanced(pattern: string): boolean {
  const rest = pattern.replace(/\[[^[\]{}]*\]|\{[^[\]{}]*\}/g, "");
  return rest === pattern ? !/[[\]{}]/.test(rest) : isBalanced(rest);
}

/**
 * Tests a path from the repository's root, in git's spelling. A pattern with a problem matches nothing. This function
 * is asynchronous so that the glob library is loaded only when there is a pattern.
 */
export async function matcherFor(patterns: string[]): Promise<(path: string) => boolean> {
  const usable = patterns.filter((pattern) => !patternProblem(pattern)).map(canonical);
  return usable.length > 0 ? (await import("./glob.js")).compileGlobs(usable) : () => false;
}
