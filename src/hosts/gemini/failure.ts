// With `-p`, Gemini CLI does not record a failed request in its chat. It only writes a report to the temporary folder.

import { tmpdir } from "node:os";
import { pathsIn, statOf } from "../../base/disk.js";
import { type Json, listOf, recordsOf } from "../../base/records.js";
import type { SessionEvent } from "../../session/events.js";
import { endingOf } from "../../session/limits.js";
import { timeOf } from "../records.js";

const RETRIES_MS = 3_600_000;

/** How the request for this unanswered message failed, if a report that this user owns describes the failure. */
export function* failureOf({ content, timestamp }: Json): Generator<SessionEvent> {
  const sentAt = timeOf(timestamp) ?? 0;
  const keyOf = (parts: Json): string | undefined => parts?.[0]?.functionResponse?.id ?? parts?.[0]?.text;
  for (const file of pathsIn(tmpdir(), (name) => name.startsWith("gemini-client-error-Turn"))) {
    const stats = statOf("", file);
    if (!stats?.isFile() || stats.uid !== (process.getuid?.() ?? stats.uid)) continue;
    const [report] = stats.mtimeMs >= sentAt && stats.mtimeMs < sentAt + RETRIES_MS ? recordsOf(file) : [];
    if (report && keyOf(listOf(report.context).at(-1)?.parts) === keyOf(content))
      return yield { type: "ended", ...endingOf(String(report.error?.message)), time: stats.mtimeMs };
  }
}
