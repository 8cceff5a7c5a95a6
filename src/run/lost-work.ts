// Finds the uncommitted changes that were there when a run began, and are gone at its end.

import { readText } from "../base/disk.js";
import type { WorkState } from "../checkpoint/progress.js";
import { git } from "../git/git.js";
import { committedFiles } from "./committed.js";
import type { Files } from "./violations.js";

/** A file's content id in the work tree, and in HEAD. */
export interface Uncommitted {
  path: string;
  content: string;
  committed?: string;
}

export async function uncommittedIn(root: string, { files, uncommitted }: WorkState): Promise<Uncommitted[]> {
  const head = await committedFiles(root, files);
  return uncommitted.flatMap((spelling) => {
    const path = spelling.normalize();
    const [content, committed] = [files.get(path), head.get(path)];
    return content && content !== committed ? { path, content, committed } : [];
  });
}

/** The files that were deleted or reverted, or kept none of their new lines. Only the copy in `backup` shows those lines. */
export async function lostWork(root: string, start: Uncommitted[], now: Files, backup?: string): Promise<string[]> {
  const linesOf = (text = ""): Set<string> => new Set(text.match(/[\p{L}\p{N}].*/gu));
  const contents = new Set(now.values());
  const lost: string[] = [];
  // A file that was only moved has kept its content.
  for (const { path, committed } of start.filter(({ content }) => !contents.has(content))) {
    const old = linesOf(committed && (await git(root, ["cat-file", "blob", committed]).catch(() => "")));
    const added = [...linesOf(backup && readText(backup, path, 8192).text)].filter((line) => !old.has(line));
    const kept = linesOf(readText(root, path, 8192).text);
    const isOverwritten = added.length > 0 && !added.some((line) => kept.has(line));
    if (!now.has(path) || now.get(path) === committed || isOverwritten) lost.push(path);
  }
  return lost.sort();
}
