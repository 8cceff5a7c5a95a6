import { existsSync, rmdirSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { listFolder, realPath, statOf } from "../../base/disk.js";
import { Refusal } from "../../base/errors.js";
import { acquireLock } from "../../base/file-lock.js";
import { findCommand } from "../../base/programs.js";
import { stateFolder } from "../../base/state.js";
import { replaceFile } from "../../base/write.js";
import { openProject } from "../../checkpoint/project.js";
import type { Host } from "../../hosts/host.js";
import { HOSTS } from "../../hosts/index.js";
import { hideFromGit, markLocks, unhideFromGit, warnOfIgnored } from "./git-files.js";
import { type Plan, plan, type Scope, shown, skillFolder } from "./plan.js";
import {
  copySkill,
  hasOurSkill,
  isForeign,
  isForwarder,
  newerVersionIn,
  removeSkill,
  USERS_FILE,
  usersOf,
} from "./skill.js";

/** The host that does not read `.agents/skills`, which the other hosts share. */
const HOST_WITH_OWN_SKILLS = HOSTS.find(({ ownSkills }) => ownSkills);

type Change = (names: string[], scope: Scope) => Promise<string[]>;

/** Both functions resolve to lines that describe their changes. */
export const install = oneAtATime(addAgents);
export const uninstall = oneAtATime(removeAgents);

/** Agents share files, so two changes at once could each overwrite the other. */
function oneAtATime(change: Change): Change {
  return async (names, scope) => {
    const release = await acquireLock(join(scope.user ? homedir() : scope.root, ".handoff-install"));
    return change(names, scope).finally(release);
  };
}

async function addAgents(names: string[], scope: Scope): Promise<string[]> {
  const { root, user, local } = scope;
  const plans = plan(names, scope, true);
  const foreign = plans.find(({ skill }) => isForeign(skill));
  if (foreign)
    throw new Refusal(
      `${shown(foreign.skill, scope)} is another skill named handoff. Move it away, or keep it; nothing was changed.`,
    );
  const [shared, own] = [skillFolder(undefined, scope), skillFolder(HOST_WITH_OWN_SKILLS, scope)];
  // In a project the two copies share their code, so a change to one copy affects both.
  const newer = (user ? plans.map(({ skill }) => skill) : [shared, own]).filter(hasOurSkill).find(newerVersionIn);
  if (newer)
    throw new Refusal(
      `${shown(newer, scope)} is version ${newerVersionIn(newer)}, which is newer than this command (${VERSION}). Use a newer handoff-pack, or uninstall first to go back; nothing was changed.`,
    );
  const directory = await checkpointFolder(root);
  const hidden = local ? [await hideFromGit(root, plans)] : [];

  const has = (folder: string): boolean =>
    plans.some(({ skill }) => skill === folder) || (!local && hasOurSkill(folder));
  const codeIn = !user && has(shared) && has(own) && realPath(shared) !== realPath(own) ? shared : undefined;
  // Update the shared copy first, because this code may be running from the other copy.
  const copy = (skill: string, name?: string): string[] =>
    copySkill(skill, name, skill === own ? codeIn : undefined).map(
      (verb) => `${verb} the skill in ${shown(skill, scope)}`,
    );
  const copyIfNotNamed = (skill: string): string[] =>
    codeIn && !plans.some((each) => each.skill === skill) ? copy(skill) : [];
  const sharedFirst = plans.toSorted((a, b) => Number(a.skill === own) - Number(b.skill === own));
  const lines = [
    ...copyIfNotNamed(shared),
    ...sharedFirst.flatMap(({ host, skill, hooks }) => {
      const changes = copy(skill, host.name);
      if (hooks && hooks.after !== hooks.before) {
        replaceFile("", hooks.file, hooks.after);
        changes.push(`registered the hooks in ${shown(hooks.file, scope)}`);
      }
      const report = changes.length > 0 ? changes.concat(host.stepLeft ?? []) : ["already installed; nothing changed"];
      return report.map((line) => `${host.name}: ${line}`);
    }),
    ...copyIfNotNamed(own),
  ];
  const isCommitted = !user && !local && plans.length > 0;
  if (isCommitted) markLocks(root, directory, true);
  return [...lines, ...hidden, ...(isCommitted ? await warnOfIgnored(root, plans) : [])];
}

async function removeAgents(names: string[], scope: Scope): Promise<string[]> {
  const { root, user } = scope;
  const directory = await checkpointFolder(root);
  const [shared, own] = [skillFolder(undefined, scope), skillFolder(HOST_WITH_OWN_SKILLS, scope)];
  const elsewhere = plan(names, { ...scope, local: !scope.local }, false);
  const lines = plan(names, scope, false).flatMap(({ host, skill, hooks }, index) => {
    const other = user || elsewhere[index]?.hooks?.file === hooks?.file ? undefined : elsewhere[index]?.hooks;
    const changes = [hooks, other].flatMap((each) =>
      each && each.after !== each.before ? takeOutHooks(each, scope) : [],
    );
    if (hasOurSkill(skill)) {
      const users = usersOf(skill);
      const others = users.filter((name) => name !== host.name);
      if (others.length === 0 && skill === shared && isForwarder(own)) copySkill(own, undefined);
      if (others.length > 0) replaceFile(skill, USERS_FILE, `${others.join("\n")}\n`);
      else removeSkill(skill);
      pruneEmptyFolders(skill, scope);
      if (others.length === 0) changes.push(`removed ${shown(skill, scope)}`);
      else if (users.includes(host.name)) changes.push(`kept ${shown(skill, scope)} for ${others.join(", ")}`);
    }
    return (changes.length > 0 ? changes : ["not installed; nothing changed"]).map((line) => `${host.name}: ${line}`);
  });
  if (!user) await unhideFromGit(root);
  else if (![shared, own].some(hasOurSkill)) {
    rmSync(stateFolder(""), { recursive: true, force: true });
    pruneEmptyFolders(dirname(stateFolder("")), scope);
  }
  if (!user && ![shared, own].some(hasOurSkill) && existsSync(join(root, directory, ".gitattributes"))) {
    markLocks(root, directory, false);
    pruneEmptyFolders(join(root, directory), scope);
  }
  return lines;
}

function takeOutHooks({ file, after }: NonNullable<Plan["hooks"]>, scope: Scope): string {
  const isEmptied = /^[\s{}]*$/.test(after) && statOf("", file)?.isFile();
  if (isEmptied) rmSync(file);
  else replaceFile("", file, after);
  pruneEmptyFolders(dirname(file), scope);
  return `removed ${isEmptied ? "the otherwise empty" : "the hooks from"} ${shown(file, scope)}`;
}

async function checkpointFolder(root: string): Promise<string> {
  return (await openProject(root, () => {})).settings.directory;
}

/** The hosts that are on the PATH or have a configuration folder. No host is started. */
export function findHosts(root: string): Host[] {
  return HOSTS.filter(
    ({ name, userFolder }) => findCommand(name) || [join(root, `.${name}`), userFolder()].some(existsSync),
  );
}

function pruneEmptyFolders(folder: string, scope: Scope): void {
  if ([scope.root, homedir()].includes(folder) || listFolder(folder)?.length !== 0) return;
  if (statOf(folder, "")?.isSymbolicLink()) return;
  if (statOf(folder, "")) rmdirSync(folder);
  pruneEmptyFolders(dirname(folder), scope);
}
