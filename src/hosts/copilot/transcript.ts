import { type Json, listOf, recordsOf } from "../../base/records.js";
import { numberIn } from "../../base/text.js";
import type { SessionEvent } from "../../session/events.js";
import { endingOf } from "../../session/limits.js";
import { Calls, type ToolKinds } from "../calls.js";
import { contentOf, fromAnswers, fromHook, fromModel, fromUser, ifOurs, injected, promptOf } from "../messages.js";
import type { TranscriptReader } from "../reader.js";
import { stamped, timeOf } from "../records.js";
import { copilotTranscript } from "./host.js";

const TOOLS: ToolKinds = {
  bash: "run",
  powershell: "run",
  view: "read",
  create: "changed",
  edit: "changed",
  apply_patch: "patch",
  task: "subagent",
};
const INJECTED = injected("system_notification", "skill-context");

export const copilotTranscripts: TranscriptReader = {
  headerOf: ({ type, data }) =>
    type === "session.start" ? { id: data?.sessionId, folder: data?.context?.cwd } : undefined,

  calling: () =>
    process.env.COPILOT_AGENT_SESSION_ID ? [copilotTranscript(process.env.COPILOT_AGENT_SESSION_ID)] : [],

  *events(file, { folder }, extent) {
    const calls = new Calls(TOOLS);
    const seen = new Set<string>();
    for (const { id, type, data, timestamp, agentId } of recordsOf(file, extent)) {
      if (id && seen.has(id)) continue;
      seen.add(id);
      if (/^subagent\.(?:completed|failed)$/.test(type)) yield* stamped(calls.end(data?.toolCallId), timeOf(timestamp));
      yield* stamped(eventsOf(type, data ?? {}, calls, folder), timeOf(timestamp), Boolean(agentId));
    }
  },
};

function* eventsOf(type: string, data: Json, calls: Calls, folder: string | undefined): Generator<SessionEvent> {
  const text = contentOf(data.content);
  // A message with a `source` comes from an agent, a hook or a skill.
  if (type === "user.message")
    yield* (data.source ?? "user") === "user"
      ? fromUser(promptOf([{ text }, ...listOf(data.attachments)]), INJECTED)
      : ifOurs(text);
  if (type === "hook.end") yield* fromHook(String(data.output?.additionalContext ?? ""));
  if (type === "assistant.message") yield* fromModel(text);
  if (type === "assistant.message" && listOf(data.toolRequests).length === 0) yield { type: "ended", how: "finished" };
  if (type === "session.task_complete")
    yield* [...fromModel(contentOf(data.summary)), { type: "ended", how: "finished" }];
  if (type === "abort") yield { type: "ended", how: "interrupted" };
  if (type === "session.error") yield { type: "ended", ...endingOf(`${data.errorType}: ${data.message}`) };
  if (type === "session.compaction_complete" && data.success) yield { type: "compacted", summary: data.summaryContent };
  if (/^shell_\w*completed$/.test(data.kind?.type))
    yield* calls.resume(String(data.kind.shellId), "", data.kind.exitCode ?? -1);
  if (type === "tool.execution_start") yield* calls.start(data.toolCallId, data.toolName, data.arguments, folder);
  if (type !== "tool.execution_complete") return;

  // `success` is true even for a command that failed.
  const result = String(data.result?.content ?? "");
  const [, output = result, trailer = ""] = /^([\s\S]*?)\n?(<(?:shellId|command|exited)[^\n]*>)$/.exec(result) ?? [];
  const exit = data.shellExecution?.exitCode ?? numberIn(trailer, /exit code (\d+)/);
  const shell = /shellId: ([\w-]+)/.exec(trailer)?.[1];
  const { tool, input } = calls.get(data.toolCallId) ?? {};
  const background = input?.mode === "background" ? data.toolCallId : exit === undefined ? shell : undefined;
  yield* calls.finish(data.toolCallId, {
    exit,
    output,
    background,
    isUnfinished: exit === undefined,
    didNothing: !data.success,
    isDenied: /^(?:denied|rejected)$/.test(data.error?.code),
  });
  if (shell && !data.shellExecution) yield* calls.resume(shell, output, exit);
  if (/^stop_(?:bash|powershell)$/.test(tool ?? "")) yield* calls.end(String(input?.shellId));
  if (tool === "ask_user") yield* fromAnswers([input], [/^User (?:selected|responded): ([\s\S]+)/.exec(result)?.[1]]);
}
