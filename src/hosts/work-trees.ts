// A work tree inside this work tree, such as .claude/worktrees/fix, has its own sessions and commands.

import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { follow, isOutside, startOfFile } from "../base/disk.js";
import { findRoot } from "../checkpoint/project.js";
import { gitSync } from "../git/git.js";
import type { Run } from "../session/events.js";

/** True if a session that began in `folder` belongs to the project at `root`. A nested clone is a separate project. */
export function isInProject(root: string, folder: string): boolean {
  const path = follow(root, folder);
  if (isOutside(path) || findRoot(folder) !== root) return false;
  return existsSync(folder) || (!isInNestedTree(root, path) && wasTracked(root, path));
}

/** Git forgets a work tree that was removed. It is then recognised by its location, or because the session `added` it. */
export function isInNestedTree(root: string, path: string, added?: Set<string>): boolean {
  if (dirname(path) === path || !path) return false;
  const isTree = existsSync(join(root, path))
    ? /^gitdir: .*[/\\]worktrees[/\\][^/\\]+$/.test(startOfFile(join(root, path, ".git")))
    : added?.has(path) || /(?:^|[/._-])worktrees?$/.test(dirname(path));
  return isTree || isInNestedTree(root, dirname(path), added);
}

/** The work trees that a command makes, as paths from the root. */
export function treesAddedBy(root: string, { command, folder = root }: Pick<Run, "command" | "folder">): string[] {
  const matches = command.matchAll(/\bgit worktree add(?: +-[bB] +\S+| +-\S+)* +["']?([^\s"';&]+)/g);
  return [...matches].map(([, path = ""]) => follow(root, resolve(folder, path)));
}

const tracked = new Map<string, boolean>();

/** A missing folder was part of this work tree if any commit contains it, as after a rename or a switch of branch. */
function wasTracked(root: string, path: string): boolean {
  const folder = join(root, path);
  if (!tracked.has(folder))
    tracked.set(folder, gitSync(root, ["rev-list", "-1", "--all", "--", `:(literal)${path}`]) !== "");
  return tracked.get(folder) ?? false;
}
