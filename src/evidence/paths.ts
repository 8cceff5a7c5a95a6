import { posix } from "node:path";
import type { FileCitation } from "../checkpoint/model.js";
import type { Place } from "./facts.js";

/** The work tree's files, arranged for look-up by any suffix of a path. */
export interface Tree {
  /** The root as an absolute path with `/`. */
  root: string;
  byName: Map<string, string[]>;
  folders: Set<string>;
}

export function treeOf(root: string, files: Iterable<string>): Tree {
  const tree: Tree = { root, byName: new Map(), folders: new Set() };
  for (const file of files) {
    let cut = file.lastIndexOf("/");
    const name = file.slice(cut + 1);
    if (!tree.byName.get(name)?.push(file)) tree.byName.set(name, [file]);
    for (; cut > 0 && !tree.folders.has(file.slice(0, cut)); cut = file.lastIndexOf("/", cut - 1)) {
      tree.folders.add(file.slice(0, cut));
    }
  }
  return tree;
}

export function endsWithPath(path: string, suffix: string): boolean {
  return path === suffix || path.endsWith(`/${suffix}`);
}

/** Resolves generously: from the root, from the checkpoint's folder for a link, else by suffix. */
export function locate(tree: Tree, citation: FileCitation, folder: string): Place {
  const written = posix.normalize(citation.path).replace(/(?<=.)\/$/, "");
  const path = citation.link && !isAbsolute(written) ? posix.join(folder, written) : written;
  const named = tree.byName.get(posix.basename(path)) ?? [];

  const readings = [path, written.replace(citation.link ? /^\// : /^@/, ""), ...belowRoot(tree, written)];
  for (const reading of readings) {
    if (named.includes(reading)) return { kind: "file", paths: [reading] };
    if (tree.folders.has(reading) && (citation.link || citation.path.includes("/"))) return { kind: "folder" };
  }
  // `../src/a.ts` is relative to some subpackage, but `../README.md` is too little to go by.
  const suffix = written.replace(/^(?:\.\.\/)+(?=[^./].*\/)/, "");
  const paths = named.filter((file) => endsWithPath(file, suffix));
  if (paths.length > 0) return { kind: "file", paths };
  if (citation.path.includes("/") && hasFolder(tree, suffix)) return { kind: "folder" };

  const clear = isClear(tree, path);
  return { kind: "absent", path, clear, near: clear ? nearest(tree, path) : undefined };
}

function isAbsolute(path: string): boolean {
  return /^(?:[/~]|[a-z]:\/)/i.test(path);
}

/** The rest of a path that passes through a folder named like the root, on this machine or another. */
function belowRoot({ root }: Tree, path: string): string[] {
  const [before, ...rest] = `/${path}`.split(`/${posix.basename(root)}/`);
  if (before !== "" && !isAbsolute(path)) return [];
  return rest.map((_, index) => rest.slice(index).join(`/${posix.basename(root)}/`));
}

function hasFolder({ folders }: Tree, suffix: string): boolean {
  for (const folder of folders) if (endsWithPath(folder, suffix)) return true;
  return false;
}

const EXTENSION = /[^/.]\.([a-z][a-z\d]{0,4}|svelte|gradle|graphql|prisma|properties|csproj|groovy|R|S)$/;
const NOT_A_PATH = [
  /[^\p{L}\p{N}\p{M}_./+-]|^-/u, // a glob, a variable, a scope, a route, a flag, a sentence
  /^\.\.\/|\.{3}|(?:^|\/)(?:node_modules|site-packages|\.venv|\.git)\//,
  /(?:^|\/)(?:path\/to|foo\/bar|your[_-]\w+|some[_-]\w+)[/.]|X{2}(?![A-Z][a-z])|xxx|N{3}|YYYY|yyyy/, // a stand-in
  /^(?:sys|linux|netinet|arpa)\/\w+\.h$|\d\.x$/, // a system header, a release line
  /[^/.]\.(?:[cm]?[jt]sx?|json|md|py|rs|go|c|h|cpp|ya?ml|toml|css|html|lock)\//i, // alternatives: `a.ts/b.ts`
  /^(?:application|image|audio|video|text)\/(?:vnd|x-)|^(?:refs|origin|upstream)\//, // a media type, a ref
];

function isClear(tree: Tree, path: string): boolean {
  const [first = "", ...rest] = path.split("/");
  if (rest.length === 0 || isAbsolute(path) || !EXTENSION.test(path)) return false;
  // A folder that exists is no glob, even if it is called `[id]`.
  const doubted = tree.folders.has(posix.dirname(path)) ? posix.basename(path) : path;
  if (NOT_A_PATH.some((pattern) => pattern.test(doubted))) return false;
  // `github.com/a/b.git` and `req.body/req.query` begin with no folder; `checkout/src/a.ts` may be this repository.
  const isUnderUnknownRoot = rest.length > 1 && tree.byName.get(posix.basename(path))?.includes(rest.join("/"));
  return !(/\w\.\w/.test(first) || isUnderUnknownRoot) || hasFolder(tree, first);
}

/** Looks like a file's name, so that its absence may mean that the file has gone. */
export function isFileLike(path: string): boolean {
  return (
    !/\s/.test(path) && (/[\w-]\/[\w.-]|\w\/$|^\.[a-z]|^[A-Z]\w*file$|^LICENSE$/.test(path) || EXTENSION.test(path))
  );
}

/** The same name in another folder, else a name in the same folder that differs by a slip of the pen. */
function nearest({ byName }: Tree, path: string): string | undefined {
  const { dir, base, name } = posix.parse(path);
  const shared = (file: string): number => file.split("/").filter((part) => path.split("/").includes(part)).length;
  const [best, second] = (byName.get(base) ?? []).toSorted((a, b) => shared(b) - shared(a));
  if (best && (!second || shared(best) > shared(second))) return best;

  for (const [other, files] of byName) {
    // Any two very short names differ by a slip.
    const isSlip = name.length > 2 && differsByASlip(other.toLowerCase(), base.toLowerCase());
    if (!isSlip && !other.toLowerCase().startsWith(`${name.toLowerCase()}.`)) continue;
    const sibling = files.find((file) => endsWithPath(posix.dirname(file), dir));
    if (sibling) return sibling;
  }
  return undefined;
}

function differsByASlip(a: string, b: string): boolean {
  const shorter = Math.min(a.length, b.length);
  let same = 0;
  while (same < shorter && a[same] === b[same]) same++;
  for (let back = 1; same < shorter && a.at(-back) === b.at(-back); back++) same++;
  return Math.max(a.length, b.length) - same <= 2;
}
