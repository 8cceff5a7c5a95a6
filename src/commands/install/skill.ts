import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { entryAt } from "../../base/disk.js";
import { SCRIPTS } from "../../base/programs.js";
import { cleanLineEnds } from "../../base/text.js";
import { replaceFile } from "../../base/write.js";

/** The built skill folder that this code is running from. */
export const SOURCE = dirname(SCRIPTS);

/** The hosts that use a copy, one a line. Several share `.agents/skills`, and the last one out removes it. */
export const USERS_FILE = ".hosts";

/** The skill's own files, by relative path. A clone may have changed their line ends. */
function readSkill(folder: string): Map<string, string> {
  const inside = (name: string): string[] =>
    existsSync(join(folder, name)) ? readdirSync(join(folder, name)).map((file) => `${name}/${file}`) : [];
  return new Map(
    [...inside("scripts"), ...inside("assets"), "SKILL.md"]
      .filter((path) => statSync(join(folder, path), { throwIfNoEntry: false })?.isFile())
      .map((path) => [path, cleanLineEnds(readFileSync(join(folder, path), "utf8"))]),
  );
}

export function isForeign(folder: string): boolean {
  if (!existsSync(join(folder, "SKILL.md")) || existsSync(join(folder, USERS_FILE))) return false;
  const file = join(folder, "SKILL.md");
  return !(statSync(file).isFile() && /^\s+package: handoff-pack$/m.test(readFileSync(file, "utf8")));
}

/** Removes a link, or the skill's own files. Whatever the user has put beside them stays. */
export function removeSkill(folder: string): void {
  const own = entryAt(folder, "")?.isSymbolicLink() ? [""] : ["SKILL.md", "assets", "scripts", USERS_FILE];
  for (const name of own) rmSync(join(folder, name), { recursive: true, force: true });
}

export function usersOf(folder: string): string[] {
  const file = join(folder, USERS_FILE);
  return existsSync(file) ? readFileSync(file, "utf8").split(/\s+/).filter(Boolean) : [];
}

/** Brings a copy up to date for a host, and says in a word what that took, if anything. */
export function copySkill(target: string, name: string): string[] {
  const [wanted, present] = [readSkill(SOURCE), readSkill(target)];
  const differing = [...wanted].filter(([path, text]) => present.get(path) !== text);
  const isLink = entryAt(target, "")?.isSymbolicLink();
  if (isLink && differing.length === 0) return [];
  // A link to an older copy is replaced, not written through.
  const users = usersOf(target);
  if (isLink) rmSync(target);

  // The marker comes first, so that a copy that was cut short is still known to be ours.
  const isNewUser = isLink || !users.includes(name);
  if (isNewUser) replaceFile(target, USERS_FILE, `${[...new Set([...users, name])].sort().join("\n")}\n`);
  for (const [path, text] of isLink ? wanted : differing) replaceFile(target, path, text);
  const stale = [...present.keys()].filter((path) => path.startsWith("scripts/") && !wanted.has(path));
  for (const path of stale) rmSync(join(target, path), { force: true });

  if (differing.length + stale.length > 0) return [present.size > 0 ? "upgraded" : "installed"];
  return isNewUser ? ["shares"] : [];
}
