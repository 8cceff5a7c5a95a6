// Judges a path by its spelling and by the list of files, without reading the disk.

import { posix } from "node:path";

/** The work tree's files, arranged for look-up by any suffix of a path. */
export interface FileIndex {
  /** The root as an absolute path with `/`. */
  root: string;
  byName: Map<string, string[]>;
  folders: Set<string>;
}

export function indexFiles(root: string, files: Iterable<string>): FileIndex {
  const index: FileIndex = { root, byName: new Map(), folders: new Set() };
  for (const file of files) {
    let cut = file.lastIndexOf("/");
    const name = file.slice(cut + 1);
    if (!index.byName.get(name)?.push(file)) index.byName.set(name, [file]);
    for (; cut > 0 && !index.folders.has(file.slice(0, cut)); cut = file.lastIndexOf("/", cut - 1)) {
      index.folders.add(file.slice(0, cut));
    }
  }
  return index;
}

export function endsWithPath(path: string, suffix: string): boolean {
  return path === suffix || path.endsWith(`/${suffix}`);
}

export function isRooted(path: string): boolean {
  return /^(?:[/~]|[a-z]:\/)/i.test(path);
}

export function hasFolder({ folders }: FileIndex, suffix: string): boolean {
  for (const folder of folders) if (endsWithPath(folder, suffix)) return true;
  return false;
}

const EXTENSION = /[^/.]\.([a-z][a-z\d]{0,4}|svelte|gradle|graphql|prisma|properties|csproj|groovy|R|S)$/;
const NOT_A_PATH = [
  /[^\p{L}\p{N}\p{M}_./+-]|^\/?-/u, // a glob, a variable, a scope, a route, a flag, a sentence
  /^\.\.\/|\.{3}|(?:^|\/)(?:node_modules|site-packages|\.venv|\.git)\//,
  /(?:^|\/)(?:path\/to|foo\/bar|your[_-]\w+|some[_-]\w+)[/.]|X{2}(?![A-Z][a-z])|xxx|N{3}|YYYY|yyyy/, // a placeholder
  /^(?:sys|linux|netinet|arpa)\/\w+\.h$|\d\.x$/, // a system header, a release line
  /[^/.]\.(?:[cm]?[jt]sx?|json|md|py|rs|go|c|h|cpp|ya?ml|toml|css|html|lock)\//i, // alternatives: `a.ts/b.ts`
  /^(?:application|image|audio|video|text)\/(?:vnd|x-)|^(?:refs|origin|upstream)\//, // a media type, a ref
];

/** Parts of real names that look like a glob, a scope or a variable: `(admin)/`, `@acme/`, `logo@2x.png`, `$id.tsx`. */
const ODD_NAME =
  /(?<=\/)(?:\([\w-]+\)(?=\/)|@(?=\w))|@(?=\dx\.|\.svelte)|(?<=[/.])\$(?=[a-z][\w.$/]*\.[jt]sx?$)|(?<=\w)\$(?=[A-Z][a-z])/g;
/** These are names only among a web framework's routes: `[...slug]`, `(.)photo`, `$.tsx`. */
const ROUTE_NAME = /(?<=[/.])(?:\[{1,2}(?:\.{3})?[\w=-]+\]{1,2}|\((?:\.+|\$?\w+)\)|\$(?![A-Z{(]))/g;
const PROJECT_NAME = /\.(?:js|n?vim|cpp|io|com|org|net|dev|ai)$/;
const USUAL_FOLDER =
  /^(?:src|lib|app|bin|out|dist|build|js|tests?|spec|scripts?|utils?|helpers?|config|routes|server|api|components|public|services|models)$/;

/** Whether the path is unmistakably meant as a file of this repository. Only such a path is reported as absent. */
export function isClear(index: FileIndex, path: string): boolean {
  const [first = "", ...rest] = path.split("/");
  if (rest.length === 0 || isRooted(path) || !EXTENSION.test(path)) return false;
  // A folder that exists is no glob, even if it is called `[id]`.
  const unproven = index.folders.has(posix.dirname(path)) ? `/${posix.basename(path)}` : path;
  const isRoute = /(?:^|\/)(?:app|pages|routes)\//.test(path);
  const doubted = (isRoute ? unproven.replace(ROUTE_NAME, "x") : unproven).replace(ODD_NAME, "x");
  // `vercel/next.js` is a repository.
  if (rest.length === 1 && PROJECT_NAME.test(path) && !USUAL_FOLDER.test(first) && !hasFolder(index, first))
    return false;
  if (NOT_A_PATH.some((pattern) => pattern.test(doubted))) return false;
  // `github.com/a/b.git` and `req.body/req.query` begin with no folder; `checkout/src/a.ts` may be this repository.
  const isUnderUnknownRoot = rest.length > 1 && index.byName.get(posix.basename(path))?.includes(rest.join("/"));
  return !(/\w\.\w/.test(first) || isUnderUnknownRoot) || hasFolder(index, first);
}

/** Looks like a file's name, so that its absence may mean that the file has gone. */
export function isFileLike(path: string): boolean {
  return (
    !/\s/.test(path) && (/[\w-]\/[\w.-]|\w\/$|^\.[a-z]|^[A-Z]\w*file$|^LICENSE$/.test(path) || EXTENSION.test(path))
  );
}

/** Has the ending of a source file or a document, unlike `java.util.List`, `owner/repo` and `example.com/docs`. */
export function isSourceName(path: string): boolean {
  return /^[^\s:@]*[\w\])]\.(?:[cm]?[jt]sx?|py|r[bs]|go|java|kt|swift|c[cs]?|[ch]pp|h|php|lua|exs?|dart|vue|svelte|s?css|html|sh|sql|md|json|ya?ml|toml)$/.test(
    path,
  );
}

/** TypeScript has `src/a.ts` imported as `src/a.js`. */
export function isImportName({ path, near = "" }: { path: string; near?: string }): boolean {
  return path.endsWith("js") && endsWithPath(near.replace(/tsx?$/, "js"), path);
}

export function isOutput(path: string): boolean {
  return /^(?:out|outputs?|dist|build|target|te?mp|logs?|coverage|reports?|results?|\.cache)\/|\.(?:log|db|sqlite|csv|jsonl|zip|pdf)$/.test(
    path,
  );
}

/** Whether a span with `*` or `{a,b}` matches any file. */
export function matchesGlob({ byName }: FileIndex, glob: string): boolean {
  if (
    !/[*{]/.test(glob) ||
    !/^[\w./*{},@-]*(?:\/.*|\.[\w{},]+)$/.test(glob) ||
    !/\w/.test(glob) ||
    glob.split("*").length > 7
  )
    return false;
  const source = glob
    .replace(/[.+^$()|[\]\\?]/g, "\\$&")
    .replace(/\*\*\/?|\*/g, (stars) => (stars === "*" ? "[^/]*" : ".*"))
    .replace(/\{([^{}]*)\}|[{}]/g, (brace, names) =>
      names === undefined ? `\\${brace}` : `(?:${names.replaceAll(",", "|")})`,
    );
  const pattern = new RegExp(`(?:^|/)${source}(?:$|/)`);
  return [...byName.values()].some((files) => files.some((file) => pattern.test(file)));
}

/** The same name in another folder, else a name in the same folder that differs by a typo. */
export function nearest({ byName }: FileIndex, path: string): string | undefined {
  const { dir, base, name } = posix.parse(path);
  const shared = (file: string): number => file.split("/").filter((part) => path.split("/").includes(part)).length;
  const [best, second] = (byName.get(base) ?? []).toSorted((a, b) => shared(b) - shared(a));
  if (best && (!second || shared(best) > shared(second))) return best;

  for (const [other, files] of byName) {
    // Any two very short names differ only by a typo.
    const isTypo = name.length > 2 && differsByTypo(other.toLowerCase(), base.toLowerCase());
    if (!isTypo && !other.toLowerCase().startsWith(`${name.toLowerCase()}.`)) continue;
    const sibling = files.find((file) => endsWithPath(posix.dirname(file), dir));
    if (sibling) return sibling;
  }
  return undefined;
}

function differsByTypo(a: string, b: string): boolean {
  const shorter = Math.min(a.length, b.length);
  let same = 0;
  while (same < shorter && a[same] === b[same]) same++;
  for (let back = 1; same < shorter && a.at(-back) === b.at(-back); back++) same++;
  return Math.max(a.length, b.length) - same <= 2;
}

/** An edit of a document does not outdate a run. */
export function isCode(path: string): boolean {
  return !/\.(?:md|txt|rst)$/i.test(path);
}
