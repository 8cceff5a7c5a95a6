// Writes a session to a private file as it goes, because OpenCode has no transcript that another process can read quickly.

import { appendFileSync, existsSync, rmSync } from "node:fs";
import type { Json } from "../base/records.js";
import { prepareFolder, stateFolder } from "../base/state.js";
import { opencodeLog } from "../hosts/opencode/host.js";

/** File contents and diffs, which no reader looks at. */
const BULKY_KEY = /^(?:diffs?|filediff|preview|oldString|newString|attachments|diagnostics|responseHeaders)$/;

export function appendToLog(id: string, records: object[]): void {
  const trim = (key: string, value: Json): Json => {
    if (BULKY_KEY.test(key)) return undefined;
    return typeof value === "string" && /^(?:output|content)$/.test(key) ? value.slice(-12_000) : value;
  };
  const lines = records.map((record) => `${JSON.stringify(record, trim)}\n`);
  appendFileSync(opencodeLog(id), lines.join(""), { mode: 0o600 });
}

/** Replaces any earlier log of the session. */
export function startLog(id: string, info: Json): void {
  prepareFolder(stateFolder("opencode"));
  rmSync(opencodeLog(id), { force: true });
  appendToLog(id, [{ info }]);
}

const LONG_WAIT_MS = 2 * 60_000;

/**
 * OpenCode waits silently for a `Retry-After` of any length. For the next session, and for `run`, a long wait is a usage
 * limit. Returns the error that was logged, or undefined if the wait is short.
 */
export function logLongWait(id: string, message: string, waitMs: number): Json {
  if (!(waitMs > LONG_WAIT_MS)) return undefined;
  const seconds = Math.ceil(waitMs / 1000);
  const error = { data: { statusCode: 429, message: `${message} (it will retry in ${seconds} seconds)` } };
  if (existsSync(opencodeLog(id)))
    appendToLog(id, [{ message: { id: "waiting", error, time: { created: Date.now() } } }]);
  return error;
}
