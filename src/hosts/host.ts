import type { SessionEvent } from "../session/evidence.js";
import type { Json } from "./records.js";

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

export interface TranscriptReader {
  /** Whether a record near the top of a file marks it as this host's. */
  recognises(record: Json): boolean;
  /** Where the transcript of the session that is running this process may be. */
  locate(env: NodeJS.ProcessEnv, root: string): string[];
  /** File paths come out absolute, or relative to the repository root if the transcript names no folder. */
  events(file: string): AsyncIterable<SessionEvent>;
}

export interface Host {
  /** As typed after `install` and `hook`. */
  name: string;
  /** The folder of its configuration in a project, and that of the user. */
  folder: string;
  userFolder(home: string, env: NodeJS.ProcessEnv): string;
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

/** The files that an `apply_patch` text writes. */
export function patchedFiles(patch: string): string[] {
  return [...patch.matchAll(/^\*\*\* (?:Add File|Update File|Move to): (.+)$/gm)].map(([, path = ""]) => path.trim());
}

/** The events of Claude Code, whose shapes other hosts share. */
export function commonAction({ hook_event_name, source = "startup", tool_input }: HookEvent): HookAction {
  if (hook_event_name === "SessionStart")
    return ["startup", "clear", "compact"].includes(source) ? { briefing: true } : undefined;
  return typeof tool_input?.file_path === "string" ? { written: [tool_input.file_path] } : undefined;
}
