// Finds the active checkpoints that exist only, or are newer, in other work trees and branches. Hooks do not use this.

import { posix } from "node:path";
import { statOf } from "../base/disk.js";
import { explain } from "../base/errors.js";
import { escapeForPrompt, oneLine, quoteForShell } from "../base/text.js";
import { describeAge } from "../base/time.js";
import { TOO_SLOW } from "../git/git.js";
import { deletedSince, escapeGlob, isInHead } from "../git/history.js";
import {
  type Branch,
  listBranches,
  otherWorkTrees,
  readBlobs,
  skippingFailures,
  unmergedChanges,
} from "../git/other-branches.js";
import type { WorkTree } from "../git/work-tree.js";
import { maskSecrets } from "../validator/checkpoint/secrets.js";
import { CHECKPOINT_NAME, findUnclosed, slugOf } from "./catalog.js";
import type { DatedCheckpoint } from "./dates.js";
import { type Pointer, pointerTo } from "./pointer.js";
import type { Project } from "./project.js";
import { StoredCheckpoint } from "./stored.js";

export interface Elsewhere extends Pointer {
  /** The branch that has the checkpoint: `fix`, or `origin/fix`. */
  branch?: string;
  /** The folder of the other work tree that has the checkpoint. */
  workTree?: string;
  /** The author of its last commit. */
  author?: string;
  /** The shell command that takes the user to the checkpoint. */
  command: string;
}

/** The version of a checkpoint on one branch or in one work tree. */
type Version = DatedCheckpoint & { branch?: Branch; workTree?: string; author?: string };
type Places = { branches: Branch[]; workTrees: Awaited<ReturnType<typeof otherWorkTrees>> };

const WITHIN_MS = 4000;
const [MAX_READ, MAX_SHOWN] = [100, 20];

/** Newest first. With a `name`, only the checkpoints of that name. `lines` is the same list as text, with a heading. */
export async function findElsewhere(
  project: Project,
  workTree: WorkTree,
  name?: string,
): Promise<{ elsewhere: Elsewhere[]; notes: string[]; lines: string[] }> {
  if (workTree.history === "none") return { elsewhere: [], notes: [], lines: [] };
  const tree = { ...workTree, deadline: Date.now() + WITHIN_MS };
  try {
    const [{ branches, broken }, workTrees] = await Promise.all([listBranches(tree), otherWorkTrees(tree)]);
    const isWanted = ({ path }: { path: string }): boolean => name === undefined || isNamed(path, name);
    const { copies: committed, unreadable, cause, isCut } = await onBranches(project, tree, branches, isWanted);
    const copies = workTrees.flatMap(({ root, branch }) => {
      // Include checkpoints that are closed in that work tree, because a branch may still have them as active.
      const paths = new Set([...findUnclosed({ ...project, root }), ...committed.map(({ path }) => path)]);
      return [...paths]
        .filter((path) => isWanted({ path }) && statOf(root, path))
        .map((path) =>
          Object.assign(dated(new StoredCheckpoint(root, path)), {
            workTree: root,
            branch: branches.find((each) => each.name === branch),
            author: committed.find((each) => each.path === path && each.branch?.name === branch)?.author,
          }),
        );
    });
    const tasks = await stillActive(tree, [...copies, ...committed]);
    const described = await Promise.all(
      tasks.slice(0, MAX_SHOWN).map((copy) => describe(copy, tree, { branches, workTrees })),
    );
    const elsewhere = described.filter(({ unusable }) => !unusable);

    const skipped = [...broken, ...unreadable];
    const notes = [
      skipped.length > 0 && `Skipped, as ${cause}: ${oneLine(escapeForPrompt(skipped.join(", ")), 400)}.`,
      (isCut || tasks.length > MAX_SHOWN) &&
        "Looked only at the newest checkpoints on other branches. `resume <slug>` also finds an older checkpoint.",
    ].filter((note) => note !== false);
    const lines = elsewhere.length > 0 ? ["In other work trees and unmerged branches:", ...elsewhere.map(lineFor)] : [];
    return { elsewhere, notes, lines };
  } catch (error) {
    return { elsewhere: [], notes: [`Other branches were not searched: ${explain(error)}.`], lines: [] };
  }
}

function isNamed(path: string, name: string): boolean {
  const word = name
    .normalize("NFC")
    .toLowerCase()
    .replaceAll("\\", "/")
    .replace(/^\.\/|\/$/g, "");
  const folder = posix.dirname(path);
  return [slugOf(path), posix.basename(folder), folder, path].some((each) => each.toLowerCase() === word);
}

function dated(stored: StoredCheckpoint, committed?: number): DatedCheckpoint {
  const { updated } = stored.frontMatter;
  return Object.assign(stored, { time: updated ? Date.parse(updated) : committed });
}

async function onBranches(
  { settings }: Project,
  tree: WorkTree,
  branches: Branch[],
  isWanted: (file: { path: string }) => boolean,
): Promise<{ copies: Version[]; unreadable: string[]; cause: string; isCut: boolean }> {
  const failed = new Set<string>();
  const tips = [...new Set(branches.map(({ commit }) => commit))];
  const glob = `${escapeGlob(settings.directory)}/**/${CHECKPOINT_NAME}`;
  const all = await skippingFailures(tips, (some) => unmergedChanges(tree, some, glob), failed);
  // After a squash merge, git sees the branch as unmerged, but this work tree has the identical file.
  const changes = all.filter(
    (change) => change.blob && change.blob !== tree.files.get(change.path) && isWanted(change),
  );
  const blobs = [...new Set(changes.map(({ blob = "" }) => blob))];
  const texts = new Map(await skippingFailures(blobs.slice(0, MAX_READ), (some) => readBlobs(tree, some), failed));

  const copies = changes.flatMap(({ path, blob = "", tip, time, author, hasParents }) => {
    if (failed.has(blob)) failed.add(tip);
    const text = texts.get(blob);
    if (text === undefined) return [];
    const entry = dated(new StoredCheckpoint(tree.root, path, text), time);
    const holders = branches.filter(({ commit }) => commit === tip);
    const branch = holders.find((each) => localName(each) === entry.frontMatter.branch) ?? holders[0];
    // A shallow clone's oldest commits seem to add every file.
    return Object.assign(entry, { branch, author: hasParents || tree.history === "full" ? author : undefined });
  });
  const unreadable = branches.filter(({ commit }) => failed.has(commit)).map(({ name }) => name);
  const cause = failed.has(TOO_SLOW) ? TOO_SLOW : "git could not read them in this clone";
  return { copies, unreadable, cause, isCut: blobs.length > MAX_READ };
}

/**
 * The last save of each task. A task is left out if that save closed it, or if this work tree already has that save, or
 * has closed or deleted the task.
 */
async function stillActive(tree: WorkTree, copies: Version[]): Promise<Version[]> {
  const isClosed = ({ frontMatter }: DatedCheckpoint): boolean => frontMatter.status !== "active";
  const newest = copies
    .toSorted((a, b) => (b.time ?? 0) - (a.time ?? 0) || Number(isClosed(b)) - Number(isClosed(a)))
    .filter((copy, index, all) => all.findIndex((other) => isCopyOfSameTask(copy, other)) === index && !isClosed(copy));
  const absent = newest.filter(({ path }) => !statOf(tree.root, path));
  const deleted = await deletedSince(
    tree,
    absent.map(({ path }) => path),
    absent.at(-1)?.time,
  );
  return newest.filter((copy) => {
    if (absent.includes(copy)) return !deleted.has(copy.path) && !isInHead(tree, copy.path);
    const here = dated(new StoredCheckpoint(tree.root, copy.path));
    // Times are in whole seconds. Within one second, a commit that HEAD lacks is the newer save.
    const lead = (copy.time ?? 0) - (here.time ?? 0);
    const isNewer = lead > 0 || (lead === 0 && !copy.workTree && !tree.dirty.has(copy.path));
    return !isCopyOfSameTask(here, copy) || (!isClosed(here) && here.text !== copy.text && isNewer);
  });
}

/** Two people may use the same folder name for different tasks. Such tasks differ in both title and branch. */
function isCopyOfSameTask(a: DatedCheckpoint, b: DatedCheckpoint): boolean {
  const titleOf = ({ text = "" }: DatedCheckpoint): string | undefined => /^# (.*)/m.exec(text)?.[1];
  return a.path === b.path && (a.frontMatter.branch === b.frontMatter.branch || titleOf(a) === titleOf(b));
}

function localName({ name, isRemote }: Branch): string {
  return isRemote ? name.slice(name.indexOf("/") + 1) : name;
}

async function describe(copy: Version, tree: WorkTree, places: Places): Promise<Elsewhere> {
  const { branch, workTree, author } = copy;
  // Parsing is slow, so keep only the title and the Goal. Mask first: the rest of the text may reveal a secret in them.
  const text = copy.text && (await maskSecrets(copy.text)).masked.split(/^(?=## )/m, 2).join("");
  return {
    ...(await pointerTo(text ? copy.withText(text) : copy)),
    branch: branch?.name,
    workTree,
    author: author && oneLine(escapeForPrompt(author), 60),
    command: branch && !workTree ? commandToReach(branch, tree, places) : `cd ${quoted(workTree)}`,
  };
}

function commandToReach(branch: Branch, tree: WorkTree, { branches, workTrees }: Places): string {
  const local = localName(branch);
  if (!branches.some(({ name, isRemote }) => !isRemote && name === local))
    return `git switch --track ${quoted(branch.name)}`;
  // Git refuses to switch to a branch that another work tree has.
  const folder = workTrees.find((each) => each.branch === local)?.root;
  const go = folder ? `cd ${quoted(folder)}` : local !== tree.branch && `git switch ${quoted(local)}`;
  return [go, branch.isRemote && `git merge ${quoted(branch.name)}`].filter(Boolean).join(" && ");
}

/** Quotes a word for the shell. Whoever pushed a branch chose its name, which may contain `$` or `;`. */
function quoted(word = ""): string {
  return /^[\p{L}\p{N}_./:-]+$/u.test(word) ? word : quoteForShell(word);
}

function lineFor({ path, title, branch, ageMs, author, command }: Elsewhere): string {
  const about = [branch ?? "no branch", describeAge(ageMs), author && `by ${author}`].filter(Boolean).join(", ");
  return escapeForPrompt(`${oneLine(path, 250)}: ${oneLine(title, 80)} (${about}). To get there: ${command}`);
}
