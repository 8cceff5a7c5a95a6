// The checkpoint that a `run` carries: briefing from it, and judging it after each session.

import { join } from "node:path";
import { entryAt, modified } from "../base/disk.js";
import { explain } from "../base/errors.js";
import { takeNote, writeNote } from "../base/state.js";
import { TAKEOVER_BYTES } from "../briefing/budgets.js";
import { describeForModel } from "../briefing/findings.js";
import { briefSuccessor } from "../briefing/takeover.js";
import type { Project } from "../checkpoint/project.js";
import { reviewOne } from "../checkpoint/review.js";
import { openItemsOf } from "../checkpoint/save-notes.js";
import { TEMPLATES } from "../checkpoint/scaffold.js";
import { StoredCheckpoint } from "../checkpoint/stored.js";
import { writeCheckpoint } from "../checkpoint/write-checkpoint.js";
import { readWorkTree } from "../git/work-tree.js";
import { noLongerPasses, relayPrompt, stillOpen } from "../session/relay-prompt.js";
import type { SessionRecord } from "../session/summary.js";
import { isWrite } from "../session/task-events.js";
import { evidenceFrom } from "../task/evidence.js";
import { save } from "../task/save.js";
import { writeFrontMatter } from "../validator/checkpoint/front-matter.js";
import type { Checkpoint, Status } from "../validator/checkpoint/model.js";
import { isSaved } from "../validator/evidence/lock.js";
import { allEvidence } from "../validator/evidence/review.js";
import type { Look } from "./machine.js";
import type { Pin } from "./pin.js";
import { copyOf } from "./put-back.js";
import { findSession } from "./session.js";

const MOST_RECAPPED = 8;
const QUESTION = /^(?:needs the user|需要用户)/i;

export class Task {
  /** What the next session must mend: in the checkpoint, and so that --until passes. */
  private problems: string[] = [];
  failedCheck: string[] = [];
  /** The last session or, until there is a checkpoint, the last few. */
  private sessions: SessionRecord[] = [];

  constructor(
    private readonly project: Project,
    readonly pin: Pin,
  ) {}

  get exists(): boolean {
    return entryAt(this.project.root, this.pin.path) !== undefined;
  }

  read(): Promise<Checkpoint> {
    return new StoredCheckpoint(this.project.root, this.pin.path).parse();
  }

  remember(changes: Partial<Pin>): void {
    writeNote(this.pin.key, Object.assign(this.pin, changes));
  }

  /** Keeps the checkpoint as it now is, before a program runs that may take it. */
  keepCopy(): void {
    this.remember({ copy: copyOf(this.project.root, this.pin.path) ?? this.pin.copy });
  }

  forget(): void {
    takeNote(this.pin.key);
  }

  /** Takes up what an earlier run left: a session that it never judged, or a close that is still to be earned. */
  async takeUp(): Promise<Look> {
    const { session, awaitsCheck } = this.pin;
    const checkpoint = await this.read();
    if (awaitsCheck && !checkpoint.refusal && openItemsOf(checkpoint).length === 0) await this.setStatus("done");
    return this.settle(session && findSession(this.project, session), { savesEdits: Boolean(session) });
  }

  /** The goal is the user's own words, so it alone stands outside our tags. */
  async prompt(): Promise<string> {
    const { path, goal } = this.pin;
    const target = { path, template: this.exists ? undefined : TEMPLATES.en };
    const below = [relayPrompt(target, [...this.problems, ...this.failedCheck]), goal].filter(Boolean).join("\n\n");
    const room = TAKEOVER_BYTES - Buffer.byteLength(`\n\n${below}`);
    const briefing = await briefSuccessor(this.project, this.exists ? path : undefined, this.sessions, room);
    return [briefing, below].filter(Boolean).join("\n\n");
  }

  /** Saves what a session wrote, against its transcript. */
  async settle(session?: SessionRecord, { savesEdits = true } = {}): Promise<Look> {
    const { pin } = this;
    if (session) this.sessions = [...(this.exists ? [] : this.sessions), session].slice(-MOST_RECAPPED);
    // With the skill installed, the first session may have chosen a slug of its own.
    const own = session?.summary.taskEvents.findLast(isWrite)?.checkpoint;
    if (own && pin.others?.includes(own) === false && entryAt(this.project.root, own) && !this.exists) pin.path = own;

    const checkpoint = await this.read();
    const status = this.exists ? checkpoint.frontMatter.status : undefined;
    // Saving an untouched checkpoint would hide what the session did from the next one's recap.
    const isUntouched =
      status === "active" &&
      (!savesEdits || isSaved(checkpoint, new StoredCheckpoint(this.project.root, pin.path).lock));
    const errors = status && !isUntouched ? await this.save(session?.file, status) : [];
    const open = openItemsOf(checkpoint).map(({ text }) => text);
    const [isClosed, hasErrors, hasOpenItems] = [status === "done", errors.length > 0, open.length > 0];
    this.problems = isClosed && hasOpenItems ? [...errors, stillOpen(open)] : errors;
    this.remember({
      session: undefined,
      others: status ? undefined : pin.others,
      isOwed: pin.isOwed || isClosed,
      awaitsCheck: (pin.awaitsCheck || isClosed) && !hasErrors && !hasOpenItems,
    });
    return { status, hasErrors, hasOpenItems, questions: open.filter((text) => QUESTION.test(text)) };
  }

  /** Returns what is wrong, in words for the next session. */
  private async save(transcript: string | undefined, status: Status): Promise<string[]> {
    const { project, pin } = this;
    try {
      const refuted = await this.stillRefuted(transcript);
      if (status === "done" && refuted.length > 0) return [noLongerPasses(refuted)];
      const writtenAt = modified(join(project.root, pin.path));
      const { ok, files } = await save(project, { checkpoint: pin.path, transcript, isAutomatic: true, writtenAt });
      return ok ? [] : [describeForModel(files, "Mend these errors first.")];
    } catch (error) {
      return [`The checkpoint could not be saved: ${explain(error)}`];
    }
  }

  /**
   * The commands that are said to pass though their last run refuted it, and that `save` would let through: the item is
   * an old one, or that run is in a transcript too far back to be read.
   */
  private async stillRefuted(transcript: string | undefined): Promise<string[]> {
    const { project, pin } = this;
    const stored = new StoredCheckpoint(project.root, pin.path);
    const { review } = await reviewOne(project, await readWorkTree(project.root), stored, {
      evidence: evidenceFrom(project, transcript),
      recording: true,
    });
    const claims = allEvidence(review).filter(
      ({ citation }) => citation.kind === "run" && citation.reports === "success",
    );
    const refuted = new Set(pin.refuted);
    for (const { citation, verdict } of claims) {
      const run = review.session?.runs.get(citation.span);
      if (run?.result === "failed" || verdict === "contradicted") refuted.add(citation.span);
      else if (run) refuted.delete(citation.span);
    }
    pin.refuted = [...refuted];
    return claims.flatMap(({ citation: { span }, verdict }) =>
      refuted.has(span) && verdict !== "contradicted" ? span : [],
    );
  }

  setStatus(status: "active" | "done"): Promise<void> {
    return writeCheckpoint(this.project.root, this.pin.path, (text) => writeFrontMatter(text, { status }));
  }
}
