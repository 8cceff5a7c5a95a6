import { startOfFile } from "../base/disk.js";
import type { Json } from "../base/records.js";
import type { Gauge } from "./gauge.js";
import type { HookAction, HookAnswer, HookEvent, HookSettings } from "./hooks.js";

export interface Host {
  /** As typed after `install` and `hook`. */
  name: string;
  /** The host's configuration folder in a project. `userFolder` is its configuration folder for the user. */
  folder: string;
  userFolder(): string;
  /** The host reads skills from its own folder, not from `.agents`. A skill that holds `manifest` brings its own hooks. */
  ownSkills?: { manifest: string };
  /** The folder or settings file, under `userFolder`, that shows an install by the host's own package manager. */
  packages?: string;
  /**
   * The transcripts that may belong to this work tree and changed since `since`. A quick scan may miss a resumed old
   * session.
   */
  stored?(root: string, since: number, isQuickScan?: boolean): string[];
  /** The most output of a command that the host shows its model uncut, if that is less than `recover` would print. */
  outputBytes?: number;
  /** A session that is left open at a usage limit continues by itself when the limit resets. */
  resumesAfterLimit?: true;
  hooks?: HookSettings;
  /** For hooks that need a separate file. `command` is the hook's command, and `scripts` is relative to that file. */
  hooksFile?: { file: string; text(command: string, scripts: string): string };
  /** For a host that also runs other hosts' hooks: true if this host sent `input` to the hook of the host named `hook`. */
  isCaller?(input: Json, hook: string): boolean;
  /** These convert a hook's input and output, where their shapes differ from Claude Code's. */
  eventOf?(input: Json): HookEvent;
  replyOf?(answer: HookAnswer, event: HookEvent): object;
  actionFor?(event: HookEvent): HookAction | undefined;
  /** The environment variables in which the host gives a hook its process id, and the folder of the hook's plugin. */
  variables?: { pid: string; plugin: string };
  gauge?: Gauge;
  /** No event follows a compaction, so the next hook that runs finds it in the transcript. */
  compactsSilently?: true;
  /** No event comes before a `/clear`, so any of the host's open sessions may have been cleared. */
  clearsSilently?: true;
  /** True if the host skips the hooks of `source`, a hooks file or a plugin's name, until the user approves them. */
  needsApproval?(source: string): boolean;
  /** What the user still has to do after installing. */
  stepLeft?: string;
}

/** For a store that mixes all projects: true if a file's header names `root`, or a folder inside it. */
export function headerNames(file: string, root: string): boolean {
  return foldedPath(startOfFile(file, 2048)).includes(foldedPath(JSON.stringify(root)).slice(1, -1));
}

/** Windows and macOS ignore letter case in a path, and macOS also ignores how an accented letter is encoded. */
export function foldedPath(path: string): string {
  return path.normalize().toLowerCase();
}
