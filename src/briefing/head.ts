// The head of a recap: where the work stands, from what a session did and not from what it said.

import { oneLine } from "../base/text.js";
import type { Check, CommandResults } from "../session/command-results.js";
import { filesEdited, lastRequest, type SessionSummary } from "../session/summary.js";
import { isCode } from "../validator/evidence/paths.js";
import { clip, fairShare, listWithin, sizeOf, within } from "./clip.js";
import type { Sanitise } from "./sanitiser.js";

/** A heading, and its lines within a number of bytes. */
type Part = [heading: string, lines: (bytes: number) => string[]];

export function textsOfHead(
  { calls, todos, jobs, ...summary }: SessionSummary,
  { checks, lasting }: CommandResults,
): string[] {
  return [
    ...calls.map(({ about }) => about),
    ...[...checks, ...lasting].map(({ command }) => command),
    ...checks.map((check) => check.summary ?? ""),
    failureOf(checks),
    ...(todos.at(-1)?.open ?? []),
    ...jobs.values(),
    ...summary.edits.flatMap(({ path }) => path ?? []),
  ];
}

/** Each part gets an equal share, and what the shorter ones leave. */
export function headWithin(
  summary: SessionSummary,
  { checks, lasting }: CommandResults,
  show: Sanitise,
  bytes: number,
): string[] {
  const { calls, todos, jobs, edits } = summary;
  const brief = (text: string, length = 110): string => oneLine(show(text), length);
  const bullets =
    (items: string[]): Part[1] =>
    (room) => {
      const lines = items.map((item) => `- ${item}`);
      const shown = within(lines, room);
      return shown.length > 0 || room < 40 ? shown : lines.slice(0, 1).map((line) => clip(line, room - 1));
    };
  const files = filesEdited(summary).map((file) => brief(file));
  const editedAt = edits.findLast(({ path, command }) => command || isCode(path ?? ""))?.time ?? 0;
  const steps = calls.map(
    ({ tool, about, isAnswered }) =>
      `${brief(tool, 40)} ${brief(about)}${isAnswered ? "" : " [no result: it may not have run]"}`,
  );
  const effects = lasting.map(
    ({ command, isUncertain }) => brief(command, 90) + (isUncertain ? " [its line failed]" : ""),
  );
  const outcomes = checks.slice(0, 5).map(({ command, result, summary: gist, time, exit }) => {
    const outcome =
      (result === "unknown" ? `outcome unknown${exit ? ", in a line that failed" : ""}` : result) +
      (time < editedAt ? ", before the last edit" : "");
    return `\`${brief(command, 80)}\`: ${outcome}${gist ? ` (${brief(gist, 60)})` : ""}`;
  });
  const failure = show(failureOf(checks));
  const isTodoOlder = (todos.at(-1)?.time ?? 0) < (lastRequest(summary)?.time ?? 0);

  const parts: Part[] = [
    [
      "Files edited, newest first",
      (room) => (files.length > 0 ? [`- ${listWithin(files, Math.min(room, bytes / 4 + 100) - 3)}`] : []),
    ],
    ["Commands with lasting effects, newest first", bullets([...new Set(effects)].slice(0, 6))],
    ["Last calls", (room) => bullets(steps.toReversed())(room).reverse()],
    [
      "Last checks",
      (room) => {
        const lines = bullets(outcomes)(room);
        const left = Math.min(room - sizeOf(...lines) - 30, 500);
        return failure && left > 60 ? [...lines, `- The newest failure ends: ${clip(failure, left, 0)}`] : lines;
      },
    ],
    [
      "Unfinished jobs and subagents (not seen to end)",
      bullets([...jobs.values()].slice(-5).map((about) => brief(about))),
    ],
    [
      `Open todos${isTodoOlder ? ", from before the newest request" : ""}`,
      bullets((todos.at(-1)?.open ?? []).map((todo) => brief(todo))),
    ],
  ];
  const render = ([heading, linesWithin]: Part, room: number): string[] => {
    const lines = linesWithin(room - sizeOf("", `${heading}:`));
    return lines.length > 0 && sizeOf("", `${heading}:`, ...lines) <= room ? [`\n${heading}:`, ...lines] : [];
  };
  const share = fairShare(
    parts.map((part) => sizeOf(...render(part, Infinity)) + 12),
    bytes,
  );
  return parts.flatMap((part) => render(part, share));
}

function failureOf(checks: Check[]): string {
  return checks.find(({ result }) => result === "failed")?.output.slice(-4000) ?? "";
}
