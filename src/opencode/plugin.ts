// OpenCode has no command hooks. This module runs inside it, and turns its events into calls of `handoff hook opencode`.

import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { patchedFiles } from "../hosts/calls.js";
import type { HookEvent } from "../hosts/host.js";
import { hasCheckpointName } from "../project/catalog.js";
import type { Client } from "./log.js";
import { logEvent, openLog } from "./log.js";

type ToolCall = { tool: string; sessionID: string; callID: string; args?: { filePath?: string; patchText?: string } };

interface Context {
  directory: string;
  client: Client;
}

export async function HandoffPack({ directory: cwd, client }: Context): Promise<object> {
  const ask = (event: HookEvent & { id?: string }): Promise<string> =>
    new Promise((resolve) => {
      // OpenCode runs on Bun, so `process.execPath` is not Node.
      const cli = fileURLToPath(new URL("handoff.mjs", import.meta.url));
      const { stdin } = execFile("node", [cli, "hook", "opencode"], { timeout: 30_000 }, (error, stdout) =>
        resolve(error || !stdout ? "" : (JSON.parse(stdout).hookSpecificOutput?.additionalContext ?? "")),
      );
      stdin?.on("error", () => resolve("")).end(JSON.stringify({ cwd, ...event }));
    });
  const start = (session_id: string, source: string): Promise<string> =>
    ask({ hook_event_name: "SessionStart", session_id, source });
  const known = new Set<string>();
  const afterCompaction = new Map<string, Promise<string>>();

  return {
    // As part of the first message, the briefing is stored with the session, and a resumed one needs no other.
    async "chat.message"(
      { sessionID }: { sessionID: string },
      { message, parts }: { message: { id: string }; parts: object[] },
    ) {
      if (known.has(sessionID)) return;
      known.add(sessionID);
      const text = (await openLog(client, sessionID)) ? await start(sessionID, "startup") : "";
      const id = `${message.id.replace(/^msg/, "prt")}h`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    // A compacted session may go on with no new message to carry the briefing, so it rides in the system prompt.
    async event({ event }: { event: { type: string; properties: { sessionID: string } } }) {
      logEvent(event);
      if (event.type === "session.compacted")
        afterCompaction.set(event.properties.sessionID, start(event.properties.sessionID, "compact"));
    },
    async "experimental.chat.system.transform"({ sessionID = "" }, { system }: { system: string[] }) {
      const text = await afterCompaction.get(sessionID);
      if (text) system.push(text);
    },

    // OpenCode does not tell a command which session it is in.
    async "shell.env"({ sessionID }: { sessionID?: string }, { env }: { env: Record<string, string> }) {
      if (sessionID) env.HANDOFF_OPENCODE_SESSION = sessionID;
    },

    async "tool.execute.after"({ tool, sessionID, callID, args }: ToolCall, result: { output: string }) {
      const written =
        tool === "write" || tool === "edit" ? [args?.filePath ?? ""] : patchedFiles(args?.patchText ?? "");
      const file_path = written.find(hasCheckpointName);
      if (!file_path) return;
      const text = await ask({
        hook_event_name: "PostToolUse",
        session_id: sessionID,
        id: callID,
        tool_input: { file_path },
      });
      if (text) result.output += `\n\n${text}`;
    },
  };
}
