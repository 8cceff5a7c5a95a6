// Reads from checkpoint files what the pure functions of the ledger need to know about them.

import { resolve } from "node:path";
import { modified } from "../base/disk.js";
import { DAY_MS } from "../base/time.js";
import type { DatedCheckpoint } from "../checkpoint/dates.js";
import type { StoredCheckpoint } from "../checkpoint/stored.js";
import type { SessionRecord } from "../session/summary.js";
import { savedAtOf } from "../validator/checkpoint/model.js";
import type { CheckpointFacts } from "./ledger.js";
import { type LastSave, SAVE_MS } from "./work.js";

const FILE_NAME = /[\p{L}\p{N}_./@-]*[\p{L}\p{N}_]\.[a-z]\w*/gu;
const WORK_SECTIONS = /^(?:Done|In Progress|Blocked|Progress|Next Steps)$/;

/** The facts of every checkpoint that these sessions have dealt with, and of the parents of side tasks. */
export async function factsOf(
  sessions: SessionRecord[],
  checkpointAt: (path: string) => StoredCheckpoint,
): Promise<Map<string, CheckpointFacts>> {
  const paths = new Set(
    sessions.flatMap(({ summary, startedFor }) => [
      startedFor,
      ...summary.taskEvents.map(({ checkpoint }) => checkpoint),
    ]),
  );
  const facts = new Map<string, CheckpointFacts>();
  for (const path of paths) {
    if (!path) continue;
    const checkpoint = checkpointAt(path);
    const sideTaskOf = checkpoint.lock?.sideTask ? checkpoint.lock.parent : undefined;
    paths.add(sideTaskOf);
    facts.set(path, {
      exists: checkpoint.text !== undefined || checkpoint.exists,
      isClosed: !checkpoint.isActive,
      files: await filesNamedBy(checkpoint),
      sideTaskOf,
    });
  }
  return facts;
}

async function filesNamedBy(checkpoint: StoredCheckpoint): Promise<string[]> {
  const items = (await checkpoint.parse()).items.filter(({ section = "" }) => WORK_SECTIONS.test(section));
  const cited = items.flatMap(({ citations }) => citations.flatMap((each) => (each.kind === "file" ? each.path : [])));
  const mentioned = items.flatMap(({ text }) => text.match(FILE_NAME) ?? []);
  const names = [...cited, ...mentioned].map((name) => name.replace(/^(?:\.{1,2}\/)+/, ""));
  return [...names, ...(checkpoint.lock?.changed ?? [])];
}

export async function lastSaveOf(checkpoint: DatedCheckpoint): Promise<LastSave> {
  const { root, path, time = 0, frontMatter, lock } = checkpoint;
  // The lock has the last change of the text, to the millisecond. The front matter has the last save, in whole seconds.
  const written = Date.parse(lock?.written ?? "");
  const updated = savedAtOf(frontMatter);
  // If the clock has stepped back since the save, the events that followed it have earlier times.
  const hasSteppedBack = modified(resolve(root, path)) > Date.now() + SAVE_MS;
  return {
    path,
    time: hasSteppedBack ? time - DAY_MS : written < time + 1000 ? written : time,
    recordedAt: written < updated ? [] : [time, updated],
    items: (await checkpoint.parse()).items.map(({ text }) => text),
  };
}
