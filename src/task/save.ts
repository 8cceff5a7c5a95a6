// A save as a session makes it: the ledger says which checkpoint is meant, and supplies the evidence.

import { Refusal } from "../base/errors.js";
import { type RelatedCheckpoint, relateToBranch } from "../checkpoint/branch-relation.js";
import { type Candidate, isForBranch } from "../checkpoint/choose.js";
import { settleFrontMatter } from "../checkpoint/conflicts.js";
import { lockPathOf } from "../checkpoint/locks.js";
import { pathsOf, readNamed } from "../checkpoint/named.js";
import { isSomebodyElse, withPersonalSettings } from "../checkpoint/personal-settings.js";
import type { Project } from "../checkpoint/project.js";
import { type Saved, type SaveOptions, saveCheckpoint } from "../checkpoint/save.js";
import { openItemsOf } from "../checkpoint/save-notes.js";
import { allCheckpoints, type StoredCheckpoint } from "../checkpoint/stored.js";
import { authorsOf, isInHead } from "../git/history.js";
import { readWorkTree, type WorkTree } from "../git/work-tree.js";
import { saysToContinue } from "../session/requests.js";
import { filesEdited, type SessionSummary } from "../session/summary.js";
import { type Checkpoint, entriesOf } from "../validator/checkpoint/model.js";
import { hashBody } from "../validator/checkpoint/parse.js";
import { chooseCheckpoint } from "./choose.js";
import { evidenceFrom } from "./evidence.js";
import { hintsOf } from "./ledger.js";
import { READ_LIMITS, Scan } from "./load.js";

export interface SaveRequest extends Omit<SaveOptions, "evidence" | "parent" | "isKnownToSession"> {
  checkpoint?: string;
  /** The checkpoint whose constraints this one must carry. */
  from?: string;
}

export async function save(shared: Project, { checkpoint: name, from, ...options }: SaveRequest): Promise<Saved> {
  const { transcript, replacement } = options;
  // Choosing a checkpoint needs the user's address, which is in git's config.
  const isNamed = name !== undefined;
  const [project, tree] = await Promise.all([
    isNamed ? shared : withPersonalSettings(shared),
    readWorkTree(shared.root),
  ]);
  const scan = new Scan(project, [], READ_LIMITS.command);
  const stored = replacement?.stored ?? (isNamed ? readNamed(project, name) : await chooseTarget(scan, tree, options));
  const parent = from === undefined ? undefined : readNamed(project, from);
  if (parent?.problem) throw new Refusal(`${parent.path} ${parent.problem}.`);
  if (parent?.path === stored.path)
    throw new Refusal("--from names the checkpoint that is being saved. Give the new task a slug of its own.");

  const isKnownToSession = async (): Promise<boolean> => {
    const session = scan.tryRead(transcript);
    if (session) return hasTakenUp(session.summary, stored);
    // With no transcript, only text on stdin is doubted, and only if it replaces a colleague's task.
    const author = replacement && (await authorsOf(tree, [stored.path])).get(stored.path);
    return !isSomebodyElse(await withPersonalSettings(shared), author);
  };
  return saveCheckpoint(project, tree, stored, {
    ...options,
    parent,
    isKnownToSession,
    evidence: evidenceFrom(scan, transcript),
  });
}

/**
 * A refused save also counts as writing, and `new` shows nothing of an existing checkpoint. A hook loads a checkpoint
 * whatever the session is for, so that counts only if the session was told to continue, or edited one of its files.
 */
function hasTakenUp(summary: SessionSummary, { path, lock }: StoredCheckpoint): boolean {
  const { taskEvents, messages } = summary;
  const continues =
    taskEvents.some(({ how }) => how === "continued") ||
    saysToContinue(messages[0]?.text ?? "") ||
    filesEdited(summary).some((file) => Object.hasOwn(lock?.files ?? {}, file));
  const ignored = continues ? ["wrote", "named"] : ["wrote", "named", "loaded"];
  return taskEvents.some(({ how, checkpoint }) => checkpoint === path && !ignored.includes(how));
}

/** What a bare `save` or `close` means. If that is not clear, this refuses, and names the checkpoints that may be meant. */
async function chooseTarget(
  scan: Scan,
  tree: WorkTree,
  { transcript, closingAs }: SaveRequest,
): Promise<StoredCheckpoint> {
  const among = await relateToBranch(scan.project, tree, allCheckpoints(scan.project));
  const active = among.filter(({ isActive }) => isActive);
  if (!closingAs && among.length === 1 && active[0] && isForBranch(active[0])) return active[0];

  const session = scan.tryRead(transcript);
  const details = new Map<string, Partial<Candidate>>();
  for (const each of among) details.set(each.path, await detailsOf(tree, each, Boolean(closingAs)));
  const hints = hintsOf(await scan.ledger(), session);
  const choice = await chooseCheckpoint(scan, tree, { purpose: closingAs ? "close" : "save", among, hints, details });
  if (choice.checkpoint) return choice.checkpoint;

  const having = (key: keyof Candidate): string => pathsOf(among.filter(({ path }) => details.get(path)?.[key]));
  if (choice.reason === "conflicted")
    throw new Refusal(`Several checkpoints have merge conflicts: ${having("isConflicted")}. Save each by name.`);
  if (closingAs && active.length > 0) throw new Refusal(`Name the checkpoint to close: ${pathsOf(active)}.`);
  if (choice.reason) throw new Refusal(`Several checkpoints have unsaved edits: ${having("isEdited")}. Name one.`);
  if (active.length === 0) throw new Refusal("There is no active checkpoint. Start one with `new <slug>`.");
  const cause = session ? ", and none is this session's" : " or belongs to this branch";
  throw new Refusal(`No checkpoint is edited${cause}. Name one of: ${pathsOf(active)}.`);
}

async function detailsOf(
  tree: WorkTree,
  checkpoint: RelatedCheckpoint,
  isClosing: boolean,
): Promise<Partial<Candidate>> {
  const { path, text = "", lock, lockReading, frontMatter } = checkpoint;
  const isDirty = (file: string): boolean => tree.dirty.has(file.normalize("NFC"));
  const hasChanged = lock
    ? lock.body !== hashBody(text) && !(await checkpoint.isSaved())
    : !isInHead(tree, path) || isDirty(path);
  return {
    isEdited: hasChanged && frontMatter.status !== "abandoned",
    isConflicted:
      [path, lockPathOf(path)].some(isDirty) && (settleFrontMatter(text) !== text || lockReading.isConflicted),
    isFinished: isClosing && checkpoint.isActive && hasNothingOpen(await checkpoint.parse()),
  };
}

function hasNothingOpen(checkpoint: Checkpoint): boolean {
  const isFilled =
    !checkpoint.refusal && entriesOf(checkpoint, "Goal").length > 0 && checkpoint.placeholders.length === 0;
  return isFilled && openItemsOf(checkpoint).every(({ section }) => section === "Blocked");
}
