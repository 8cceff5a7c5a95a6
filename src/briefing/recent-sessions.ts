// The list of recent sessions: enough of each for a model to decide whether to read it.

import { oneLine } from "../base/text.js";
import { describeAge } from "../base/time.js";
import { filesEdited, firstRequest, requestsIn, type SessionRecord } from "../session/summary.js";
import { newestSessionOf, type Task } from "../task/ledger.js";
import { type Work, workOf } from "../task/work.js";
import { clip, fairShare, sizeOf } from "./clip.js";
import { agentName, describeEnding } from "./pointers.js";
import { sanitiserFor } from "./sanitiser.js";

export const RECENT_HEADING = "Recent sessions";
const MAX_BYTES = 1500;
const PREFACE = `If the request follows on from one of these, read it before you start: it holds the user's rules and what was \
decided. Ignore this list if the request is about something else, or brings its own complete plan.`;
/** The last request is added only if each quote then still gets this much. */
const LEAST_QUOTE_BYTES = 80;
const MAX_QUOTE_BYTES = 300;

interface Entry {
  opening: string;
  quotes: { label: string; text: string; isOptional?: boolean }[];
  edited: string;
}

/** The section's text, or undefined if there is nothing to list. `command` is how the model's shell starts our CLI. */
export async function describeRecent(tasks: Task[], withQuotes: boolean, command: string): Promise<string | undefined> {
  const entries = await Promise.all(tasks.map((task) => entryOf(task, withQuotes)));
  const closing = `To read one: ${command} recover <id>`;
  const room = MAX_BYTES - sizeOf("", `## ${RECENT_HEADING}`, PREFACE, closing, "");
  for (let count = entries.length; count > 0; count--) {
    const lines = linesWithin(entries.slice(0, count), room);
    if (sizeOf(...lines) <= room) return [PREFACE, ...lines, closing].join("\n");
  }
  return undefined;
}

async function entryOf(task: Task, withQuotes: boolean): Promise<Entry> {
  const { summary } = workOf(task.segments) as Work;
  const session = newestSessionOf(task);
  const quotes = [
    { label: "Asked", text: firstRequest(summary)?.text ?? "" },
    { label: "Last request", text: requestsIn(summary).slice(1).at(-1)?.text ?? "", isOptional: true },
    { label: "Last message", text: summary.notes.at(-1)?.text ?? "" },
  ].filter(({ text }) => withQuotes && text);
  const files = filesEdited(summary);
  const show = await sanitiserFor(withQuotes ? [...summary.secretClues, ...quotes.map(({ text }) => text)] : []);

  const { ending } = session.summary;
  const opening = [
    `- ${shortId(session)}: ${agentName(session.host)}, ${describeAge(Date.now() - session.time)}.`,
    ending?.how !== "finished" && `It ${describeEnding(ending)}.`,
    task.checkpoint && `Checkpoint: ${oneLine(task.checkpoint, 100)}.`,
  ];
  const named = files.slice(0, 2).map((file) => shortPath(oneLine(show(file))));
  return {
    opening: opening.filter(Boolean).join(" "),
    quotes: quotes.map((quote) => ({ ...quote, text: oneLine(show(quote.text)) })),
    edited:
      named.length > 0 ? ` Edited: ${named.join(", ")}${files.length > 2 ? ` and ${files.length - 2} more` : ""}.` : "",
  };
}

/** A long path is known best by its last two parts. */
function shortPath(path: string): string {
  return clip(path.length > 40 ? path.replace(/^.*(?=\/[^/]+\/[^/]+$)/, "…") : path, 60, 0);
}

/** The start of a random UUID is enough to find it. Other ids begin with the time, which two sessions may share. */
function shortId({ id }: SessionRecord): string {
  return /^[\da-f]{8}-[\da-f]{4}-4/.test(id) ? id.slice(0, 8) : oneLine(id, 60);
}

function linesWithin(entries: Entry[], bytes: number): string[] {
  const render = ({ opening, quotes, edited }: Entry, share: number): string =>
    opening +
    quotes.map(({ label, text }) => ` ${label}: "${share > 0 ? clip(text, share, 1) : ""}"`).join("") +
    edited;
  const shareIn = (some: Entry[]): number => {
    const sizes = some.flatMap(({ quotes }) => quotes.map(({ text }) => Buffer.byteLength(text)));
    return Math.min(MAX_QUOTE_BYTES, fairShare(sizes, bytes - sizeOf(...some.map((entry) => render(entry, 0)))));
  };
  const essential = entries.map((entry) => ({
    ...entry,
    quotes: entry.quotes.filter(({ isOptional }) => !isOptional),
  }));
  const chosen = shareIn(entries) >= LEAST_QUOTE_BYTES ? entries : essential;
  const share = shareIn(chosen);
  return chosen.map((entry) => render(entry, share));
}
