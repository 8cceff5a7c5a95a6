import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { listFolder, startOfFile } from "../base/disk.js";
import { explain } from "../base/errors.js";
import type { Facts } from "../validator/evidence/facts.js";
import { fields, git, TOO_SLOW } from "./git.js";

/** The files of a checkout. Every path here is in Unicode NFC, as citations are. */
export interface WorkTree {
  root: string;
  history: Facts["history"];
  head?: string;
  branch?: string;
  /** The branch that is being rebased. HEAD is detached during a rebase. */
  rebasing?: string;
  /** Every file that is present and not ignored, with its blob id if the index already knows it. */
  files: Map<string, string | undefined>;
  /** Files that differ from HEAD, deleted ones included, with HEAD's blob id. Tracked ones come first. */
  dirty: Map<string, string | undefined>;
  submodules: string[];
  /** The spelling on disk of each path that is not NFC there. */
  spellings: Map<string, string>;
  /** What the user should know about the state of git. */
  notes: string[];
  /** The time by which all git commands must finish. */
  deadline?: number;
  /** Git timed out, so nothing is known about the files. */
  isUnknown?: boolean;
}

/** The time limit for git during a briefing, which must be ready within five seconds. */
export const BRIEFING_GIT_MS = 3500;

const STATUS =
  "status -z --porcelain=v2 --branch --no-ahead-behind --no-renames --untracked-files=all --ignore-submodules";
const MAX_FILES_WITHOUT_GIT = 100_000;

export async function readWorkTree(root: string, withinMs = Infinity): Promise<WorkTree> {
  const tree: WorkTree = {
    root,
    history: "none",
    files: new Map(),
    dirty: new Map(),
    submodules: [],
    spellings: new Map(),
    notes: [],
    deadline: Date.now() + withinMs,
  };
  if (!existsSync(join(root, ".git"))) return walk(tree, "this is not a git repository");
  try {
    const [index, status, answers] = await Promise.all([
      git(tree, ["ls-files", "-z", "--stage", "-v"]),
      git(tree, STATUS.split(" ")),
      git(tree, ["rev-parse", "--is-shallow-repository", "--absolute-git-dir"]),
    ]);
    const [shallow, gitFolder = ""] = answers.split("\n");
    tree.history = shallow === "true" ? "shallow" : "full";
    const rebased = ["rebase-merge", "rebase-apply"].map((name) => startOfFile(join(gitFolder, name, "head-name")));
    tree.rebasing = /^refs\/heads\/(.+)/.exec(rebased.join(""))?.[1];
    readIndex(tree, index);
    readStatus(tree, status);
    if (!tree.head) tree.notes.push("This repository has no commits yet, so every file counts as uncommitted.");
    return tree;
  } catch (error) {
    // The branch decides which checkpoint is loaded, and it can be read without git.
    tree.branch = /^ref: refs\/heads\/(?!\.invalid)(.+)/.exec(startOfFile(join(root, ".git/HEAD")))?.[1];
    tree.isUnknown = explain(error) === TOO_SLOW;
    return tree.isUnknown ? tree : walk(tree, explain(error));
  }
}

export function onDisk({ spellings }: WorkTree, path: string): string {
  return spellings.get(path) ?? path;
}

function normalised(tree: WorkTree, spelling: string): string {
  const path = spelling.normalize("NFC");
  if (path !== spelling) tree.spellings.set(path, spelling);
  return path;
}

function readIndex(tree: WorkTree, index: string): void {
  const isNormalised = index === index.normalize("NFC");
  for (const entry of fields(index)) {
    // <tag> <mode> <blob> <stage>\t<path>. Any tag except H and S (a sparse file) may hide a change from `status`.
    const tab = entry.indexOf("\t");
    const path = isNormalised ? entry.slice(tab + 1) : normalised(tree, entry.slice(tab + 1));
    if (entry.startsWith("160000", 2)) tree.submodules.push(path);
    else tree.files.set(path, /^[HS] 100/.test(entry) ? entry.slice(9, tab - 2) : undefined);
  }
}

function readStatus(tree: WorkTree, status: string): void {
  for (const entry of fields(status)) {
    const parts = entry.split(" ");
    const [kind, second = "", third = ""] = parts;
    if (kind === "#") {
      if (second === "branch.oid" && third !== "(initial)") tree.head = third;
      if (second === "branch.head" && third !== "(detached)") tree.branch = third;
      continue;
    }
    // 1 XY sub mH mI mW hH hI path | u XY sub m1 m2 m3 mW h1 h2 h3 path | ? path
    const path = normalised(tree, parts.slice(kind === "1" ? 8 : kind === "u" ? 10 : 1).join(" "));
    if (path.endsWith("/")) {
      tree.submodules.push(path.slice(0, -1));
      continue;
    }
    const base = kind === "1" ? parts[6] : kind === "u" ? parts[8] : tree.dirty.get(path);
    tree.dirty.set(path, base && /[^0]/.test(base) ? base : undefined);
    if (kind === "1" && second.includes("D")) tree.files.delete(path);
    else tree.files.set(path, undefined);
  }
}

function walk(tree: WorkTree, reason: string): WorkTree {
  const folders = [""];
  for (const folder of folders) {
    if (tree.files.size + folders.length > MAX_FILES_WITHOUT_GIT) break;
    for (const entry of listFolder(join(tree.root, folder)) ?? []) {
      const path = posix.join(folder, entry.name);
      if (!entry.isDirectory()) tree.files.set(normalised(tree, path), undefined);
      else if (![".git", "node_modules"].includes(entry.name)) folders.push(path);
    }
  }
  tree.notes.push(`Files are checked, but commits and branches are not: ${reason}.`);
  return tree;
}
