import { briefingOf } from "../briefing/briefing.js";
import { MAX_POINTERS, pointerLines, pointersOnly } from "../briefing/pointers.js";
import type { Drift } from "../evidence/drift.js";
import { countCommitsSince } from "../git/history.js";
import type { WorkTree } from "../git/work-tree.js";
import { readWorkTree } from "../git/work-tree.js";
import type { CheckpointFile } from "../project/catalog.js";
import { readUnclosed } from "../project/catalog.js";
import type { Entry } from "../project/latest.js";
import { activeByAge, byAge, latestOf, pointerTo } from "../project/latest.js";
import { readLock } from "../project/locks.js";
import { readNamed } from "../project/named.js";
import type { Project } from "../project/project.js";
import { isTooOld } from "../project/project.js";
import { isError } from "../rules/findings.js";
import { reviewOne } from "./shared/review.js";

export interface Briefing {
  /** Null when `text` holds only pointers, or there is nothing to resume. */
  checkpoint: string | null;
  others: string[];
  drift: Drift[];
  text: string;
}

/** The warnings that bear on whether a claim can be relied on, other than drift, which has its own lines. */
const TOLD = ["not-saved", "evidence-unverifiable", "path-not-found"];

/** What the user asked for: the named checkpoint, else the latest, else the only active one. */
export async function resume(project: Project, name?: string): Promise<Briefing & { notes: string[] }> {
  const named = name === undefined ? undefined : readNamed(project, name);
  const tree = await readWorkTree(project.root);
  const active = await activeByAge(tree, readUnclosed(project));
  const [entry] = named ? await byAge(tree, [named]) : [(await latestOf(tree, active)) ?? (await onlyUsable(active))];
  const briefing = entry ? await brief(project, tree, entry, active) : await point(active);
  return { ...briefing, notes: tree.notes };
}

/** What a new session is given unasked: the latest if it is recent, else only pointers. */
export async function briefNewSession(project: Project, tree: WorkTree, unclosed: CheckpointFile[]): Promise<Briefing> {
  const active = await activeByAge(tree, unclosed);
  const latest = project.settings.feed === "full" ? await latestOf(tree, active) : undefined;
  const isRecent = latest?.time === undefined || !isTooOld(project, Date.now() - latest.time);
  return latest && isRecent ? brief(project, tree, latest, active) : point(active);
}

async function onlyUsable(active: Entry[]): Promise<Entry | undefined> {
  const usable: Entry[] = [];
  for (const entry of active) if (usable.length < 2 && !(await pointerTo(entry)).unusable) usable.push(entry);
  return usable.length === 1 ? usable[0] : undefined;
}

async function brief(project: Project, tree: WorkTree, entry: Entry, active: Entry[]): Promise<Briefing> {
  const counting = countCommitsSince(tree, readLock(project.root, entry.path).lock?.head);
  const { review, findings } = await reviewOne(project, tree, entry);
  const others = active.filter(({ path }) => path !== entry.path);
  const text = briefingOf({
    review,
    pointer: await pointerTo(entry),
    failed: [
      ...findings.filter(isError),
      ...findings.filter((finding) => !isError(finding) && TOLD.includes(finding.rule)),
    ],
    commitsSince: await counting,
    others: pointerLines(await Promise.all(others.slice(0, MAX_POINTERS).map(pointerTo)), others.length),
  });
  return { checkpoint: entry.path, others: others.map(({ path }) => path), drift: review.drift, text };
}

async function point(active: Entry[]): Promise<Briefing> {
  const pointers = await Promise.all(active.slice(0, MAX_POINTERS).map(pointerTo));
  const text = active.length > 0 ? pointersOnly(pointers, active.length) : "";
  return { checkpoint: null, others: active.map(({ path }) => path), drift: [], text };
}
