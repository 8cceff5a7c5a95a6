import { posix } from "node:path";
import { follow, isOutside, statOf } from "../base/disk.js";
import { fields, git, gitEach } from "../git/git.js";
import { onDisk, type WorkTree } from "../git/work-tree.js";
import type { FileCitation } from "../validator/checkpoint/model.js";
import type { AbsentPath, ResolvedPath } from "../validator/evidence/facts.js";
import {
  endsWithPath,
  type FileIndex,
  hasFolder,
  indexFiles,
  isClear,
  isFileLike,
  isRooted,
  matchesGlob,
  nearest,
} from "../validator/evidence/paths.js";
import { linesOfFile } from "./cited-lines.js";

export type ResolvedPaths = Map<FileCitation, ResolvedPath>;

const PACKAGE_MARKERS = [".gitignore", "package.json", "Cargo.toml", "pyproject.toml", "go.mod"];

/** Resolves each citation. Each comes with the folder of its checkpoint; `recorded` has the paths in the locks. */
export async function resolveCitedPaths(
  workTree: WorkTree,
  citations: [FileCitation, folder: string][],
  recorded: Set<string>,
): Promise<ResolvedPaths> {
  const index = indexFiles(workTree.root.replaceAll("\\", "/"), workTree.files.keys());
  const known = new Map<string, ResolvedPath>();
  const resolved: ResolvedPaths = new Map();
  for (const [citation, folder] of citations) {
    const key = `${citation.link ? folder : ""}\0${citation.span}`;
    const target = known.get(key) ?? confirm(workTree, index, locate(index, citation, folder), citation);
    known.set(key, target);
    resolved.set(citation, target);
  }

  // A recorded file that has left the disk is neither ignored nor a ref, so git need not be asked.
  const hasGone = (path: string): boolean => recorded.has(path) && !statOf(workTree.root, path);
  const absent = [...resolved].flatMap(([citation, target]): [FileCitation, AbsentPath][] =>
    isMissingFile(citation, target) && !hasGone(target.path) ? [[citation, target]] : [],
  );
  if (workTree.history === "none") return resolved;
  const asCited = ([{ path: written }, { path }]: [FileCitation, AbsentPath]): string =>
    written.endsWith("/") ? `${path}/` : path;
  const [ignored, refs] = await Promise.all([
    findIgnored(workTree, absent.map(asCited)),
    absent.some(([, { clear }]) => clear) ? git(workTree, ["for-each-ref", "--format=%(refname)"]) : "",
  ]);
  for (const entry of absent) {
    const [citation, target] = entry;
    if (ignored.has(asCited(entry))) resolved.set(citation, { kind: "ignored" });
    else if (refs.includes(`/${target.path}\n`)) resolved.set(citation, { ...target, clear: false });
  }
  return resolved;
}

/** Whether the citation would lead to any of `paths`, if they were the only files. */
export function leadsToAny({ root }: WorkTree, citation: FileCitation, folder: string, paths: string[]): boolean {
  return locate(indexFiles(root.replaceAll("\\", "/"), paths), citation, folder).kind !== "absent";
}

/** Resolves generously: from the root, from the checkpoint's folder for a link, else by suffix. */
function locate(index: FileIndex, citation: FileCitation, folder: string): ResolvedPath {
  const written = posix.normalize(citation.path).replace(/(?<=.)\/$/, "");
  const path = citation.link && !isRooted(written) ? posix.join(folder, written) : written;
  const named = index.byName.get(posix.basename(path)) ?? [];

  const readings = [path, written.replace(citation.link ? /^\// : /^@/, ""), ...belowRoot(index, written)];
  for (const reading of readings) {
    if (named.includes(reading)) return { kind: "file", paths: [reading] };
    if (index.folders.has(reading) && (citation.link || citation.path.includes("/"))) return { kind: "folder" };
  }
  // `../src/a.ts` is relative to some subpackage, but `../README.md` is too ambiguous.
  const suffix = written.replace(/^(?:\.\.\/)+(?=[^./].*\/)/, "");
  const paths = named.filter((file) => endsWithPath(file, suffix));
  if (paths.length > 0) return { kind: "file", paths };
  if (citation.path.includes("/") && hasFolder(index, suffix)) return { kind: "folder" };

  if (matchesGlob(index, written)) return { kind: "folder" };
  const clear = isClear(index, path);
  const isInKnownFolder = index.folders.has(path.split("/")[0] ?? "");
  return { kind: "absent", path, clear, near: clear ? nearest(index, path) : undefined, isInKnownFolder };
}

/** The rest of a path that passes through a folder named like the root, on this machine or another. */
function belowRoot({ root }: FileIndex, path: string): string[] {
  const [before, ...rest] = `/${path}`.split(`/${posix.basename(root)}/`);
  if (before !== "" && !isRooted(path)) return [];
  return rest.map((_, from) => rest.slice(from).join(`/${posix.basename(root)}/`));
}

/** The citation reads as a file inside the repository, and git's listing has none. */
export function isMissingFile(citation: FileCitation, target: ResolvedPath | undefined): target is AbsentPath {
  return (
    target?.kind === "absent" &&
    isFileLike(citation.path) &&
    !isOutside(target.path) &&
    !/^(?:~|\.$|[a-z]:\/)/i.test(target.path)
  );
}

/** Asks the disk what git's listing cannot tell: symlinks, submodules, ignored files of subpackages, and line counts. */
function confirm(workTree: WorkTree, index: FileIndex, target: ResolvedPath, citation: FileCitation): ResolvedPath {
  const { root } = workTree;
  if (target.kind === "file") {
    const real = target.paths
      .map((path) => follow(root, onDisk(workTree, path)).normalize("NFC"))
      .filter((path) => !isOutside(path));
    return real.length > 0 ? fileAt(workTree, real, citation) : { kind: "escapes" };
  }
  if (!isMissingFile(citation, target)) return target;

  const real = follow(root, target.path);
  if (isOutside(real)) return target.clear ? { kind: "escapes" } : { ...target, path: real };
  // A difference of case alone must fail on macOS and Windows too, or it would first show in CI.
  if (real.toLowerCase() !== target.path.toLowerCase()) {
    return workTree.files.has(real) ? fileAt(workTree, [real], citation) : { ...target, path: real };
  }
  const submodule = workTree.submodules.find((folder) => `${real}/`.startsWith(`${folder}/`));
  if (submodule && statOf(root, real))
    return statOf(root, real)?.isFile() ? fileAt(workTree, [real], citation) : { kind: "folder" };
  if (submodule && !statOf(root, `${submodule}/.git`)) return { kind: "submodule" };

  // `react-dom/client.js` is an import, not a file of this repository.
  const [first = ""] = real.split("/");
  if (!index.folders.has(first) && statOf(root, `node_modules/${first}`)) return { ...target, clear: false };

  const packages = PACKAGE_MARKERS.flatMap((marker) => index.byName.get(marker) ?? []).map(posix.dirname);
  const isBuilt = target.clear && packages.some((folder) => folder !== "." && statOf(root, posix.join(folder, real)));
  return isBuilt ? { kind: "ignored" } : target;
}

function fileAt(workTree: WorkTree, paths: string[], { lines, symbols }: FileCitation): ResolvedPath {
  if (!lines && !symbols) return { kind: "file", paths };
  const contents = paths.map((path) => linesOfFile(workTree, path));
  const lacks = symbols?.find((name) =>
    contents.every((content) => content && !content.some((line) => line.includes(name))),
  );
  const longest = Math.max(...contents.map((content) => content?.length ?? Infinity));
  return { kind: "file", paths, lacks, lines: lines && longest };
}

/**
 * `check-ignore` has no `-z` without stdin, so it is asked only about names that it prints unquoted. One path behind a
 * dangling symlink would abort the whole call.
 */
async function findIgnored(workTree: WorkTree, paths: string[]): Promise<Set<string>> {
  const { root } = workTree;
  const isBehindLink = (path: string): boolean =>
    [...path.matchAll(/\//g)].some((slash) => statOf(root, path.slice(0, slash.index))?.isSymbolicLink());
  const plain = [...new Set(paths)].filter((path) => !/^:|["\\*?\p{Cc}]/u.test(path) && !isBehindLink(path));
  const ignored = await gitEach(workTree, ["check-ignore", "--no-index", "--"], plain, { mayFindNothing: true });
  return new Set(fields(ignored, "\n"));
}
