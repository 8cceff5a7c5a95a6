import type { Json } from "../base/records.js";
import type { SessionEvent } from "../session/events.js";
import type { Gauge } from "./gauge.js";
import type { HookAction, HookAnswer, HookEvent, HookSettings } from "./hooks.js";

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
