// Chooses the task that `run` works on, and finds or starts its record.

import { rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { digest } from "../base/digest.js";
import { modified, statOf } from "../base/disk.js";
import { Refusal } from "../base/errors.js";
import { prepareFolder, stateFolder } from "../base/state.js";
import { normalise, oneLine } from "../base/text.js";
import { replaceFile } from "../base/write.js";
import { findCheckpoints, slugOf } from "../checkpoint/catalog.js";
import { slugFrom } from "../checkpoint/create.js";
import { lockPathOf } from "../checkpoint/locks.js";
import { readNamed } from "../checkpoint/named.js";
import { isSomebodyElse } from "../checkpoint/personal-settings.js";
import type { Project } from "../checkpoint/project.js";
import { reviewOne } from "../checkpoint/review.js";
import { scaffold } from "../checkpoint/scaffold.js";
import { activeCheckpoints, StoredCheckpoint } from "../checkpoint/stored.js";
import { authorsOf } from "../git/history.js";
import { readWorkTree } from "../git/work-tree.js";
import { chooseCheckpoint } from "../task/choose.js";
import { evidenceFrom } from "../task/evidence.js";
import { openWorkspace } from "../task/workspace.js";
import { entriesOf, savedAtOf } from "../validator/checkpoint/model.js";
import { maskSecrets } from "../validator/checkpoint/secrets.js";
import { describeFinding, isError } from "../validator/rules/findings.js";
import { listRecords, type RunRecord, recordKey } from "./record.js";
import { followRename } from "./renamed.js";

/** The task that the arguments mean. Unless an earlier run left it unfinished, its checkpoint must have no errors. */
export async function chooseTask(project: Project, name?: string, goal?: string): Promise<RunRecord> {
  const { root } = project;
  const all = listRecords(root);
  const taken = all.map(({ record }) => record.path);
  for (const { record } of all) await followRename(project, record, taken);
  const unfinished = all.filter(({ record }) => isUnfinished(root, record));
  const records = unfinished.map(({ record }) => record);
  const path = name
    ? pathOfName(project, name, records)
    : await (goal ? pathOfGoal(project, goal, records) : defaultPath(project, unfinished[0]));
  const record = records.find((each) => each.path === path);
  const key = record?.key ?? recordKey(root, path);

  if (!statOf(root, path)) {
    if (record?.copy && !goal)
      throw new Refusal(`${path} is gone. Put back its copy, ${writeCopy(record)}, or name another, or give --goal.`);
    return record && !record.copy
      ? { ...record, goal: goal ?? record.goal }
      : { key, path, goal, others: findCheckpoints(project) };
  }
  if (record) return { ...record, goal: goal ?? record.goal };
  const stored = new StoredCheckpoint(root, path);
  if (!stored.isActive) throw new Refusal(`${path} is closed.`);
  const error = (
    await reviewOne(project, await readWorkTree(root), stored, { evidence: evidenceFrom(project) })
  ).findings.find(isError);
  if (error) throw new Refusal(`${describeFinding(path, error)} Fix that first; \`check\` shows all errors.`);
  return { key, path, goal };
}

/** The user may close a task between two runs. A close that `run` was killed before judging does not count. */
function isUnfinished(root: string, { path, isOwed, awaitsCheck, session }: RunRecord): boolean {
  const { status } = new StoredCheckpoint(root, path).frontMatter;
  return status === "active" || (status === "done" && Boolean(isOwed || awaitsCheck || session));
}

function pathOfName(project: Project, name: string, records: RunRecord[]): string {
  try {
    return readNamed(project, name).path;
  } catch (error) {
    const word = basename(name.replace(/[/\\]handoff\.md$/, ""));
    const gone = records.find(({ path }) => [slugOf(path), basename(dirname(path)), basename(path)].includes(word));
    if (!gone || statOf(project.root, gone.path)) throw error;
    return gone.path;
  }
}

/** The last run's task, unless the user has saved another task since, or has switched to another task's branch. */
async function defaultPath(shared: Project, last?: { record: RunRecord; time: number }): Promise<string> {
  const { project, tree, active, scan } = await openWorkspace(shared);
  const { checkpoint } = await chooseCheckpoint(scan, tree, { purpose: "resume", among: active });
  const path = checkpoint?.path ?? last?.record.path;
  if (!path) throw new Refusal("There is no checkpoint to run here. Name one, or give --goal.");
  if (!last || !checkpoint) return path;

  const { branch } = new StoredCheckpoint(project.root, path, last.record.copy?.text ?? "").frontMatter;
  if (branch && tree.branch && branch !== tree.branch) return path;
  // A checkout resets the file's time, and the front matter drops the milliseconds, so both must agree.
  const savedAt = Math.min(savedAtOf(checkpoint.frontMatter) + 1000, modified(join(project.root, path)));
  const isByColleague = !tree.dirty.has(path) && isSomebodyElse(project, (await authorsOf(tree, [path])).get(path));
  return savedAt > last.time && !isByColleague ? path : last.record.path;
}

/** Each goal has one task. A slug holds only a goal's first words and no numbers, so a digest stands for the rest. */
async function pathOfGoal(project: Project, goal: string, records: RunRecord[]): Promise<string> {
  const record = records.find((each) => oneLine(each.goal ?? "") === oneLine(goal));
  if (record) return record.path;
  const short = slugFrom((await maskSecrets(goal)).masked);
  const exact = `${short}-${digest(oneLine(goal)).slice(0, 6)}`;
  const active = activeCheckpoints(project);
  const sameSlug = active.findLast(({ path }) => slugOf(path) === short);
  if (sameSlug && !active.some(({ path }) => slugOf(path) === exact)) {
    // A person or an earlier release named it, so only its text can tell "Fix issue 12" from "Fix issue 13".
    const checkpoint = await sameSlug.parse();
    const numbers = [checkpoint.title, ...entriesOf(checkpoint, "Goal")].flatMap((each) => numbersIn(each?.text));
    const isTaken = records.some((each) => each.path === sameSlug.path && each.goal);
    if (!isTaken && numbersIn(goal).every((number) => numbers.includes(number))) return sameSlug.path;
  }
  const isWhole = !sameSlug && normalise(goal).replaceAll("-", "") === short.replaceAll("-", "");
  const made = await scaffold(project, { slug: isWhole ? short : exact });
  // Only the folder is kept, because one host's file tool refuses to overwrite a file.
  if (made.text) rmSync(join(project.root, made.path));
  return made.path;
}

function numbersIn(text = ""): string[] {
  return text.match(/\d+/g) ?? [];
}

function writeCopy({ key, path, copy }: RunRecord): string {
  const folder = join(prepareFolder(stateFolder("copies")), key);
  replaceFile(folder, basename(path), copy?.text ?? "", 0o600);
  if (copy?.lock) replaceFile(folder, basename(lockPathOf(path)), copy.lock, 0o600);
  return join(folder, basename(path));
}
