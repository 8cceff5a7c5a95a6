// The text that `save` reviews, which is not yet the text on disk.

import { cleanLineEnds } from "../base/text.js";
import { ignoringRules } from "../git/git.js";
import type { WorkTree } from "../git/work-tree.js";
import { findFence } from "../validator/checkpoint/fence.js";
import { settleFrontMatter } from "./conflicts.js";
import type { StoredCheckpoint } from "./stored.js";

/** A text that is to take the place of a checkpoint's, if it passes. `stored` is empty for a new checkpoint. */
export interface Replacement {
  stored: StoredCheckpoint;
  body: string;
  isPrivate?: boolean;
}

/** The text to be saved. A replacement goes under the file's front matter, with its line ends, unless it has its own. */
export function revised(text: string, replacement?: Replacement): string {
  const settled = settleFrontMatter(text);
  if (!replacement) return settled;
  const body = cleanLineEnds(replacement.body.trimStart());
  const frontMatter = findFence(body) ? "" : cleanLineEnds(settled.slice(0, findFence(settled)?.end ?? 0));
  return ((frontMatter && `${frontMatter}\n`) + body).replaceAll("\n", /\r?\n/.exec(text)?.[0] ?? "\n");
}

/** Makes `tree` what git would show with the replacement written. Otherwise its claims would pass for committed ones. */
export async function countAsEdited(tree: WorkTree, { stored, isPrivate }: Replacement): Promise<void> {
  const path = stored.path.normalize("NFC");
  if (!tree.files.has(path) && (isPrivate || (await ignoringRules(tree.root, [path])).size > 0)) return;
  if (!tree.dirty.has(path)) tree.dirty.set(path, tree.files.get(path));
  tree.files.set(path, undefined);
}
