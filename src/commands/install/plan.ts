// One host's part of an install or an uninstall, worked out before anything is written.

import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { fromRoot, readSettingsFile, realPath, statOf } from "../../base/disk.js";
import { Refusal } from "../../base/errors.js";
import { cleanLineEnds } from "../../base/text.js";
import { assertInside } from "../../base/write.js";
import { escaped, hookCommand } from "../../hosts/hook-command.js";
import type { Host } from "../../hosts/host.js";
import { HOSTS, namesOf } from "../../hosts/index.js";
import { addHooks, removeHooks } from "./hook-settings.js";
import { importPath } from "./skill.js";

export interface Scope {
  root: string;
  user?: boolean;
  /** Install in the project, but hide the files from git. */
  local?: boolean;
}

export interface Plan {
  host: Host;
  skill: string;
  hooks?: { file: string; before: string; after: string };
}

export function skillFolder(host: Host | undefined, { root, user }: Scope): string {
  const own = host?.ownSkills && (user ? host.userFolder() : join(root, host.folder));
  return join(own || join(user ? homedir() : root, ".agents"), "skills", "handoff");
}

export function plan(typed: string[], scope: Scope, isInstall: boolean): Plan[] {
  // VS Code runs Copilot's hooks.
  const names = typed.map((name) => (name === "vscode" ? "copilot" : name));
  const unknown = names.find((name) => !HOSTS.some((host) => host.name === name));
  if (unknown) throw new Refusal(`"${unknown}" is not a known agent. Name any of: ${namesOf(HOSTS)}.`);
  const { root, user, local } = scope;

  return HOSTS.filter(({ name }) => names.includes(name)).map((host) => {
    const folder = user ? host.userFolder() : join(root, host.folder);
    const skill = skillFolder(host, scope);
    const name = (local && host.hooks?.localFile) || (host.hooks ?? host.hooksFile)?.file;
    if (!user) for (const path of [dirname(skill), join(folder, name ?? "")]) assertInside(root, fromRoot(root, path));
    if (!name) return { host, skill };

    const file = join(folder, name);
    const { text: before, problem } = statOf("", file) ? readSettingsFile(file) : { text: "" };
    if (before === undefined) throw new Refusal(`${shown(file, scope)} ${problem}.`);
    const after = isInstall
      ? withHooks(host, before, file, skill, scope)
      : withoutHooks(host, before, shown(file, scope));
    return { host, skill, hooks: { file, before, after } };
  });
}

function withHooks(
  { name, hooks, hooksFile }: Host,
  before: string,
  file: string,
  skill: string,
  scope: Scope,
): string {
  const script = join(skill, "scripts", "handoff.mjs");
  const command = scope.user
    ? hookCommand(escaped(script), name)
    : hookCommand(fromRoot(scope.root, script), name, {
        variable: hooks?.rootVariable,
        marker: fromRoot(scope.root, file),
      });
  if (hooks) return addHooks(before, shown(file, scope), hooks, command);

  if (!isOurs(before)) throw new Refusal(`${shown(file, scope)} is not ours. Move it away; nothing was changed.`);
  const scripts = importPath(realPath(dirname(file)), join(realPath(dirname(skill)), "handoff", "scripts"));
  const text = hooksFile?.text(command, scripts) ?? "";
  return cleanLineEnds(before) === text ? before : text;
}

export function withoutHooks({ hooks }: Host, before: string, file: string): string {
  return hooks ? removeHooks(before, file) : isOurs(before) ? "" : before;
}

function isOurs(hooksFile: string): boolean {
  return hooksFile === "" || /Written by `handoff install`|handoff\.mjs/.test(hooksFile);
}

export function shown(path: string, { root, user }: Scope): string {
  return user ? path : fromRoot(root, path);
}
