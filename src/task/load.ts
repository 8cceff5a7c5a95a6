// The only scan of the agents' transcripts. It lists them once, reads each on demand, and gives the ledger of what it read.

import { resolve } from "node:path";
import { modified, realPath, statOf } from "../base/disk.js";
import { attempt, causeOf } from "../base/errors.js";
import type { DatedCheckpoint } from "../checkpoint/dates.js";
import type { Project } from "../checkpoint/project.js";
import { StoredCheckpoint } from "../checkpoint/stored.js";
import { type StoredFile, storedFiles } from "../hosts/index.js";
import { openSession, sessionsAmong } from "../hosts/transcripts.js";
import { type SessionRecord, summarise } from "../session/summary.js";
import { factsOf, lastSaveOf } from "./checkpoint-facts.js";
import { buildTasks, type Ledger, placeOf, sessionsOf, type Task, taskOfCheckpoint } from "./ledger.js";
import { type LastSave, saverOf } from "./work.js";

const MB = 2 ** 20;
/** After this many bytes of whole transcripts, only the ends of further transcripts are read. A hook must be quick. */
export const READ_LIMITS = { hook: 24 * MB, recover: 128 * MB, command: 1024 * MB };
/** A larger transcript is read whole only when the user names it. */
const LARGEST_BYTES = 200 * MB;
/** A skim reads this much from each end: enough for the first request, the briefing and the ending. */
const SKIM_BYTES = 256 * 1024;
/** File times are coarser than the clock. */
const FILE_TIME_SLACK_MS = 1000;

export class Scan {
  /** By real path. Undefined stands for a transcript that cannot be read, or that has nothing in it yet. */
  private readonly records = new Map<string, SessionRecord | undefined>();
  private readonly checkpoints: Map<string, StoredCheckpoint>;
  private readonly incomplete = new Map<string, number>();
  private readonly soughtIds = new Set<string>();
  private readonly bytesRead = { whole: 0, skimmed: 0 };
  private listing?: { since: number; files: StoredFile[] };
  private tasks?: Task[];
  /** A sentence for each transcript that could not be read. */
  readonly problems: string[] = [];

  /** `checkpoints` are those that the caller has read already, or is about to write. */
  constructor(
    readonly project: Project,
    checkpoints: StoredCheckpoint[] = [],
    private readonly limit = READ_LIMITS.hook,
  ) {
    this.checkpoints = new Map(checkpoints.map((checkpoint) => [checkpoint.path, checkpoint]));
  }

  /** Reads one transcript whole, whatever its size. Throws if it cannot be read. */
  read(name: string): SessionRecord {
    const file = resolve(this.project.cwd, name);
    const known = this.records.get(realPath(file));
    return known && !known.isSkimmed ? known : this.add(readRecord(this.project, file));
  }

  /** Undefined if there is no such transcript, or it is too large or cannot be read. */
  tryRead(name: string | undefined): SessionRecord | undefined {
    if (!name) return undefined;
    return attempt(() => (sizeOf(resolve(this.project.cwd, name)) <= LARGEST_BYTES ? this.read(name) : undefined));
  }

  /** The transcript of a resumed session. Gemini CLI names a new, empty file that has the old session's id. */
  readResumed(name: string | undefined): SessionRecord | undefined {
    const session = this.tryRead(name);
    if (!session || session.summary.lastTurnAt > 0) return session;
    this.leaveOut(name);
    return this.tryRead(this.fileOfSession(session.id) ?? name);
  }

  add(session: SessionRecord): SessionRecord {
    this.records.set(realPath(session.file), session);
    this.tasks = undefined;
    return session;
  }

  /** Adds a checkpoint whose text is not on disk yet. */
  addDraft(draft: StoredCheckpoint): void {
    this.checkpoints.set(draft.path, draft);
    this.tasks = undefined;
  }

  /** Keeps a transcript out of the ledger, such as that of the session which is being briefed. */
  leaveOut(name: string | undefined): void {
    if (name) this.records.set(realPath(resolve(this.project.cwd, name)), undefined);
    this.tasks = undefined;
  }

  /** The sessions written since `time`, newest first, each read when its turn comes. They get a quarter of the limit. */
  *newest(time: number, host?: string): Generator<SessionRecord> {
    const files = this.filesSince(time).filter((file) => !host || file.host === host);
    for (const { file } of sessionsAmong(this.project.root, files)) {
      const session = (this.bytesRead.whole < this.limit / 4 && this.readWithinLimit(file)) || this.skim(file);
      if (session) yield session;
    }
  }

  /**
   * Reads the sessions written since `time`. If they exceed the limit, a skim finds the sessions of the wanted task,
   * and those are read whole first. The rest are read oldest first, because the session that saved the checkpoint is
   * probably an early one.
   */
  async readSince(time: number, wanted: (ledger: Ledger) => Task | undefined = () => undefined): Promise<Ledger> {
    const sessions = [...sessionsAmong(this.project.root, this.filesSince(time))];
    const unread = sessions.filter(({ file }) => !this.isReadWhole(file));
    if (unread.reduce((sum, { file }) => sum + sizeOf(file), this.bytesRead.whole) > this.limit) {
      for (const { file } of unread) this.skim(file);
      const task = wanted(await this.ledger());
      if (task) this.readWhole(sessionsOf(task));
    }
    for (const session of unread.toReversed()) this.require(session);
    return this.ledger();
  }

  /** Reads the sessions since a checkpoint's last save, and then goes back to when the saving session began. */
  async readSinceSave(checkpoint: DatedCheckpoint): Promise<{ ledger: Ledger; save: LastSave }> {
    const save = await lastSaveOf(checkpoint);
    const wanted = (ledger: Ledger): Task | undefined => taskOfCheckpoint(ledger, save.path);
    const ledger = await this.readSince(save.time, wanted);
    const saver = saverOf(wanted(ledger)?.segments ?? [], save);
    return { save, ledger: saver ? await this.readSince(saver.began, wanted) : ledger };
  }

  /** Reads whole the sessions that were only skimmed: the first, which holds a task's request, and then the newest. */
  readWhole(sessions: SessionRecord[]): void {
    for (const session of [...sessions.slice(0, 1), ...sessions.toReversed()]) this.require(session);
  }

  /** The task in which a session ended, with all the sessions that it took over from. */
  async taskOf(session: SessionRecord): Promise<Task> {
    this.readWhole(sessionsOf(placeOf(await this.ledger(), session).task));
    return placeOf(await this.ledger(), session).task;
  }

  async ledger(): Promise<Ledger> {
    if (!this.tasks) {
      this.readPredecessors();
      const sessions = [...this.records.values()].filter((session) => session !== undefined);
      const facts = await factsOf(sessions, (path) => this.checkpointAt(path));
      this.tasks = buildTasks(sessions, facts);
    }
    return { tasks: this.tasks, incomplete: [...this.incomplete.values()] };
  }

  private checkpointAt(path: string): StoredCheckpoint {
    const checkpoint = this.checkpoints.get(path) ?? new StoredCheckpoint(this.project.root, path);
    this.checkpoints.set(path, checkpoint);
    return checkpoint;
  }

  private filesSince(time: number): StoredFile[] {
    const since = time - FILE_TIME_SLACK_MS;
    if (!this.listing || since < this.listing.since)
      this.listing = { since, files: storedFiles(this.project.root, since) };
    return this.listing.files.filter((file) => file.time >= since);
  }

  /** Follows every takeover back, however long the chain is. The loop also visits the records that it adds. */
  private readPredecessors(): void {
    const idsRead = new Set([...this.records.values()].map((session) => session?.id));
    for (const session of this.records.values()) {
      for (const { session: id } of session?.summary.taskEvents ?? []) {
        if (!id || idsRead.has(id) || this.soughtIds.has(id)) continue;
        this.soughtIds.add(id);
        const file = this.fileOfSession(id);
        if (file && !this.readWithinLimit(file)) this.skim(file, true);
      }
    }
  }

  /** Looks only among the transcripts that have not been read or left out. */
  private fileOfSession(id: string): string | undefined {
    // Most agents name a transcript for its session, so those files are opened first.
    const isLikely = ({ file }: StoredFile): number =>
      Number(file.includes(id.slice(0, 8))) + Number(file.includes(id));
    const files = this.filesSince(0).sort((a, b) => isLikely(b) - isLikely(a));
    for (const session of sessionsAmong(this.project.root, files))
      if (session.id === id && !this.records.has(realPath(session.file))) return session.file;
    return undefined;
  }

  private isReadWhole(file: string): boolean {
    const key = realPath(file);
    return this.records.has(key) && !this.records.get(key)?.isSkimmed;
  }

  /** Reads a transcript whole, or else remembers that it could not. */
  private require({ file, time }: { file: string; time: number }): void {
    this.readWithinLimit(file);
    if (!this.isReadWhole(file)) this.incomplete.set(realPath(file), time);
  }

  private readWithinLimit(file: string): SessionRecord | undefined {
    if (this.isReadWhole(file)) return this.records.get(realPath(file));
    if (this.bytesRead.whole >= this.limit || sizeOf(file) > LARGEST_BYTES) return undefined;
    this.bytesRead.whole += sizeOf(file);
    return this.tryToAdd(file);
  }

  /** Reads the first and the last SKIM_BYTES of a transcript, or all of it if it is that short. */
  private skim(file: string, isNeeded = false): SessionRecord | undefined {
    if (this.records.has(realPath(file))) return this.records.get(realPath(file));
    // Long transcripts must not use up the room that short ones need.
    if (this.bytesRead.skimmed >= this.limit * (isLong(file) ? 1 : 2) && !isNeeded) return undefined;
    this.bytesRead.skimmed += Math.min(sizeOf(file), 2 * SKIM_BYTES);
    return this.tryToAdd(file, isLong(file) ? SKIM_BYTES : undefined);
  }

  private tryToAdd(file: string, endsOnly?: number): SessionRecord | undefined {
    try {
      return this.add(readRecord(this.project, file, endsOnly));
    } catch (error) {
      if (endsOnly) return undefined;
      this.records.set(realPath(file), undefined);
      this.problems.push(`${file} is left out: ${causeOf(error)}.`);
      return undefined;
    }
  }
}

function readRecord({ root, settings }: Project, file: string, endsOnly?: number): SessionRecord {
  const time = modified(file);
  const session = openSession(root, file, { endsOnly });
  const { host, id = "unnamed", isSubagent, isHeadless } = session;
  const summary = summarise(session, settings.directory);
  return { host, id: String(id), file, time, summary, isSubagent, isHeadless, isSkimmed: endsOnly !== undefined };
}

function isLong(file: string): boolean {
  return sizeOf(file) > 2 * SKIM_BYTES;
}

function sizeOf(file: string): number {
  return statOf("", file)?.size ?? 0;
}
