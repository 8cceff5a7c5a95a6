import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { SessionEvent } from "../../session/evidence.js";
import type { TranscriptReader } from "../host.js";
import type { Json } from "../records.js";
import { listOf, recordsOf, textOf, userWords } from "../records.js";

const INJECTED = ["system-reminder", "local-command-stdout", "bash-stdout", "bash-stderr", "task-notification"];
const WRITERS = ["Write", "Edit", "MultiEdit", "NotebookEdit"];

export const claudeTranscripts: TranscriptReader = {
  recognises: (record) => record.type === "user" && "message" in record,

  locate({ CLAUDE_CODE_SESSION_ID: id, CLAUDE_CONFIG_DIR }) {
    const projects = join(CLAUDE_CONFIG_DIR || join(homedir(), ".claude"), "projects");
    if (!id || !existsSync(projects)) return [];
    return readdirSync(projects)
      .map((project) => join(projects, project, `${id}.jsonl`))
      .filter((file) => existsSync(file));
  },

  async *events(file) {
    const calls = new Map<string, Json>();
    for await (const record of recordsOf(file)) {
      const parts = listOf(record.message?.content);
      // Results reach the file later than this record does, and an older run must not be taken for the last one.
      if (record.type === "call-started" && record.name === "Bash")
        yield { type: "ran", command: String(record.input?.command) };
      if (record.type === "assistant")
        for (const part of parts) if (part?.type === "tool_use") calls.set(part.id, part);
      if (record.type === "attachment" && record.attachment?.type === "queued_command")
        yield userWords(textOf(record.attachment.prompt), INJECTED);
      if (record.type !== "user") continue;

      // Tool results, skills, summaries and a subagent's instructions all have the user's role.
      if (!record.isMeta && !record.isCompactSummary && !record.isSidechain)
        yield userWords(textOf(record.message?.content), INJECTED);
      for (const result of parts.filter((part) => part?.type === "tool_result")) {
        yield* eventsOf(calls.get(result.tool_use_id) ?? {}, result, record.toolUseResult);
        calls.delete(result.tool_use_id);
      }
    }
  },
};

function* eventsOf({ name, input }: Json, { is_error, content }: Json, details: Json): Generator<SessionEvent> {
  if (name === "Bash") {
    // A command that went to the background has not ended, and one that was denied has not begun.
    const hasEnded = is_error
      ? /Exit code \d/.test(textOf(content))
      : !input?.run_in_background && !details?.backgroundTaskId;
    yield { type: "ran", command: String(input?.command), ok: hasEnded ? !is_error : undefined };
  }
  const path = input?.file_path ?? input?.notebook_path;
  if (is_error || typeof path !== "string") return;
  if (name === "Read" || WRITERS.includes(name)) yield { type: name === "Read" ? "read" : "changed", path };
}
