import { type Facts, type FileState, MAX_COPIES } from "./facts.js";
import type { Lock } from "./lock.js";

export interface Drift {
  path: string;
  state: "changed" | "moved" | "missing" | "not-here";
  to?: string;
}

export function driftOf(lock: Lock, facts: Facts): Drift[] {
  return Object.entries(lock.files).flatMap(([path, then]): Drift[] => {
    const now = facts.files.get(path)?.blob ?? null;
    if (now === then.blob) return [];
    if (now !== null) return [{ path, state: then.uncommitted && now === then.base ? "not-here" : "changed" }];

    const { copies = [], renamedTo, deleted = false } = facts.histories.get(then) ?? {};
    // Where a rename was still uncommitted at the save, its old path is recorded too, and is not somewhere new.
    const unrecorded = copies.filter((copy) => !lock.files[copy]);
    const to = soleNewCopy(then, unrecorded) ?? renamedTo;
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
