import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { pathsIn } from "../../base/disk.js";
import { isJsonl, type Json, parseRecord, recordsOf } from "../../base/records.js";
import type { TranscriptReader } from "../reader.js";
import { type LinkReader, liveRecords, peek, stamped, timeOf } from "../records.js";
import { claudeFolder, storeName } from "./host.js";
import { Reader } from "./records.js";

export const claudeTranscripts: TranscriptReader = {
  headerOf({ type, message, cwd, sessionId: id, isSidechain: isSubagent, entrypoint }, file) {
    if ((type !== "user" && type !== "assistant") || !message) return undefined;
    return { id, folder: movedTo(file, cwd) ?? cwd, isSubagent, isHeadless: /^sdk-/.test(entrypoint) };
  },

  calling() {
    const id = process.env.CLAUDE_CODE_SESSION_ID;
    return id ? pathsIn(join(claudeFolder(), "projects")).map((folder) => join(folder, `${id}.jsonl`)) : [];
  },

  subagentFiles: (file) => pathsIn(join(file.replace(/\.jsonl$/, ""), "subagents"), isJsonl),

  *events(file, { folder, isSubagent }, extent) {
    const reader = new Reader(folder);
    const hasSubagentFiles = existsSync(join(file.replace(/\.jsonl$/, ""), "subagents"));
    for (const record of liveRecords(file, rewinds(), extent)) {
      // Older versions copy a subagent's messages into the parent's file.
      const copied = record.data?.type === "agent_progress" && !hasSubagentFiles ? record.data.message : undefined;
      const events = reader.eventsOf(copied ? { ...copied, cwd: record.cwd } : record);
      yield* stamped(events, timeOf(record.timestamp), Boolean(copied || isSubagent || record.isSidechain));
    }
    yield* reader.finalEvents();
  },
};

/**
 * When a session enters a work tree, Claude Code moves its transcript to the folder that is named after that work tree.
 */
function movedTo(file: string, began: Json): string | undefined {
  const name = storeName(basename(dirname(file)));
  if (basename(dirname(dirname(file))) !== "projects" || storeName(String(began)) === name) return undefined;
  for (const { relocatedCwd, cwd = relocatedCwd } of recordsOf(file)) if (storeName(String(cwd)) === name) return cwd;
  return undefined;
}

const BOOKKEEPING =
  /^\{"type":"(?:api-request|file-history)|"type":"progress","data":\{"type":"(?:bash|hook|mcp)_progress"/;

/** Parallel calls also create branches, so only a prompt that skips an earlier prompt counts as a rewind. */
function rewinds(): LinkReader {
  let sinceLastPrompt: Set<string | undefined> | undefined;
  return (line, earlier) => {
    const guess = peek(line, "uuid", "lastIndexOf");
    // A tool's result may have a key of that name too.
    const id = guess && earlier.has(guess) ? parseRecord(line)?.uuid : guess;
    const head = line.toString("latin1", 0, 700);
    const record =
      !earlier.has(id) && head.includes('"role":"user"') && !/"tool_|"content":"<(?:bash|local|task)-/.test(head)
        ? parseRecord(line)
        : undefined;
    const isPrompt = record?.type === "user" && !record.isSidechain && !record.isMeta && !record.isCompactSummary;
    const parent =
      isPrompt && sinceLastPrompt && !sinceLastPrompt.has(record.parentUuid) ? record.parentUuid : undefined;
    if (isPrompt) sinceLastPrompt = new Set();
    sinceLastPrompt?.add(id);
    return { id, parent, isSkipped: BOOKKEEPING.test(head) };
  };
}
