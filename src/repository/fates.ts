// What became of files that are gone.

import { soleNewCopy } from "../evidence/drift.js";
import type { Absent, Fate, FileState } from "../evidence/facts.js";
import { findDeletions, findRenames } from "./history.js";
import type { WorkTree } from "./work-tree.js";

const MAX_RENAME_SEARCHES = 5;

/**
 * The fate of each `lost` file of a lock, given the `copies` of each blob. It also notes on each `doubted` place
 * whether it ever existed. History is searched only for what content leaves unexplained.
 */
export async function traceFates(
  tree: WorkTree,
  lost: [string, FileState][],
  doubted: Absent[],
  copies: Map<string, string[]>,
): Promise<Map<FileState, Fate>> {
  const copiesOf = ({ blob }: FileState): string[] => copies.get(blob ?? "") ?? [];
  const unexplained = lost.filter(([, then]) => !soleNewCopy(then, copiesOf(then))).map(([path]) => path);
  const deletions = await findDeletions(tree, [...unexplained, ...doubted.map(({ path }) => path)]);

  const everHeld = [...(deletions?.keys() ?? []), ...tree.dirty.keys(), ...lost.map(([path]) => path)];
  for (const place of doubted) {
    if (everHeld.some((path) => `/${path}/`.includes(`/${place.path}/`))) place.existed = true;
    else if (deletions && tree.history === "full") place.existed = false;
  }

  // The work tree is compared with the last commit that had each file, so the saved HEAD need not have survived.
  const revisions = unexplained.flatMap((path) => {
    if (tree.dirty.has(path)) return ["HEAD"];
    return deletions?.has(path) ? [`${deletions.get(path)}^`] : [];
  });
  const searches = [...new Set(revisions)].slice(0, MAX_RENAME_SEARCHES).map((revision) => findRenames(tree, revision));
  const renames = new Map((await Promise.all(searches)).flat());
  return new Map(
    lost.map(([path, then]) => [
      then,
      { copies: copiesOf(then), renamedTo: renames.get(path), deleted: deletions?.has(path) ?? false },
    ]),
  );
}
