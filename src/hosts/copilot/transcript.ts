import { homedir } from "node:os";
import { basename, join } from "node:path";
import { modified, pathsIn } from "../../base/disk.js";
import type { Json } from "../../base/records.js";
import { listOf, recordsOf } from "../../base/records.js";
import type { SessionEvent, Usage } from "../../session/events.js";
import { endingOf } from "../../session/events.js";
import type { ToolKinds } from "../calls.js";
import { Calls, numberIn } from "../calls.js";
import type { TranscriptReader } from "../host.js";
import { contentOf, fromHook, fromModel, fromUser, headerNames, injected, stamped, timeOf } from "../records.js";

const TOOLS: ToolKinds = {
  bash: "run",
  powershell: "run",
  view: "read",
  create: "changed",
  edit: "changed",
  apply_patch: "patch",
};
const INJECTED = injected("system_notification", "skill-context");

export function copilotFolder(): string {
  return process.env.COPILOT_HOME || join(homedir(), ".copilot");
}

export function copilotTranscript(id: string): string {
  return join(copilotFolder(), "session-state", basename(id), "events.jsonl");
}

export const copilotTranscripts: TranscriptReader = {
  headerOf: ({ type, data }) =>
    type === "session.start" ? { id: data?.sessionId, folder: data?.context?.cwd } : undefined,

  stored: (root, since) =>
    pathsIn(join(copilotFolder(), "session-state"))
      .map((folder) => join(folder, "events.jsonl"))
      .filter((file) => modified(file) >= since && headerNames(file, root)),

  calling: () =>
    process.env.COPILOT_AGENT_SESSION_ID ? [copilotTranscript(process.env.COPILOT_AGENT_SESSION_ID)] : [],

  *events(file, { folder }) {
    const calls = new Calls(TOOLS);
    for (const { type, data, timestamp, agentId } of recordsOf(file))
      yield* stamped(eventsOf(type, data ?? {}, calls, folder), timeOf(timestamp), Boolean(agentId));
  },
};

function* eventsOf(type: string, data: Json, calls: Calls, folder: string | undefined): Generator<SessionEvent> {
  const text = contentOf(data.content);
  // A message with a `source` comes from an agent, a hook or a skill.
  if (type === "user.message" && (data.source ?? "user") === "user") yield* fromUser(text, INJECTED);
  if (type === "hook.end") yield* fromHook(String(data.output?.additionalContext ?? ""));
  if (type === "assistant.message") yield* fromModel(text);
  if (type === "assistant.message" && listOf(data.toolRequests).length === 0) yield { type: "ended", how: "finished" };
  if (type === "abort") yield { type: "ended", how: "interrupted" };
  if (type === "session.error") yield { type: "ended", ...endingOf(`${data.errorType}: ${data.message}`) };
  if (type === "session.compaction_complete" && data.success) yield { type: "compacted", summary: data.summaryContent };
  if (type === "system.notification") yield* calls.resume(String(data.kind?.shellId), "", data.kind?.exitCode);
  if (type === "tool.execution_start") yield calls.start(data.toolCallId, data.toolName, data.arguments, folder);
  const usage = copilotUsage({ type, data });
  if (usage) yield { type: "usage", ...usage };
  if (type !== "tool.execution_complete") return;

  // `success` is true of a command that failed.
  const result = String(data.result?.content ?? "");
  const [, output = result, trailer = ""] = /^([\s\S]*?)\n?(<(?:shellId|command|exited)[^\n]*>)$/.exec(result) ?? [];
  const exit = data.shellExecution?.exitCode ?? numberIn(trailer, /exit code (\d+)/);
  const shell = /shellId: ([\w-]+)/.exec(trailer)?.[1];
  const { question } = calls.inputOf(data.toolCallId) ?? {};
  const background = exit === undefined ? shell : undefined;
  yield* calls.finish(data.toolCallId, {
    exit,
    output,
    background,
    isUnfinished: exit === undefined,
    isRefused: !data.success,
  });
  if (shell && !data.shellExecution) yield* calls.resume(shell, output, exit);
  if (question && data.success)
    yield* fromUser(/^User (?:selected|responded): ([\s\S]+)/.exec(result)?.[1] ?? "", INJECTED, question);
}

export function copilotUsage({ type, data, agentId }: Json): Usage | undefined {
  const { inputTokens: tokens, maxPromptTokens: window, interactionType = "" } = data?.usage ?? {};
  return type === "session.usage_record" && tokens > 0 && !agentId && !/compact/.test(interactionType)
    ? { tokens, window }
    : undefined;
}
