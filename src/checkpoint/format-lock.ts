// string-width is slow to load, so this file is imported only when a lock is written.

import stringWidth from "string-width";

/** Unlike a terminal, Prettier counts invisible format characters, and joins no letters. A NUL keeps letters apart. */
function widthOf(line: string): number {
  return stringWidth(line.replace(/\p{Cf}(?=[\p{L} ])/gu, ".").replace(/(?![ -~])[\p{L}\p{Mc}]/gu, "\0$&"));
}

/** Lays out indented JSON as Prettier would: a list of strings takes one line if that fits in 80 columns. */
export function formatLock(json: string): string {
  return json.replace(/^ *".*": \[\n(?: *".*",?\n)+ *\],?$/gm, (list) => {
    const line = list.replace(/,\n */g, ", ").replace(/\n */g, "");
    return widthOf(line) <= 80 ? line : list;
  });
}
