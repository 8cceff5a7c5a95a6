import { isScaffold } from "../validator/checkpoint/model.js";
import { slugOf } from "./catalog.js";
import type { BranchRelation } from "./choose.js";
import type { DatedCheckpoint } from "./dates.js";

/** What a single line about a checkpoint can say. */
export interface Pointer {
  path: string;
  title: string;
  branch?: string;
  ageMs?: number;
  /** Why there is nothing in it to continue from. */
  unusable?: string;
  /** It belongs to another branch, and the default branch has the same file. */
  merged?: true;
}

export async function pointerTo(checkpoint: DatedCheckpoint & { relation?: BranchRelation }): Promise<Pointer> {
  const { path, time, relation } = checkpoint;
  const parsed = await checkpoint.parse();
  const { title, frontMatter, refusal, bodyBytes } = parsed;
  const blank = bodyBytes === 0 ? "empty" : isScaffold(parsed) ? "an unfilled scaffold" : undefined;
  return {
    path,
    title: title?.text || slugOf(path),
    branch: frontMatter.branch,
    ageMs: time === undefined ? undefined : Date.now() - time,
    unusable: refusal ? `unreadable (${refusal})` : blank,
    merged: relation === "merged" || undefined,
  };
}
