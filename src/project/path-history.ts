// What became of files that are gone.

import { soleNewCopy } from "../evidence/drift.js";
import type { Facts, FileState } from "../evidence/facts.js";
import { findDeletions, findRenames } from "../git/history.js";
import type { WorkTree } from "../git/work-tree.js";

const MAX_RENAME_SEARCHES = 5;

/**
 * What became of each `lost` file of a lock, given the `copies` of each blob, and whether each `absent` path ever
 * existed. History is searched only for what content leaves unexplained.
 */
export async function traceHistories(
  tree: WorkTree,
  lost: [string, FileState][],
  absent: string[],
  copies: Map<string, string[]>,
): Promise<Pick<Facts, "histories" | "existed">> {
  const copiesOf = ({ blob }: FileState): string[] => copies.get(blob ?? "") ?? [];
  const unexplained = lost.filter(([, then]) => !soleNewCopy(then, copiesOf(then))).map(([path]) => path);
  const deletions = await findDeletions(tree, [...unexplained, ...absent]);

  const everHeld = [...(deletions?.keys() ?? []), ...tree.dirty.keys(), ...lost.map(([path]) => path)];
  const existed = new Map<string, boolean>();
  for (const path of absent) {
    const wasHeld = everHeld.some((held) => `/${held}/`.includes(`/${path}/`));
    if (wasHeld || (deletions && tree.history === "full")) existed.set(path, wasHeld);
  }

  // The work tree is compared with the last commit that had each file, so the saved HEAD need not have survived.
  const revisions = unexplained.flatMap((path) => {
    if (tree.dirty.has(path)) return ["HEAD"];
    return deletions?.has(path) ? [`${deletions.get(path)}^`] : [];
  });
  const searches = [...new Set(revisions)].slice(0, MAX_RENAME_SEARCHES).map((revision) => findRenames(tree, revision));
  const renames = new Map((await Promise.all(searches)).flat());
  const histories = new Map(
    lost.map(([path, then]) => [
      then,
      { copies: copiesOf(then), renamedTo: renames.get(path), deleted: deletions?.has(path) ?? false },
    ]),
  );
  return { histories, existed };
}
