// Restores the checkpoint and its lock after a session's git command has removed or reverted them.

import { join } from "node:path";
import { readText } from "../base/disk.js";
import { lockPathOf, parseLock } from "../checkpoint/locks.js";
import { StoredCheckpoint } from "../checkpoint/stored.js";
import { writeCheckpoint } from "../checkpoint/write-checkpoint.js";
import { git } from "../git/git.js";
import { isSameRule } from "../validator/checkpoint/constraints.js";
import { hashBody } from "../validator/checkpoint/parse.js";
import type { RunRecord } from "./record.js";

type CheckpointCopy = NonNullable<RunRecord["copy"]>;

export function copyOf(root: string, path: string): CheckpointCopy | undefined {
  const { text } = new StoredCheckpoint(root, path);
  const isPrivate = /^\*$/m.test(readText(root, join(path, "../.gitignore"), 8).text ?? "");
  return text ? { text, lock: readText(root, lockPathOf(path), 8192).text, isPrivate } : undefined;
}

/** True if anything was put back. `head` is the commit at which the session began. */
export async function putBack(root: string, path: string, copy: CheckpointCopy, head?: string): Promise<boolean> {
  const stored = new StoredCheckpoint(root, path);
  const { text } = stored;
  const isLost = !stored.exists || text?.trim() === "" || (await isOldVersion(stored, copy, head));
  // The model may have edited an old version. The copied lock then shows which constraints that version lacks.
  const { lock, isNewer } = stored.lockReading;
  const rules = parseLock(copy.lock ?? "").lock?.constraints ?? [];
  const hasLostRules = !isNewer && rules.some((rule) => !lock?.constraints.some((other) => isSameRule(rule, other)));
  if (!isLost && !(text && hasLostRules)) return false;
  await writeCheckpoint(root, path, (now) => (isLost ? copy.text : now), copy);
  return true;
}

/** True if the body has changed, and the file now equals its version in a commit from before the session. */
async function isOldVersion(
  { root, path, text }: StoredCheckpoint,
  copy: CheckpointCopy,
  head?: string,
): Promise<boolean> {
  if (!text || !head || hashBody(text) === hashBody(copy.text)) return false;
  const ask = (...args: string[]): Promise<string> => git(root, [...args, "--", path]).catch(() => "");
  const blob = (await ask("hash-object")).trim();
  return (await ask("--literal-pathspecs", "log", "-n1", "--format=%H", `--find-object=${blob}`, head)) !== "";
}
