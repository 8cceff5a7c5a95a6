import { posix } from "node:path";
import validate from "validator:lock";
import { entryAt, readText } from "../base/disk.js";
import { LOCK_VERSION, type Lock } from "../validator/evidence/lock.js";

export interface LockReading {
  lock?: Lock;
  lockProblem?: string;
  /** A later release wrote it, so it must not be replaced. */
  isNewer?: boolean;
  isConflicted?: boolean;
}

/** `handoff.lock.json` beside `handoff.md`. A file of another name gets a lock of that name, so neighbours do not share one. */
export function lockPathOf(checkpoint: string): string {
  const { dir, name } = posix.parse(checkpoint);
  return posix.join(dir, `${name.toLowerCase()}.lock.json`);
}

export function readLock(root: string, checkpoint: string): LockReading {
  const path = lockPathOf(checkpoint);
  if (!entryAt(root, path)) return {};
  const { text, problem } = readText(root, path, 8192);
  return text === undefined ? damaged(problem) : parseLock(text);
}

export function parseLock(text: string): LockReading {
  if (/^<{7}/m.test(text))
    return {
      lockProblem: "The lock has a merge conflict. Leave it, and run `save`, which settles it.",
      isConflicted: true,
    };
  let value: { version?: unknown } | null;
  try {
    value = JSON.parse(text.replace(/^\uFEFF/, ""));
  } catch {
    return damaged("is damaged: it is not valid JSON");
  }
  if (typeof value?.version === "number" && value.version > LOCK_VERSION) {
    return {
      lockProblem: `The lock has version ${value.version}, which is newer than this release: upgrade handoff-pack.`,
      isNewer: true,
    };
  }
  return validate(value) ? { lock: value as Lock } : damaged("is damaged: it does not fit its schema");
}

function damaged(problem: string): LockReading {
  return { lockProblem: `The lock ${problem}. Drift is unknown until \`save\` writes a new one.` };
}

const WIDE = /[\p{sc=Han}\p{sc=Hangul}\u3000-\u30FF\uFF01-\uFF60\p{Emoji_Presentation}]/gu;

export function serialiseLock(lock: Lock): string {
  const sorted = (_: string, value: unknown): unknown =>
    typeof value === "object" && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  // As Prettier would write it: a list of strings takes one line if that fits in 80 columns.
  const text = JSON.stringify(lock, sorted, 2).replace(/^ *".*": \[\n(?: *".*",?\n)+ *\],?$/gm, (list) => {
    const line = list.replace(/,\n */g, ", ").replace(/\n */g, "");
    return line.replace(WIDE, "..").length <= 80 ? line : list;
  });
  return `${text}\n`;
}
