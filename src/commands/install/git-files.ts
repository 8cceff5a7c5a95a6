// The git files that an install edits: .gitattributes marks locks as generated, and info/exclude hides a --local
// install.

import { existsSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { fromRoot } from "../../base/disk.js";
import { Refusal } from "../../base/errors.js";
import { assertInside, replaceFile } from "../../base/write.js";
import { fields, git, ignoringRules, prefersPrivate } from "../../git/git.js";
import type { Plan } from "./plan.js";

const BLOCK = /(?<=^|\n)# handoff-pack\r?\n([\s\S]*?)# end of handoff-pack\r?\n/;
const SET_PRIVATE = "# `install --local` set handoff.private.";

/** Edits our block of lines in a file that the user also edits. The file is removed if it becomes empty. */
function editBlock(file: string, edit: (lines: string[]) => string[]): void {
  const before = existsSync(file) ? readFileSync(file, "utf8") : "";
  const ours = BLOCK.exec(before)?.[1]?.split(/\r?\n/).filter(Boolean) ?? [];
  const lines = [...new Set(edit(ours))];
  if (lines.join() === ours.join()) return;
  const block = lines.length > 0 ? `# handoff-pack\n${lines.join("\n")}\n# end of handoff-pack\n` : "";
  // Our block goes at the top, so that the rest is unchanged whether or not it ends in a line break.
  const after = block + before.replace(BLOCK, "");
  if (after) replaceFile("", file, after);
  else rmSync(file);
}

export function markLocks(root: string, directory: string, isInstalled: boolean): void {
  assertInside(root, directory);
  editBlock(join(root, directory, ".gitattributes"), () => (isInstalled ? ["*.lock.json linguist-generated"] : []));
}

function pathsOf(root: string, plans: Plan[]): string[] {
  return [...new Set(plans.flatMap(({ skill, hooks }) => [skill, hooks?.file ?? []].flat()))].map((path) =>
    fromRoot(root, path),
  );
}

export async function warnOfIgnored(root: string, plans: Plan[]): Promise<string[]> {
  const files = pathsOf(root, plans).flatMap((path) =>
    path.endsWith("/handoff") ? [`${path}/SKILL.md`, `${path}/scripts/handoff.mjs`] : path,
  );
  return [...(await ignoringRules(root, files))].map(
    ([path, rule]) =>
      `warning: git ignores ${path} (${rule}), so a clone will lack it. Change that rule, or use --local or --user.`,
  );
}

async function excludeFile(root: string): Promise<string | undefined> {
  const path = await git(root, ["rev-parse", "--git-path", "info/exclude"]).catch(() => undefined);
  return path && resolve(root, path.trim());
}

/** Call this before the install. It refuses if a committed file would have to change. */
export async function hideFromGit(root: string, plans: Plan[]): Promise<string> {
  const exclude = await excludeFile(root);
  if (!exclude) throw new Refusal("--local needs a git repository.");
  const paths = pathsOf(root, plans);
  const [tracked] = paths.length > 0 ? fields(await git(root, ["ls-files", "-z", "--", ...paths])) : [];
  if (tracked)
    throw new Refusal(`${tracked} is committed, so --local cannot change it. Use --user; nothing was changed.`);

  const wasPrivate = await prefersPrivate(root);
  if (!wasPrivate) await git(root, ["config", "handoff.private", "true"]);
  const fresh = paths.filter((path) => !existsSync(join(root, path))).map((path) => `/${path}`);
  editBlock(exclude, (lines) => [...lines, ...fresh, ...(wasPrivate ? [] : [SET_PRIVATE])]);
  return "Git shows none of this, and new checkpoints are private (git config handoff.private).";
}

/** Call this after an uninstall. It stops excluding the files that are gone. */
export async function unhideFromGit(root: string): Promise<void> {
  const exclude = await excludeFile(root);
  let wasLast = false;
  if (exclude) {
    editBlock(exclude, (lines) => {
      const left = lines.filter((line) => line !== SET_PRIVATE && existsSync(join(root, line)));
      wasLast = left.length === 0 && lines.includes(SET_PRIVATE);
      return left.length === 0 ? [] : lines.filter((line) => line === SET_PRIVATE || left.includes(line));
    });
  }
  if (wasLast) await git(root, ["config", "--unset", "handoff.private"]).catch(() => {});
}
