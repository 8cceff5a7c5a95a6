import { join } from "node:path";
import { statOf } from "../base/disk.js";
import { Refusal } from "../base/errors.js";
import { escapeForPrompt, oneLine } from "../base/text.js";
import { fields, git, gitEach } from "./git.js";
import type { WorkTree } from "./work-tree.js";

export const MAX_COMMITS_LISTED = 100;

// History only explains, so a search that fails or takes too long is given up.
const SEARCH = { timeoutMs: 5000 };
const nothing = (): undefined => undefined;
const literal = (path: string): string => `:(literal)${path}`;

/** The ids that name a commit of the repository, or of one of its submodules. */
export async function resolveCommits(tree: WorkTree, ids: string[]): Promise<Set<string>> {
  const found = new Set<string>();
  const submodules = tree.submodules.filter((folder) => statOf(tree.root, `${folder}/.git`));
  for (const folder of tree.head ? ["", ...submodules] : []) {
    const operands = [...new Set(ids)].filter((id) => !found.has(id)).map((id) => `${id}^{commit}`);
    const listing = gitEach(
      { ...tree, root: join(tree.root, folder) },
      ["rev-list", "--no-walk", "--ignore-missing"],
      operands,
    );
    const commits = fields(await (folder ? listing.catch(() => "") : listing), "\n");
    for (const id of ids) if (commits.some((commit) => commit.startsWith(id))) found.add(id);
  }
  return found;
}

/** For each path that `git log` lists, `format` of the newest commit that lists it. */
async function newest(
  tree: WorkTree,
  format: string,
  options: string[],
  pathspecs: string[],
): Promise<Map<string, string> | undefined> {
  if (!tree.head) return new Map();
  const args = ["log", "-z", "--name-only", "--no-renames", `--format=%x01${format}`, ...options, "--"];
  const output = await gitEach(tree, args, [...new Set(pathspecs)], SEARCH).catch(nothing);
  if (output === undefined) return undefined;
  const pairs = fields(output, "\x01").flatMap((commit) => {
    const [value = "", ...paths] = fields(commit);
    return paths.map((path): [string, string] => [path.replace(/^\n/, "").normalize("NFC"), value]);
  });
  return new Map(pairs.reverse());
}

/** The commit that last deleted each file whose path ends in one of `suffixes`. Undefined if the search was given up. */
export function findDeletions(tree: WorkTree, suffixes: string[]): Promise<Map<string, string> | undefined> {
  const globs = suffixes.map((suffix) => `:(glob)**/${escapeGlob(suffix)}`);
  return newest(tree, "%H", ["--diff-filter=D", "--full-history"], [...globs, ...globs.map((glob) => `${glob}/**`)]);
}

export function escapeGlob(path: string): string {
  return path.replace(/[*?[\\]/g, "\\$&");
}

/** Those of `paths` that a commit has deleted since a time. */
export async function deletedSince(tree: WorkTree, paths: string[], time = 0): Promise<Set<string>> {
  const options = ["--diff-filter=D", `--since=${new Date(time).toISOString()}`];
  return new Set((await newest(tree, "%H", options, paths.map(literal)))?.keys());
}

/** The last commit after `from`, up to `to`, that changed each file. If the clone lacks `from`, all history counts. */
export async function pathsChangedIn(
  tree: WorkTree,
  from: string | undefined,
  to: string,
  paths: string[],
): Promise<Map<string, string>> {
  const options = ["--full-history", "--ignore-missing", to, ...(from ? [`^${from}`] : [])];
  return (await newest(tree, "%H", options, paths.map(literal))) ?? new Map();
}

/** `format` of each path's last commit, where that is known. */
async function lastCommits(tree: WorkTree, format: string, paths: string[]): Promise<[path: string, string][]> {
  const committed = paths.filter((path) => isInHead(tree, path)).map(literal);
  // The search for one path stops at its last commit. The search for several paths reads all history, but starts git only once.
  const groups = committed.length > 4 ? [committed] : committed.map((path) => [path]);
  const found = await Promise.all(
    groups.map((group) => newest(tree, `%P:${format}`, group.length === 1 ? ["-1", "--no-merges"] : [], group)),
  );
  // A shallow clone's oldest commit has no parents, and seems to add every file.
  return found
    .flatMap((commits) => [...(commits ?? [])])
    .filter(([, value]) => tree.history === "full" || !value.startsWith(":"))
    .map(([path, value]) => [path, value.slice(value.indexOf(":") + 1)]);
}

export async function lastCommitTimes(tree: WorkTree, paths: string[]): Promise<Map<string, string>> {
  return new Map(await lastCommits(tree, "%cI", paths));
}

export interface Author {
  /** Safe to print. */
  name: string;
  email: string;
}

/** The author of each path's last commit, by the path as it was given. */
export async function authorsOf(tree: WorkTree, paths: string[]): Promise<Map<string, Author>> {
  const spellings = new Map(paths.map((path) => [path.normalize("NFC"), path]));
  const authors = await lastCommits(tree, "%ae>%aN", paths);
  return new Map(
    authors.map(([path, author]) => {
      const [email = "", name = ""] = author.split(/>(.*)/);
      return [spellings.get(path) ?? path, { name: oneLine(escapeForPrompt(name), 60), email: email.toLowerCase() }];
    }),
  );
}

export function isInHead({ head, files, dirty }: WorkTree, path: string): boolean {
  const key = path.normalize("NFC");
  return head !== undefined && (dirty.has(key) ? dirty.get(key) !== undefined : files.has(key));
}

/** The renames that git detects between a revision and the work tree. */
export async function findRenames(tree: WorkTree, revision: string): Promise<[from: string, to: string][]> {
  const args = ["diff-index", "-z", "-M", "--name-status", "--diff-filter=R", revision, "--"];
  const output = (await git(tree, args, SEARCH).catch(nothing)) ?? "";
  const renames = output.normalize("NFC").matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0/g);
  return [...renames].map(([, from = "", to = ""]) => [from, to]);
}

/** Undefined unless `commit` is an ancestor of HEAD, and not HEAD itself. */
async function countCommitsSince(tree: WorkTree, commit: string | undefined): Promise<number | undefined> {
  if (!commit || !tree.head || commit === tree.head) return undefined;
  const counts = await git(tree, ["rev-list", "--count", "--left-right", `${commit}...HEAD`], SEARCH).catch(nothing);
  return counts?.startsWith("0\t") ? Number(counts.slice(2)) : undefined;
}

export async function mergeBase(tree: WorkTree, ref: string): Promise<string> {
  if (tree.history === "none") throw new Refusal("--since needs git and a git repository.");
  if (!tree.head) throw new Refusal("--since needs a commit, and this repository has none yet.");
  const base = await git(tree, ["merge-base", "--end-of-options", ref, "HEAD"]).catch(nothing);
  if (base) return base.trim();
  const remedy =
    tree.history === "shallow"
      ? "The clone is shallow: run `git fetch --unshallow`, or check out with `fetch-depth: 0`, and fetch that ref."
      : "Check its name, and fetch it with `git fetch origin`.";
  throw new Refusal(`No merge base with "${ref}" is reachable. ${remedy}`);
}

/**
 * Every path whose committed or uncommitted state differs from `revision`. Under `folders`, also those that a commit
 * since then has changed, for a merge may have undone that.
 */
export async function changedSince(tree: WorkTree, revision: string, folders: string[]): Promise<Set<string>> {
  const names = ["-z", "--name-only", "--no-renames"];
  const log = ["log", ...names, "--format=", "--no-merges", "--full-history", `${revision}..HEAD`];
  const lists = await Promise.all([
    git(tree, ["diff-tree", "-r", ...names, revision, "HEAD"]),
    git(tree, [...log, "--", ...folders.map(literal)]),
  ]);
  return new Set([...fields(lists.join("\0").normalize("NFC")), ...tree.dirty.keys()]);
}

/**
 * The commits that came after a save, newest first. `count` is known only if the saved commit is an ancestor of HEAD,
 * and `lines` leaves out the commits that touch only the folder `except`.
 */
export async function commitsAfter(
  tree: WorkTree,
  saved: { head?: string; time?: number },
  except: string,
): Promise<{ count?: number; lines: string[] }> {
  if (!tree.head || !saved.head || saved.head === tree.head) return { lines: [] };
  const log = async (range: string): Promise<string[]> => {
    const args = [
      "log",
      `-n${MAX_COMMITS_LISTED}`,
      "--no-merges",
      "--format=%h %s (%an)",
      range,
      "--",
      `:(exclude,literal)${except}`,
    ];
    return fields((await git(tree, args, SEARCH).catch(nothing)) ?? "", "\n");
  };
  const [count, lines] = await Promise.all([countCommitsSince(tree, saved.head), log(`${saved.head}..HEAD`)]);
  if (count !== undefined) return { count, lines };
  // After a rebase or a squash, only the time of the save can be used.
  return { lines: saved.time ? await log(`--since=${new Date(saved.time + 1000).toISOString()}`) : [] };
}
