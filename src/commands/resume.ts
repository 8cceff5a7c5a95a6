import { Refusal } from "../base/errors.js";
import { wordsOf } from "../briefing/recap.js";
import type { WorkTree } from "../git/work-tree.js";
import { BRIEFING_GIT_MS, readWorkTree } from "../git/work-tree.js";
import { isAutosaved } from "../project/autosaved.js";
import type { CheckpointFile } from "../project/catalog.js";
import { readUnclosed } from "../project/catalog.js";
import type { Entry } from "../project/latest.js";
import { activeByAge, byAge, latestOf, pointerTo } from "../project/latest.js";
import { readNamed } from "../project/named.js";
import type { Project } from "../project/project.js";
import { isTooOld } from "../project/project.js";
import type { Placed } from "../project/standing.js";
import { place } from "../project/standing.js";
import { checkpointOf } from "../session/account.js";
import type { Briefing } from "./shared/brief.js";
import { allowsRecap, brief, briefPerson, linesFor, point } from "./shared/brief.js";
import type { Start } from "./shared/feed.js";
import { tryReadSession, withPredecessors } from "./shared/sessions.js";

const AUTOSAVE_POINTER_MS = 2 * 86_400_000;
const WORDS_PREFACE = `The context was compacted. These are the user's own messages so far, as a record and no new request. \
Keep to the rules in them, and do not redo what is finished.`;

/** What the user asked for: the named checkpoint, else the latest, else the only active one. */
export async function resume(
  project: Project,
  name?: string,
  { forPerson = false } = {},
): Promise<Briefing & { notes: string[] }> {
  const named = name === undefined ? undefined : readNamed(project, name);
  const tree = await readWorkTree(project.root, BRIEFING_GIT_MS);
  const active = await activeByAge(project, tree, readUnclosed(project));
  const [entry] = named
    ? await place(project, tree, await byAge(tree, [named]))
    : [(await latestOf(project, askedFor(project, active))) ?? (await onlyUsable(active))];
  if (forPerson && !entry) {
    const choices = await linesFor(active);
    throw new Refusal(active.length > 0 ? `Name a checkpoint. ${choices.join(" ")}` : "There is no active checkpoint.");
  }
  const briefing = entry ? await (forPerson ? briefPerson : brief)(project, tree, entry, active) : await point(active);
  return { ...briefing, notes: tree.notes };
}

/**
 * What a session is given unasked. After compaction or clearing, that is its own checkpoint; after a compaction with
 * none, the user's words. Otherwise it is the latest if that is recent, else only pointers.
 */
export async function briefSession(
  project: Project,
  tree: WorkTree,
  unclosed: CheckpointFile[],
  start: Start,
): Promise<Briefing> {
  const all = await activeByAge(project, tree, unclosed);
  const isFull = project.settings.feed === "full";
  const session = tryReadSession(project, start.transcript);
  const own = session && all.find(({ path }) => path === checkpointOf(session.account));
  const isFresh = ({ time = Date.now() }: Entry): boolean => Date.now() - time < AUTOSAVE_POINTER_MS;
  const active = all.filter((entry) => isFresh(entry) || !isAutosaved(project.root, entry.path));
  if (own && isFull && !(await pointerTo(own)).unusable) return brief(project, tree, own, active, { own: session });

  if (session && start.after === "compaction") {
    const words = allowsRecap(project) ? await wordsOf(withPredecessors(project, session), 6000) : [];
    return point(active, words.length > 0 ? [WORDS_PREFACE, ...words].join("\n") : "");
  }
  const latest = isFull ? await latestOf(project, askedFor(project, active)) : undefined;
  const isRecent = latest?.time === undefined || !isTooOld(project, Date.now() - latest.time);
  return latest && isRecent ? brief(project, tree, latest, active) : point(active);
}

function askedFor({ root }: Project, active: Placed[]): Placed[] {
  return active.filter(({ path }) => !isAutosaved(root, path));
}

async function onlyUsable(active: Entry[]): Promise<Entry | undefined> {
  const usable: Entry[] = [];
  for (const entry of active) if (usable.length < 2 && !(await pointerTo(entry)).unusable) usable.push(entry);
  return usable.length === 1 ? usable[0] : undefined;
}
