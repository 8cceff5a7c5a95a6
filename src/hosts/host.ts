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
  /** It reads skills from its own folder, not from `.agents`. One that holds `manifest` brings its hooks with it. */
  ownSkills?: { manifest: string };
  /** Its own way to install us: the folder or the settings file, under `userFolder`, in which that shows. */
  packages?: string;
  /** The transcripts in its store that may be sessions of this work tree, written at or after `since`. `isQuickScan` wants speed above all. */
  stored?(root: string, since: number, isQuickScan?: boolean): string[];
  /** Whether a session that ends in this record has finished its turn. Undefined for a record that does not tell. */
  hasFinished?(record: Json): boolean | undefined;
  /** How much of a command's output reaches its model whole, where that is less than `recover` would print. */
  outputBytes?: number;
  /** Left open at a usage limit, it goes on by itself once that is lifted. */
  resumesAfterLimit?: true;
  hooks?: HookSettings;
  /** Hooks that are a file of our own. `command` is a hook's command, and `scripts` our folder as seen from the file. */
  hooksFile?: { file: string; text(command: string, scripts: string): string };
  /** It also runs other hosts' hooks. Whether this input, to the hook of the host so named, comes from it. */
  isCaller?(input: Json, hook: string): boolean;
  /** Where its hooks' input and output are not shaped as Claude Code's. */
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
