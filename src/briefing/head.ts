// The head of a recap: the state of the work, taken from the session's tool calls and not from its messages. It begins
// with the actions that the next session must not repeat, or must not assume to be done.

import { oneLine } from "../base/text.js";
import type { Check, CommandResults, SideEffect } from "../session/command-results.js";
import { filesEdited, lastRequest, type SessionSummary } from "../session/summary.js";
import { isCode } from "../validator/evidence/paths.js";
import { clip, fairShare, listWithin, sizeOf, within } from "./clip.js";
import type { Sanitise } from "./sanitiser.js";

/** The lines that fit in a number of bytes. */
type Lines = (bytes: number) => string[];
type Part = [heading: string, lines: Lines];
type Shorten = (text: string, length?: number) => string;

const MAX_CHECKS = 4;
const MAIN_SIDE_EFFECTS = 5;

/** Every text that the head may show, so that the secrets in it can be found. */
export function textsOfHead(summary: SessionSummary, { checks, sideEffects }: CommandResults): string[] {
  return [
    ...summary.calls.map(({ about }) => about),
    ...[...checks, ...sideEffects, ...summary.refused].map(({ command }) => command),
    ...sideEffects.flatMap(({ subject }) => subject ?? []),
    ...checksToShow(summary, checks).flatMap((check) => [check.folder, check.summary ?? "", endOf(check)]),
    ...(summary.todos.at(-1)?.open ?? []),
    ...summary.jobs.map(({ about }) => about),
    ...filesEdited(summary),
  ];
}

/** Side effects may take up to two fifths of the bytes. The other parts share the rest equally. */
export function headWithin(summary: SessionSummary, results: CommandResults, show: Sanitise, bytes: number): string[] {
  const { calls, todos, jobs, refused, skills } = summary;
  const shorten: Shorten = (text, length = 110) => oneLine(show(text), length);
  const newestOf = (texts: string[]): string[] => [...new Set(texts.toReversed())].map((text) => shorten(text));
  const list =
    (items: string[]): Lines =>
    (room) =>
      items.length > 0 ? [`- ${listWithin(items, Math.min(room, bytes / 4, 500) - 3)}`] : [];
  const lastCalls = calls
    .filter(({ about, isAnswered }) => about || !isAnswered)
    .map(({ tool, about, isAnswered, isRefused, isFailed }) => {
      const outcome = isRefused ? " [refused]" : isFailed ? " [failed, or not run]" : "";
      const mark = isAnswered ? outcome : " [no result: it may not have run]";
      // Leave out the shell syntax that would fill the line: a variable's definition, or the start of a here-document.
      const call = show(about).replace(/^\w+=\S+\n|\$\(cat <<\S+\s/g, "");
      return `${shorten(tool, 40)} ${oneLine(call, 110)}${mark}`;
    });
  const isTodoOlder = (todos.at(-1)?.time ?? 0) < (lastRequest(summary)?.time ?? 0);

  const parts: Part[] = [
    ["Refused, and so not run", bullets(newestOf(refused.map(({ command }) => command)), 3)],
    ["Last checks", checkLines(summary, results.checks, show)],
    ["Unfinished jobs and subagents (not seen to end)", bullets(newestOf(jobs.map(({ about }) => about)), 5)],
    ["Last calls", (room) => within(lastCalls.map((call) => `- ${call}`).reverse(), room).reverse()],
    ["Files edited, newest first", list(filesEdited(summary).map((file) => shorten(file)))],
    [
      `Open todos${isTodoOlder ? ", from before the newest request" : ""}`,
      bullets((todos.at(-1)?.open ?? []).map((todo) => shorten(todo))),
    ],
    ["Skills used", list(newestOf(skills.map(({ name }) => name)))],
  ];
  const effectLines = sideEffectLines(results.sideEffects, shorten);
  const effects = render(["Side effects (do not repeat them)", effectLines], bytes * 0.4);
  const sizes = parts.map((part) => sizeOf(...render(part, Infinity)) + 12);
  const share = fairShare(sizes, bytes - sizeOf(...effects));
  return [...effects, ...parts.flatMap((part) => render(part, share))];
}

function render([heading, linesWithin]: Part, room: number): string[] {
  const lines = linesWithin(room - sizeOf("", `${heading}:`));
  return lines.length > 0 && sizeOf("", `${heading}:`, ...lines) <= room ? [`\n${heading}:`, ...lines] : [];
}

/** Up to `most` of the items, and how many of the `total` are left out. */
function bullets(items: string[], most = items.length, total = items.length): Lines {
  const lines = items.slice(0, most).map((item) => `- ${item}`);
  return (room) => {
    if (lines.length === total && sizeOf(...lines) <= room) return lines;
    const left = room - sizeOf(`- and ${total} more`);
    const shown = within(
      lines.map((line, index) => (index === 0 && left >= 40 ? clip(line, left - 1) : line)),
      left,
    );
    return shown.length > 0 && shown.length < total ? [...shown, `- and ${total - shown.length} more`] : shown;
  };
}

/**
 * Effects outside this machine come first, and all that fit are shown, except repeated pushes. Of the others, repeats
 * of an action are the first to be left out.
 */
function sideEffectLines(all: SideEffect[], shorten: Shorten): Lines {
  const lines = new Map<string, { text: string; group: number; rank: number; isVital?: boolean }>();
  const subjects = new Map<string, string>();
  const repeats = new Map<string, number>();
  for (const { command, kind, subject, isUncertain } of all) {
    const mark = isUncertain ? " [not seen to succeed]" : "";
    if (subject && !subjects.has(subject)) subjects.set(subject, `"${shorten(subject, 60)}"${mark}`);
    if (subject || lines.has(command)) continue;
    const isGit = command.startsWith("git ");
    const action = command.split(" ", isGit ? 2 : 3).join(" ");
    const group = kind === "remote" ? 0 : isGit && kind !== "merge" ? 3 : 1;
    const count = (repeats.get(action) ?? 0) + 1;
    repeats.set(action, count);
    const isVital = kind === "remote" && (!isGit || count === 1);
    lines.set(command, { text: shorten(command, 90) + mark, group, rank: group + count, isVital });
  }
  const newest = [...subjects.values()].slice(0, 2).join(", ");
  const text = `Commits: ${newest}${subjects.size > 2 ? ` and ${subjects.size - 2} earlier` : ""}`;
  if (newest) lines.set("", { text, group: 2, rank: 1 });
  const ranked = [...lines.values()].sort((a, b) => a.rank - b.rank);
  const chosen = ranked.filter(({ isVital }, index) => isVital || index < MAIN_SIDE_EFFECTS);
  const texts = chosen.sort((a, b) => a.group - b.group).map(({ text }) => text);
  return bullets(texts, texts.length, lines.size);
}

function checkLines(summary: SessionSummary, all: Check[], show: Sanitise): Lines {
  const checks = checksToShow(summary, all);
  const outcomes = checks.map((check, index) => {
    const { command, folder, result, exit, time, output } = check;
    const where = folder ? ` in ${clip(oneLine(show(folder)), 50, 0.3)}` : "";
    const outcome = result === "unknown" ? `outcome unknown${exit ? ", in a line that failed" : ""}` : result;
    const age = time < lastEditOf(summary) ? ", before the last edit" : "";
    const isEndShown = result === "unknown" && checks.findIndex((each) => each.output === output) === index;
    const end = output.trim()
      ? `the line's output ends: ${clip(oneLine(show(endOf(check))), 120, 0).trim()}`
      : "no output";
    const detail = isEndShown ? end : oneLine(show(check.summary ?? ""), 60);
    return `\`${oneLine(show(command), 80)}\`${where}: ${outcome}${age}${detail && ` (${detail})`}`;
  });
  const failure = checks.find((check) => isOpenFailure(check, summary, all));
  return (room) => {
    const lines = bullets(outcomes, MAX_CHECKS, all.length)(room);
    const left = Math.min(room - sizeOf(...lines) - 30, 500);
    const end = failure && left > 60 && clip(show(endOf(failure)), left, 0);
    return end ? [...lines, `- The newest failure ends: ${end}`] : lines;
  };
}

/** Open failures come first, so that later checks do not push them out. */
function checksToShow(summary: SessionSummary, checks: Check[]): Check[] {
  const failures = checks.filter((check) => isOpenFailure(check, summary, checks));
  return [...new Set([...failures, ...checks])].slice(0, MAX_CHECKS);
}

/** A failure has probably been fixed once code was edited and some check passed after it. */
function isOpenFailure({ result, time }: Check, summary: SessionSummary, checks: Check[]): boolean {
  const hasLaterPass = checks.some((later) => later.result === "passed" && later.time > time);
  return result === "failed" && !(hasLaterPass && time < lastEditOf(summary));
}

function lastEditOf({ edits }: SessionSummary): number {
  return edits.findLast(({ path }) => isCode(path ?? ""))?.time ?? 0;
}

function endOf({ result, output }: Check): string {
  return result === "passed" ? "" : output.slice(-4000);
}
