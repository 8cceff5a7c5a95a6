import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { FileCitation } from "../checkpoint/model.js";
import type { Absent, Place } from "../evidence/facts.js";
import { isFileLike, locate, type Tree, treeOf } from "../evidence/paths.js";
import { isModest } from "./blobs.js";
import { entryAt, follow, isOutside } from "./disk.js";
import { fields, git, gitEach } from "./git.js";
import { onDisk, type WorkTree } from "./work-tree.js";

export type Places = Map<FileCitation, Place>;

const PACKAGE_MARKERS = [".gitignore", "package.json", "Cargo.toml", "pyproject.toml", "go.mod"];

/** Leads each citation to its place. Each comes with the folder of its checkpoint; `recorded` is what locks list. */
export async function findPlaces(
  workTree: WorkTree,
  citations: [FileCitation, folder: string][],
  recorded: Set<string>,
): Promise<Places> {
  const tree = treeOf(workTree.root.replaceAll("\\", "/"), workTree.files.keys());
  const known = new Map<string, Place>();
  const places: Places = new Map();
  for (const [citation, folder] of citations) {
    const key = `${citation.link ? folder : ""}\0${citation.span}`;
    const place = known.get(key) ?? confirm(workTree, tree, locate(tree, citation, folder), citation);
    known.set(key, place);
    places.set(citation, place);
  }

  // A recorded file that has left the disk is neither ignored nor a ref, so git need not be asked.
  const hasGone = (path: string): boolean => recorded.has(path) && !entryAt(workTree.root, path);
  const absent = [...places].flatMap(([citation, place]): [FileCitation, Absent][] =>
    isMissingFile(citation, place) && !hasGone(place.path) ? [[citation, place]] : [],
  );
  if (workTree.history === "none") return places;
  const asCited = ([{ path: written }, { path }]: [FileCitation, Absent]): string =>
    written.endsWith("/") ? `${path}/` : path;
  const [ignored, refs] = await Promise.all([
    findIgnored(workTree, absent.map(asCited)),
    absent.some(([, { clear }]) => clear) ? git(workTree.root, ["for-each-ref", "--format=%(refname)"]) : "",
  ]);
  for (const entry of absent) {
    const [citation, place] = entry;
    if (ignored.has(asCited(entry))) places.set(citation, { kind: "ignored" });
    else if (refs.includes(`/${place.path}\n`)) place.clear = false;
  }
  return places;
}

/** The citation reads as a file inside the repository, and git's listing has none. */
export function isMissingFile(citation: FileCitation, place: Place | undefined): place is Absent {
  return (
    place?.kind === "absent" &&
    isFileLike(citation.path) &&
    !isOutside(place.path) &&
    !/^(?:~|\.$|[a-z]:\/)/i.test(place.path)
  );
}

/** Asks the disk what git's listing cannot tell: symlinks, submodules, ignored files of subpackages, and line counts. */
function confirm(workTree: WorkTree, tree: Tree, place: Place, citation: FileCitation): Place {
  const { root } = workTree;
  if (place.kind === "file") {
    const real = place.paths
      .map((path) => follow(root, onDisk(workTree, path)).normalize("NFC"))
      .filter((path) => !isOutside(path));
    return real.length > 0 ? fileAt(workTree, real, citation) : { kind: "escapes" };
  }
  if (!isMissingFile(citation, place)) return place;

  const real = follow(root, place.path);
  if (isOutside(real)) return place.clear ? { kind: "escapes" } : { ...place, path: real };
  // A difference of case alone must fail on macOS and Windows too, or it would first show in CI.
  if (real.toLowerCase() !== place.path.toLowerCase()) {
    return workTree.files.has(real) ? fileAt(workTree, [real], citation) : { ...place, path: real };
  }
  const submodule = workTree.submodules.find((folder) => `${real}/`.startsWith(`${folder}/`));
  if (submodule && entryAt(root, real))
    return entryAt(root, real)?.isFile() ? fileAt(workTree, [real], citation) : { kind: "folder" };
  if (submodule && !entryAt(root, `${submodule}/.git`)) return { kind: "submodule" };

  // `react-dom/client.js` is an import, not a file of this repository.
  const [first = ""] = real.split("/");
  if (!tree.folders.has(first) && entryAt(root, `node_modules/${first}`)) return { ...place, clear: false };

  const packages = PACKAGE_MARKERS.flatMap((marker) => tree.byName.get(marker) ?? []).map(posix.dirname);
  const isBuilt = place.clear && packages.some((folder) => folder !== "." && entryAt(root, posix.join(folder, real)));
  return isBuilt ? { kind: "ignored" } : place;
}

function fileAt(workTree: WorkTree, paths: string[], { lines }: FileCitation): Place {
  return { kind: "file", paths, lines: lines && Math.max(...paths.map((path) => countLines(workTree, path))) };
}

/** Infinite for a file that is too large to count, or absent from a sparse checkout. */
function countLines(workTree: WorkTree, path: string): number {
  const file = onDisk(workTree, path);
  if (!entryAt(workTree.root, file)?.isFile() || !isModest(workTree, path)) return Number.POSITIVE_INFINITY;
  const text = readFileSync(join(workTree.root, file), "latin1");
  return text === "" ? 0 : text.replace(/\n$/, "").split("\n").length;
}

/**
 * `check-ignore` has no `-z` without stdin, so it is asked only about names that it prints unquoted. One path behind a
 * dangling symlink would abort the whole call.
 */
async function findIgnored({ root }: WorkTree, paths: string[]): Promise<Set<string>> {
  const isBehindLink = (path: string): boolean =>
    [...path.matchAll(/\//g)].some(({ index }) => entryAt(root, path.slice(0, index))?.isSymbolicLink());
  const plain = [...new Set(paths)].filter((path) => !/^:|["\\*?\p{Cc}]/u.test(path) && !isBehindLink(path));
  return new Set(
    fields(await gitEach(root, ["check-ignore", "--no-index", "--"], plain, { mayFindNothing: true }), "\n"),
  );
}
