import type { FileCitation } from "../checkpoint/model.js";

/** What a file citation leads to. */
export type Place =
  /** A bare name or a suffix may match several files; `lines` is the length of the longest, if a line was cited. */
  | { kind: "file"; paths: string[]; lines?: number }
  | { kind: "folder" }
  | { kind: "ignored" }
  | { kind: "submodule" }
  | { kind: "escapes" }
  | Absent;

export interface Absent {
  kind: "absent";
  path: string;
  /** Unmistakably meant as a file of this repository. */
  clear: boolean;
  /** Whether history ever held it. Unknown in a shallow clone, without git, and when nobody asked. */
  existed?: boolean;
  near?: string;
}

export interface FileState {
  /** The git blob id, or null for a file that is not there. */
  blob: string | null;
  uncommitted?: true;
  /** What HEAD holds instead, for an uncommitted file. */
  base?: string;
  /** Other files with the same content, which a move must not be mistaken for. */
  twins?: string[];
}

/** What became of a recorded file that is no longer at its path. */
export interface Fate {
  /** Every file that now has its content. */
  copies: string[];
  renamedTo?: string;
  /** Whether this checkout's history deleted it. */
  deleted: boolean;
}

/** What git and the disk say about one checkpoint. */
export interface Facts {
  history: "full" | "shallow" | "none";
  head?: string;
  /** The checkpoint is ignored by git, so it travels nowhere. */
  isPrivate: boolean;
  places: Map<FileCitation, Place>;
  /** The cited commit ids that resolve. */
  commits: Set<string>;
  /** The files that are cited, uncommitted, or recorded in the lock. */
  files: Map<string, FileState>;
  /** By the entry of the lock. */
  fates: Map<FileState, Fate>;
}

export const NO_FACTS: Facts = {
  history: "none",
  isPrivate: false,
  places: new Map(),
  commits: new Set(),
  files: new Map(),
  fates: new Map(),
};

export const MAX_TWINS = 10;
export const MAX_UNCITED_FILES = 200;

/** The files that citations name beyond doubt. */
export function citedFiles(places: Facts["places"]): Set<string> {
  return new Set([...places.values()].flatMap((place) => soleFile(place) ?? []));
}

export function soleFile(place: Place | undefined): string | undefined {
  return place?.kind === "file" && place.paths.length === 1 ? place.paths[0] : undefined;
}
