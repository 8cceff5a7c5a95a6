// The input, the output and the settings of hooks.

import { patchedFiles } from "../shell/prefilter.js";

/** What a host writes to a hook's stdin, in Claude Code's terms. */
export interface HookEvent extends ToolCall {
  hook_event_name?: string;
  session_id?: string;
  transcript_path?: string;
  cwd?: string;
  source?: string;
  reason?: string;
  /** The user's message, when the event comes with one. */
  prompt?: string;
  permission_mode?: string;
  /** Present in a subagent. */
  agent_id?: string;
  context_window?: { context_window_size?: number; compacts_at?: number };
  tool_calls?: ToolCall[];
  /** A unique key for the event, for hosts that may send different input for the same event to two hooks. */
  identity?: string;
  /** The files that a tool call wrote, if its input has a different shape from Claude Code's. */
  written?: string[];
}

interface ToolCall {
  tool_name?: string;
  tool_input?: { file_path?: string; command?: string };
}

export interface BriefAction {
  type: "brief";
  after?: "compaction" | "clearing" | "resuming";
  /** The event is the same after `/clear` and at a plain start. It is a plain start if no session was cleared. */
  mayBePlainStart?: boolean;
  /** Called when the briefing is ready. True if the hook of a later event has taken over in the meantime. */
  isTooLate?(): boolean;
}

/** What the hook must do for an event. */
export type HookAction =
  | BriefAction
  /** A prompt in a running session, or tool calls. A batch repeats writes whose findings were already reported. */
  | { type: "watch"; written: string[]; commands: string[]; isBatch?: boolean }
  /** The session may be cleared next, and the host does not tell the next session where this transcript is. */
  | { type: "rememberTranscript" }
  | { type: "forgetTranscript" };

export interface HookAnswer {
  /** For the model. */
  text: string;
  /** For the user. */
  message?: string;
  /** Under `run`, the session has saved its checkpoint and must end. */
  ends?: boolean;
}

/** Hooks that are entries in a JSON settings file. */
export interface HookSettings {
  file: string;
  /** Each event, with the tools that it is limited to. */
  events: Record<string, string | undefined>;
  timeout: number;
  /** The events for which the host allows only a shorter timeout. */
  timeoutCaps?: Record<string, number>;
  /** The file for settings that are not committed, if there is one. */
  localFile?: string;
  /** The environment variable in which the host gives a hook the project's root. */
  rootVariable?: string;
  /** Each event lists its commands without groups, and the file states its version. */
  isFlat?: true;
}

/** Maps the `source` of a SessionStart event. A fork is absent, because it keeps its history and needs no briefing. */
const STARTS = { startup: undefined, compact: "compaction", clear: "clearing", resume: "resuming" } as const;

/** The events of Claude Code, whose shapes other hosts share. */
export function commonAction(event: HookEvent): HookAction | undefined {
  const { hook_event_name: name, source = "startup", reason, tool_calls } = event;
  if (name === "SessionEnd") return { type: reason === "clear" ? "rememberTranscript" : "forgetTranscript" };
  if (name === "SessionStart")
    return Object.hasOwn(STARTS, source) ? { type: "brief", after: STARTS[source as "clear"] } : undefined;
  const calls = Array.isArray(tool_calls) ? tool_calls : [event];
  const inputs = (key: "file_path" | "command"): string[] =>
    calls.flatMap((call) => {
      const value = /^(?:read|view)/i.test(call?.tool_name ?? "") ? undefined : call?.tool_input?.[key];
      return typeof value === "string" ? [value] : [];
    });
  const commands = inputs("command");
  return {
    type: "watch",
    written: event.written ?? [...inputs("file_path"), ...commands.flatMap(patchedFiles)],
    commands,
    isBatch: calls === tool_calls,
  };
}

/** An editor's chat start or tool call. It has no transcript, because we cannot read the transcripts of editors. */
export function editorEvent(
  name: string,
  session: string,
  cwd: string | undefined,
  call: unknown,
  written: unknown[],
): HookEvent {
  return {
    hook_event_name: name,
    session_id: session,
    cwd,
    identity: session && (call || name === "SessionStart") ? `${session} ${name} ${call}` : undefined,
    written: written.filter((path) => typeof path === "string"),
  };
}

export function commonReply({ text, message, ends }: HookAnswer, event: HookEvent): object {
  const hookEventName = event.hook_event_name;
  if (ends) return { continue: false, stopReason: text };
  return { systemMessage: message, hookSpecificOutput: text ? { hookEventName, additionalContext: text } : undefined };
}

/** The `hooks` key of a settings file, with one command for every event. */
export function hookGroups({ events, timeout, timeoutCaps }: HookSettings, command: string): Record<string, object[]> {
  const hooksOf = (event: string): object[] => [{ type: "command", command, timeout: timeoutCaps?.[event] ?? timeout }];
  return Object.fromEntries(
    Object.entries(events).map(([event, matcher]) => [event, [{ matcher, hooks: hooksOf(event) }]]),
  );
}
