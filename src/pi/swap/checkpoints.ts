// The checkpoint operations of a swap. This file is imported on first use, so that the validator does not slow Pi's
// start.

import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { explain, Refusal } from "../../base/errors.js";
import { describeForModel } from "../../briefing/findings.js";
import { resume } from "../../briefing/resume.js";
import { isAutosaved, markAutosaved } from "../../checkpoint/autosaved.js";
import type { Purpose } from "../../checkpoint/choose.js";
import { datedPath } from "../../checkpoint/create.js";
import { describeListed, type Listed, list } from "../../checkpoint/list.js";
import { readNamed } from "../../checkpoint/named.js";
import { progressOf } from "../../checkpoint/progress.js";
import { isTooOld, openProject, type Project } from "../../checkpoint/project.js";
import { scaffold, TEMPLATES } from "../../checkpoint/scaffold.js";
import { activeCheckpoints, StoredCheckpoint } from "../../checkpoint/stored.js";
import { readWorkTree } from "../../git/work-tree.js";
import type { PromptTarget } from "../../session/prompts.js";
import { chooseCheckpoint } from "../../task/choose.js";
import { hintsOf } from "../../task/ledger.js";
import { save } from "../../task/save.js";
import { openWorkspace } from "../../task/workspace.js";
import { isError } from "../../validator/rules/findings.js";
import type { Pending } from "./pending.js";

export { describeListed };

/** The active checkpoints that can be continued, newest first. */
export async function continuable(cwd: string): Promise<Listed[]> {
  return (await list(await openProject(cwd))).checkpoints.filter(({ unusable }) => !unusable);
}

/** `own` is the session's checkpoint, if it is known. Otherwise the session's transcript decides. */
async function choosePath(
  shared: Project,
  purpose: Purpose,
  own?: string,
  transcript?: string,
): Promise<string | undefined> {
  const { tree, active, scan } = await openWorkspace(shared);
  const session = own ? undefined : scan.tryRead(transcript);
  const hints = own ? { own } : hintsOf(await scan.ledger(), session);
  return (await chooseCheckpoint(scan, tree, { purpose, among: active, hints })).path;
}

export async function latestIn(cwd: string): Promise<Listed | undefined> {
  const latest = await choosePath(await openProject(cwd), "recap");
  return (await continuable(cwd)).find(({ path }) => path === latest);
}

export interface Destination extends PromptTarget {
  /** The checkpoint that has been written since the destination was chosen, if any. */
  written(): string | undefined;
  /** Removes the new checkpoint file, if one was created and the model wrote nothing in it. */
  tidy(): void;
}

/** Where the model should write: the named checkpoint, the session's own, the latest, or else a new checkpoint. */
export async function chooseDestination(
  cwd: string,
  named: string | undefined,
  transcript: string | undefined,
  privateSlug?: string,
): Promise<Destination> {
  const project = await openProject(cwd);
  const existing = await choosePath(project, "start", named, transcript);
  const made = !existing && privateSlug ? await scaffold(project, { slug: privateSlug, private: true }) : undefined;
  const path = existing ?? made?.path;
  if (path && privateSlug && (made || isAutosaved(project.root, path))) markAutosaved(project.root, path);
  const before = new Map(activeCheckpoints(project).map(({ path, text }) => [path, text]));
  return {
    path: path ?? datedPath(project, "<short-slug>", 1),
    template: existing ? undefined : TEMPLATES.en,
    written: () => activeCheckpoints(project).find(({ path, text }) => before.get(path) !== text)?.path,
    tidy: () => {
      if (made?.text && new StoredCheckpoint(project.root, made.path).text === made.text) {
        rmSync(dirname(join(project.root, made.path)), { recursive: true });
      }
    },
  };
}

export type SaveOutcome =
  { ok: true; checkpoint: string; progress: string } | { ok: false; reason: string; findings: string };

export async function saveForSwap(
  cwd: string,
  checkpoint: string | undefined,
  transcript: string | undefined,
): Promise<SaveOutcome> {
  try {
    const project = await openProject(cwd);
    if (checkpoint) await findActive(cwd, checkpoint);
    const { ok, path, files } = await save(project, { checkpoint, transcript });
    if (!ok) {
      const errors = files.flatMap(({ findings }) => findings).filter(isError);
      const cause =
        errors.find(({ rule }) => rule === "debris") ?? errors.find(({ rule }) => rule !== "title") ?? errors[0];
      return { ok, reason: `${path} has errors. ${cause?.message}`, findings: describeForModel(files) };
    }
    await findActive(cwd, path);
    return { ok, checkpoint: path, progress: await progressOf(project, path) };
  } catch (error) {
    return { ok: false, reason: explain(error), findings: explain(error) };
  }
}

/** The path of the named checkpoint, unless it is closed or cannot be read. */
export async function findActive(cwd: string, name: string): Promise<string> {
  const stored = readNamed(await openProject(cwd), name);
  if (stored.problem) throw new Refusal(`${stored.path} ${stored.problem}.`);
  if (!stored.isActive) throw new Refusal(`${stored.path} is closed, and a closed checkpoint is never continued.`);
  return stored.path;
}

/** The briefing, and the one-line notice that the terminal shows in its place. */
export async function briefingFor(
  cwd: string,
  name: string,
): Promise<{ content: string; details: { notice: string } }> {
  let notice = "";
  const { text } = await resume(await openProject(cwd), await findActive(cwd, name), {
    onNotice: (line) => (notice = line),
  });
  return { content: text, details: { notice } };
}

/**
 * A pending swap is obsolete if it is too old or its checkpoint is closed. It waits while another branch is checked
 * out.
 */
export async function statusOfPending(
  cwd: string,
  { checkpoint, created }: Pending,
): Promise<"current" | "waiting" | "obsolete"> {
  const project = await openProject(cwd);
  const stored = new StoredCheckpoint(project.root, checkpoint);
  const { status, branch } = stored.frontMatter;
  if (status !== "active" || isTooOld(project, Date.now() - Date.parse(created))) return "obsolete";
  const isElsewhere = branch !== undefined && branch !== (await readWorkTree(project.root)).branch;
  return stored.problem || isElsewhere ? "waiting" : "current";
}
