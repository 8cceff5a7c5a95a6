// What became of files that are gone.

import { findCopies } from "../git/blobs.js";
import { mayBeRewritten } from "../git/branches.js";
import { findDeletions, findRenames } from "../git/history.js";
import { rawLog } from "../git/revisions.js";
import type { WorkTree } from "../git/work-tree.js";
import { soleNewCopy } from "../validator/evidence/drift.js";
import type { Facts, FileState } from "../validator/evidence/facts.js";
import type { Lock } from "../validator/evidence/lock.js";
import type { Inputs } from "../validator/evidence/review.js";

interface LostFile {
  path: string;
  state: FileState;
  lock?: Lock;
}

const MAX_RENAME_SEARCHES = 5;

/**
 * What became of each `lost` file of a lock, given the `copies` of each blob, and whether each `absent` path ever
 * existed. History is searched only for what content leaves unexplained.
 */
export async function traceHistories(
  tree: WorkTree,
  lost: LostFile[],
  absent: string[],
  copies: Map<string, string[]>,
): Promise<Pick<Facts, "histories" | "existed">> {
  // Where a rename was still uncommitted at the save, its old path is recorded too, and is not somewhere new.
  const copiesOf = ({ state, lock }: LostFile): string[] =>
    (copies.get(state.blob ?? "") ?? []).filter((copy) => !lock?.files[copy]);
  const unexplained = lost.filter((file) => !soleNewCopy(file.state, copiesOf(file))).map(({ path }) => path);
  const deletions = await findDeletions(tree, [...unexplained, ...absent]);

  const everHeld = [...(deletions?.keys() ?? []), ...tree.dirty.keys(), ...lost.map(({ path }) => path)];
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
    lost.map((file) => [
      file.state,
      { copies: copiesOf(file), renamedTo: renames.get(file.path), deleted: deletions?.has(file.path) ?? false },
    ]),
  );
  return { histories, existed };
}

/** The new files that the branch's Done items cite, and that reached no commit, under their own name or another. */
export async function findNeverCommitted(
  tree: WorkTree,
  inputs: Inputs,
  mergeBase: string,
): Promise<Facts["neverCommitted"]> {
  const { lock, base, checkpoint } = inputs;
  const cited = Object.entries(lock?.done ?? {}).flatMap(([key, spans]) =>
    base?.lock?.done[key] ? [] : Object.values(spans),
  );
  const absent = cited.flatMap(({ path = "" }) => {
    const state = lock?.files[path];
    return state?.uncommitted && state.blob && !state.base && !tree.files.has(path) ? { path, blob: state.blob } : [];
  });
  if (absent.length === 0) return undefined;
  const isRewritten = await mayBeRewritten(tree, lock?.head, checkpoint.frontMatter.branch);
  const log = (await rawLog(tree, isRewritten ? mergeBase : lock?.head, ["-z"])).normalize("NFC");
  const copies = await findCopies(
    tree,
    absent.map(({ blob }) => blob),
  );
  const lost = absent.filter(
    ({ path, blob }) => !copies.get(blob)?.length && !log.includes(blob) && !log.includes(`\0${path}\0`),
  );
  return { paths: new Set(lost.map(({ path }) => path)), isRewritten };
}
