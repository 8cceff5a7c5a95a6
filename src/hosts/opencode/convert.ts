// OpenCode 2 stores its messages in new shapes. They are converted to the records that the plugin logs for OpenCode 1,
// so that one reader and one gauge serve both versions.

import { type Json, listOf } from "../../base/records.js";

/** The log records of one exported or stored message, of either version: its start, its parts, and then its end. */
export function recordsOfMessage(stored: Json): Json[] {
  const { info, parts } = stored?.type ? convertMessage(stored) : (stored ?? {});
  if (!info) return [];
  const start = { id: info.id, role: info.role, summary: info.summary, time: info.time };
  const end = info.finish || info.error ? [{ message: info }] : [];
  return [{ message: start }, ...listOf(parts).map((part) => ({ part })), ...end];
}

export function convertError({ type, status, message }: Json): Json {
  return { name: type, data: { statusCode: status, message } };
}

function convertMessage(stored: Json): Json {
  const { id, type, time, text, finish, tokens, exit } = stored;
  const message = (role: string, fields: object, parts: Json[] = []): Json => ({
    info: { id, role, time, ...fields },
    parts: parts.map((part, index) => ({ id: `${id}-${index}`, messageID: id, ...part })).filter((part) => part.type),
  });
  if (type === "user" || type === "synthetic")
    return message("user", {}, [{ type: "text", text, synthetic: type !== "user", exit: stored.metadata?.exit }]);
  if (type === "assistant") {
    const content = listOf(stored.content);
    const isStreaming = (index: number): boolean => !time?.completed && index === content.length - 1;
    const parts = content.map((part, index) => convertPart(part, isStreaming(index)));
    return message("assistant", { finish, tokens }, parts);
  }
  if (type === "compaction" && stored.status === "completed")
    return message("assistant", { summary: true }, [{ type: "text", text: stored.summary }]);
  if (type === "idle" && stored.outcome !== "succeeded")
    return message("assistant", { error: stored.error ? convertError(stored.error) : { name: "MessageAbortedError" } });
  // The user can run a command, or load a skill, without the model.
  const userCall = (tool: string, state: object): Json =>
    message("assistant", {}, [{ type: "tool", tool, state: { status: "completed", ...state } }]);
  if (type === "shell" && time?.completed)
    return userCall("shell", { input: { command: stored.command }, output: stored.output?.output, metadata: { exit } });
  return type === "skill" ? userCall("skill", { input: { id: stored.skill } }) : {};
}

/** OpenCode generates these refusals. The message of any other refusal is what the user typed. */
const STOCK_REFUSAL = /^(?:Permission denied|This non-interactive run)/;

function convertPart(part: Json, isStreaming: boolean): Json {
  if (part?.type === "text" && !isStreaming) return { type: "text", text: part.text };
  if (part?.type !== "tool" || part.state?.status === "streaming") return undefined;
  const { status, input, content, metadata, error } = part.state ?? {};
  const isRefused = error?.type === "permission.rejected";
  const state = {
    status,
    input,
    metadata,
    output: listOf(content)
      .flatMap((each) => each?.text ?? [])
      .filter((text) => !/^Exited with code \d+$/.test(text))
      .join("\n\n"),
    error: isRefused ? "The user rejected permission" : error?.message,
    feedback: isRefused && !STOCK_REFUSAL.test(error.message) ? error.message : undefined,
    time: { start: part.time?.created, end: part.time?.completed },
  };
  return { type: "tool", tool: part.name, state };
}
