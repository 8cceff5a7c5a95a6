import { existsSync, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { SessionEvent } from "../../session/evidence.js";
import type { TranscriptReader } from "../host.js";
import type { Json } from "../records.js";
import { listOf, parseRecord, recordsOf, textOf, userWords } from "../records.js";

/** After compressing a chat, Gemini records its summary as a user message, and then this as the model's answer. */
const COMPRESSED = "Got it. Thanks for the additional context!";

function isCompression(record: Json): boolean {
  return record.type === "gemini" && textOf(record.content) === COMPRESSED;
}

export const geminiTranscripts: TranscriptReader = {
  recognises: (record) => "projectHash" in record,

  // The shell tool is not told its session's id, so every chat of the folder is a candidate.
  locate({ GEMINI_CLI, GEMINI_CLI_HOME }, root) {
    const home = join(GEMINI_CLI_HOME || homedir(), ".gemini");
    if (!GEMINI_CLI || !existsSync(join(home, "projects.json"))) return [];
    return Object.entries(parseRecord(readFileSync(join(home, "projects.json")))?.projects ?? {})
      .filter(([folder]) => join(folder, "/").toLowerCase().startsWith(join(root, "/").toLowerCase()))
      .map(([, name]) => join(home, "tmp", String(name), "chats"))
      .filter((chats) => existsSync(chats))
      .flatMap((chats) => readdirSync(chats).flatMap((name) => (name.endsWith(".jsonl") ? [join(chats, name)] : [])));
  },

  async *events(file) {
    const seen = new Set<string>();
    let unanswered: SessionEvent | undefined;
    for await (const record of recordsOf(file)) {
      if (!record.type) continue;
      if (unanswered && !isCompression(record)) yield unanswered;
      // `displayContent` is the prompt as it was typed, before files were attached to it.
      const words = record.type === "user" ? textOf(record.displayContent ?? record.content) : "";
      unanswered = words ? userWords(words, ["hook_context", "session_context", "state_snapshot"]) : undefined;

      // A message is written again whenever one of its calls changes state.
      for (const call of listOf(record.toolCalls)) {
        if (!call?.result || seen.has(call.id)) continue;
        seen.add(call.id);
        yield* eventsOf(call);
      }
    }
    if (unanswered) yield unanswered;
  },
};

function* eventsOf({ name, args, status, result }: Json): Generator<SessionEvent> {
  if (name === "run_shell_command") {
    // `status` is "success" whenever the command ran at all.
    const output = String(listOf(result)[0]?.functionResponse?.response?.output ?? "");
    const didFail = /^(?:Exit Code: [1-9]|Signal: (?:SIG|\d))/m.test(output);
    yield {
      type: "ran",
      command: String(args?.command),
      ok: didFail ? false : (status === "success" && !args?.is_background) || undefined,
    };
  }
  if (status !== "success" || typeof args?.file_path !== "string") return;
  if (["read_file", "write_file", "replace"].includes(name))
    yield { type: name === "read_file" ? "read" : "changed", path: args.file_path };
}

/** Whether the chat has been compressed since a briefing last entered it. */
export async function wasCompressedSinceBriefing(file: string): Promise<boolean> {
  let wasCompressed = false;
  for await (const record of recordsOf(file)) {
    if (isCompression(record)) wasCompressed = true;
    else if (record.type === "user" && textOf(record.content).includes("<hook_context>&lt;handoff-briefing"))
      wasCompressed = false;
  }
  return wasCompressed;
}
