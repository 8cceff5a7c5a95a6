// Shortening text to a number of bytes.

import { statedRules } from "../session/stated-rules.js";

const CUT = " […] ";

export function sizeOf(...lines: string[]): number {
  return lines.reduce((sum, line) => sum + Buffer.byteLength(line) + 1, 0);
}

/** Keeps the start and the end. `head` is the start's share. */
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

/** As `clip`, but the lines or sentences that `matter` finds are rescued from the middle. */
export function clipAround(text: string, bytes: number, matter: (text: string) => string[] = statedRules): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  const ends = clip(text, bytes * 0.4);
  const lost = matter(text).filter((part) => !ends.includes(part));
  if (lost.length === 0) return clip(text, bytes);
  const middle = clip(lost.join(" … "), bytes * 0.6 - 10) + CUT;
  return clip(text, bytes - Buffer.byteLength(middle)).replace(CUT.trimEnd(), (cut) => `${cut} ${middle.trimEnd()}`);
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
