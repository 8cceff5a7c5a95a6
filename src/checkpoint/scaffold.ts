import { posix } from "node:path";
import { toMarkdown } from "mdast-util-to-markdown";
import english from "../../templates/HANDOFF-TEMPLATE.md";
import chinese from "../../templates/HANDOFF-TEMPLATE.zh.md";
import { entryAt } from "../base/disk.js";
import { Refusal } from "../base/errors.js";
import { oneLine, printable } from "../base/text.js";
import { prefersPrivate } from "../git/git.js";
import { escapeGlob } from "../git/history.js";
import { listBranches, otherWorkTrees, skippingFailures, unmergedChanges } from "../git/other-branches.js";
import { answersTo, CHECKPOINT_NAME, findCheckpoints } from "./catalog.js";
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
  /** The template as written; absent when an active checkpoint already had the slug. */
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
  // It exists if it is active, or if another session has created it at this moment.
  return createCheckpoint(project.root, path, text, isPrivate) ? { path, text } : { path };
}

/** The active checkpoint that answers to a slug, else where a new one goes. Nothing is created. */
export async function pathForSlug(project: Project, name: string): Promise<string> {
  const slug = toSlug(name);
  // This comes first so that, with no wait between them, the look for an active one and for a free path see the same files.
  const taken = await pathsElsewhere(project, slug);
  const all = findCheckpoints(project);
  const active = activeCheckpoints(project).filter(({ path }) => answersTo(path, slug, all));
  // Once the two branches have merged, the slug stands for two tasks.
  if (active.length > 1 && active.some(({ path }) => /--\d+$/.test(posix.dirname(path))))
    throw new Refusal(`"${name}" fits several checkpoints: ${pathsOf(active)}. Name one.`);
  return active.at(-1)?.path ?? firstFree(project, slug, taken);
}

/** Where a new checkpoint goes, even if an active one has its slug. Nothing is created. */
export async function freePath(project: Project, slug: string): Promise<string> {
  return firstFree(project, slug, await pathsElsewhere(project, slug));
}

function firstFree(project: Project, slug: string, taken: Set<string>): string {
  // `<slug>-2` answers to the slug only beside the first folder. Where that is on another branch, it is `<slug>--2`.
  const stem = taken.has(datedPath(project, slug, 1)) ? `${slug}-` : slug;
  for (let attempt = 1; ; attempt++) {
    const path = datedPath(project, attempt === 1 ? slug : stem, attempt);
    if (!taken.has(path) && !entryAt(project.root, path)) return path;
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
