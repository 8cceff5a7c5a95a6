import type { Json } from "../base/records.js";
import type { SessionEvent } from "../session/events.js";

/** What a host writes to a hook's stdin. */
export interface HookEvent {
  hook_event_name?: string;
  session_id?: string;
  transcript_path?: string;
  cwd?: string;
  source?: string;
  tool_input?: { file_path?: string; command?: string };
}

/** What an event calls for: a briefing (if `isDue`, asked only when there is one to give), or findings. */
export type HookAction = { briefing: true; isDue?: () => Promise<boolean> } | { written: string[] } | undefined;

/** Hooks that are entries in a JSON settings file. */
export interface HookSettings {
  file: string;
  /** Each event, with the tools that it is limited to. */
  events: Record<string, string | undefined>;
  timeout: number;
  /** How a hook's command names the project's root, with its trailing slash. */
  projectRoot: string;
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
  transcripts?: TranscriptReader;
  hooks?: HookSettings;
  /** Hooks that are a module: where it goes, and the file of `scripts/` that it re-exports. */
  plugin?: { file: string; module: string };
  actionFor?(event: HookEvent): HookAction;
  /** What the user still has to do after installing. */
  stepLeft?: string;
}

/** The events of Claude Code, whose shapes other hosts share. */
export function commonAction({ hook_event_name, source = "startup", tool_input }: HookEvent): HookAction {
  if (hook_event_name === "SessionStart")
    return ["startup", "clear", "compact"].includes(source) ? { briefing: true } : undefined;
  return typeof tool_input?.file_path === "string" ? { written: [tool_input.file_path] } : undefined;
}
