// A pending record is a swap that was decided, but has not reached its new session yet. Its file is named
// `<id>.<owner>.json`, where the owner is a process id, or 0 for nobody. A process takes a record by renaming the file,
// so only one process can get it. A record is always removed by its id.

import { readFileSync, renameSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import validate from "validator:pending";
import { digest } from "../../base/digest.js";
import { listFolder, makeFolder } from "../../base/disk.js";
import { attempt, codeOf } from "../../base/errors.js";
import { isAlive } from "../../base/programs.js";
import { replaceFile } from "../../base/write.js";
import { piFolder } from "../../hosts/pi/host.js";
import type { Chain } from "../../session/chain.js";

/** `schemas/pending.schema.json` describes the same shape. */
export interface Pending {
  version: 1;
  id: string;
  created: string;
  checkpoint: string;
  goal?: string;
  requestId?: string;
  model?: { provider: string; id: string };
  thinkingLevel?: string;
  chain: Chain;
}

export class PendingStore {
  private readonly folder: string;

  constructor(root: string) {
    this.folder = resolve(piFolder(), "handoff", digest(root).slice(0, 16));
  }

  list(): Pending[] {
    return readRecords(this.files());
  }

  /** The records that no living process owns. */
  abandoned(): Pending[] {
    return readRecords(this.files().filter(({ owner }) => !isAlive(owner)));
  }

  has(id: string): boolean {
    return this.files().some((each) => each.id === id);
  }

  /** Writes a record that this process owns, and removes any abandoned records for the same checkpoint. */
  put(record: Pending): void {
    makeFolder(this.folder, 0o700);
    replaceFile(this.folder, `${record.id}.${process.pid}.json`, `${JSON.stringify(record, null, 2)}\n`, 0o600);
    for (const other of this.abandoned()) {
      if (other.checkpoint === record.checkpoint) this.remove(other.id);
    }
  }

  take(id: string): boolean {
    return this.handTo(id, process.pid);
  }

  release(id: string): void {
    this.handTo(id, 0);
  }

  remove(id: string): void {
    if (this.take(id)) rmSync(join(this.folder, `${id}.${process.pid}.json`), { force: true });
  }

  private handTo(id: string, owner: number): boolean {
    const current = this.files().find((each) => each.id === id && (each.owner === process.pid || !isAlive(each.owner)));
    try {
      if (current) renameSync(current.file, join(this.folder, `${id}.${owner}.json`));
      return current !== undefined;
    } catch (error) {
      if (codeOf(error) === "ENOENT") return false;
      throw error;
    }
  }

  private files(): { id: string; owner: number; file: string }[] {
    return (listFolder(this.folder) ?? []).flatMap(({ name }) => {
      const [, id, owner] = /^([\w-]+)\.(\d+)\.json$/.exec(name) ?? [];
      return id ? [{ id, owner: Number(owner), file: join(this.folder, name) }] : [];
    });
  }
}

/** Newest first. A record that is damaged, or from a later version, is ignored but not removed. */
function readRecords(files: { file: string }[]): Pending[] {
  return files.flatMap(({ file }) => readRecord(file) ?? []).sort((a, b) => b.created.localeCompare(a.created));
}

function readRecord(file: string): Pending | undefined {
  const record = attempt(() => JSON.parse(readFileSync(file, "utf8")));
  return validate(record) ? (record as Pending) : undefined;
}
