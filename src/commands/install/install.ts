import { existsSync, rmdirSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { entryAt, listFolder } from "../../base/disk.js";
import { Refusal } from "../../base/errors.js";
import { replaceFile } from "../../base/write.js";
import { HOSTS, namesOf } from "../../hosts/index.js";
import type { Scope } from "./plan.js";
import { plan, shown } from "./plan.js";
import { copySkill, isForeign, removeSkill, SOURCE, USERS_FILE, usersOf } from "./skill.js";

/** Each of these returns what it did, a line at a time. */
export function install(names: string[], scope: Scope): string[] {
  const plans = plan(names, scope, true);
  const foreign = plans.find(({ skill }) => isForeign(skill));
  if (foreign)
    throw new Refusal(
      `${shown(foreign.skill, scope)} is another skill named handoff. Move it away, or keep it; nothing was changed.`,
    );

  const lines = plans.flatMap(({ host, skill, hooks }) => {
    const changes = copySkill(skill, host.name).map((verb) => `${verb} the skill in ${shown(skill, scope)}`);
    if (hooks && hooks.after !== hooks.before) {
      replaceFile("", hooks.file, hooks.after);
      changes.push(`registered the hooks in ${shown(hooks.file, scope)}`);
    }
    const told =
      changes.length > 0
        ? [...changes, ...(host.stepLeft ? [host.stepLeft] : [])]
        : ["already installed; nothing changed"];
    return told.map((line) => `${host.name}: ${line}`);
  });
  return [...lines, ...piCommand(names, "install", scope)];
}

export function uninstall(names: string[], scope: Scope): string[] {
  const lines = plan(names, scope, false).flatMap(({ host, skill, hooks }) => {
    const changes: string[] = [];
    if (hooks && hooks.after !== hooks.before) {
      const isEmptied = /^[\s{}]*$/.test(hooks.after) && entryAt("", hooks.file)?.isFile();
      if (isEmptied) rmSync(hooks.file);
      else replaceFile("", hooks.file, hooks.after);
      pruneEmptyFolders(dirname(hooks.file), scope);
      changes.push(`removed ${isEmptied ? "the otherwise empty" : "the hooks from"} ${shown(hooks.file, scope)}`);
    }
    if (existsSync(join(skill, "SKILL.md")) && !isForeign(skill)) {
      const others = usersOf(skill).filter((name) => name !== host.name);
      if (others.length > 0) replaceFile(skill, USERS_FILE, `${others.join("\n")}\n`);
      else removeSkill(skill);
      pruneEmptyFolders(skill, scope);
      changes.push(
        others.length > 0 ? `kept ${shown(skill, scope)} for ${others.join(", ")}` : `removed ${shown(skill, scope)}`,
      );
    }
    return (changes.length > 0 ? changes : ["not installed; nothing changed"]).map((line) => `${host.name}: ${line}`);
  });
  return [...lines, ...piCommand(names, "remove", scope)];
}

/** The hosts that are on the PATH or have left a folder. None of them is run. */
export function describeHosts({ root }: Scope): string[] {
  const bins = (process.env.PATH ?? "").split(delimiter);
  const found = HOSTS.filter(({ name, folder, userFolder }) =>
    [join(root, folder), userFolder(), ...bins.map((bin) => join(bin, name))].some((path) => existsSync(path)),
  );
  return [`Found here: ${namesOf(found) || "no agent"}.`, `Name any of: ${namesOf(HOSTS)}. Nothing was changed.`];
}

function pruneEmptyFolders(folder: string, scope: Scope): void {
  if ([scope.root, homedir()].includes(folder) || listFolder(folder)?.length !== 0) return;
  if (entryAt(folder, "")?.isSymbolicLink()) return;
  if (entryAt(folder, "")) rmdirSync(folder);
  pruneEmptyFolders(dirname(folder), scope);
}

function piCommand(names: string[], verb: string, { user }: Scope): string[] {
  if (!names.includes("pi")) return [];
  const root = join(SOURCE, "../..");
  const source = existsSync(join(root, "dist/handoff-pack.mjs"))
    ? JSON.stringify(root)
    : "<the git URL or folder of handoff-pack>";
  return [`pi: Pi manages its own packages. Run: pi ${verb} ${user ? "" : "-l "}${source}`];
}
