// OpenCode has no command hooks, so the plugin of each version turns its events into calls of `handoff hook opencode`.

import { execFile } from "node:child_process";
import { join } from "node:path";
import { SCRIPTS } from "../base/programs.js";
import { type Json, parseRecord } from "../base/records.js";
import type { HookEvent } from "../hosts/hooks.js";
import { opencodeLog } from "../hosts/opencode/host.js";

/** Opens a session's log, and tells whether the session has no messages yet and whether it is a subagent's. */
type OpenLog = (session: string) => Promise<{ isNew: boolean; parent?: string }>;

export class HookCalls {
  /** The sessions that this process has seen, each with the fields that are sent with all of its events. */
  readonly sessions = new Map<string, HookEvent>();

  constructor(
    private readonly cwd: string,
    private readonly openLog: OpenLog,
    private readonly tellUser: (session: string, message: string) => void,
  ) {}

  // Each of the next three methods resolves to the text for the model, which may be empty.

  async onPrompt(session: string, id: string, message?: string): Promise<string> {
    // `opencode run` puts quotes around an argument that has spaces.
    const prompt = message?.replace(/^"([^"]*)"$/, "$1");
    if (this.sessions.has(session)) return this.call(session, { hook_event_name: "UserPromptSubmit", id, prompt });
    this.sessions.set(session, {});
    // Without a log there is no recap, but there is still a briefing.
    const { isNew, parent } = await this.openLog(session).catch(() => ({ isNew: true, parent: undefined }));
    this.sessions.set(session, { agent_id: parent && session });
    return this.onStart(session, isNew ? "startup" : "resume", prompt);
  }

  async onStart(session: string, source: string, prompt?: string): Promise<string> {
    if (this.sessions.get(session)?.agent_id) return "";
    return this.call(session, { hook_event_name: "SessionStart", source, prompt });
  }

  onToolResult(session: string, id: string, tool: string, input: Json): Promise<string> {
    const tool_input = {
      file_path: tool === "write" || tool === "edit" ? (input?.filePath ?? input?.path) : undefined,
      command: input?.command ?? input?.patchText,
    };
    return this.call(session, { hook_event_name: "PostToolUse", id, tool_input });
  }

  /** Remembers the agent and the model's limits, for autosave. */
  onRequest(session: string, agent: string | undefined, { context = 0, output = 0 }: Json = {}): void {
    const window = { context_window_size: context, compacts_at: context - Math.min(output || 32_000, 32_000) };
    const fields = { permission_mode: agent, context_window: context ? window : undefined };
    Object.assign(this.sessions.get(session) ?? {}, fields);
  }

  private call(session: string, event: HookEvent & { id?: string }): Promise<string> {
    const common = { cwd: this.cwd, session_id: session, transcript_path: opencodeLog(session) };
    return new Promise((resolve) => {
      // OpenCode runs on Bun, so `process.execPath` is not Node.
      const args = [join(SCRIPTS, "handoff.mjs"), "hook", "opencode"];
      const { stdin } = execFile("node", args, { timeout: 30_000 }, (error, stdout) => {
        const { systemMessage, hookSpecificOutput, stopReason } = parseRecord(stdout) ?? {};
        const message =
          error && event.source ? "handoff: its hook did not run. Is Node.js on the PATH?" : systemMessage;
        if (message) this.tellUser(session, message);
        resolve(hookSpecificOutput?.additionalContext ?? stopReason ?? "");
      });
      stdin?.on("error", () => resolve("")).end(JSON.stringify({ ...common, ...this.sessions.get(session), ...event }));
    });
  }
}
