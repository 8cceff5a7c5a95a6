// Compares the files that `Protected:` constraints name with an earlier state.

import { posix } from "node:path";
import { hashFiles } from "../git/blobs.js";
import { mergedDefaultCommits, wasPushedFromHere } from "../git/branches.js";
import { pathsChangedIn } from "../git/history.js";
import { blobsChangedSince } from "../git/revisions.js";
import type { WorkTree } from "../git/work-tree.js";
import type { Checkpoint } from "../validator/checkpoint/model.js";
import { MATCHES_NOTHING, matcherFor, pathsNearProtection, patternProblem } from "../validator/checkpoint/protected.js";
import { allLocks, patternsInForce } from "../validator/evidence/continuity.js";
import { listPaths } from "../validator/evidence/drift.js";
import { MAX_UNCITED_FILES } from "../validator/evidence/facts.js";
import type { Baseline } from "../validator/evidence/lock.js";
import { indexFiles } from "../validator/evidence/paths.js";
import type { Inputs, Protection } from "../validator/evidence/review.js";
import type { Scope } from "./facts.js";

/** A pattern with this few files has them all in the lock, so that the record survives a rebase or a squash. */
const MAX_LISTED_FILES = 30;

export async function checkProtectedFiles(tree: WorkTree, inputs: Inputs, scope: Scope): Promise<Protection[]> {
  const baselines = allLocks(inputs).flatMap((lock) => lock.protected ?? []);
  const results: Protection[] = [];
  for (const pattern of patternsInForce(inputs.checkpoint, inputs)) {
    const matches = await matcherFor([pattern]);
    const isProtected = (path: string): boolean => matches(path) && !path.startsWith(`${scope.directory}/`);
    const files = [...tree.files.keys()].filter(isProtected);
    const recorded = baselines.find((each) => each.pattern === pattern);
    const baseline = recorded ?? (scope.recording ? await recordBaseline(tree, pattern, files) : undefined);
    const sinceSave = baseline && (await changedFiles(tree, baseline, isProtected));
    const { changed, isComplete } = scope.mergeBase
      ? await changedByBranch(tree, scope.mergeBase, isProtected, sinceSave, baseline?.head)
      : { changed: await withoutMerged(tree, sinceSave ?? [], baseline?.head), isComplete: sinceSave !== undefined };
    const problems = [
      patternProblem(pattern),
      isGarbled(pattern, inputs.checkpoint) && "has lost a * or _ to Markdown, because it is not in backticks",
      files.length + changed.length === 0 && MATCHES_NOTHING,
      !isComplete && (baseline ? "was first saved at a commit that this clone lacks" : "is not in the lock yet"),
      baseline?.omitted && `matched ${baseline.omitted} more uncommitted files than the lock can hold`,
    ];
    results.push({ pattern, baseline, changed, problem: problems.find(Boolean) || undefined });
  }
  return results;
}

/** Outside backticks, Markdown reads `__tests__/` as `tests/` in bold. */
function isGarbled(pattern: string, { constraints }: Checkpoint): boolean {
  const sources = constraints.flatMap(({ text, item }) => (text.includes(pattern) ? item.source : []));
  return (
    sources.length > 0 &&
    !sources.some((source) => source.replace(/\\(?=[*_])/g, "").includes(pattern) || source.includes(pattern))
  );
}

/** A remark cannot always be told from a list, so the author is told once how a new line was read. */
export async function describeUnprotected(tree: WorkTree, inputs: Inputs, path: string): Promise<string[]> {
  const { checkpoint, base, lock } = inputs;
  const known = new Set((base ? base.checkpoint : lock)?.constraints.map(({ text }) => text));
  const mentioned = pathsNearProtection(
    checkpoint.constraints.filter(({ text, struck }) => !struck && !known.has(text)),
  );
  if (mentioned.length === 0) return [];
  const isProtected = await matcherFor(patternsInForce(checkpoint, inputs));
  const others = [...tree.files.keys()].filter((file) => !isProtected(file));
  const missed: string[] = [];
  for (const pattern of mentioned) if (others.some(await matcherFor([pattern]))) missed.push(pattern);
  const note = `Constraints mention ${listPaths(missed, 10)} outside a \`Protected:\` list, so those files are not protected (${path}). Only if they must not change, add a line such as: - Protected: \`${missed[0]}\``;
  return missed.length > 0 ? [note] : [];
}

async function recordBaseline(tree: WorkTree, pattern: string, files: string[]): Promise<Baseline> {
  const uncommitted = tree.head ? [...tree.dirty.keys()].filter(await matcherFor([pattern])) : files;
  const isShort = files.length <= MAX_LISTED_FILES;
  const wanted = isShort ? files : uncommitted;
  const listed = wanted.slice(0, MAX_UNCITED_FILES);
  await hashFiles(tree, listed);
  // A tracked file whose edit is not recorded would seem to have changed, if it were compared with the commit.
  const listedOnly = isShort || wanted.slice(listed.length).some((path) => tree.dirty.get(path)) || undefined;
  const blobs = Object.fromEntries(listed.map((path) => [path, tree.files.get(path) ?? null]));
  return { pattern, head: tree.head, files: blobs, listedOnly, omitted: wanted.length - listed.length || undefined };
}

/** The files of a baseline that have changed or gone. Undefined if the baseline's commit is not in this clone. */
async function changedFiles(
  tree: WorkTree,
  { head, files = {}, listedOnly }: Partial<Baseline>,
  isProtected: (path: string) => boolean,
): Promise<string[] | undefined> {
  const committed = head && !listedOnly ? await blobsChangedSince(tree, head).catch(() => undefined) : [];
  if (!committed) return undefined;
  const before = new Map([...committed, ...Object.entries(files)]);
  const paths = [...before.keys()].filter((path) => before.get(path) && isProtected(path));
  await hashFiles(tree, paths);
  return paths.filter((path) => tree.files.get(path) !== before.get(path));
}

/**
 * Leaves out each file that the default branch changed after the commit `since`, and that is still as it was merged. A
 * change does not become somebody else's by being pushed.
 */
async function withoutMerged(tree: WorkTree, paths: string[], since?: string, base?: string): Promise<string[]> {
  if (paths.length === 0) return paths;
  const merged = await mergedDefaultCommits(tree);
  // `--since` judges a push to the default branch too, and what a local default branch has not pushed yet.
  const shared = merged.filter(({ commit, remote }) => commit !== tree.head && (remote || merged.length === 1));
  // When the default branch moves a folder, git also moves the files that only this branch had there. The
  // default branch never held such a file, so a path in a folder that is gone is judged by that folder's history.
  const { folders } = indexFiles(tree.root, tree.files.keys());
  const removedFolderOrFile = (path: string): string =>
    path.includes("/") && !folders.has(posix.dirname(path)) ? removedFolderOrFile(posix.dirname(path)) : path;
  for (const { commit, remote } of base ? [{ commit: base, remote: undefined }, ...shared] : merged) {
    const ownChanges = await blobsChangedSince(tree, commit);
    const asMerged = paths.filter((path) => !ownChanges.has(path)).map(removedFolderOrFile);
    const changes = await pathsChangedIn(tree, since, commit, asMerged);
    const pushed = new Set<string>();
    for (const id of new Set(changes.values()))
      if (remote && (await wasPushedFromHere(tree, id, remote))) pushed.add(id);
    const theirs = new Set([...changes].flatMap(([path, id]) => (pushed.has(id) ? [] : removedFolderOrFile(path))));
    paths = paths.filter((path) => ownChanges.has(path) || !theirs.has(removedFolderOrFile(path)));
  }
  return paths;
}

/** Compares with the merge base. A file that the base lacks counts if the branch changed it after the first save. */
async function changedByBranch(
  tree: WorkTree,
  base: string,
  isProtected: (path: string) => boolean,
  sinceSave: string[] | undefined,
  savedAt: string | undefined,
): Promise<{ changed: string[]; isComplete: boolean }> {
  const atBase = await blobsChangedSince(tree, base);
  const isNew = (path: string): boolean => (atBase.has(path) ? !atBase.get(path) : !tree.files.has(path));
  const added = await withoutMerged(tree, sinceSave?.filter(isNew) ?? [], savedAt, base);
  const committed = await pathsChangedIn(tree, base, "HEAD", added);
  const existing = (await changedFiles(tree, { files: Object.fromEntries(atBase) }, isProtected)) ?? [];
  return {
    changed: [
      ...(await withoutMerged(tree, existing, base, base)),
      ...added.filter((path) => committed.has(path) || tree.dirty.has(path)),
    ],
    isComplete: sinceSave !== undefined || ![...atBase.keys()].some((path) => isNew(path) && isProtected(path)),
  };
}
