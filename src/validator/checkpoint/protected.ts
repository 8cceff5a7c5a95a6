// A constraint that begins with `Protected:` names files that the task must not change.

import { posix } from "node:path";

export const MATCHES_NOTHING = "matches no file, or only files that git ignores";

const LABEL = /^(?:protected|保护|保護)\s*[:：]\s*/i;
/** Under a label that names nothing itself, each bullet is a list of patterns, which a remark may follow. */
const LISTED = /^(?:(?:`[^`]+`[\s,，、]*(?:and )?)+(?:$|[.。:：(（—–-])|[!-~]*[/.*][!-~]*[\w/*]$)/;
/** The remarks around patterns: words in parentheses, an exception, a quote of the user, and any further sentence. */
const REMARK = /(`[^`]*`)|(?:\s\(|（)[^()（）]*[)）](?!\/)|(?:\.\s|\.$|。|\b(?:except|but|User:)\s|用户[:：]|除了).*/g;
/** Matching takes much longer with each further wildcard. */
const MAX_WILDCARDS = 6;

/**
 * The patterns of these constraints, as written. Pass the constraints in force, in their order, from a checkpoint or
 * from a lock. A label that names nothing gives an empty pattern, so that `patternProblem` reports it.
 */
export function protectedPatterns(constraints: { text: string }[]): string[] {
  const texts = constraints.map(({ text }) => text);
  const patterns = texts.flatMap((text, index) => {
    if (!LABEL.test(text)) return [];
    const following = [...texts.slice(index + 1), ""];
    const end = following.findIndex((next) => !LISTED.test(next));
    const own = text.replace(LABEL, "");
    const found = (own ? [own] : following.slice(0, end)).flatMap(patternsIn);
    return found.length > 0 ? found : [""];
  });
  return [...new Set(patterns)];
}

function patternsIn(text: string): string[] {
  const entries = text.replace(REMARK, "$1").match(/(?:`[^`]*`|\{[^{}`]*\}|[^,;，；、])+/g) ?? [];
  return entries.flatMap((entry) => {
    const found = entry.match(/`[^`]+`/g) ?? entry.match(/\S*[/\\.*]\S*/g);
    return (found ?? [entry]).map((pattern) => pattern.replaceAll("`", "").trim()).filter(Boolean);
  });
}

/** With forward slashes, in Unicode NFC, and without `./` or a final slash, as git's paths are. */
function canonical(pattern: string): string {
  return posix.normalize(pattern.normalize("NFC").replaceAll("\\", "/")).replace(/(?<=.)\/$/, "");
}

/** Why a pattern cannot be used, as the end of a sentence about it. */
export function patternProblem(pattern: string): string | undefined {
  const path = canonical(pattern);
  if (pattern.trim() === "") return "is empty";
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
