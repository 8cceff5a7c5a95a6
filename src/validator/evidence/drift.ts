import type { Position } from "../../base/text.js";
import { type Facts, type FileState, MAX_COPIES } from "./facts.js";
import type { Lock } from "./lock.js";

export interface Drift {
  path: string;
  state: "changed" | "moved" | "missing" | "not-here";
  to?: string;
  /** The session that is saving made this change itself. */
  own?: true;
}

export function driftOf(lock: Lock, facts: Facts): Drift[] {
  return Object.entries(lock.files).flatMap(([path, then]): Drift[] => {
    const now = facts.files.get(path)?.blob ?? null;
    if (now === then.blob || facts.unchecked.has(path)) return [];
    if (now !== null) return [{ path, state: then.uncommitted && now === then.base ? "not-here" : "changed" }];

    const { copies = [], renamedTo, deleted = false } = facts.histories.get(then) ?? {};
    const to = soleNewCopy(then, copies) ?? renamedTo;
    if (to) return [{ path, state: "moved", to }];
    return [{ path, state: then.uncommitted && !then.base && !deleted ? "not-here" : "missing" }];
  });
}

export function soleNewCopy({ twins = [] }: FileState, copies: string[]): string | undefined {
  const fresh = copies.filter((copy) => !twins.includes(copy));
  return fresh.length === 1 && twins.length < MAX_COPIES ? fresh[0] : undefined;
}

export function describeDrift({ path, state, to }: Drift): string {
  const what = {
    changed: "has changed since the last save",
    moved: `has moved to \`${to}\``,
    missing: "is missing; it existed at the last save",
    "not-here": "is not-here: it was uncommitted when saved, and this checkout lacks that work",
  };
  return `\`${path}\` ${what[state]}.`;
}

/** One line for each reason, such as "`a.bin` is too large". */
export function describeUnchecked({ unchecked }: Facts): string[] {
  return [...new Set(unchecked.values())].map((reason) => {
    const paths = [...unchecked].flatMap(([path, why]) => (why === reason ? path : []));
    return `Drift is unchecked in ${listPaths(paths, 3)}: ${reason}.`;
  });
}

export function listPaths(paths: string[], limit: number): string {
  const shown = paths.slice(0, limit).map((path) => `\`${path}\``);
  return shown.join(", ") + (paths.length > limit ? ` and ${paths.length - limit} more` : "");
}

export function shiftedLines({ ranges }: Facts): { at: Position; message: string }[] {
  return [...ranges].flatMap(([{ at, span }, { movedTo }]) => {
    const lines =
      movedTo && (movedTo.from === movedTo.to ? `line ${movedTo.from}` : `lines ${movedTo.from}-${movedTo.to}`);
    return lines ? [{ at, message: `What \`${span}\` cited is now at ${lines}.` }] : [];
  });
}
