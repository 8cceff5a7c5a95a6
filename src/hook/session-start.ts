// What a session is given at its start. Nearly every call has nothing to do, so the validator is loaded only once there is work for it.

import { realPath } from "../base/disk.js";
import { explain } from "../base/errors.js";
import { findCheckpoints, readUnclosed } from "../checkpoint/catalog.js";
import { openProject, type Project } from "../checkpoint/project.js";
import { unfinishedFiles } from "../hosts/glance.js";
import { HOSTS, storedFiles } from "../hosts/index.js";
import type { Start } from "./new-session.js";

export interface HookOutput {
  /** For the model. Empty when there is nothing to say. */
  text: string;
  /** For the user. */
  warnings: string[];
  notice?: string;
  /** Under `run`, the session has saved and is to end. */
  ends?: boolean;
}

/** How long an unfinished session is pointed to. */
const POINTER_MS = 7 * 86_400_000;

export async function openLeniently(cwd: string, warnings: string[]): Promise<Project> {
  return openProject(cwd, (error) => warnings.push(`${explain(error)} Using the default settings.`));
}

export function loadLazyModules(): Promise<typeof import("./lazy.js")> {
  return import("./lazy.js");
}

export async function feed(cwd: string, start: Start = {}): Promise<HookOutput> {
  const warnings: string[] = [];
  const shared = await openLeniently(cwd, warnings);
  // `run` puts the briefing in the first prompt.
  if (shared.settings.feed === "off" || (process.env.HANDOFF_RUN && !start.after)) return { text: "", warnings: [] };

  const isBack = start.after === "absence" || start.after === "failure";
  const unclosed = isBack ? [] : readUnclosed(shared);
  const { root, settings } = shared;
  const files = !settings.recap
    ? []
    : isBack
      ? storedFiles(root, 0, HOSTS, true)
      : unfinishedFiles(root, Date.now() - POINTER_MS);
  const others = files.filter(({ file }) => !start.transcript || realPath(file) !== realPath(start.transcript));
  const checkpoints = isBack ? findCheckpoints(shared) : unclosed;
  const isIdle = checkpoints.length + others.length === 0 && start.after !== "compaction";
  if (isIdle) return { text: "", warnings: isBack ? [] : [...warnings, ...shared.warnings] };

  const { briefComeback, briefSession, withPersonalSettings } = await loadLazyModules();
  const project = await withPersonalSettings(shared);
  warnings.push(...project.warnings);
  if (project.settings.feed === "off") return { text: "", warnings };
  return {
    ...(await (isBack ? briefComeback(project, start) : briefSession(project, unclosed, others, start))),
    warnings,
  };
}
