// Copies the owner's uncommitted files before the first session. Nothing in the repository is written, not even by git.

import { cpSync } from "node:fs";
import { join } from "node:path";
import { statOf } from "../base/disk.js";
import { causeOf } from "../base/errors.js";
import { prepareFolder, stateFolder } from "../base/state.js";
import { quoteForShell } from "../base/text.js";

export interface Backup {
  folder: string;
  files: number;
  /** The shell command that copies the files back. */
  restore: string;
}

const MAX_MEGABYTES = 200;

/** `name` names the copy's folder. */
export function backUp(root: string, paths: string[], name: string): { backup?: Backup; warning?: string } {
  const files = paths.filter((path) => statOf(root, path)?.isDirectory() === false);
  if (files.length === 0) return {};
  const notCopied = (cause: string): { warning: string } => ({
    warning: `Your uncommitted work is not copied, because ${cause}. A session could destroy it, so commit it first.`,
  });
  const megabytes = files.reduce((sum, path) => sum + (statOf(root, path)?.size ?? 0), 0) / 2 ** 20;
  if (megabytes > MAX_MEGABYTES)
    return notCopied(`it is too large (${Math.ceil(megabytes)} MB; the limit is ${MAX_MEGABYTES} MB)`);
  try {
    const folder = join(prepareFolder(stateFolder("backups")), name);
    for (const path of files) cpSync(join(root, path), join(folder, path), { verbatimSymlinks: true });
    return { backup: { folder, files: files.length, restore: copyCommand(folder, root) } };
  } catch (error) {
    return notCopied(`copying failed (${causeOf(error)})`);
  }
}

function copyCommand(from: string, to: string): string {
  if (process.platform === "win32") return `xcopy "${from}" "${to}" /E /H /Y`;
  return `cp -RPf ${quoteForShell(`${from}/.`)} ${quoteForShell(to)}`;
}
