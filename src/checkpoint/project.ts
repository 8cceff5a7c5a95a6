// Runs at every session start, so it loads no library until there is a settings file to read.

import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { follow, isOutside, realPath, startOfFile } from "../base/disk.js";
import { DAY_MS } from "../base/time.js";
import type { Threshold } from "../session/threshold.js";

export const SETTINGS_FILE = ".handoff.json";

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
  /** Where each setting comes from, unless it is the default. */
  sources: Partial<Record<keyof Settings, string>>;
  /** For the user: what is wrong with their own settings. */
  warnings: string[];
  /** The addresses under which the user commits. `withPersonalSettings` reads them. */
  emails?: string[];
}

export function isTooOld({ settings }: Project, ageMs: number): boolean {
  return ageMs > settings.maxAgeDays * DAY_MS;
}

export function findRoot(cwd: string): string {
  const start = realPath(resolve(cwd));
  const repository = nearest(start, isRepository);
  if (!repository) return nearest(start, usesHandoff) ?? start;
  // A submodule with no checkpoints of its own belongs to the project around it.
  const belongsToOuter =
    !usesHandoff(repository) && /^gitdir: .*[/\\]modules[/\\]/.test(startOfFile(join(repository, ".git")));
  const outer = belongsToOuter && dirname(repository) !== repository ? findRoot(dirname(repository)) : repository;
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

/**
 * The project with the settings of its file and of the environment. It starts no git, so those in git's config are
 * left to `withPersonalSettings`. An invalid file is refused whole. Given `onInvalid`, it reports that there and goes on
 * with the defaults, but with no recap, since the file may have been meant to turn that off.
 */
export async function openProject(cwd: string, onInvalid?: (error: unknown) => void): Promise<Project> {
  let project: Project = {
    root: findRoot(cwd),
    cwd: realPath(resolve(cwd)),
    settings: DEFAULTS,
    sources: {},
    warnings: [],
  };
  try {
    if (existsSync(join(project.root, SETTINGS_FILE))) {
      const { readSettings } = await import("./settings.js");
      project = withSettings(project, readSettings(project.root, SETTINGS_FILE, DEFAULTS.directory), SETTINGS_FILE);
    }
  } catch (error) {
    if (!onInvalid) throw error;
    onInvalid(error);
    project = withSettings(project, { recap: false }, `${SETTINGS_FILE}, which is invalid`);
  }
  return withEnvironment(withRealDirectory(project));
}

export function withSettings(project: Project, settings: Partial<Settings>, source: string): Project {
  const sources = Object.fromEntries(Object.keys(settings).map((name) => [name, source]));
  return { ...project, settings: { ...project.settings, ...settings }, sources: { ...project.sources, ...sources } };
}

export function withWarning(project: Project, warning: string): Project {
  return { ...project, warnings: [...project.warnings, warning] };
}

function withEnvironment(project: Project): Project {
  const [feed, recap] = ["HANDOFF_FEED", "HANDOFF_RECAP"].map((name) => process.env[name]?.trim().toLowerCase());
  if (feed === "off") project = withSettings(project, { feed, autosave: false }, "HANDOFF_FEED");
  else if (feed === "full" || feed === "pointer") project = withSettings(project, { feed }, "HANDOFF_FEED");
  else if (feed) project = withWarning(project, "HANDOFF_FEED must be full, pointer or off; it is ignored.");
  if (recap === "off") return withSettings(project, { recap: false }, "HANDOFF_RECAP");
  return recap && recap !== "on" ? withWarning(project, "HANDOFF_RECAP can only be off; it is ignored.") : project;
}

/** Where `docs` is a symlink to another folder of the repository, git knows the checkpoints only by that other name. */
function withRealDirectory(project: Project): Project {
  const directory = follow(project.root, project.settings.directory);
  return !directory || isOutside(directory) ? project : { ...project, settings: { ...project.settings, directory } };
}
