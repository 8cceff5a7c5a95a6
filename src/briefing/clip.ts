// Shortening text to a number of bytes.

import { oneLine } from "../base/text.js";
import { statedRules } from "../session/stated-rules.js";

const CUT = " […] ";

export function sizeOf(...lines: string[]): number {
  return lines.reduce((sum, line) => sum + Buffer.byteLength(line) + 1, 0);
}

/** Removes the middle of a long text. `head` is the share of the bytes that goes to the start. */
export function clip(text: string, bytes: number, head = 0.6): string {
  const whole = Buffer.from(text);
  if (whole.length <= bytes) return text;
  const room = Math.max(0, bytes - Buffer.byteLength(CUT));
  const front = Math.floor(room * head);
  // A character that the cut splits decodes as U+FFFD.
  const start = whole.toString("utf8", 0, front).replace(/\uFFFD+$/, "");
  const end = whole.toString("utf8", whole.length - (room - front)).replace(/^\uFFFD+/, "");
  return (start + CUT + end).trimEnd();
}

/** Like `clip`, but also keeps the lines or sentences that `findImportant` finds in the middle. */
export function clipAround(
  text: string,
  bytes: number,
  findImportant: (text: string) => string[] = statedRules,
): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  const lostFrom = (ends: string): string[] => findImportant(text).filter((part) => !oneLine(ends).includes(part));
  const mostLost = lostFrom(clip(text, bytes * 0.4));
  if (mostLost.length === 0) return clip(text, bytes);
  const room = Math.min(sizeOf(mostLost.join(" … ")), bytes * 0.6 - 10);
  const ends = clip(text, bytes - room - sizeOf(CUT));
  // Parts of two different rules must not run together, so the rules that fit are kept whole.
  const lost = lostFrom(ends).map((part) => `${part} …`);
  const middle =
    within(lost, room + 5)
      .join(" ")
      .slice(0, -2) || clip(lost[0] ?? "", room);
  return middle ? ends.replace(CUT.trimEnd(), (cut) => `${cut} ${middle}${cut}`) : ends;
}

/** The items that fit, taken in their order. */
export function within(items: string[], bytes: number): string[] {
  let room = bytes;
  return items.filter((item) => {
    if (sizeOf(item) > room) return false;
    room -= sizeOf(item);
    return true;
  });
}

/** The largest size to which the longer items can be cut so that all the items fit in `bytes`. */
export function fairShare(sizes: number[], bytes: number): number {
  let room = bytes;
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = room / (sizes.length - index);
    if (size > share) return Math.floor(share);
    room -= size;
  }
  return Infinity;
}

/** The items that fit on one line, and a count of the others. */
export function listWithin(items: string[], bytes: number): string {
  const shown = within(
    items.map((item) => ` ${item}`),
    bytes - 12,
  );
  return [...shown, ...(shown.length < items.length ? [` ${items.length - shown.length} more`] : [])].join().trim();
}
