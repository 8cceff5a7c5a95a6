import { startOfFile } from "../base/disk.js";
import type { Json } from "../base/records.js";
import type { Gauge } from "./gauge.js";
import type { HookAction, HookAnswer, HookEvent, HookSettings } from "./hooks.js";

export interface Host {
  /** As typed after `install` and `hook`. */
  name: string;
  /** The folder of its configuration in a project, and that of the user. */
  folder: string;
  userFolder(): string;
  /** The host reads skills from its own folder, not from `.agents`. A skill that holds `manifest` brings its own hooks. */
  ownSkills?: { manifest: string };
  /** The folder or settings file, under `userFolder`, that shows an install by the host's own package manager. */
  packages?: string;
  /** The transcripts that may belong to this work tree, written at or after `since`. A quick scan may miss a resumed old session. */
  stored?(root: string, since: number, isQuickScan?: boolean): string[];
  /** How much of a command's output reaches its model whole, where that is less than `recover` would print. */
  outputBytes?: number;
  /** A session that is left open at a usage limit continues by itself when the limit resets. */
  resumesAfterLimit?: true;
  hooks?: HookSettings;
  /** Hooks that are a file of our own. `command` is a hook's command, and `scripts` our folder as seen from the file. */
  hooksFile?: { file: string; text(command: string, scripts: string): string };
  /** For a host that also runs other hosts' hooks: true if this host sent `input` to the hook of the host named `hook`. */
  isCaller?(input: Json, hook: string): boolean;
  /** These convert a hook's input and output, where their shapes differ from Claude Code's. */
  eventOf?(input: Json): HookEvent;
  replyOf?(answer: HookAnswer, event: HookEvent): object;
  actionFor?(event: HookEvent): HookAction | undefined;
  /** The variables in which it tells a hook its own process id, and the plugin that the hook is part of. */
  variables?: { pid: string; plugin: string };
  gauge?: Gauge;
  /** No event follows a compaction, so the next hook that runs finds it in the transcript. */
  compactsSilently?: true;
  /** No event comes before a `/clear`, so any of its open sessions may be the one that was cleared. */
  clearsSilently?: true;
  /** What the user still has to do after installing. */
  stepLeft?: string;
}

/** For a store that mixes all projects: whether a file's header names this folder, or one inside it. */
export function headerNames(file: string, root: string): boolean {
  return foldedPath(startOfFile(file, 2048)).includes(foldedPath(JSON.stringify(root)).slice(1, -1));
}

/** Windows and macOS ignore letter case in a path, and macOS also ignores how an accented letter is encoded. */
export function foldedPath(path: string): string {
  return path.normalize().toLowerCase();
}
