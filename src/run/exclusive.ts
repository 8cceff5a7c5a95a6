// Allows one `run` for each task. A file names the process of that `run`, and the program that it has started.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { startOfFile } from "../base/disk.js";
import { Refusal } from "../base/errors.js";
import { acquireLock } from "../base/file-lock.js";
import { isAlive } from "../base/programs.js";
import { listOf, parseRecord } from "../base/records.js";
import { prepareFolder, stateFolder } from "../base/state.js";
import { replaceFile } from "../base/write.js";
import { GRACE_MS, signalGroup } from "./child.js";
import type { RunRecord } from "./record.js";

interface Process {
  pid: number;
  /** The start time, known only on Linux. A restarted container gives the same id to a different process. */
  born?: string;
}

export interface Exclusive {
  share(pid: number): void;
  release(): void;
}

export async function holdExclusive({ key, path }: RunRecord): Promise<Exclusive> {
  const file = join(prepareFolder(stateFolder("runs")), key);
  const record = (...children: number[]): void =>
    replaceFile("", file, JSON.stringify([process.pid, ...children].map(identify)), 0o600);
  const unlock = await acquireLock(file);
  try {
    const [run, child]: (Process | undefined)[] = listOf(parseRecord(startOfFile(file)));
    // An agent that has outlived a killed `run` is ended, but only if it is certain to be that agent.
    const holder = [run, child?.born ? undefined : child].find(isRunning);
    if (holder) throw new Refusal(`Another \`run\` is working on ${path} (process ${holder.pid}).`);
    if (child && isRunning(child)) await end(child);
    record();
    return { share: record, release: () => rmSync(file, { force: true }) };
  } finally {
    unlock();
  }
}

function identify(pid: number): Process {
  // The fields after the name are the state and, 19 later, the time of the start since the boot.
  const [state, ...fields] = startOfFile(`/proc/${pid}/stat`).split(") ").at(-1)?.split(" ") ?? [];
  const born = state === "Z" ? "ended" : `${startOfFile("/proc/sys/kernel/random/boot_id")}${fields[18]}`;
  return { pid, born: state ? born : undefined };
}

function isRunning(known: Process | undefined): boolean {
  if (!known || known.pid === process.pid || known.born === "ended") return false;
  return isAlive(known.pid) && identify(known.pid).born === known.born;
}

async function end(child: Process): Promise<void> {
  signalGroup(child.pid, "SIGTERM");
  for (let waited = 0; waited < GRACE_MS && isRunning(child); waited += 50) await setTimeout(50);
  signalGroup(child.pid, "SIGKILL");
}
