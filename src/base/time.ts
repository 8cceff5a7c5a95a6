import { count } from "./text.js";

export const DAY_MS = 86_400_000;
/** A session is recent for this long after its transcript last changed. */
export const RECENT_MS = 7 * DAY_MS;

export function describeAge(ageMs: number | undefined): string {
  if (ageMs === undefined) return "undated";
  const minutes = Math.floor(ageMs / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${count(minutes, "minute")} ago`;
  if (ageMs < 2 * DAY_MS) return `${count(Math.floor(minutes / 60), "hour")} ago`;
  return `${count(Math.floor(ageMs / DAY_MS), "day")} ago`;
}
