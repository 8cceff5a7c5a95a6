import type { FileCitation } from "../checkpoint/model.js";

/** What a file citation leads to. */
export type ResolvedPath =
  /**
   * A bare name or a suffix may match several files. `lines` is the length of the longest, if a line was cited, and
   * `lacks` a name after `::` that none of them holds.
   */
  | { kind: "file"; paths: string[]; lines?: number; lacks?: string }
  /** A glob that matches any file also counts as a folder. */
  | { kind: "folder" }
  | { kind: "ignored" }
  | { kind: "submodule" }
  | { kind: "escapes" }
  | AbsentPath;

export interface AbsentPath {
  kind: "absent";
  path: string;
  /** The author clearly means a file of this repository. */
  clear: boolean;
  near?: string;
  /** The first folder of the path exists in this repository. */
  isInKnownFolder?: boolean;
}

/** A cited range of lines. */
export interface Range {
  key: string;
  /** A digest of the cited lines: as they were at the last save if they have moved, otherwise as they are now. */
  content: string;
  movedTo?: { from: number; to: number };
}

export interface FileState {
  /** The git blob id, or null for a file that is not there. */
  blob: string | null;
  uncommitted?: true;
  /** It was uncommitted work of some other task, so a change to the file is not drift. */
  unrelated?: true;
  /** For an uncommitted file, its blob id in HEAD. */
  base?: string;
  /** Copies of the file that existed at the save, which a move must not be mistaken for. */
  twins?: string[];
}

/** What became of a recorded file that is no longer at its path. */
export interface PathHistory {
  /** Every file that now has its content, and is not in the lock. */
  copies: string[];
  renamedTo?: string;
  /** Whether this checkout's history deleted it. */
  deleted: boolean;
}

/** What git and the disk say about one checkpoint. */
export interface Facts {
  history: "full" | "shallow" | "none";
  head?: string;
  /** The checkpoint is ignored by git, so no other checkout gets it. */
  isPrivate: boolean;
  resolved: Map<FileCitation, ResolvedPath>;
  /** Whether history ever held an absent path. No entry means unknown: the clone is shallow, or nobody asked. */
  existed: Map<string, boolean>;
  /** With `--since`: cited paths that were uncommitted at the save, and are in no commit, unless history was rewritten. */
  neverCommitted?: { paths: Set<string>; isRewritten: boolean };
  /** The normalised text of AGENTS.md and similar files, if a constraint may quote them. */
  projectRules: string;
  /** The cited commit ids that resolve. */
  commits: Set<string>;
  /** The files that are cited, uncommitted, or recorded in the lock. */
  files: Map<string, FileState>;
  /** Keyed by the file's entry in the lock. */
  histories: Map<FileState, PathHistory>;
  ranges: Map<FileCitation, Range>;
  /** Why each of these files could not be compared with the lock. Such a file may or may not have changed. */
  unchecked: Map<string, string>;
}

export const NO_FACTS: Facts = {
  history: "none",
  isPrivate: false,
  resolved: new Map(),
  existed: new Map(),
  projectRules: "",
  commits: new Set(),
  files: new Map(),
  histories: new Map(),
  ranges: new Map(),
  unchecked: new Map(),
};

const MAX_NAMESAKES = 50;
export const MAX_COPIES = 10;
export const MAX_UNCITED_FILES = 200;

/** The files that citations name. If a citation matches several files, all of them count. */
export function citedFiles(resolved: Facts["resolved"]): Set<string> {
  return new Set(
    [...resolved.values()].flatMap((target) => (target.kind === "file" ? target.paths.slice(0, MAX_NAMESAKES) : [])),
  );
}

export function soleFile(target: ResolvedPath | undefined): string | undefined {
  return target?.kind === "file" && target.paths.length === 1 ? target.paths[0] : undefined;
}
