// The way into a briefing. Nearly every call has nothing to do, so the rest of the code is loaded only when there is work.

import { realPath } from "../base/disk.js";
import { explain } from "../base/errors.js";
import { RECENT_MS } from "../base/time.js";
import { HOOK_BYTES } from "../briefing/budgets.js";
import { findCheckpoints, findUnclosed } from "../checkpoint/catalog.js";
import { withPersonalSettings } from "../checkpoint/personal-settings.js";
import { privacyOf } from "../checkpoint/privacy.js";
import { openProject, type Project } from "../checkpoint/project.js";
import { BRIEFING_GIT_MS, readWorkTree } from "../git/work-tree.js";
import { HOSTS, storedFiles } from "../hosts/index.js";
import type { HookOutput, Start } from "./types.js";

export async function openLeniently(cwd: string, warnings: string[]): Promise<Project> {
  return openProject(cwd, (error) => warnings.push(`${explain(error)} Using the default settings.`));
}

export function loadLazyModules(): Promise<typeof import("./lazy.js")> {
  return import("./lazy.js");
}

export async function briefSession(cwd: string, start: Start = {}, bytes = HOOK_BYTES): Promise<HookOutput> {
  const warnings: string[] = [];
  const project = await openLeniently(cwd, warnings);
  const privacy = privacyOf(project.settings);
  // `run` puts the briefing in the first prompt.
  if (privacy.checkpoints === "off" || (process.env.HANDOFF_RUN && !start.after)) return { text: "", warnings: [] };

  const isResumed = start.after === "resuming" || start.after === "failedTurn";
  const isOwn = (file: string): boolean =>
    start.transcript !== undefined && realPath(file) === realPath(start.transcript);
  const hasOtherSessions = (): boolean =>
    storedFiles(project.root, isResumed ? 0 : Date.now() - RECENT_MS, HOSTS, true).some(({ file }) => !isOwn(file));
  const hasWork =
    start.after === "compaction" ||
    (isResumed ? findCheckpoints(project) : findUnclosed(project)).length > 0 ||
    (privacy.sessions !== "off" && hasOtherSessions());
  if (!hasWork) return { text: "", warnings: start.isBriefed || isResumed ? [] : [...warnings, ...project.warnings] };

  // Git is started first, so that it works while the rest of our code is loading.
  const [personal, tree, { brief }] = await Promise.all([
    withPersonalSettings(project),
    readWorkTree(project.root, BRIEFING_GIT_MS),
    loadLazyModules(),
  ]);
  // If the session was briefed earlier, the user has seen the warnings.
  return {
    ...(await brief(personal, tree, start, bytes)),
    warnings: start.isBriefed ? [] : [...warnings, ...personal.warnings],
  };
}
