// Gathers what project/choose.ts needs to know of each checkpoint, and no more than the choice turns on.

import { fromRoot } from "../base/disk.js";
import { Refusal } from "../base/errors.js";
import { isAutosaved } from "../checkpoint/autosaved.js";
import { isForBranch, type RelatedEntry, relateToBranch } from "../checkpoint/branch-relation.js";
import { type CheckpointFile, readAll } from "../checkpoint/catalog.js";
import { type Candidate, type Choice, choose, type Known, type Purpose } from "../checkpoint/choose.js";
import { byAge, frontMatterOf, newestFirst, parseFile, pointerTo } from "../checkpoint/entries.js";
import { readLock } from "../checkpoint/locks.js";
import { pathsOf } from "../checkpoint/named.js";
import { isTooOld, type Project } from "../checkpoint/project.js";
import { openItemsOf } from "../checkpoint/save-notes.js";
import { isInHead } from "../git/history.js";
import type { WorkTree } from "../git/work-tree.js";
import { lastRequest } from "../session/summary.js";
import { type Checkpoint, entriesOf } from "../validator/checkpoint/model.js";
import { hashBody } from "../validator/checkpoint/parse.js";
import { isSaved } from "../validator/evidence/lock.js";
import { tryReadSession } from "./past-sessions.js";
import { knownOf, stintsSince, summaryOf } from "./tasks.js";

type Chosen = Choice & { entry?: RelatedEntry };

/** `edited` are the entries with unsaved edits. */
export async function chooseEntry(
  project: Project,
  purpose: Purpose,
  given: RelatedEntry[],
  known: Known = {},
  edited: CheckpointFile[] = [],
): Promise<Chosen> {
  const choice = await chooseAmong(project, purpose, given, known, edited);
  // Transcripts are read only if it matters which task was worked on last.
  const rivals = given.filter((entry) => entry.frontMatter.status === "active" && isForBranch(entry));
  const isOpen = choice.why === "latest" ? rivals.length > 1 : !choice.why && rivals.length > 0 && purpose === "start";
  return isOpen ? chooseAmong(project, purpose, await byLastWork(project, given), known, edited) : choice;
}

async function byLastWork(project: Project, entries: RelatedEntry[]): Promise<RelatedEntry[]> {
  const newest = entries.find((entry) => isForBranch(entry) && !isAutosaved(project.root, entry.path))?.activeAt ?? 0;
  for (const stint of await stintsSince(
    project,
    Math.max(newest, Date.now() - project.settings.maxAgeDays * 86_400_000),
  )) {
    const entry = entries.find(({ path }) => path === stint.task);
    const summary = summaryOf(stint);
    const workedAt = Math.min(
      Math.max(lastRequest(summary)?.time ?? 0, summary.edits.at(-1)?.time ?? 0),
      stint.session.time + 1000,
    );
    if (entry) entry.activeAt = Math.max(entry.activeAt ?? 0, workedAt);
  }
  return entries.toSorted(newestFirst);
}

async function chooseAmong(
  project: Project,
  purpose: Purpose,
  entries: RelatedEntry[],
  known: Known,
  edited: CheckpointFile[],
): Promise<Chosen> {
  const candidates: Candidate[] = [];
  for (const entry of entries) {
    const isFinished =
      purpose === "close" && entry.frontMatter.status === "active" && hasNothingOpen(await parseFile(entry));
    candidates.push({ ...candidateOf(project, entry), isEdited: edited.includes(entry), isFinished });
  }
  // Parsing is slow, so each is taken to be sound until it comes into question.
  const unparsed = new Map(entries.map((entry) => [entry.path, entry]));
  for (;;) {
    const choice = choose(purpose, candidates, known);
    const inQuestion = choice.path === undefined ? choice.among.slice(0, 2) : [choice.path];
    const candidate = candidates.find(({ path }) => inQuestion.includes(path) && unparsed.has(path));
    if (!candidate) return { ...choice, entry: entries.find(({ path }) => path === choice.path) };
    candidate.quality = await qualityOf(unparsed.get(candidate.path) as RelatedEntry);
    unparsed.delete(candidate.path);
  }
}

function candidateOf(project: Project, entry: RelatedEntry): Omit<Candidate, "isEdited" | "isFinished"> {
  const { root, cwd } = project;
  const { path, frontMatter, relation, activeAt } = entry;
  const folder = fromRoot(root, cwd);
  const recorded = folder && frontMatter.status === "active" ? readLock(root, path).lock?.files : undefined;
  return {
    path,
    status: frontMatter.status,
    relation,
    isTooOld: activeAt !== undefined && isTooOld(project, Date.now() - activeAt),
    quality: "ok",
    isAutosaved: isAutosaved(root, path),
    isNearby: Object.keys(recorded ?? {}).some((file) => file.startsWith(`${folder}/`)),
  };
}

function hasNothingOpen(checkpoint: Checkpoint): boolean {
  const isFilled =
    !checkpoint.refusal && entriesOf(checkpoint, "Goal").length > 0 && checkpoint.placeholders.length === 0;
  return isFilled && openItemsOf(checkpoint).every(({ section }) => section === "Blocked");
}

async function qualityOf(entry: RelatedEntry): Promise<Candidate["quality"]> {
  if ((await pointerTo(entry)).unusable) return "unusable";
  const { headings, frontMatter, placeholders } = await parseFile(entry);
  const isSound = frontMatter.problems.length + placeholders.length === 0 && headings.some(({ section }) => section);
  return isSound ? "ok" : "flawed";
}

/** What a bare `save` or `close` means. If that is not clear, it refuses, and names those that may be meant. */
export async function chooseTarget(
  project: Project,
  tree: WorkTree,
  transcript: string | undefined,
  isClosing: boolean,
): Promise<CheckpointFile> {
  const all = await relateToBranch(project, tree, await byAge(tree, readAll(project)));
  const active = all.filter(({ frontMatter }) => frontMatter.status === "active");
  // A long transcript is not read for a foregone answer.
  if (!isClosing && all.length === 1 && active[0] && isForBranch(active[0])) return active[0];

  const session = tryReadSession(project, transcript);
  const isEdited = await Promise.all(all.map((stored) => hasUnsavedEdits(tree, stored)));
  const edited = all.filter((_, index) => isEdited[index]);
  const { entry, why } = await chooseEntry(
    project,
    isClosing ? "close" : "save",
    all,
    await knownOf(project, session),
    edited,
  );
  if (entry) return entry;
  if (isClosing && active.length > 0) throw new Refusal(`Name the checkpoint to close: ${pathsOf(active)}.`);
  if (why) throw new Refusal(`Several checkpoints have unsaved edits: ${pathsOf(edited)}. Name one.`);
  if (active.length === 0) throw new Refusal("There is no active checkpoint. Start one with `new <slug>`.");
  throw new Refusal(
    `No checkpoint is edited${session ? ", and none is this session's" : " or belongs to this branch"}. Name one of: ${pathsOf(active)}.`,
  );
}

async function hasUnsavedEdits(tree: WorkTree, stored: CheckpointFile): Promise<boolean> {
  const { lock } = readLock(tree.root, stored.path);
  const isEdited = lock
    ? lock.body !== hashBody(stored.text ?? "") && !isSaved(await parseFile(stored), lock)
    : !isInHead(tree, stored.path) || tree.dirty.has(stored.path.normalize("NFC"));
  return isEdited && frontMatterOf(stored).status !== "abandoned";
}
