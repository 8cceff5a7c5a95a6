import { homedir } from "node:os";
import { basename, join } from "node:path";
import { modified, pathsIn } from "../../base/disk.js";
import { type Json, parseRecord } from "../../base/records.js";
import type { ContextUsage } from "../../session/threshold.js";
import { commonAction } from "../hooks.js";
import { type Host, headerNames } from "../host.js";

function copilotFolder(): string {
  return process.env.COPILOT_HOME || join(homedir(), ".copilot");
}

export function copilotTranscript(id: string): string {
  return join(copilotFolder(), "session-state", basename(id), "events.jsonl");
}

export const copilot: Host = {
  name: "copilot",
  folder: ".github",
  userFolder: copilotFolder,
  packages: "installed-plugins",
  // If an output is larger than 20 KB, Copilot shows its model only 500 characters.
  outputBytes: 20_000,
  stored: (root, since) =>
    pathsIn(join(copilotFolder(), "session-state"))
      .map((folder) => join(folder, "events.jsonl"))
      .filter((file) => modified(file) >= since && headerNames(file, root)),
  hooksFile: {
    file: "hooks/handoff-pack.json",
    text(command) {
      const hooks = [{ type: "command", command, timeoutSec: 30 }];
      return `${JSON.stringify({ version: 1, hooks: { sessionStart: hooks, userPromptSubmitted: hooks, postToolUse: hooks } }, null, 2)}\n`;
    },
  },
  // The input does not name its event.
  eventOf({ sessionId, cwd, source, toolName, toolArgs, agentId, prompt }) {
    const input = typeof toolArgs === "string" ? (parseRecord(toolArgs) ?? { input: toolArgs }) : toolArgs;
    const otherEvent = source ? "SessionStart" : prompt === undefined ? undefined : "UserPromptSubmit";
    return {
      hook_event_name: toolName ? "PostToolUse" : otherEvent,
      session_id: sessionId,
      transcript_path: copilotTranscript(String(sessionId)),
      cwd,
      source: source === "new" ? "startup" : source,
      prompt,
      agent_id: agentId,
      tool_name: toolName,
      tool_input: {
        file_path: /^(?:create|edit)$/.test(toolName) ? input?.path : undefined,
        command: input?.command ?? input?.input,
      },
    };
  },
  replyOf: ({ text }) => ({ additionalContext: text || undefined }),
  actionFor: commonAction,
  compactsSilently: true,
  gauge: {
    markers: ['"type":"session.usage_record"'],
    usageIn: copilotUsage,
    compacted: '"type":"session.compaction_complete"',
    failed: '"type":"session.error"',
    resumed: '"type":"session.resume"',
    compactsAt: (window) => window * 0.8,
  },
};

function copilotUsage({ type, data, agentId }: Json): ContextUsage | undefined {
  const { inputTokens: tokens, maxPromptTokens: window, interactionType = "" } = data?.usage ?? {};
  return type === "session.usage_record" && tokens > 0 && !agentId && !/compact/.test(interactionType)
    ? { tokens, window }
    : undefined;
}
