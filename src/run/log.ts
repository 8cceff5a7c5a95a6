// What a program printed, in a private file of bounded size.

import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { prepareFolder, stateFolder } from "../base/state.js";
import { maskSecrets } from "../validator/checkpoint/secrets.js";

/** How many characters are kept from each end. */
const KEPT = 250_000;

export function makeLogFolder(): string {
  const time = new Date().toISOString().replace(/[-:]|\..*/g, "");
  return mkdtempSync(join(prepareFolder(stateFolder("logs")), `${time}Z-`));
}

/** The start is written as it comes, so that it can be followed. Closing adds the end, and masks the whole. */
export function openLog(file: string): { write(text: string): void; close(): Promise<void> } {
  let [head, tail, length] = ["", "", 0];
  const put = (text: string, flag: "a" | "w"): void => {
    try {
      writeFileSync(file, text, { flag, mode: 0o600 });
    } catch {
      // The work matters more than its log.
    }
  };
  return {
    write(text) {
      const early = text.slice(0, KEPT - head.length);
      if (early) put(early, "a");
      head += early;
      tail = (tail.length > 2 * KEPT ? tail.slice(-KEPT) : tail) + text.slice(early.length);
      length += text.length;
    },
    async close() {
      const gap = length > 2 * KEPT ? `\n[${length - 2 * KEPT} characters are left out.]\n` : "";
      put((await maskSecrets(head + gap + tail.slice(-KEPT))).masked, "w");
    },
  };
}
