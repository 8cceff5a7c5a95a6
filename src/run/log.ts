// What a program printed, in a private file of bounded size.

import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { prepareFolder, stateFolder } from "../base/state.js";
import { cleanLineEnds } from "../base/text.js";
import { maskLines } from "./mask-lines.js";

/** How many characters are kept from each end. */
const KEPT = 250_000;
/** This much more is dropped on each side of the cut, since half a secret cannot be recognised. */
const MARGIN = 10_000;

export function makeLogFolder(): string {
  const time = new Date().toISOString().replace(/[-:]|\..*/g, "");
  return mkdtempSync(join(prepareFolder(stateFolder("logs")), `${time}Z-`));
}

/** The first lines are masked and written as they come, so that they can be followed. Closing writes the whole log. */
export function openLog(file: string): { write(text: string): void; close(): Promise<void> } {
  let [head, tail, length, linesWritten] = ["", "", 0, 0];
  let timer: NodeJS.Timeout | undefined;
  let appending = Promise.resolve();
  const put = (text: string, flag: "a" | "w"): void => {
    try {
      writeFileSync(file, text, { flag, mode: 0o600 });
    } catch {
      // The work matters more than its log.
    }
  };
  // The earlier lines are masked again, because they may name a secret that a new line repeats.
  const appendNewLines = async (): Promise<void> => {
    timer = undefined;
    const lines = (await maskLines(linesOf(head))).slice(linesWritten, -1);
    put([...lines, ""].join("\n"), "a");
    linesWritten += lines.length;
  };
  return {
    write(text) {
      const early = text.slice(0, KEPT - head.length);
      if (early) timer ??= setTimeout(() => (appending = appending.then(appendNewLines)), 500);
      head += early;
      tail = (tail.length > 2 * KEPT ? tail.slice(-KEPT) : tail) + text.slice(early.length);
      length += text.length;
    },
    async close() {
      clearTimeout(timer);
      await appending;
      const omitted = length - 2 * KEPT;
      const lines = omitted > 0 ? maskAroundCut(head, tail.slice(-KEPT), omitted) : maskLines(linesOf(head + tail));
      put((await lines).join("\n"), "w");
    },
  };
}

function linesOf(text: string): string[] {
  return cleanLineEnds(text).split("\n");
}

async function maskAroundCut(head: string, tail: string, omitted: number): Promise<string[]> {
  const first = linesOf(head);
  const lines = await maskLines([...first, ...linesOf(tail)]);
  const [before = "", after = ""] = lines.slice(first.length - 1);
  // Half a line of JSON is dropped whole, so that every line of the log still parses.
  const [start, end] = (before + after).includes('"') ? ["", ""] : [before.slice(0, -MARGIN), after.slice(MARGIN)];
  const notice = `${omitted + before.length - start.length + after.length - end.length} characters are left out.`;
  const gap = start || end ? [start, `[${notice}]`, end] : [JSON.stringify({ notice })];
  return lines.toSpliced(first.length - 1, 2, ...gap);
}
