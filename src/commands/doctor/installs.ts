// Where handoff-pack is installed for a host, and what is wrong with each install.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { modified, pathsIn, readSettingsFile, realPath, statOf } from "../../base/disk.js";
import { explain } from "../../base/errors.js";
import type { Problem } from "../../checkpoint/exposure.js";
import type { Host } from "../../hosts/host.js";
import { plan, type Scope, shown, skillFolder, withoutHooks } from "../install/plan.js";
import { hasOurSkill, isForwarder, newerVersionIn, outdatedIn, SOURCE, usersOf } from "../install/skill.js";

export interface Install {
  kind: "project" | "local" | "user" | "package";
  /** The skill's folder, or the settings file that names our package. */
  path: string;
  hasHooks: boolean;
  /** When the hooks were registered. */
  since: number;
  /** The host skips these hooks until the user approves them. */
  needsApproval?: boolean;
  problems: Problem[];
}

export function installsOf(host: Host, root: string): Install[] {
  const scopes: [Install["kind"], Scope][] = [
    ["project", { root }],
    ...(host.hooks?.localFile ? [["local", { root, local: true }] as [Install["kind"], Scope]] : []),
    ["user", { root, user: true }],
  ];
  // In the home folder, a project's install would have the same paths as the user's install.
  if (realPath(root) === realPath(homedir())) scopes.splice(0, scopes.length - 1);
  const all = [...scopes.flatMap(([kind, scope]) => inScope(host, kind, scope) ?? []), ...asPackage(host, root)];
  // Report a skill without hooks only if no install has hooks.
  const hooked = all.filter(({ hasHooks }) => hasHooks);
  return hooked.length > 0 ? hooked : all.slice(0, 1);
}

function inScope(host: Host, kind: Install["kind"], scope: Scope): Install | undefined {
  const remedy = `Run \`handoff install ${host.name}${kind === "project" ? "" : ` --${kind}`}\`.`;
  const skill = skillFolder(host, scope);
  const install: Install = { kind, path: shown(skill, scope), hasHooks: false, since: 0, problems: [] };
  try {
    const { hooks } = plan([host.name], scope, true)[0] ?? {};
    // `skills add` may bring the hooks inside the skill.
    const manifest = host.ownSkills ? modified(join(skill, host.ownSkills.manifest)) : 0;
    const isRegistered = hooks !== undefined && withoutHooks(host, hooks.before, hooks.file) !== hooks.before;
    install.hasHooks = isRegistered || manifest > 0;
    install.since = isRegistered ? modified(hooks.file) : manifest;
    // Several hosts share one copy of the skill, so the copy may have been installed for another host.
    const isMeant = usersOf(skill).length === 0 || usersOf(skill).includes(host.name);
    if (!isRegistered && !(hasOurSkill(skill) && isMeant)) return undefined;

    // Installing again would downgrade the copy, so do not suggest it.
    if (newerVersionIn(skill)) return { ...install, problems: problemsIn(skill, install.path, remedy) };

    install.needsApproval = isRegistered && host.needsApproval?.(realPath(hooks.file)) === true;
    const addProblem = (id: string, message: string): number => install.problems.push({ id, message, remedy });
    if (hooks && !install.hasHooks)
      addProblem("hooks-missing", `${shown(hooks.file, scope)} has no handoff-pack hooks.`);
    else if (isRegistered && hooks.after !== hooks.before)
      addProblem("outdated", `The hooks in ${shown(hooks.file, scope)} are those of an old version.`);
  } catch (error) {
    return { ...install, problems: [{ id: "settings-unreadable", message: explain(error), remedy: "Fix that file." }] };
  }
  const codeIn = isForwarder(skill) ? skillFolder(undefined, scope) : undefined;
  install.problems.push(
    ...problemsIn(skill, install.path, remedy, codeIn),
    ...(codeIn ? problemsIn(codeIn, shown(codeIn, scope), remedy) : []),
  );
  return install;
}

function problemsIn(skill: string, name: string, remedy: string, codeIn?: string): Problem[] {
  const newer = newerVersionIn(skill);
  if (newer) {
    const message = `${name} is version ${newer}, which is newer than this \`handoff\` command (${VERSION}).`;
    return [{ id: "command-outdated", message, remedy: "Upgrade your own copy of handoff-pack." }];
  }
  const { missing, different } = outdatedIn(skill, codeIn);
  // Another version has other file names, so a missing file does not prove that the copy is damaged.
  const lacking =
    missing.find((path) => path === "scripts/handoff.mjs") ?? (different.length === 0 ? missing[0] : undefined);
  if (lacking) return [{ id: "script-missing", message: `${name}/${lacking} is missing.`, remedy }];
  const message = `${name} is an old or altered version: it differs from ${VERSION}, which is running.`;
  return different.length > 0 ? [{ id: "outdated", message, remedy }] : [];
}

/** An install that the host's own command made, as a plugin, an extension or a package. */
function asPackage(host: Host, root: string): Install[] {
  const { name, packages, folder, userFolder } = host;
  if (!packages) return [];
  const place = join(userFolder(), packages);
  const found = (path: string, problems: Problem[] = []): Install => ({
    kind: "package",
    path,
    hasHooks: true,
    since: modified(path),
    needsApproval: host.needsApproval?.("handoff-pack") === true,
    problems,
  });
  if (packages.endsWith(".json")) {
    const names = (text = ""): boolean =>
      text.includes("handoff-pack") || text.includes(`${basename(join(SOURCE, "../.."))}"`);
    const files = [place, `${place}c`, join(root, folder, packages), join(root, packages)]
      .filter(existsSync)
      .map(realPath);
    return files.filter((file) => names(readSettingsFile(file).text)).map((file) => found(file));
  }
  const skills = findBelow(place, 2, (path) => basename(path).includes("handoff-pack")).flatMap((path) =>
    findBelow(path, 4, hasOurSkill),
  );
  // A host keeps earlier versions for a while.
  const [skill] = skills.sort((a, b) => modified(b) - modified(a));
  return skill ? [found(skill, problemsIn(skill, skill, `Update handoff-pack with ${name}'s own command.`))] : [];
}

/** The paths that pass `test`, at most `depth` folders below `path`. */
function findBelow(path: string, depth: number, test: (path: string) => boolean): string[] {
  if (test(path)) return [path];
  return depth > 0 && statOf("", path)?.isDirectory()
    ? pathsIn(path).flatMap((each) => findBelow(each, depth - 1, test))
    : [];
}
