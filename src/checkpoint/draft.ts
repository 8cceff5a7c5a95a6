// The text that `save` reviews, which is not yet the text on disk.

import { cleanLineEnds } from "../base/text.js";
import { ignoringRules } from "../git/git.js";
import type { WorkTree } from "../git/work-tree.js";
import { findFence } from "../validator/checkpoint/fence.js";
import { settleFrontMatter } from "./conflicts.js";
import type { StoredCheckpoint } from "./stored.js";

/** A text that replaces a checkpoint if it passes the review. `stored` is empty for a new checkpoint. */
export interface Replacement {
  stored: StoredCheckpoint;
  body: string;
  isPrivate?: boolean;
}

/** The text to save. A replacement gets the file's line endings, and the file's front matter unless it has its own. */
export function textToSave(text: string, replacement?: Replacement): string {
  const settled = settleFrontMatter(text);
  if (!replacement) return settled;
  const body = cleanLineEnds(replacement.body.trimStart());
  const frontMatter = findFence(body) ? "" : cleanLineEnds(settled.slice(0, findFence(settled)?.end ?? 0));
  return ((frontMatter && `${frontMatter}\n`) + body).replaceAll("\n", /\r?\n/.exec(text)?.[0] ?? "\n");
}

/**
 * Updates `tree` as if the replacement had been written. Otherwise its claims would be treated as already committed.
 */
export async function countAsEdited(tree: WorkTree, { stored, isPrivate }: Replacement): Promise<void> {
  const path = stored.path.normalize("NFC");
  if (!tree.files.has(path) && (isPrivate || (await ignoringRules(tree.root, [path])).size > 0)) return;
  if (!tree.dirty.has(path)) tree.dirty.set(path, tree.files.get(path));
  tree.files.set(path, undefined);
}
