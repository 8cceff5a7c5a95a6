// The plugin for OpenCode 1, which returns an object of hooks.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { SCRIPTS } from "../base/programs.js";
import type { Json } from "../base/records.js";
import { opencodeLog } from "../hosts/opencode/host.js";
import { HookCalls } from "./hook-calls.js";
import { appendToLog, logLongWait, startLog } from "./log.js";

const IS_LOADED = Symbol.for("handoff-pack");

export async function server({ directory, client }: { directory: string; client: Json }): Promise<object> {
  // Two installs load the plugin twice.
  if (IS_LOADED in client) return {};
  Object.assign(client, { [IS_LOADED]: true });

  const hooks = new HookCalls(
    directory,
    async (id) => {
      const request = { path: { id } };
      const { data: info } = await client.session.get(request);
      const { data: earlier = [] } = await client.session.messages(request);
      startLog(id, info);
      for (const message of earlier) appendToLog(id, [{ messages: [message] }]);
      return { isNew: earlier.length === 0, parent: info?.parentID };
    },
    (_, message) => client.tui.showToast({ body: { message, variant: "info" } }).catch(() => {}),
  );
  const afterCompaction = new Map<string, Promise<string>>();

  return {
    // Installed as a package, the plugin brings the skill with it.
    async config(config: { skills?: { paths?: string[] } }) {
      config.skills = { ...config.skills, paths: [...(config.skills?.paths ?? []), join(SCRIPTS, "..")] };
    },

    // As part of a message, the briefing is stored with the session.
    async "chat.message"({ sessionID }: Json, { message, parts }: { message: { id: string }; parts: Json[] }) {
      const typed = parts.filter(({ type, synthetic }) => type === "text" && !synthetic).map(({ text }) => text);
      const text = await hooks.onPrompt(sessionID, message.id, typed.join("\n"));
      const id = `${message.id.replace(/^msg/, "prt")}h`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    async "chat.params"({ sessionID, agent, model }: Json) {
      if (agent !== "title" && agent !== "compaction") hooks.onRequest(sessionID, agent, model?.limit);
    },

    // A compacted session may continue without a new message, so the briefing goes in the system prompt.
    async event({ event }: Json) {
      logEvent(event);
      const session = event.properties?.sessionID;
      if (event.type === "session.compacted") afterCompaction.set(session, hooks.onStart(session, "compact"));
    },
    async "experimental.chat.system.transform"({ sessionID = "" }, { system }: { system: string[] }) {
      const text = await afterCompaction.get(sessionID);
      if (text) system.push(text);
    },

    // OpenCode does not tell a command which session it is in.
    async "shell.env"({ sessionID }: { sessionID?: string }, { env }: { env: Record<string, string> }) {
      if (sessionID) env.HANDOFF_OPENCODE_SESSION = sessionID;
    },

    async "tool.execute.after"({ tool, sessionID, callID, args }: Json, result: { output: string }) {
      const text = await hooks.onToolResult(sessionID, callID, tool, args);
      if (text) result.output += `\n\n${text}`;
    },
  };
}

function logEvent({ type, properties }: Json): void {
  const { info, part, messageID, status } = properties ?? {};
  const id = properties?.sessionID ?? info?.sessionID ?? part?.sessionID;
  const error = status?.type === "retry" && logLongWait(id, status.message, status.next - Date.now());
  if (error && process.env.HANDOFF_RUN)
    process.stdout.write(`${JSON.stringify({ type: "error", sessionID: id, error, resetsAt: status.next })}\n`);
  if (!/^message\.(?:updated|removed|part\.updated)$/.test(type) || !existsSync(opencodeLog(String(id)))) return;
  if (!part) appendToLog(id, [info ? { message: info } : { removed: messageID }]);
  else if (isWorthLogging(part)) appendToLog(id, [{ part }]);
}

const running = new Set<string>();

/** Text and output are streamed. Only a call's start and each part's end are kept. */
function isWorthLogging(part: Json): boolean {
  const status = part.state?.status;
  const isDue =
    part.type === "text"
      ? !part.time || part.time.end
      : status && status !== "pending" && !(status === "running" && running.has(part.id));
  if (status === "running") running.add(part.id);
  else running.delete(part.id);
  return Boolean(isDue);
}
