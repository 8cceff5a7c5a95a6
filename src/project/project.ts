// Runs at every session start, so it loads no library until there is a settings file to read.

import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { follow, isOutside, realPath, startOfFile } from "../base/disk.js";
import type { Threshold } from "../session/threshold.js";

const SETTINGS_FILE = ".handoff.json";

export interface Settings extends Threshold {
  directory: string;
  rules: Record<string, "off" | "warning" | "error">;
  feed: "full" | "pointer" | "off";
  maxAgeDays: number;
  recap: boolean;
  autosave: boolean;
}

export const DEFAULTS: Settings = {
  directory: "docs/handoff",
  rules: {},
  feed: "full",
  maxAgeDays: 14,
  recap: true,
  autosave: true,
  thresholdPercent: 70,
};

export interface Project {
  root: string;
  cwd: string;
  settings: Settings;
}

export function isTooOld({ settings }: Project, ageMs: number): boolean {
  return ageMs > settings.maxAgeDays * 86_400_000;
}

export function findRoot(cwd: string): string {
  const start = realPath(resolve(cwd));
  const repository = nearest(start, isRepository);
  if (!repository) return nearest(start, usesHandoff) ?? start;
  // A submodule with no checkpoints of its own belongs to the project around it.
  const isGuest =
    !usesHandoff(repository) && /^gitdir: .*[/\\]modules[/\\]/.test(startOfFile(join(repository, ".git")));
  const outer = isGuest && dirname(repository) !== repository ? findRoot(dirname(repository)) : repository;
  return usesHandoff(outer) ? outer : repository;
}

function nearest(folder: string, test: (folder: string) => boolean): string | undefined {
  if (test(folder)) return folder;
  return dirname(folder) === folder ? undefined : nearest(dirname(folder), test);
}

/** An empty `.git`, which some sandboxes leave behind, is no repository. */
function isRepository(folder: string): boolean {
  const marker = join(folder, ".git");
  return existsSync(marker) && (existsSync(join(marker, "HEAD")) || startOfFile(marker, 8) !== "");
}

function usesHandoff(folder: string): boolean {
  return [SETTINGS_FILE, DEFAULTS.directory].some((marker) => existsSync(join(folder, marker)));
}

/** Invalid settings are refused whole. Given `onInvalid`, it reports them there and goes on with the defaults. */
export async function openProject(cwd: string, onInvalid?: (error: unknown) => void): Promise<Project> {
  const project = { root: findRoot(cwd), cwd: realPath(resolve(cwd)), settings: DEFAULTS };
  if (!existsSync(join(project.root, SETTINGS_FILE))) return withRealDirectory(project);
  try {
    const { readSettings } = await import("./settings.js");
    return withRealDirectory({
      ...project,
      settings: { ...DEFAULTS, ...readSettings(project.root, SETTINGS_FILE, DEFAULTS.directory) },
    });
  } catch (error) {
    if (!onInvalid) throw error;
    onInvalid(error);
    return project;
  }
}

/** Where `docs` is a symlink to another folder of the repository, git knows the checkpoints only by that other name. */
function withRealDirectory(project: Project): Project {
  const directory = follow(project.root, project.settings.directory);
  return !directory || isOutside(directory) ? project : { ...project, settings: { ...project.settings, directory } };
}
