// What became of files that are gone.

import { posix } from "node:path";
import { findCopies } from "../git/blobs.js";
import { mayBeRewritten } from "../git/branches.js";
import { fields } from "../git/git.js";
import { findDeletions, findRenames } from "../git/history.js";
import { rawLog } from "../git/revisions.js";
import type { WorkTree } from "../git/work-tree.js";
import { entriesOf } from "../validator/checkpoint/model.js";
import { soleNewCopy } from "../validator/evidence/drift.js";
import type { Facts, FileState } from "../validator/evidence/facts.js";
import { itemKey, type Lock, spanKey } from "../validator/evidence/lock.js";
import type { Inputs } from "../validator/evidence/review.js";
import { leadsToAny } from "./cited-paths.js";
import { lockPathOf } from "./locks.js";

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

/**
 * The new files, folders and globs that the branch's Done items cite, and of which nothing reached a commit, under its
 * own name or another.
 */
export async function findNeverCommitted(
  tree: WorkTree,
  { path: checkpointPath, lock, base, checkpoint, facts }: Inputs & { path: string },
  mergeBase: string,
): Promise<Facts["neverCommitted"]> {
  const added = Object.entries(lock?.files ?? {}).flatMap(([path, { uncommitted, blob, base: before, twins = [] }]) =>
    uncommitted && blob && !before && !tree.files.has(path) ? { path, blob, twins } : [],
  );
  const brought = entriesOf(checkpoint, "Done").filter((item) => !base?.lock?.done[itemKey(item)]);
  const cited = brought.flatMap((item) =>
    item.citations.flatMap((citation) => {
      const recorded = lock?.done[itemKey(item)]?.[spanKey(citation)];
      if (citation.kind !== "file" || !recorded) return [];
      if (!recorded.path && facts.resolved.get(citation)?.kind !== "absent") return [];
      const covers = (paths: string[]): boolean =>
        recorded.path
          ? paths.includes(recorded.path)
          : leadsToAny(tree, citation, posix.dirname(checkpointPath), paths);
      const files = added.filter(({ path }) => covers([path]));
      return files.length > 0 ? { name: recorded.path ?? citation.path, covers, files } : [];
    }),
  );
  if (cited.length === 0) return undefined;
  const lockBlob = tree.files.get(lockPathOf(checkpointPath).normalize("NFC"));
  const isRewritten = await mayBeRewritten(tree, {
    commit: lock?.head,
    branch: checkpoint.frontMatter.branch,
    lockBlob,
  });
  const log = (await rawLog(tree, isRewritten ? mergeBase : lock?.head, ["-z"])).normalize("NFC");
  const committed = fields(log).filter((field) => !field.startsWith(":"));
  const copies = await findCopies(
    tree,
    added.map(({ blob }) => blob),
  );
  const isKept = ({ blob, twins }: (typeof added)[number]): boolean =>
    log.includes(blob) || (copies.get(blob) ?? []).some((copy) => !twins.includes(copy));
  const lost = cited.filter(({ covers, files }) => !covers(committed) && !files.some(isKept));
  return { paths: new Set(lost.map(({ name }) => name)), isRewritten };
}
