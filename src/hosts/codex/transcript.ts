import { dirname, resolve } from "node:path";
import { modified, startOfFile } from "../../base/disk.js";
import { SKIPPED_MIDDLE } from "../../base/records.js";
import { numberIn } from "../../base/text.js";
import { DAY_MS } from "../../base/time.js";
import type { TranscriptReader } from "../reader.js";
import { type LinkReader, liveRecords, stamped, timeOf } from "../records.js";
import { historyOf } from "./history.js";
import { Reader } from "./records.js";
import { dayFolder, everyRollout, newestOfThreads, rollouts, threadOf } from "./store.js";

export const codexTranscripts: TranscriptReader = {
  headerOf({ type, payload }) {
    if (type !== "session_meta" && type !== "event_msg") return undefined;
    const { id, cwd: folder, source } = payload ?? {};
    return { id, folder, isSubagent: Boolean(source?.subagent), isHeadless: source === "exec" };
  },

  calling() {
    const id = process.env.CODEX_THREAD_ID;
    return id ? newestOfThreads(rollouts().filter((file) => threadOf(file) === id)) : [];
  },

  findArchived: (id) => newestOfThreads(everyRollout().filter((file) => threadOf(file).startsWith(id))),

  subagentFiles(file, { id }) {
    if (!/\d{4}.\d\d.\d\d$/.test(dirname(file))) return [];
    // A rollout's folder and name give the local time at which it began. A subagent begins while its parent is running.
    const home = resolve(file, "../../../../..");
    const dayAfter = dayFolder(modified(file) + DAY_MS, home);
    const later = rollouts({ home, firstDay: dirname(file) }).filter(
      (other) => other > file && (dirname(other) === dirname(file) || dirname(other) <= dayAfter),
    );
    return later.filter((other) => startOfFile(other, 2048).includes(`"parent_thread_id":"${id}"`));
  },

  *events(file, { folder, isSubagent }, extent) {
    const reader = new Reader(folder);
    // A subagent may be a fork of its parent, whose turns are read already.
    for (const part of isSubagent ? [{ file }] : historyOf(file))
      for (const record of liveRecords(part.file, rollbacks(), { ...extent, bytes: part.bytes }))
        yield* stamped(reader.eventsOf(record), timeOf(record.timestamp), isSubagent);
    if (!isSubagent) yield* reader.settlePlan();
  },
};

/** Hidden reasoning, and events that repeat another record. The calls that a script makes have no other record. */
const UNREAD =
  /"payload":\{"type":"(?:reasoning"|agent_reasoning"|(?:patch_apply|mcp_tool_call)_end"(?!,"call_id":"exec-))|"event_msg","payload":\{"type":"agent_message"/;

/** `thread_rolled_back` drops the last few turns. */
function rollbacks(): LinkReader {
  /** The line before each live turn. */
  let starts: number[] = [];
  let index = 0;
  return (line) => {
    const head = line.toString("latin1", 0, 300);
    const id = String(index++);
    // A rollback may drop turns in the skipped middle of the file. It must not drop the first turns instead.
    if (line === SKIPPED_MIDDLE) starts = [index - 1];
    if (/"type":"(?:user_message|UserMessage)"/.test(head)) starts.push(index - 2);
    const isSkipped =
      UNREAD.test(head) || (head.includes('"type":"token_count"') && !line.includes('"used_percent":100'));
    const turns = numberIn(head, /"type":"thread_rolled_back","num_turns":([1-9]\d*)/);
    return { id, parent: turns ? starts.splice(-turns)[0]?.toString() : undefined, isSkipped };
  };
}
