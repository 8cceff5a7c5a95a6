import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { TranscriptReader } from "../host.js";
import { listOf, recordsOf, textOf, userWords } from "../records.js";

export const codexTranscripts: TranscriptReader = {
  recognises: (record) => record.type === "session_meta" || record.type === "event_msg",

  locate({ CODEX_THREAD_ID: id, CODEX_HOME }) {
    const sessions = join(CODEX_HOME || join(homedir(), ".codex"), "sessions");
    if (!id || !existsSync(sessions)) return [];
    return readdirSync(sessions, { recursive: true, encoding: "utf8" })
      .filter((path) => path.endsWith(`${id}.jsonl`))
      .map((path) => join(sessions, path));
  },

  // Only completed items are read: the raw messages give skills and AGENTS.md the user's role.
  async *events(file) {
    let cwd = "";
    for await (const { type, payload } of recordsOf(file)) {
      if (type === "session_meta") cwd = String(payload?.cwd ?? "");
      const item = type === "event_msg" && payload?.type === "item_completed" ? payload.item : undefined;
      if (item?.type === "UserMessage") yield userWords(textOf(item.content));
      if (item?.type === "FileChange" && item.status === "completed") {
        for (const path of Object.keys(item.changes ?? {})) yield { type: "changed", path: resolve(cwd, path) };
      }
      if (item?.type === "CommandExecution") {
        const words = listOf(item.command).map(String);
        const command = /^-(?:l?c|Command)$/.test(words.at(-2) ?? "") ? (words.at(-1) ?? "") : words.join(" ");
        const hasEnded = typeof item.exit_code === "number" && item.status !== "declined";
        yield { type: "ran", command, ok: hasEnded ? item.exit_code === 0 : undefined };
        for (const part of listOf(item.parsed_cmd)) {
          if (part?.type === "read" && item.exit_code === 0)
            yield { type: "read", path: resolve(cwd, String(part.path)) };
        }
      }
    }
  },
};
