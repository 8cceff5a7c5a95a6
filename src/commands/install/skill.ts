import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { pathToFileURL } from "node:url";
import { fromRoot, listFolder, realPath, startOfFile, statOf } from "../../base/disk.js";
import { SCRIPTS } from "../../base/programs.js";
import { cleanLineEnds } from "../../base/text.js";
import { replaceFile } from "../../base/write.js";

/** The built skill folder that this code is running from. */
export const SOURCE = dirname(SCRIPTS);

/** Lists the hosts that use a copy. Several hosts share `.agents/skills`, and uninstalling the last host removes it. */
export const USERS_FILE = ".hosts";

const ATTRIBUTES = `# Built by handoff-pack ${VERSION}\nscripts/** linguist-generated -diff -whitespace\n`;

/**
 * A copy's version, if it is newer than the running version. If a host installed the copy, the version is in a
 * manifest.
 */
export function newerVersionIn(folder: string): string | undefined {
  const text = [".gitattributes", ".claude-plugin/plugin.json"].map((name) => startOfFile(join(folder, name))).join();
  const version = /(?:handoff-pack |"version": ")(\d+\.\d+\.\d+)/.exec(text)?.[1];
  return version && version.localeCompare(VERSION, "en", { numeric: true }) > 0 ? version : undefined;
}

/** How a module in `folder` imports `target`. On Windows, no relative path leads to another drive. */
export function importPath(folder: string, target: string): string {
  const path = fromRoot(folder, target);
  return isAbsolute(path) ? pathToFileURL(target).href : path;
}

/** The skill's own files, by relative path. A clone may have changed their line ends. */
function readSkill(folder: string): Map<string, string> {
  const inside = (name: string): string[] =>
    (listFolder(join(folder, name)) ?? []).map((file) => `${name}/${file.name}`);
  return new Map(
    [...inside("scripts"), ...inside("assets"), ".gitattributes", "SKILL.md"]
      .filter((path) => statSync(join(folder, path), { throwIfNoEntry: false })?.isFile())
      .map((path) => [path, cleanLineEnds(readFileSync(join(folder, path), "utf8"))]),
  );
}

/** The files that a copy should have. With `codeIn`, the code is in that folder, and this copy only forwards to it. */
function wantedIn(target: string, codeIn?: string): Map<string, string> {
  const files = [...readSkill(SOURCE)].filter(([path]) => !codeIn || !path.startsWith("scripts/"));
  if (!codeIn) return new Map([...files, [".gitattributes", ATTRIBUTES]]);
  // Not a symlink, which a checkout on Windows would turn into a text file.
  const script = importPath(
    join(realPath(dirname(target)), "handoff/scripts"),
    join(realPath(codeIn), "scripts/handoff.mjs"),
  );
  const forwarder = `// The project holds one copy of the code.\nimport ${JSON.stringify(script)};\n`;
  return new Map([...files, [".gitattributes", ATTRIBUTES], ["scripts/handoff.mjs", forwarder]]);
}

/** The files that a copy lacks, or that differ from the running version's. */
export function outdatedIn(target: string, codeIn?: string): { missing: string[]; different: string[] } {
  const present = readSkill(target);
  const paths = [...wantedIn(target, codeIn)]
    .filter(([path, text]) => path !== ".gitattributes" && present.get(path) !== text)
    .map(([path]) => path);
  return { missing: paths.filter((path) => !present.has(path)), different: paths.filter((path) => present.has(path)) };
}

export function hasOurSkill(folder: string): boolean {
  return existsSync(join(folder, "SKILL.md")) && !isForeign(folder);
}

export function isForwarder(folder: string): boolean {
  return startOfFile(join(folder, "scripts/handoff.mjs"), 64).startsWith("// The project holds");
}

export function isForeign(folder: string): boolean {
  if (!existsSync(join(folder, "SKILL.md")) || existsSync(join(folder, USERS_FILE))) return false;
  const file = join(folder, "SKILL.md");
  return !(statSync(file).isFile() && /^\s+package: handoff-pack$/m.test(readFileSync(file, "utf8")));
}

/** Removes a symlink, or the skill's own files. Files that the user has added are kept. */
export function removeSkill(folder: string): void {
  const own = statOf(folder, "")?.isSymbolicLink()
    ? [""]
    : ["SKILL.md", "assets", "scripts", ".gitattributes", USERS_FILE];
  for (const name of own) rmSync(join(folder, name), { recursive: true, force: true });
}

export function usersOf(folder: string): string[] {
  const file = join(folder, USERS_FILE);
  return existsSync(file) ? readFileSync(file, "utf8").split(/\s+/).filter(Boolean) : [];
}

/**
 * Updates a copy of the skill for a host. Returns a verb that describes the change, or nothing if there was no change.
 */
export function copySkill(target: string, name: string | undefined, codeIn?: string): string[] {
  const [wanted, present] = [wantedIn(target, codeIn), readSkill(target)];
  const differing = [...wanted].filter(([path, text]) => present.get(path) !== text);
  const isLink = statOf(target, "")?.isSymbolicLink();
  if (isLink && Object.values(outdatedIn(target)).flat().length === 0) return [];
  // A link to an older copy is replaced, not written through.
  const users = usersOf(target);
  if (isLink) rmSync(target);

  // Write the list of hosts first, so that an interrupted install is still recognised as ours.
  const isNewUser = isLink || (name !== undefined && !users.includes(name));
  if (isNewUser) replaceFile(target, USERS_FILE, `${[...new Set([...users, name ?? []].flat())].sort().join("\n")}\n`);
  for (const [path, text] of isLink ? wanted : differing) replaceFile(target, path, text);
  const stale = [...present.keys()].filter((path) => path.startsWith("scripts/") && !wanted.has(path));
  for (const path of stale) rmSync(join(target, path), { force: true });

  if (differing.length + stale.length > 0) return [present.size > 0 ? "upgraded" : "installed"];
  return isNewUser ? ["shares"] : [];
}
