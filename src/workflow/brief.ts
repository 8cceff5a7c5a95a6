// From a chosen checkpoint to its briefing.

import { entryAt } from "../base/disk.js";
import { briefingOf } from "../briefing/briefing.js";
import { BUDGET } from "../briefing/budget.js";
import { sizeOf } from "../briefing/clip.js";
import { markdownOf } from "../briefing/markdown.js";
import { MAX_POINTERS, pointerLines, pointersOnly } from "../briefing/pointers.js";
import { type Apart, apartItems } from "../briefing/since.js";
import type { Entry } from "../checkpoint/catalog.js";
import { pointerTo } from "../checkpoint/entries.js";
import { lockPathOf, readLock } from "../checkpoint/locks.js";
import type { Project } from "../checkpoint/project.js";
import { reviewLeniently, reviewOne } from "../checkpoint/review.js";
import { authorsOf, commitsAfter, isInHead } from "../git/history.js";
import type { WorkTree } from "../git/work-tree.js";
import { wrap } from "../session/mark.js";
import { maskerOf } from "../validator/checkpoint/secrets.js";
import type { Drift } from "../validator/evidence/drift.js";
import type { Review } from "../validator/evidence/review.js";
import { type Finding, isError } from "../validator/rules/findings.js";
import type { PastSession } from "./past-sessions.js";
import { recapOfWork, workSinceSave } from "./task-work.js";

export interface Briefing {
  /** Null when `text` holds only pointers, or there is nothing to resume. */
  checkpoint: string | null;
  others: string[];
  drift: Drift[];
  text: string;
}

/** The warnings that bear on whether a claim can be relied on, other than drift, which has its own lines. */
const BRIEFED_WARNINGS = ["not-saved", "evidence-unverifiable", "path-not-found"];

function failedChecks(findings: Finding[]): Finding[] {
  return [
    ...findings.filter(isError),
    ...findings.filter((finding) => !isError(finding) && BRIEFED_WARNINGS.includes(finding.rule)),
  ];
}

export interface BriefOptions {
  /** Sessions that are read whatever their age. */
  known?: PastSession[];
  withRecap?: boolean;
  /** The reader is one of the known sessions, after a compaction. */
  isCompacted?: boolean;
  /** With the id of its session, if the reader may take that over. */
  apart?: Apart & { session?: string };
  /** Lines that point to sessions. */
  pointers?: string[];
}

export async function brief(
  project: Project,
  tree: WorkTree,
  entry: Entry,
  active: Entry[],
  { known, withRecap = project.settings.recap, isCompacted, apart, pointers = [] }: BriefOptions = {},
): Promise<Briefing> {
  const { directory } = project.settings;
  const { path } = entry;
  const saved = { head: readLock(project.root, path).lock?.head, time: entry.time };
  const [commits, authors, { review, findings, notes }] = await Promise.all([
    commitsAfter(tree, saved, directory),
    authorsOf(tree, [path]),
    reviewLeniently(project, tree, entry),
  ]);
  const { work, others: strangers = [] } = withRecap ? await workSinceSave(project, entry, known) : {};
  const others = active.filter((other) => other.path !== path);
  const text = briefingOf({
    review,
    pointer: await pointerTo(entry),
    failed: failedChecks(findings),
    unchecked: [...(tree.history === "none" ? tree.notes : []), ...notes],
    commitsSince: commits.count,
    author: authors.get(path),
    isUncommitted: isInHead(tree, path) && tree.dirty.has(path.normalize("NFC")),
    since: {
      commits: commits.lines.map(await maskerOf(commits.lines.join("\n"))),
      uncommitted: editedSince(tree, review, entry).filter((file) => !file.startsWith(`${directory}/`)),
      sessions: strangers,
      recap: work && (await recapOfWork(work, { isUserOnly: isCompacted })),
    },
    apart,
    isCompacted,
    mark: { checkpoint: path, session: apart?.session },
    others: [...(await linesFor(others)), ...pointers.filter((line) => !strangers.includes(line))],
  });
  return { checkpoint: path, others: others.map((other) => other.path), drift: review.drift, text };
}

export async function briefPerson(project: Project, tree: WorkTree, entry: Entry): Promise<Briefing> {
  const { review, findings } = await reviewOne(project, tree, entry);
  const text = markdownOf(review, await pointerTo(entry), failedChecks(findings));
  return { checkpoint: entry.path, others: [], drift: review.drift, text };
}

/** The uncommitted files that the lock does not already know as they are. */
function editedSince({ root, dirty }: WorkTree, { lock, drift }: Review, { path: own, time = 0 }: Entry): string[] {
  if (!lock) return [];
  const isNews = (path: string): boolean =>
    lock.files[path] && !lock.files[path].unrelated
      ? drift.some((each) => each.path === path)
      : (entryAt(root, path)?.mtimeMs ?? Infinity) >= time;
  return [...dirty.keys()].filter((path) => path !== own && path !== lockPathOf(own) && isNews(path));
}

export async function linesFor(entries: Entry[]): Promise<string[]> {
  return pointerLines(await Promise.all(entries.slice(0, MAX_POINTERS).map(pointerTo)), entries.length);
}

/** A line for each checkpoint and session, below the recap of work that has no checkpoint. */
export async function point(
  active: Entry[],
  { apart, pointers = [] }: BriefOptions = {},
  bytes = BUDGET,
): Promise<Briefing> {
  const lines = [...pointers, pointersOnly(await linesFor(active))].filter(Boolean);
  const mark = { session: apart?.session };
  const recap = apart ? apartItems(apart, bytes - sizeOf(wrap("", mark), ...lines, "")) : [];
  const text = [...recap, lines.join("\n")].filter(Boolean).join("\n\n");
  return { checkpoint: null, others: active.map(({ path }) => path), drift: [], text: text && wrap(text, mark) };
}
