import { posix } from "node:path";
import validate from "validator:lock";
import { readText, statOf } from "../base/disk.js";
import { attempt } from "../base/errors.js";
import { findByPattern } from "../validator/checkpoint/find-secrets.js";
import { maskFound } from "../validator/checkpoint/secrets.js";
import { LOCK_VERSION, type Lock } from "../validator/evidence/lock.js";

export interface LockReading {
  lock?: Lock;
  lockProblem?: string;
  /** A later release wrote the lock, so it must not be replaced. */
  isNewer?: boolean;
  isConflicted?: boolean;
}

/** `handoff.md` has `handoff.lock.json` beside it, and `x.md` has `x.lock.json`, so two files never share a lock. */
export function lockPathOf(checkpoint: string): string {
  const { dir, name } = posix.parse(checkpoint);
  return posix.join(dir, `${name.toLowerCase()}.lock.json`);
}

export function readLock(root: string, checkpoint: string): LockReading {
  const path = lockPathOf(checkpoint);
  if (!statOf(root, path)) return {};
  const { text, problem } = readText(root, path, 8192);
  return text === undefined ? damaged(problem) : parseLock(text);
}

export function parseLock(text: string): LockReading {
  if (/^<{7}/m.test(text)) {
    const lockProblem = "The lock has a merge conflict. Do not edit it: run `save`, which resolves the conflict.";
    return { lockProblem, isConflicted: true };
  }
  const value: { version?: unknown } | null | undefined = attempt(() => JSON.parse(text.replace(/^\uFEFF/, "")));
  if (value === undefined) return damaged("is damaged: it is not valid JSON");
  if (typeof value?.version === "number" && value.version > LOCK_VERSION) {
    const lockProblem = `The lock has version ${value.version}, which is newer than this release: upgrade handoff-pack.`;
    return { lockProblem, isNewer: true };
  }
  if (!validate(value)) return damaged("is damaged: it does not match its schema");
  return { lock: withSecretsMasked(value as Lock) };
}

/** An older release may have stored a secret that is now masked in the checkpoint. The two texts must still match. */
function withSecretsMasked(lock: Lock): Lock {
  const mask = (text: string): string => maskFound(text, findByPattern(text)).masked;
  for (const constraint of lock.constraints)
    for (const key of ["text", "markdown", "retired"] as const) constraint[key] &&= mask(constraint[key]);
  return { ...lock, decisions: lock.decisions.map(mask) };
}

function damaged(problem: string): LockReading {
  return { lockProblem: `The lock ${problem}. Drift is unknown until \`save\` writes a new one.` };
}

export function serialiseLock(lock: Lock): string {
  const sorted = (_: string, value: unknown): unknown =>
    typeof value === "object" && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return `${JSON.stringify(lock, sorted, 2)}\n`;
}
