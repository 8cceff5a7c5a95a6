// Finds the uncommitted changes that were there when a run began, and are gone at its end.

import { posix } from "node:path";
import { readText, statOf } from "../base/disk.js";
import type { WorkState } from "../checkpoint/progress.js";
import { git } from "../git/git.js";
import { filesIn } from "./committed.js";
import type { Files } from "./violations.js";

/** A file's content id in the work tree, and in HEAD. */
export interface Uncommitted {
  path: string;
  content: string;
  committed?: string;
}

export async function uncommittedIn(root: string, { files, uncommitted }: WorkState): Promise<Uncommitted[]> {
  const head = await filesIn("HEAD", root, files);
  return uncommitted.flatMap((spelling) => {
    const path = spelling.normalize();
    const [content, committed] = [files.get(path), head.get(path)];
    return content && content !== committed ? { path, content, committed } : [];
  });
}

interface RunEnd {
  files: Files;
  /** The files that were seen to change during a session. */
  touched: string[];
  /** The sessions' commands that had a side effect. */
  commands: string[];
  /** The folder with the copies of the uncommitted files. Only these copies show their lines. */
  backup?: string;
}

/** The files that a session deleted or reverted. A file that was only edited is not lost, however little of it is left. */
export async function lostWork(root: string, start: Uncommitted[], end: RunEnd): Promise<string[]> {
  const { files, touched, commands, backup } = end;
  const contents = new Set(files.values());
  // A file that was only moved has kept its content.
  const suspects = start.filter((file) => {
    const { path, content, committed } = file;
    const isUndone = files.has(path) ? files.get(path) === committed : !statOf(root, path);
    const isBySession = (isUndone && touched.includes(path)) || commands.some((command) => discards(command, file));
    return isBySession && !contents.has(content);
  });
  if (suspects.length === 0) return [];

  // A moved file may also have been edited, so look for its new lines.
  const places = [...touched, ...suspects.map(({ path }) => path)];
  const linesNow = places.map((path) => linesOf(readText(root, path, 8192).text));
  const lost: string[] = [];
  for (const { path, committed } of suspects) {
    const old = linesOf(committed && (await git(root, ["cat-file", "blob", committed]).catch(() => "")));
    const added = [...linesOf(backup && readText(backup, path, 8192).text)].filter((line) => !old.has(line));
    const holdsMost = (lines: Set<string>): boolean =>
      added.filter((line) => lines.has(line)).length > added.length / 2;
    if (!linesNow.some(holdsMost)) lost.push(path);
  }
  return lost.sort();
}

/** True if git was told to throw the file's changes away. The files alone do not show that, once it is edited again. */
export function discards(command: string, { path, committed }: Uncommitted): boolean {
  if (!committed) return /^git clean -\w*f\w*(?: -\w+)*$/.test(command);
  const operands = /^git (?:checkout|restore) (?!--staged)(.+)/.exec(command)?.[1]?.split(" ") ?? [];
  const holdsFile = (operand: string): boolean => operand === "." || `${path}/`.startsWith(posix.join(operand, "/"));
  return /^git reset .*--hard/.test(command) || operands.some(holdsFile);
}

/** Only letters and digits count, so that a reformatted line is the same line. */
function linesOf(text = ""): Set<string> {
  return new Set(text.replace(/[^\p{L}\p{N}\n]/gu, "").match(/.+/g));
}
