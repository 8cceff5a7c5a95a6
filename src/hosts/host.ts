import type { Json } from "../base/records.js";
import type { SessionEvent } from "../session/events.js";
import { patchedFiles } from "./calls.js";
import type { Gauge } from "./gauge.js";

/** What a host writes to a hook's stdin, in Claude Code's terms. */
export interface HookEvent extends ToolCall {
  hook_event_name?: string;
  session_id?: string;
  transcript_path?: string;
  cwd?: string;
  source?: string;
  reason?: string;
  permission_mode?: string;
  /** Present in a subagent. */
  agent_id?: string;
  context_window?: { context_window_size?: number; compacts_at?: number };
  tool_calls?: ToolCall[];
}

interface ToolCall {
  tool_name?: string;
  tool_input?: { file_path?: string; command?: string };
}

/** What an event calls for. */
export type HookAction =
  | { type: "brief"; after?: "compaction" | "clearing" }
  /** A prompt in a session under way, or tool calls. A batch repeats writes that have had their findings. */
  | { type: "watch"; written: string[]; commands: string[]; isBatch?: boolean }
  /** The session may be cleared next, and its successor is not told where its transcript is. */
  | { type: "leave" };

export interface HookAnswer {
  /** For the model. */
  text: string;
  /** For the user. */
  message?: string;
  /** Under `run`, the session has saved and is to end. */
  ends?: boolean;
}

/** Hooks that are entries in a JSON settings file. */
export interface HookSettings {
  file: string;
  /** Each event, with the tools that it is limited to. */
  events: Record<string, string | undefined>;
  timeout: number;
  /** The file for settings that are not committed, if there is one. */
  localFile?: string;
  /** The variable in which it tells a hook the project's root. */
  rootVariable?: string;
}

/** How `run` starts one session, which reads its prompt from stdin and prints JSON lines. */
export interface Headless {
  args: string[];
  env?: Record<string, string>;
}

/** What a transcript says of itself at its top. */
export interface Header {
  id?: string;
  /** Where the session began. */
  folder?: string;
  isSubagent?: boolean;
}

export interface TranscriptReader {
  /** Undefined unless this record, near the top of a file, marks the file as this host's. */
  headerOf(record: Json, file: string): Header | undefined;
  events(file: string, header: Header): Iterable<SessionEvent>;
  subagentFiles?(file: string, header: Header): string[];
  /** The files of the host's store that may be sessions of this work tree, written at or after `since`. */
  stored(root: string, since: number): string[];
  /** The files that may be the session which is running this process, going by the environment. */
  calling(root: string): string[];
  /** Makes a file of the newest session, where the store is not made of files. It is slow, so no hook calls it. */
  fetchNewest?(root: string, since: number): string[];
}

export interface Host {
  /** As typed after `install` and `hook`. */
  name: string;
  /** The folder of its configuration in a project, and that of the user. */
  folder: string;
  userFolder(): string;
  /** It reads skills from its own folder, not from `.agents`. */
  hasOwnSkills?: true;
  /** It has a package manager of its own, so `install` only prints the command. */
  installsItself?: true;
  /** Its own way to install us: the folder or the settings file, under `userFolder`, in which that shows. */
  packages?: string;
  transcripts?: TranscriptReader;
  hooks?: HookSettings;
  /** Hooks that are a file of our own. `command` is a hook's command, and `scripts` our folder as seen from the file. */
  hooksFile?: { file: string; text(command: string, scripts: string): string };
  /** Where its hooks' input and output are not shaped as Claude Code's. */
  eventOf?(input: Json): HookEvent;
  replyOf?(answer: HookAnswer, event: HookEvent): object;
  actionFor?(event: HookEvent): HookAction | undefined;
  gauge?: Gauge;
  /** No event follows a compaction, so the next hook that runs finds it in the transcript. */
  compactsSilently?: true;
  /** Adds to the user's own arguments. `scripts` is the skill's folder of that name, for hooks that last one run. */
  headless?(args: string[], scripts: string): Headless;
  /** What the user still has to do after installing. */
  stepLeft?: string;
}

/** The events of Claude Code, whose shapes other hosts share. */
export function commonAction(event: HookEvent): HookAction | undefined {
  const { hook_event_name: name, source = "startup", reason, tool_calls } = event;
  if (name === "SessionEnd") return reason === "clear" ? { type: "leave" } : undefined;
  if (name === "SessionStart") {
    const after = source === "compact" ? "compaction" : source === "clear" ? "clearing" : undefined;
    return after || source === "startup" ? { type: "brief", after } : undefined;
  }
  const calls = Array.isArray(tool_calls) ? tool_calls : [event];
  const inputs = (key: "file_path" | "command"): string[] =>
    calls.flatMap((call) => {
      const value = /^(?:read|view)/i.test(call?.tool_name ?? "") ? undefined : call?.tool_input?.[key];
      return typeof value === "string" ? [value] : [];
    });
  const commands = inputs("command");
  return {
    type: "watch",
    written: [...inputs("file_path"), ...commands.flatMap(patchedFiles)],
    commands,
    isBatch: calls === tool_calls,
  };
}

export function commonReply(
  { text, message, ends }: HookAnswer,
  { hook_event_name: hookEventName }: HookEvent,
): object {
  if (ends) return { continue: false, stopReason: text };
  return { systemMessage: message, hookSpecificOutput: text ? { hookEventName, additionalContext: text } : undefined };
}

/** The `hooks` key of a settings file, with one command for every event. */
export function hookGroups({ events, timeout }: HookSettings, command: string): Record<string, object[]> {
  const hooks = [{ type: "command", command, timeout }];
  return Object.fromEntries(Object.entries(events).map(([event, matcher]) => [event, [{ matcher, hooks }]]));
}
