// The checkpoint that `run` works on: the prompt that is made from it, and its inspection after each session.

import { join } from "node:path";
import { modified, statOf } from "../base/disk.js";
import { explain } from "../base/errors.js";
import { TAKEOVER_BYTES } from "../briefing/budgets.js";
import { describeForModel } from "../briefing/findings.js";
import { briefSuccessor } from "../briefing/takeover.js";
import { findCheckpoints } from "../checkpoint/catalog.js";
import { readWork, type WorkState } from "../checkpoint/progress.js";
import type { Project } from "../checkpoint/project.js";
import { openItemsOf } from "../checkpoint/save-notes.js";
import { TEMPLATES } from "../checkpoint/scaffold.js";
import { StoredCheckpoint } from "../checkpoint/stored.js";
import { writeCheckpoint } from "../checkpoint/write-checkpoint.js";
import { mustPutRight, noLongerPasses, runPrompt, stillOpen } from "../session/run-prompt.js";
import type { SessionRecord } from "../session/summary.js";
import { isWrite } from "../session/task-events.js";
import { Scan } from "../task/load.js";
import { save } from "../task/save.js";
import { writeFrontMatter } from "../validator/checkpoint/front-matter.js";
import type { Checkpoint } from "../validator/checkpoint/model.js";
import { maskSecrets } from "../validator/checkpoint/secrets.js";
import { Guard } from "./guard.js";
import type { CheckpointState } from "./machine.js";
import { copyOf } from "./put-back.js";
import { type RunRecord, updateRecord } from "./record.js";
import { addedCheckpoints } from "./renamed.js";
import { claimsIn, violationsOf } from "./violations.js";

/** A question stops the run, so only the label that the prompt prescribes counts, not any sentence with a question mark. */
const QUESTION = /^(?:needs the user|需要用户)/i;

interface Inspection {
  /** The session that has just ended. */
  session?: SessionRecord;
  /** False if only the owner can have edited the checkpoint. `run` leaves those edits unsaved. */
  savesEdits?: boolean;
  hasCheckFailed?: boolean;
}

export class RunCheckpoint {
  readonly guard: Guard;
  /** What the next session must fix. */
  private problems: string[] = [];
  /** The sessions that did some work, in earlier runs too. A session that was refused at once is not among them. */
  readonly worked: SessionRecord[];
  private lastSession?: SessionRecord;

  constructor(
    private readonly project: Project,
    readonly record: RunRecord,
  ) {
    this.guard = new Guard(project, record);
    this.worked = (record.transcripts ?? []).flatMap((file) => new Scan(project).tryRead(file) ?? []);
  }

  private get stored(): StoredCheckpoint {
    return new StoredCheckpoint(this.project.root, this.record.path);
  }

  read(): Promise<Checkpoint> {
    return this.stored.parse();
  }

  /** Call this before starting a program that may remove the checkpoint. */
  keepCopy(): void {
    const { project, record } = this;
    const copy = copyOf(project.root, record.path);
    updateRecord(record, copy ? { copy, others: findCheckpoints(project) } : {});
  }

  /** Inspects what an earlier run left: a session during which that run was killed, or a close that awaits --until. */
  async open(work: WorkState, unjudged?: SessionRecord): Promise<CheckpointState> {
    const { session, awaitsCheck } = this.record;
    await this.guard.acceptOwnersChanges(work.files);
    const checkpoint = await this.read();
    if (awaitsCheck && !checkpoint.refusal && openItemsOf(checkpoint).length === 0) await this.setStatus("done");
    return (await this.inspect({ session: unjudged, savesEdits: Boolean(session) })).state;
  }

  /** The goal is the user's own words, so only the goal stands outside our tags. */
  async prompt(failedCheck: string[]): Promise<string> {
    const { path, goal, protect = [] } = this.record;
    const { exists } = this.stored;
    const target = { path, template: exists ? undefined : TEMPLATES.en };
    const below = [runPrompt(target, protect, [...this.problems, ...failedCheck]), goal].filter(Boolean).join("\n\n");
    const room = TAKEOVER_BYTES - Buffer.byteLength(`\n\n${below}`);
    const sessions = [...new Set([...this.worked, this.lastSession ?? []].flat())];
    const briefing = await briefSuccessor(this.project, exists ? path : undefined, sessions, room);
    return [briefing, below].filter(Boolean).join("\n\n");
  }

  /** Saves and judges the checkpoint. A closed checkpoint is reopened, so that a killed run leaves no unchecked close. */
  async inspect(inspection: Inspection): Promise<{ state: CheckpointState; work: WorkState }> {
    const { session, savesEdits = true, hasCheckFailed } = inspection;
    const { project, record } = this;
    if (session) this.addSession(session);
    const { stored } = this;
    const checkpoint = await stored.parse();
    const status = stored.exists ? checkpoint.frontMatter.status : undefined;
    const isClosed = status === "done";
    // Saving an untouched checkpoint would hide this session's work from the next session's recap.
    const isUntouched = status === "active" && (!savesEdits || (await stored.isSaved()));
    const errors = status && !isUntouched ? await this.save(session?.file) : [];
    if (isClosed) await this.setStatus("active");

    const work = await readWork(project, record.path);
    const history = await this.guard.observe(stored, work.files, this.worked, session?.file);
    const violations = violationsOf(checkpoint, history, hasCheckFailed ? undefined : record.until, record.untilFolder);
    const passes = claimsIn(checkpoint).flatMap(({ citation }) =>
      citation.reports === "success" ? citation.span : [],
    );
    const refuted = history.refuted?.filter((command) => passes.includes(command)) ?? [];
    const seen = record.unreported?.violations ?? [];
    seen.push(...violations.filter(({ message }) => !seen.some((each) => each.message === message)));
    if (isClosed && refuted.length > 0) errors.push(noLongerPasses(refuted));
    const open = openItemsOf(checkpoint).map(({ text }) => text);
    this.problems = [
      ...errors,
      ...(violations.length > 0 ? [(await maskSecrets(mustPutRight(violations))).masked] : []),
      ...(isClosed && open.length > 0 ? [stillOpen(open)] : []),
    ];
    updateRecord(record, {
      session: undefined,
      isOwed: undefined,
      transcripts: this.worked.map(({ file }) => file),
      awaitsCheck: (isClosed || record.awaitsCheck) && this.problems.length + open.length === 0,
    });
    const state = {
      status,
      hasErrors: errors.length > 0,
      hasViolations: violations.length > 0,
      hasOpenItems: open.length > 0,
      questions: open.filter((text) => QUESTION.test(text)),
    };
    return { state, work };
  }

  private addSession(session: SessionRecord): void {
    const { record } = this;
    const { hasWorked, notes, taskEvents } = session.summary;
    this.lastSession = session;
    if (hasWorked || notes.length > 0) this.worked.push(session);
    // With the skill installed, the first session may have chosen a slug of its own.
    const own = taskEvents.findLast(isWrite)?.checkpoint;
    if (!own || record.copy || this.stored.exists) return;
    const added = addedCheckpoints(this.project, record);
    // It may also have written the checkpoint, and then renamed the folder.
    const path = statOf(this.project.root, own) ? own : added.length === 1 && added[0];
    if (path && record.others?.includes(path) === false) record.path = path;
  }

  /** Returns what is wrong, in words for the next session. */
  private async save(transcript: string | undefined): Promise<string[]> {
    const { project, record } = this;
    try {
      const writtenAt = modified(join(project.root, record.path));
      const { ok, files } = await save(project, { checkpoint: record.path, transcript, isAutomatic: true, writtenAt });
      return ok ? [] : [describeForModel(files, "Fix these errors first.")];
    } catch (error) {
      return [`The checkpoint could not be saved: ${explain(error)}`];
    }
  }

  setStatus(status: "active" | "done"): Promise<void> {
    return writeCheckpoint(this.project.root, this.record.path, (text) => writeFrontMatter(text, { status }));
  }
}
