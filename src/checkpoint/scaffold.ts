import { posix } from "node:path";
import { toMarkdown } from "mdast-util-to-markdown";
import english from "../../templates/HANDOFF-TEMPLATE.md";
import chinese from "../../templates/HANDOFF-TEMPLATE.zh.md";
import { statOf } from "../base/disk.js";
import { Refusal } from "../base/errors.js";
import { oneLine, printable } from "../base/text.js";
import { prefersPrivate } from "../git/git.js";
import { escapeGlob } from "../git/history.js";
import { listBranches, otherWorkTrees, skippingFailures, unmergedChanges } from "../git/other-branches.js";
import { CHECKPOINT_NAME, findCheckpoints, matchesSlug } from "./catalog.js";
import { createCheckpoint, datedPath, toSlug } from "./create.js";
import { pathsOf } from "./named.js";
import type { Project } from "./project.js";
import { activeCheckpoints } from "./stored.js";

export const TEMPLATES = { en: english, zh: chinese };

export interface NewRequest {
  slug: string;
  title?: string;
  lang?: keyof typeof TEMPLATES;
  private?: boolean;
}

export interface Scaffolded {
  path: string;
  /** The text of the new file. Absent if an active checkpoint already had the slug. */
  text?: string;
}

export async function scaffold(project: Project, request: NewRequest): Promise<Scaffolded> {
  const template = TEMPLATES[request.lang ?? "en"];
  const title = oneLine(printable(request.title ?? ""));
  const text = title ? template.replace(/^.*\r?\n/, () => titleLine(title)) : template;
  const [path, isPrivate] = await Promise.all([
    pathForSlug(project, request.slug),
    request.private || prefersPrivate(project.root),
  ]);
  // The file already exists if the checkpoint is active, or if another session has just created it.
  return createCheckpoint(project.root, path, text, isPrivate) ? { path, text } : { path };
}

/** The path of the active checkpoint with this slug, or else the path for a new checkpoint. Nothing is created. */
export async function pathForSlug(project: Project, name: string): Promise<string> {
  const slug = toSlug(name);
  // Await this first, so that the searches for an active checkpoint and for a free path see the same files.
  const taken = await pathsElsewhere(project, slug);
  const all = findCheckpoints(project);
  const active = activeCheckpoints(project).filter(({ path }) => matchesSlug(path, slug, all));
  // After two branches have merged, one slug may belong to two tasks.
  if (active.length > 1 && active.some(({ path }) => /--\d+$/.test(posix.dirname(path))))
    throw new Refusal(`"${name}" fits several checkpoints: ${pathsOf(active)}. Name one.`);
  return active.at(-1)?.path ?? firstFree(project, slug, taken);
}

/** The path for a new checkpoint, even if an active checkpoint has the same slug. Nothing is created. */
export async function freePath(project: Project, slug: string): Promise<string> {
  return firstFree(project, slug, await pathsElsewhere(project, slug));
}

function firstFree(project: Project, slug: string, taken: Set<string>): string {
  // `<slug>-2` matches the slug only if the first folder is here too. If that is on another branch, use `<slug>--2`.
  const stem = taken.has(datedPath(project, slug, 1)) ? `${slug}-` : slug;
  for (let attempt = 1; ; attempt++) {
    const path = datedPath(project, attempt === 1 ? slug : stem, attempt);
    if (!taken.has(path) && !statOf(project.root, path)) return path;
  }
}

/** Today's checkpoints that begin with a slug, in other work trees and on unmerged branches, as far as git can tell. */
async function pathsElsewhere(project: Project, slug: string): Promise<Set<string>> {
  const where = { root: project.root, deadline: Date.now() + 2000 };
  const glob = `${escapeGlob(posix.dirname(datedPath(project, slug, 1)))}*/${CHECKPOINT_NAME}`;
  const found = await Promise.all([listBranches(where), otherWorkTrees(where)]).catch(() => undefined);
  const tips = found?.[0].branches.map(({ commit }) => commit) ?? [];
  const changes = await skippingFailures(tips, (some) => unmergedChanges(where, some, glob), new Set());
  const uncommitted = found?.[1].flatMap(({ root }) => findCheckpoints({ ...project, root })) ?? [];
  return new Set([...changes.map(({ path }) => path), ...uncommitted]);
}

function titleLine(title: string): string {
  return toMarkdown({ type: "heading", depth: 1, children: [{ type: "text", value: title }] });
}
