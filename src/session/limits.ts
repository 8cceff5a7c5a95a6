// Reads an agent's error message: why the agent stopped, and when it can continue.

import { DAY_MS } from "../base/time.js";
import type { Ending } from "./events.js";

const LIMIT =
  /\b429\b|(?:usage|rate|session|weekly|daily|spend(?:ing)?)[ _](?:limit|cap\b)|rate-limited|RateLimit(?:Error|Exceeded)|(?:hour|opus|sonnet) limit reached|(?:hit|reached) your (?:\S+ ){0,2}limit|(?<!disk )quota|credit balance|(?:out of|insufficient) (?:credits|balance|(?:extra )?usage)/i;
const OUTAGE =
  /(?:^|error:? |status:? |code"?: ?|HTTP )5\d\d\b|overloaded|at capacity|high demand|(?:server|internal)[ _]error|(?:service|capacity|currently) unavailable|bad gateway|\bE(?:CONN(?:REFUSED|RESET)|NOTFOUND|AI_AGAIN|TIMEDOUT|NETUNREACH)\b|(?:connection|network|fetch) (?:error|failed|refused|reset)|(?:unable to|cannot|could not) connect|request timed out|stream disconnected|socket hang up/i;
const LOGIN =
  /\b401\b|not logged in|\/login|log in|sign in|unauthori[sz]ed|authenticat|auth method|(?:invalid|missing|no) (?:\S+ )?api[ _-]?key|missing environment variable/i;

/** A path does not describe the cause: `src/quota.ts:429` is not a usage limit. */
function withoutPaths(detail: string): string {
  return detail.replace(/[^\s"'`,]+/g, (word) => (/[\w.][/\\][\w.]|\w\.[a-z]{1,4}\b/.test(word) ? "" : word));
}

/** Classifies an error message as a usage limit or as another error. */
export function endingOf(detail: string): Ending {
  return { how: LIMIT.test(withoutPaths(detail)) ? "limit" : "error", detail };
}

/** True for an overload, a server error or a network failure. */
export function isOutage(detail: string): boolean {
  return OUTAGE.test(withoutPaths(detail));
}

export function needsLogin(detail: string): boolean {
  return LOGIN.test(withoutPaths(detail));
}

const UNITS = { d: DAY_MS, h: 3_600_000, m: 60_000, s: 1000 };

/** When a usage limit resets. The message may give a clock time, "in 2 hours 5 minutes", or seconds since 1970. */
export function resetTimeIn(detail: string, now: number): number | undefined {
  const epoch = /(?:resets?_?at"?: ?|limit reached\|)(\d{10})\b/i.exec(detail)?.[1];
  if (epoch) return Number(epoch) * 1000;

  const span = /(?:again|retry|resets?) (?:in|after) ~?((?:[\d.]+ ?[dhms][a-z]*(?:[, ]|and)*)+)/i.exec(detail)?.[1];
  const parts = [...(span?.toLowerCase().matchAll(/([\d.]+) ?(ms|[dhms])/g) ?? [])];
  if (span) return parts.reduce((time, [, amount, unit]) => time + Number(amount) * (UNITS[unit as "s"] ?? 1), now);

  const clock = [...detail.matchAll(CLOCK)].find(({ groups }) => groups?.minute || groups?.half);
  return clock?.groups && nextTime(clock.groups, now);
}

/** "resets Mon 12:00am", "again at Jan 5th, 2027 3:45 PM", "resets 3pm (Asia/Tokyo)", "access on 2027-01-01 at 00:00 UTC". */
const CLOCK =
  /\b(?:resets?|again|access) (?<date>[\w ,-]{0,40}?)(?<![\d:])(?<hour>\d\d?)(?=:\d\d| ?[ap]m\b)(?::(?<minute>\d\d)(?::[\d.]+)?)? ?(?:(?<half>[ap])m\b)? ?\(?(?<zone>(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?|UTC|GMT|Z\b|[a-z]+\/[\w/+-]+)?/gi;

/** The next moment that has the given date and clock time in the given time zone. */
function nextTime(
  { date = "", hour, minute = "0", half, zone }: Record<string, string>,
  now: number,
): number | undefined {
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === "p" ? 12 : 0) : Number(hour);
  const offsetAt = offsetsOf(zone);
  const today = Math.floor((now + offsetAt(now)) / UNITS.d);
  for (let day = today + Number(/tomorrow/i.test(date)); day <= today + 366; day++) {
    const shown = day * UNITS.d + hours * UNITS.h + Number(minute) * UNITS.m;
    if (!isDay(date, new Date(shown))) continue;
    const time = shown - offsetAt(shown - offsetAt(shown));
    // The message omits the seconds, so a time that has only just passed does not mean tomorrow.
    if (time > now - 5 * UNITS.m) return time + UNITS.m;
  }
  return undefined;
}

/** True if every weekday, month, day and year in `words` matches `day` in UTC. */
function isDay(words: string, day: Date): boolean {
  const iso = /\d{4}-\d\d-\d\d/.exec(words)?.[0];
  if (iso) return day.toISOString().startsWith(iso);
  const own = day.toUTCString().toLowerCase().replace(" 0", " ").split(/\W+/, 4);
  const named = words
    .toLowerCase()
    .match(/\b(?:mon|tue|wed|thu|fri|sat|sun|jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)|[1-9]\d*/g);
  return (named ?? []).every((part) => own.includes(part));
}

/**
 * Returns a function from a moment to the zone's offset from UTC. A missing or unknown zone means this machine's zone.
 */
function offsetsOf(zone: string | undefined): (time: number) => number {
  if (zone && !zone.includes("/")) return () => offsetIn(zone);
  try {
    const format = new Intl.DateTimeFormat("en", { timeZone: zone, timeZoneName: "longOffset" });
    return (time) => offsetIn(format.format(time));
  } catch {
    return offsetsOf(undefined);
  }
}

function offsetIn(text: string): number {
  const [, sign = "+", hours = 0, minutes = 0] = /([+-])(\d\d?):?(\d\d)?/.exec(text) ?? [];
  return Number(`${sign}1`) * (Number(hours) * UNITS.h + Number(minutes) * UNITS.m);
}
