// Which checkpoint `save` and `close` mean.

import { resolve } from "node:path";
import { entryAt, follow } from "../../base/disk.js";
import { Refusal } from "../../base/errors.js";
import { assertInside, replaceFile } from "../../base/write.js";
import { findFence, isMarked } from "../../checkpoint/fence.js";
import { hashBody } from "../../checkpoint/parse.js";
import { isSaved } from "../../evidence/lock.js";
import { isInHead } from "../../git/history.js";
import type { WorkTree } from "../../git/work-tree.js";
import type { CheckpointFile } from "../../project/catalog.js";
import { hasCheckpointName, readAll, readCheckpoint } from "../../project/catalog.js";
import { activeByAge, byAge, frontMatterOf, latestOf, parseFile, pointerTo } from "../../project/latest.js";
import { readLock } from "../../project/locks.js";
import { pathsOf, readNamed } from "../../project/named.js";
import type { Project } from "../../project/project.js";
import { isForBranch } from "../../project/standing.js";
import { checkpointOf } from "../../session/account.js";
import { scaffold } from "../new.js";
import { tryReadSession } from "./sessions.js";

/** With no name: the session's own, else the one with unsaved edits, else the latest. `close` never guesses. */
export async function chooseTarget(
  project: Project,
  tree: WorkTree,
  transcript: string | undefined,
  isClosing: boolean,
): Promise<CheckpointFile> {
  const all = readAll(project);
  const active = await activeByAge(project, tree, all);
  const onBranch = active.filter(isForBranch);
  // A long transcript is not read for a foregone answer.
  if (all.length === 1 && onBranch[0]) return onBranch[0];
  const session = tryReadSession(project, transcript && resolve(project.cwd, transcript));
  const own = session && all.find(({ path }) => path === checkpointOf(session.account));
  if (own) return own;

  const isEdited = await Promise.all(all.map((stored) => hasUnsavedEdits(tree, stored)));
  const edited = await byAge(
    tree,
    all.filter((_, index) => isEdited[index]),
  );
  if (isClosing && active.length > 0) {
    const isAlone = edited.every(({ path }) => path === onBranch[0]?.path);
    if (onBranch[0] && onBranch.length === 1 && isAlone) return onBranch[0];
    throw new Refusal(`Name the checkpoint to close: ${pathsOf(active)}.`);
  }
  const pointers = await Promise.all(edited.map(pointerTo));
  const filled = edited.filter((_, index) => !pointers[index]?.unusable);
  const [only, another] = filled.length > 0 ? filled : edited;
  if (another) throw new Refusal(`Several checkpoints have unsaved edits: ${pathsOf(edited)}. Name one.`);
  const target = only ?? (await latestOf(project, active));
  if (target) return target;
  if (active.length === 0) throw new Refusal("There is no active checkpoint. Start one with `new <slug>`.");
  throw new Refusal(`No checkpoint is edited or belongs to this branch. Name one of: ${pathsOf(active)}.`);
}

async function hasUnsavedEdits(tree: WorkTree, stored: CheckpointFile): Promise<boolean> {
  const { lock } = readLock(tree.root, stored.path);
  const isEdited = lock
    ? lock.body !== hashBody(stored.text ?? "") && !isSaved(await parseFile(stored), lock)
    : !isInHead(tree, stored.path) || tree.dirty.has(stored.path.normalize("NFC"));
  return isEdited && frontMatterOf(stored).status !== "abandoned";
}

/** Puts `body` under the front matter of the named checkpoint, or in a new one, and gives its path. */
export async function writeTarget(project: Project, name: string | undefined, body: string): Promise<string> {
  const { root, cwd } = project;
  if (!name) throw new Refusal("With --stdin, name the checkpoint: a path, or a slug such as rate-limit.");
  if (!/^#{2,3} /m.test(body)) throw new Refusal("Stdin holds no checkpoint, so nothing was changed.");
  const isPath = /[/\\]|\.md$/.test(name);
  const exists = isPath && [cwd, root].some((base) => entryAt(base, name));
  if (isPath && !exists && !name.endsWith(".md"))
    throw new Refusal(`${name} does not exist. Give a slug, or a path that ends in .md.`);
  const path = exists
    ? readNamed(project, name).path
    : isPath
      ? follow(root, resolve(cwd, name))
      : (await scaffold(project, { slug: name })).path;

  assertInside(root, path);
  const { text = "", problem } = entryAt(root, path) ? readCheckpoint(root, path) : {};
  if (problem) throw new Refusal(`${path} ${problem}.`);
  if (text && !hasCheckpointName(path) && !isMarked(text))
    throw new Refusal(`${path} is not a checkpoint, so it is not replaced.`);
  const frontMatter = text.slice(0, findFence(text)?.end ?? 0);
  replaceFile(root, path, findFence(body) ? body : (frontMatter && `${frontMatter}\n`) + body.trimStart());
  return path;
}
