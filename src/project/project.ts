// Runs at every session start, so it loads no library until there is a settings file to read.

import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { realPath } from "../base/disk.js";

const SETTINGS_FILE = ".handoff.json";

export interface Settings {
  directory: string;
  rules: Record<string, "off" | "warning" | "error">;
  feed: "full" | "pointer" | "off";
  maxAgeDays: number;
}

export const DEFAULTS: Settings = { directory: "docs/handoff", rules: {}, feed: "full", maxAgeDays: 14 };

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
  const nearest = (folder: string, markers: string[]): string | undefined => {
    if (markers.some((marker) => existsSync(join(folder, marker)))) return folder;
    return dirname(folder) === folder ? undefined : nearest(dirname(folder), markers);
  };
  return nearest(start, [".git"]) ?? nearest(start, [SETTINGS_FILE, DEFAULTS.directory]) ?? start;
}

/** Invalid settings are refused whole. Given `onInvalid`, it reports them there and goes on with the defaults. */
export async function openProject(cwd: string, onInvalid?: (error: unknown) => void): Promise<Project> {
  const project = { root: findRoot(cwd), cwd: realPath(resolve(cwd)), settings: DEFAULTS };
  if (!existsSync(join(project.root, SETTINGS_FILE))) return project;
  try {
    const { readSettings } = await import("./settings.js");
    return { ...project, settings: { ...DEFAULTS, ...readSettings(project.root, SETTINGS_FILE, DEFAULTS.directory) } };
  } catch (error) {
    if (!onInvalid) throw error;
    onInvalid(error);
    return project;
  }
}
