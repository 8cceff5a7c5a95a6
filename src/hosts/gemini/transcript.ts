import { resolve } from "node:path";
import { digest } from "../../base/digest.js";
import { startOfFile } from "../../base/disk.js";
import { type Extent, type Json, listOf, parseRecord, recordsOf } from "../../base/records.js";
import { numberIn } from "../../base/text.js";
import type { SessionEvent } from "../../session/events.js";
import { endingOf } from "../../session/limits.js";
import { Calls, type ToolKinds } from "../calls.js";
import { contentOf, fromAnswers, fromHook, fromModel, fromUser, ifOurs, injected, promptOf } from "../messages.js";
import type { TranscriptReader } from "../reader.js";
import { type LinkReader, liveRecords, peek, stamped, timeOf } from "../records.js";
import { failureOf } from "./failure.js";
import { COMPRESSED, chatsOf, subagentChats } from "./host.js";

const TOOLS: ToolKinds = {
  run_shell_command: "run",
  read_file: "read",
  write_file: "changed",
  replace: "changed",
  write_todos: "todos",
  invoke_agent: "subagent",
};
const INJECTED = injected("hook_context", "session_context", "state_snapshot");
const GENERATED =
  /^(?:System: (?:Please continue|Potential loop)|I ran the following shell command:|\[Background command completed )|^Please continue\.$/;
const DENIAL =
  /^(?:Tool execution .*(?:denied by policy|requires user confirmation)|\[Operation Cancelled\].* User (?:denied|did not allow))/;
const OUTPUT_LABELS =
  /^(?:<\/?untrusted_context>|Output: (?:\(empty\))?|(?:Command|Directory|Error|Exit Code|Signal|Background PIDs|Process Group PGID): .*)/gm;

export const geminiTranscripts: TranscriptReader = {
  headerOf({ projectHash, sessionId, kind, directories }, file) {
    if (projectHash === undefined) return undefined;
    const folder = directories?.[0] ?? (startOfFile(resolve(file, "../../.project_root")).trim() || undefined);
    return { id: sessionId, folder, isSubagent: kind === "subagent" };
  },
  // The shell tool is not told its session's id, so every chat of the folder is a candidate.
  calling: (root) => (process.env.GEMINI_CLI ? chatsOf(root) : []),
  subagentFiles: (file, { id }) => subagentChats(file, id),

  *events(file, { folder, isSubagent }, extent) {
    const calls = new Calls(TOOLS);
    // A message is written again whenever one of its calls changes state.
    const seen = new Set<string>();
    const isNew = (key: string): boolean => !seen.has(key) && Boolean(seen.add(key));
    let prompt: Json;
    let compressedAt = 0;
    for (const message of messagesOf(file, extent)) {
      const text = contentOf(message.content);
      // Only the next message shows whether this was a prompt or a summary.
      if (prompt) yield* stamped(fromPrompt(prompt, text === COMPRESSED), timeOf(prompt.timestamp), isSubagent);
      if (text === COMPRESSED) compressedAt = timeOf(message.timestamp) ?? 0;
      // The messages that a compression keeps are written again immediately, with new ids.
      const isCopy = !isNew(digest(text)) && (timeOf(message.timestamp) ?? Infinity) - compressedAt < 200;
      prompt = message.type === "user" && isNew(message.id) && !isCopy ? message : undefined;
      if (text !== COMPRESSED && !isCopy)
        yield* stamped(fromAnswer(message, calls, folder, isNew), timeOf(message.timestamp), isSubagent);
    }
    if (prompt) yield* stamped(fromPrompt(prompt, false), timeOf(prompt.timestamp), isSubagent);
    if (prompt && !isSubagent) yield* failureOf(prompt);
  },
};

function* messagesOf(file: string, extent?: Extent): Generator<Json> {
  const [first] = recordsOf(file);
  // Older versions wrote one JSON object.
  for (const record of first?.messages ? listOf(first.messages) : liveRecords(file, rewinds(), extent)) {
    for (const message of record?.$set?.messages ? listOf(record.$set.messages) : [record])
      if (message?.type) yield message;
  }
}

/**
 * `$rewindTo` drops a message and all later messages. A failed request is rolled back in the same way, so a rewind
 * counts only if the chat continued afterwards. Otherwise we would lose the prompt that hit a usage limit.
 */
function rewinds(): LinkReader {
  const lineBefore = new Map<string | undefined, string>();
  let target: string | undefined;
  let index = 0;
  return (line) => {
    const id = String(++index);
    const head = line.subarray(0, 80);
    const message = head.indexOf('{"id"') === 0 ? peek(head, "id") : undefined;
    target = peek(head, "$rewindTo") ?? target;
    if (!message) return { id };
    const parent = lineBefore.get(target);
    target = undefined;
    if (!lineBefore.has(message)) lineBefore.set(message, parent ?? String(index - 1));
    return { id, parent };
  };
}

function* fromPrompt({ content, displayContent }: Json, isSummary: boolean): Generator<SessionEvent> {
  if (isSummary) return yield { type: "compacted", summary: contentOf(content) };
  // `displayContent` is the prompt as it was typed, before files and hooks' context were attached to it.
  if (displayContent) yield* fromHook(contentOf(content));
  const text = promptOf(displayContent ?? content).replace(/\n--- Content from referenced files ---\n[\s\S]*/, "");
  const steering = /^User steering update:\n<user_input>\n([\s\S]*)\n<\/user_input>/.exec(text)?.[1];
  if (!GENERATED.test(text)) yield* fromUser(steering ?? text, INJECTED);
}

function* fromAnswer(
  message: Json,
  calls: Calls,
  folder: string | undefined,
  isNew: (key: string) => boolean,
): Generator<SessionEvent> {
  const text = contentOf(message.content);
  if (message.type === "error" && isNew(message.id)) yield { type: "ended", ...endingOf(text) };
  if (message.type === "info" && text === "Request cancelled." && isNew(message.id))
    yield { type: "ended", how: "interrupted" };
  // If Gemini reports that a background command ended, it identifies the command only by the name of its log.
  const ended = /\[Background command completed .*background-(\d+)\.log\]/.exec(text)?.[1];
  if (ended) yield* calls.end(ended);
  if (message.type !== "gemini") return;
  if (text && isNew(message.id)) yield* [...fromModel(text), { type: "ended", how: "finished" }];

  for (const { id, name, args, status, result, timestamp } of listOf(message.toolCalls).filter(Boolean)) {
    if (isNew(id)) yield* calls.start(id, name, args, folder);
    if (result && calls.get(id)) yield* stamped(fromResult(id, result, status, calls), timeOf(timestamp));
  }
}

function* fromResult(id: string, result: Json, status: string, calls: Calls): Generator<SessionEvent> {
  const { tool, input } = calls.get(id) ?? {};
  const response = listOf(result)[0]?.functionResponse?.response;
  const text = String(response?.output ?? "");
  const isDenied = DENIAL.test(response?.error);
  // `status` is "success" whenever a command ran at all, even if it timed out.
  const exit = numberIn(text, /^Exit Code: (\d+)(?![\s\S]*\nExit Code: )/m) ?? 0;
  const background = /^Command (?:moved to|is running in) background\W+PID: (\d+)/m.exec(text)?.[1];
  const isUnfinished =
    Boolean(input?.is_background) || /automatically cancelled|cancelled by user|^Signal: (?:SIG|[1-9])/m.test(text);
  const output = text.replace(OUTPUT_LABELS, "");
  yield* calls.finish(id, { exit, output, background, isUnfinished, isDenied, didNothing: status !== "success" });

  yield* ifOurs(/<hook_context>[\s\S]*/.exec(text + contentOf(result))?.[0] ?? "");
  if (tool === "list_background_processes")
    for (const [, pid = ""] of text.matchAll(/^- \[PID (\d+)\] EXITED/gm)) yield* calls.end(pid);
  if (tool === "ask_user") yield* fromAnswers(input?.questions, parseRecord(/^\{.*/m.exec(text)?.[0] ?? "")?.answers);
  if (tool === "exit_plan_mode")
    yield* fromUser(/^Plan rejected\. User feedback: ([\s\S]*)\n\nThe plan is stored/m.exec(text)?.[1] ?? "", INJECTED);
}
