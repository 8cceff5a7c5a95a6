import { posix } from "node:path";
import { escapes, statOf } from "../base/disk.js";
import { findCopies, hashFiles, isSmallEnoughToRead } from "../git/blobs.js";
import { resolveCommits } from "../git/history.js";
import type { WorkTree } from "../git/work-tree.js";
import { type Checkpoint, citationsOf, entriesOf, type FileCitation } from "../validator/checkpoint/model.js";
import {
  citedFiles,
  type Facts,
  type FileState,
  MAX_COPIES,
  MAX_UNCITED_FILES,
  type ResolvedPath,
} from "../validator/evidence/facts.js";
import { itemKey, type Lock } from "../validator/evidence/lock.js";
import { traceRanges } from "./cited-lines.js";
import { isMissingFile, type ResolvedPaths, resolveCitedPaths } from "./cited-paths.js";
import { lockPathOf } from "./locks.js";
import { traceHistories } from "./path-history.js";
import { readProjectRules } from "./rule-files.js";

export interface Subject {
  path: string;
  checkpoint: Checkpoint;
  lock?: Lock;
}

export interface Scope {
  /** The checkpoint directory, whose files are never recorded. */
  directory: string;
  /** A lock is about to be written, so all uncommitted work is of interest. */
  recording?: boolean;
  /** With `--since`. Committed items are then judged too, so history is searched for every clear path that is gone. */
  mergeBase?: string;
}

/** Gathers for all subjects at once, so that more checkpoints do not need more git calls. */
export async function gatherFacts<S extends Subject>(
  tree: WorkTree,
  subjects: S[],
  scope: Scope,
): Promise<(S & { facts: Facts })[]> {
  const commitIds = subjects.flatMap(({ checkpoint }) =>
    entriesOf(checkpoint, "Done").flatMap(({ citations }) =>
      citations.filter(({ kind }) => kind === "commit").map(({ span }) => span),
    ),
  );
  const cited = subjects.flatMap((subject) =>
    filesCitedBy(subject).map((citation): [FileCitation, string] => [citation, posix.dirname(subject.path)]),
  );
  const recorded = subjects.flatMap(recordedBy);
  const [allResolved, commits] = await Promise.all([
    resolveCitedPaths(tree, cited, new Set(recorded.map(([path]) => path))),
    resolveCommits(tree, commitIds),
  ]);

  const plans = subjects.map((subject) => {
    const resolved: ResolvedPaths = new Map(
      filesCitedBy(subject).map((citation) => [citation, allResolved.get(citation) as ResolvedPath]),
    );
    return { subject, resolved, paths: pathsOfInterest(tree, subject, resolved, scope) };
  });
  const wanted = plans.flatMap(({ paths }) => paths);
  const unchecked = new Map([...listSubmoduleFiles(tree, wanted), ...(await hashFiles(tree, wanted))]);

  const lost = subjects.flatMap((subject) =>
    recordedBy(subject).flatMap(([path, then]) =>
      then.blob && !tree.files.get(path) && !unchecked.has(path) ? [{ path, state: then, lock: subject.lock }] : [],
    ),
  );
  const absent = plans.flatMap(({ subject, resolved }) => pathsToSearchFor(subject, resolved, scope));
  const kept = scope.recording ? plans.flatMap(({ paths }) => paths.flatMap((path) => tree.files.get(path) ?? [])) : [];
  const copies = await findCopies(tree, [...lost.flatMap(({ state }) => state.blob ?? []), ...kept]);
  const traced = await traceHistories(tree, lost, absent, copies);

  return plans.map(({ subject, resolved, paths }) => {
    const files = paths.flatMap((path) => stateOf(tree, path, copies));
    const isPrivate = !tree.files.has(subject.path.normalize("NFC"));
    const { history, head } = tree;
    const quotes = subject.checkpoint.constraints.flatMap((constraint) => constraint.quotes);
    const projectRules = quotes.some((quote) => quote.mayBeProjectRule) ? readProjectRules(tree) : "";
    return {
      ...subject,
      facts: {
        ...{ history, head, isPrivate, projectRules, resolved, commits, files: new Map(files), ...traced },
        ranges:
          subject.checkpoint.frontMatter.status === "active" ? traceRanges(tree, resolved, subject.lock) : new Map(),
        unchecked: new Map([...unchecked].filter(([path]) => paths.includes(path))),
      },
    };
  });
}

/** Git's listing stops at a submodule, so these paths are added to it. Returns the paths whose submodule is not checked out. */
function listSubmoduleFiles(tree: WorkTree, paths: string[]): [path: string, reason: string][] {
  return paths.flatMap((path): [string, string][] => {
    const submodule = tree.submodules.find((folder) => path.startsWith(`${folder}/`));
    if (submodule && !tree.files.has(path) && statOf(tree.root, path) && !escapes(tree.root, path))
      tree.files.set(path, undefined);
    return submodule && !statOf(tree.root, `${submodule}/.git`) ? [[path, "the submodule is not checked out"]] : [];
  });
}

function filesCitedBy({ checkpoint }: Subject): FileCitation[] {
  return citationsOf(checkpoint).filter((citation) => citation.kind === "file");
}

function recordedBy({ checkpoint, lock }: Subject): [string, FileState][] {
  return checkpoint.frontMatter.status === "active" ? Object.entries(lock?.files ?? {}) : [];
}

function pathsOfInterest(tree: WorkTree, subject: Subject, resolved: ResolvedPaths, scope: Scope): string[] {
  const { directory, recording } = scope;
  const isRecordable = (path: string): boolean =>
    !path.startsWith(`${directory}/`) && path !== subject.path && path !== lockPathOf(subject.path);
  const cited = citedFiles(resolved);
  const uncited = recording ? [...tree.dirty.keys()].filter((path) => isRecordable(path) && !cited.has(path)) : [];
  return [
    ...[...cited].filter(isRecordable),
    ...uncited.slice(0, MAX_UNCITED_FILES).filter((path) => isSmallEnoughToRead(tree, path)),
    ...recordedBy(subject).map(([path]) => path),
  ];
}

/** The absent paths that are worth a search of history. */
function pathsToSearchFor({ checkpoint, lock }: Subject, resolved: ResolvedPaths, { mergeBase }: Scope): string[] {
  return checkpoint.items
    .filter((item) =>
      mergeBase ? item.section !== "Next Steps" : item.section === "Done" && !lock?.done[itemKey(item)],
    )
    .flatMap(({ citations }) =>
      citations.flatMap((citation) => {
        if (citation.kind !== "file") return [];
        const target = resolved.get(citation);
        const matters = mergeBase || citation.describedAs === "removed";
        return matters && isMissingFile(citation, target) ? [target.path] : [];
      }),
    );
}

function stateOf(tree: WorkTree, path: string, copies: Map<string, string[]>): [string, FileState][] {
  const blob = tree.files.get(path) ?? null;
  if (!blob && tree.files.has(path)) return []; // Not a regular file.
  const base = tree.dirty.get(path);
  const twins = (copies.get(blob ?? "") ?? []).filter((copy) => copy !== path).slice(0, MAX_COPIES);
  const isUncommitted = tree.dirty.has(path) && blob !== (base ?? null);
  return [[path, { blob, ...(isUncommitted && { uncommitted: true, base }), ...(twins.length > 0 && { twins }) }]];
}
