// Finds the checkpoints that match a name that the user typed.

import { statSync } from "node:fs";
import { posix, resolve } from "node:path";
import { follow, fromRoot, isOutside, statOf } from "../base/disk.js";
import { Refusal } from "../base/errors.js";
import { CHECKPOINT_NAME, findCheckpoints, matchesSlug } from "./catalog.js";
import type { Project } from "./project.js";
import { StoredCheckpoint } from "./stored.js";

/** The checkpoints that match a file, a folder or a slug. */
export function findNamed(project: Project, name: string): string[] {
  const { root, cwd, settings } = project;
  const written = name.replaceAll("\\", "/");
  const found = [cwd, root].map((base) => resolve(base, written)).find((path) => statOf(root, path));
  // An absolute path may reach the repository through a symlink, as macOS's /tmp does.
  const path =
    found && (isOutside(fromRoot(root, found)) ? follow(root, found) : throughLinks(project, fromRoot(root, found)));
  if (found && path && !statSync(found, { throwIfNoEntry: false })?.isDirectory()) return [path];

  const inFolder = path === undefined ? [] : findCheckpoints(project, path || settings.directory);
  const word = name.normalize("NFC").toLowerCase();
  const isNamed = (each: string, _: number, all: string[]): boolean =>
    matchesSlug(each, word, all) || posix.basename(posix.dirname(each)).toLowerCase() === word;
  const paths = inFolder.length > 0 ? inFolder : findCheckpoints(project).filter(isNamed);
  if (paths.length > 0 || path === settings.directory || path === "") return paths;
  throw new Refusal(
    `No checkpoint matches "${name}". Give a slug, a folder with a ${CHECKPOINT_NAME} or a file; \`list --all\` shows them.`,
  );
}

function throughLinks({ root, settings }: Project, path: string): string {
  const real = posix.join(follow(root, posix.dirname(path)), posix.basename(path));
  return real.startsWith(`${settings.directory}/`) ? real : path;
}

/** If several checkpoints have the slug, this takes the active checkpoint, or else the newest. */
export function readNamed(project: Project, name: string): StoredCheckpoint {
  const paths = findNamed(project, name);
  // A slug such as "docs" is also the name of a folder that holds every checkpoint.
  const bySlug = paths.filter((path) => matchesSlug(path, name.toLowerCase(), paths));
  const all = (bySlug.length > 0 ? bySlug : paths).map((path) => new StoredCheckpoint(project.root, path));
  const active = all.filter(({ isActive }) => isActive);
  if (active.length > 1) throw new Refusal(`"${name}" fits several checkpoints: ${pathsOf(active)}. Name one.`);
  const stored = active[0] ?? all.at(-1);
  if (!stored) throw new Refusal(`There is no checkpoint in "${name}".`);
  return stored;
}

export function pathsOf(files: { path: string }[]): string {
  const paths = files.slice(0, 10).map(({ path }) => path);
  return paths.join(", ") + (files.length > 10 ? " and more" : "");
}
