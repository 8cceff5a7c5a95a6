// Which task a `run` carries, and the private record that holds it to that task, from one run to the next too.

import { rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { digest } from "../base/digest.js";
import { entryAt, modified } from "../base/disk.js";
import { Refusal } from "../base/errors.js";
import { listNotes, prepareFolder, stateFolder } from "../base/state.js";
import { normalise, oneLine } from "../base/text.js";
import { replaceFile } from "../base/write.js";
import { resume } from "../briefing/resume.js";
import { findCheckpoints, slugOf } from "../checkpoint/catalog.js";
import { slugFrom } from "../checkpoint/create.js";
import { lockPathOf } from "../checkpoint/locks.js";
import { readNamed } from "../checkpoint/named.js";
import type { Project } from "../checkpoint/project.js";
import { reviewOne } from "../checkpoint/review.js";
import { scaffold } from "../checkpoint/scaffold.js";
import { activeCheckpoints, StoredCheckpoint } from "../checkpoint/stored.js";
import { readWorkTree } from "../git/work-tree.js";
import { evidenceFrom } from "../task/evidence.js";
import { entriesOf, savedAtOf } from "../validator/checkpoint/model.js";
import { maskSecrets } from "../validator/checkpoint/secrets.js";
import { describeFinding, isError } from "../validator/rules/findings.js";
import type { Started } from "./session.js";

export interface Pin {
  /** The record's name. It stays when the model chooses another path. */
  key: string;
  path: string;
  goal?: string;
  until?: string;
  /** The model has closed the checkpoint, and that close has not been earned since. */
  isOwed?: boolean;
  /** Only --until stands between that close and the finish. */
  awaitsCheck?: boolean;
  /** The cited commands whose last run refuted what was said of them. */
  refuted?: string[];
  /** A session that has not been judged, which a later run finds here only if this one is killed. */
  session?: Started;
  /** The checkpoint and its lock as they stood before the last session. */
  copy?: { text: string; lock?: string; isPrivate: boolean };
  /** Until there is a checkpoint: those that were there already. */
  others?: string[];
}

type Kept = Pin & { time: number };

function keyOf(root: string, path?: string): string {
  return `run-${digest(root).slice(0, 16)}-${path ? digest(path).slice(0, 16) : ""}`;
}

/** The task that the arguments mean: one that an earlier run left unfinished, or else one with no errors. */
export async function choosePin(project: Project, name?: string, goal?: string): Promise<Pin> {
  const { root } = project;
  const pins = listNotes<Pin>(keyOf(root))
    .map(({ note, time }) => ({ ...note, time }))
    .filter((pin) => isUnfinished(root, pin));
  const path = name
    ? pathNamed(project, name, pins)
    : await (goal ? pathFor(project, goal, pins) : latest(project, pins));
  const pin: Pin | undefined = pins.find((each) => each.path === path);
  const key = pin?.key ?? keyOf(root, path);

  if (!entryAt(root, path)) {
    if (pin?.copy && !goal)
      throw new Refusal(`${path} is gone. Put back its copy, ${writeCopy(pin)}, or name another, or give --goal.`);
    return pin && !pin.copy
      ? { ...pin, goal: goal ?? pin.goal }
      : { key, path, goal, others: findCheckpoints(project) };
  }
  if (pin) return { ...pin, goal: goal ?? pin.goal };
  const stored = new StoredCheckpoint(root, path);
  if (!stored.isActive) throw new Refusal(`${path} is closed.`);
  const error = (
    await reviewOne(project, await readWorkTree(root), stored, { evidence: evidenceFrom(project) })
  ).findings.find(isError);
  if (error) throw new Refusal(`${describeFinding(path, error)} Mend that first; \`check\` shows all.`);
  return { key, path, goal };
}

/** A close stands if the user made it between two runs. One that `run` never got to judge does not. */
function isUnfinished(root: string, { path, isOwed, session }: Pin): boolean {
  const { status } = new StoredCheckpoint(root, path).frontMatter;
  return status === "active" || (status === "done" && Boolean(isOwed || session));
}

function pathNamed(project: Project, name: string, pins: Pin[]): string {
  try {
    return readNamed(project, name).path;
  } catch (error) {
    const word = basename(name.replace(/[/\\]handoff\.md$/, ""));
    const gone = pins.find(({ path }) => [slugOf(path), basename(dirname(path)), basename(path)].includes(word));
    if (!gone || entryAt(project.root, gone.path)) throw error;
    return gone.path;
  }
}

/** The last run's task, unless the user has saved another since, or has gone to another task's branch. */
async function latest(project: Project, [pin]: Kept[]): Promise<string> {
  const path = (await resume(project)).checkpoint ?? pin?.path;
  if (!path) throw new Refusal("There is no checkpoint to run here. Name one, or give --goal.");
  if (!pin) return path;
  const branches = [
    new StoredCheckpoint(project.root, path, pin.copy?.text ?? "").frontMatter,
    await readWorkTree(project.root),
  ];
  const [pinned, current] = branches.map(({ branch }) => branch);
  // A checkout resets the file's time, and the front matter drops the milliseconds, so both must agree.
  const savedBy = savedAtOf(new StoredCheckpoint(project.root, path).frontMatter) + 1000;
  const isSavedSince = Math.min(savedBy, modified(join(project.root, path))) > pin.time;
  return isSavedSince || (pinned && current && pinned !== current) ? path : pin.path;
}

/** One task a goal. A slug holds only a goal's first words and no number, so where that loses any, a digest is added. */
async function pathFor(project: Project, goal: string, pins: Pin[]): Promise<string> {
  const pin = pins.find((each) => oneLine(each.goal ?? "") === oneLine(goal));
  if (pin) return pin.path;
  const short = slugFrom((await maskSecrets(goal)).masked);
  const exact = `${short}-${digest(oneLine(goal)).slice(0, 6)}`;
  const active = activeCheckpoints(project);
  const namesake = active.findLast(({ path }) => slugOf(path) === short);
  if (namesake && !active.some(({ path }) => slugOf(path) === exact)) {
    // A person or an earlier release named it, so only its text can tell "Fix issue 12" from "Fix issue 13".
    const checkpoint = await namesake.parse();
    const said = [checkpoint.title, ...entriesOf(checkpoint, "Goal")].flatMap((each) => numbersIn(each?.text));
    const isTaken = pins.some((each) => each.path === namesake.path && each.goal);
    if (!isTaken && numbersIn(goal).every((number) => said.includes(number))) return namesake.path;
  }
  const isWhole = !namesake && normalise(goal).replaceAll("-", "") === short.replaceAll("-", "");
  const made = await scaffold(project, { slug: isWhole ? short : exact });
  // Only the folder is kept: one host's tool will not write over a file.
  if (made.text) rmSync(join(project.root, made.path));
  return made.path;
}

function numbersIn(text = ""): string[] {
  return text.match(/\d+/g) ?? [];
}

function writeCopy({ key, path, copy }: Pin): string {
  const folder = join(prepareFolder(stateFolder("copies")), key);
  replaceFile(folder, basename(path), copy?.text ?? "", 0o600);
  if (copy?.lock) replaceFile(folder, basename(lockPathOf(path)), copy.lock, 0o600);
  return join(folder, basename(path));
}
