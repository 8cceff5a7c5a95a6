import { parseRecord } from "../../base/records.js";
import { commonAction } from "../hooks.js";
import type { Host } from "../host.js";
import { copilotFolder, copilotTranscript, copilotTranscripts, copilotUsage } from "./transcript.js";

export const copilot: Host = {
  name: "copilot",
  folder: ".github",
  userFolder: copilotFolder,
  packages: "installed-plugins",
  transcripts: copilotTranscripts,
  hooksFile: {
    file: "hooks/handoff-pack.json",
    text(command) {
      const hooks = [{ type: "command", command, timeoutSec: 30 }];
      return `${JSON.stringify({ version: 1, hooks: { sessionStart: hooks, postToolUse: hooks } }, null, 2)}\n`;
    },
  },
  // The input does not name its event.
  eventOf({ sessionId, cwd, source, toolName, toolArgs, agentId }) {
    const input = typeof toolArgs === "string" ? (parseRecord(toolArgs) ?? { input: toolArgs }) : toolArgs;
    return {
      hook_event_name: toolName ? "PostToolUse" : source && "SessionStart",
      session_id: sessionId,
      transcript_path: copilotTranscript(String(sessionId)),
      cwd,
      source: source === "new" ? "startup" : source,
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
    loadIn: copilotUsage,
    compacted: '"type":"session.compaction_complete"',
    compactsAt: (window) => window * 0.8,
  },
  headless: (args) => ({ args: [...args, "--output-format", "json"] }),
};
