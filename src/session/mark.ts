// Recognises our own output in a transcript. Each pattern is next to the code that prints the text.

import { escapeForPrompt } from "../base/text.js";

/** A machine-readable line at the end of a briefing or a prompt, which says what the text contains or asks for. */
export interface Mark {
  /** The checkpoint that the text contains. */
  checkpoint?: string;
  /** The id of the session whose recap the text contains. */
  session?: string;
  /** The checkpoints that the reader is asked to write, joined by " or ". */
  write?: string;
  /** The reader is told to continue the task that it was given, because `run` or a swap in Pi started it. */
  continue?: "task";
}

/** The mark is the last line inside our tags. A closing tag in `text` is escaped, so quoted text cannot forge a mark. */
export function wrap(text: string, mark: Mark = {}, tag: "briefing" | "prompt" = "briefing"): string {
  const fields = Object.entries(mark).flatMap(([key, value]) => (value ? `${key} ${value}` : []));
  const line = escapeForPrompt(`[handoff-pack: ${fields.join("; ") || "end"}]`);
  return `<handoff-${tag}>\n${escapeForPrompt(text).trim()}\n\n${line}\n</handoff-${tag}>`;
}

/** Gemini CLI escapes angle brackets. */
const MARK = /^\[handoff-pack: (.+)\]\r?\n(?:<|&lt;)\/handoff-(?:briefing|prompt)/gm;
/** Releases before 0.3 wrote no mark, and `| head` may cut the mark off. Then the first lines identify the text. */
const UNMARKED_BRIEFING =
  /(?:<|&lt;)handoff-briefing(?:>|&gt;)\n[\s\S]{0,1500}?^(?:Checkpoint: (.+?\.\w+)(?:, |\.\n)|Session: \w+ ([^\s,]+),)/m;
/** Releases before 0.4 did not mark a prompt to continue. */
const UNMARKED_CONTINUE =
  /no permission\.\]\n\n(?:You are (?:continuing the task|working unattended)|This session continues the task)/;

export function markIn(text: string): Mark {
  const lines = [...text.matchAll(MARK)].map(([, line = ""]) => line);
  const fields = lines.flatMap((line) => (line === "end" ? [] : line.split(/; (?=(?:session|write|continue) )/)));
  const [, checkpoint, session] = (lines.length === 0 && UNMARKED_BRIEFING.exec(text)) || [];
  return {
    checkpoint,
    session,
    continue: UNMARKED_CONTINUE.test(text) ? "task" : undefined,
    ...Object.fromEntries(fields.map((field) => field.split(/ (.*)/, 2))),
  };
}

/** Scripts read this line, so it has no mark. */
export function savedLine(path: string, status: string): string {
  return status === "active" ? `Saved ${path}` : `Closed ${path} as ${status}`;
}

const SAVED_LINE = /^(Saved|Closed) (.+?\.md)(?: as \w+)?\r?$|"ok": true,\s+"path": "(.+?\.md)"/gm;

/** The saves that an output reports. `word` is "Saved" or "Closed", and is absent for JSON output. */
export function savesIn(output: string): { word?: string; path: string }[] {
  return [...output.matchAll(SAVED_LINE)].map(([, word, printed, inJson = ""]) => ({ word, path: printed ?? inJson }));
}

/** What `new` prints if it created nothing. Do not reword it: it is recognised in the transcripts of every release. */
export const ALREADY_EXISTS = "That checkpoint already exists and is active.";
