import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { entryAt, fromRoot, readText, realPath } from "../../base/disk.js";
import { Refusal } from "../../base/errors.js";
import { quoted } from "../../base/programs.js";
import { cleanLineEnds } from "../../base/text.js";
import { assertInside } from "../../base/write.js";
import type { Host } from "../../hosts/host.js";
import { HOSTS, namesOf } from "../../hosts/index.js";
import { addHooks, removeHooks } from "./hook-settings.js";

export interface Scope {
  root: string;
  user?: boolean;
}

/** One host's part of an install or an uninstall, worked out before anything is written. */
interface Plan {
  host: Host;
  skill: string;
  hooks?: { file: string; before: string; after: string };
}

export function plan(names: string[], scope: Scope, isInstall: boolean): Plan[] {
  const unknown = names.find((name) => !HOSTS.some((host) => host.name === name));
  if (unknown) throw new Refusal(`"${unknown}" is not a known agent. Name any of: ${namesOf(HOSTS)}.`);
  const { root, user } = scope;

  return HOSTS.filter(({ name, installsItself }) => names.includes(name) && !installsItself).map((host) => {
    const folder = user ? host.userFolder() : join(root, host.folder);
    const skill = join(host.hasOwnSkills ? folder : join(user ? homedir() : root, ".agents"), "skills", "handoff");
    const name = host.hooks?.file ?? host.hooksFile?.file;
    if (!user) for (const path of [dirname(skill), join(folder, name ?? "")]) assertInside(root, fromRoot(root, path));
    if (!name) return { host, skill };

    const file = join(folder, name);
    const real = realPath(file);
    const { text: before, problem } = entryAt("", file) ? readText(dirname(real), real, 4096) : { text: "" };
    if (before === undefined) throw new Refusal(`${shown(file, scope)} ${problem}.`);
    return {
      host,
      skill,
      hooks: { file, before, after: hooksText(host, before, file, isInstall ? skill : undefined, scope) },
    };
  });
}

/** The hooks' file as it should be: pointing at `skill`, or without our hooks if there is none. */
function hooksText(
  { name, hooks, hooksFile }: Host,
  before: string,
  file: string,
  skill: string | undefined,
  scope: Scope,
): string {
  const isOurs = before === "" || /Written by `handoff install`|handoff\.mjs/.test(before);
  if (!skill) return hooks ? removeHooks(before, shown(file, scope)) : isOurs ? "" : before;
  const script = join(skill, "scripts", "handoff.mjs");
  const cli = `node ${scope.user ? quoted(script) : `"${hooks?.projectRoot ?? ""}${fromRoot(scope.root, script)}"`}`;
  if (hooks) return addHooks(before, shown(file, scope), hooks, `${cli} hook ${name}`);

  if (!isOurs) throw new Refusal(`${shown(file, scope)} is not ours. Move it away; nothing was changed.`);
  const scripts = fromRoot(realPath(dirname(file)), join(realPath(dirname(skill)), "handoff", "scripts"));
  const text = hooksFile?.text(cli, scripts) ?? "";
  return cleanLineEnds(before) === text ? before : text;
}

export function shown(path: string, { root, user }: Scope): string {
  return user ? path : fromRoot(root, path);
}
