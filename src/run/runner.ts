// The real side of the loop: it starts the agents and --until, waits, and observes what happens to the work tree.

import { basename, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { follow, isOutside, readText, statOf } from "../base/disk.js";
import { oneLine } from "../base/text.js";
import { changedFiles, readWork, type WorkState } from "../checkpoint/progress.js";
import type { Project } from "../checkpoint/project.js";
import { fields, git } from "../git/git.js";
import { readWorkTree } from "../git/work-tree.js";
import { sideEffectsIn } from "../session/command-results.js";
import { checkFailed } from "../session/run-prompt.js";
import { merge } from "../session/summary.js";
import type { Checkpoint } from "../validator/checkpoint/model.js";
import { maskSecrets } from "../validator/checkpoint/secrets.js";
import type { Agent } from "./agents.js";
import { type Attention, attentionFor, isTestFile, type Snapshot, unverifiedIn } from "./attention.js";
import { type Backup, backUp } from "./backup.js";
import type { RunCheckpoint } from "./checkpoint.js";
import { runChild, type Supervision } from "./child.js";
import { makeLogFolder } from "./log.js";
import type { RunIo } from "./loop.js";
import { lostWork, type Uncommitted, uncommittedIn } from "./lost-work.js";
import type { CheckpointState, SessionReport } from "./machine.js";
import { putBack } from "./put-back.js";
import { type Unreported, updateRecord } from "./record.js";
import { followRename } from "./renamed.js";
import { findSession, runSession, SILENT } from "./session.js";

export interface Watcher {
  note(text: string): void;
  /** What is running, since when, and its last action, which is not masked. */
  now(what: string, since: number, action?: string): void;
  sessionEnded(report: SessionReport): void;
  waiting(until: number): void;
}

interface RunnerOptions extends Pick<Supervision, "idleMs" | "onStart"> {
  project: Project;
  checkpoint: RunCheckpoint;
  agents: Agent[];
  watcher: Watcher;
  stop: AbortSignal;
  deadline: number;
  /** The work as `run` found it. */
  start: WorkState;
}

export interface Outcome {
  attention: Attention[];
  /** The protected patterns that protect nothing, as sentences. */
  unchecked: string[];
  /** The commands that an agent was not allowed to run. */
  refused: string[];
  commits: string[];
  changed: string[];
  lastMessage?: string;
  logs: string;
  /** The copy of the work that was uncommitted at the start, and the copy that each restart after a kill made. */
  backup?: Backup;
  laterBackups?: Backup[];
  /** Why the uncommitted work was not copied. */
  notCopied?: string;
}

const MAX_COMMITS = 500;

export class Runner implements RunIo {
  readonly logs = makeLogFolder();
  /** Set by `open`, and stored as part of the record. */
  private unreported!: Unreported;
  /** What the next sessions are told about a failed --until. */
  private failedCheck: string[] = [];
  private hasRunSession = false;
  private checks = 0;

  constructor(private readonly options: RunnerOptions) {}

  now = Date.now;
  isInterrupted = (): boolean => this.options.stop.aborted;
  report: RunIo["report"] = (report) => this.options.watcher.sessionEnded(report);

  async open(): Promise<CheckpointState> {
    const { project, checkpoint, start } = this.options;
    const { record } = checkpoint;
    const isOwners = ({ content }: Uncommitted): boolean => !record.leftBySessions?.includes(content);
    record.unreported ??= {
      violations: [],
      before: snapshotOf(project.root, start, await checkpoint.read()),
      branches: [],
      uncommitted: (await uncommittedIn(project.root, start)).filter(isOwners),
      touched: [],
      backups: [],
      earlierTranscripts: record.transcripts ?? [],
    };
    this.unreported = record.unreported;
    this.unreported.branches.push(start.branch);
    const { backup, warning } = backUp(project.root, start.uncommitted, basename(this.logs));
    if (backup) this.unreported.backups.push(backup);
    this.unreported.notCopied ??= warning;
    const unjudged = record.session && findSession(project, record.session);
    return checkpoint.open(start, unjudged);
  }

  async session(index: number, number: number): ReturnType<RunIo["session"]> {
    const { project, checkpoint, agents, watcher } = this.options;
    const { record } = checkpoint;
    const [agent, began] = [agents[index] as Agent, Date.now()];
    const show = (action?: string): void => watcher.now(`Session ${number}, ${agent.host.name}`, began, action);
    show();
    this.hasRunSession = true;
    const prompt = await checkpoint.prompt(this.failedCheck);
    const before = await readWork(project, record.path);
    checkpoint.keepCopy();
    const { end, session } = await runSession(project, agent, {
      ...this.supervision(`session-${number}-${agent.host.name}`),
      checkpoint: record.path,
      prompt,
      onKnown: (started) => updateRecord(record, { session: started }),
      onAction: show,
    });
    await this.putBack(before.head);
    const { state, work: after } = await checkpoint.inspect({ session });
    const { unreported } = this;
    unreported.touched = [...new Set([...unreported.touched, ...changedFiles(before, after)])];
    unreported.branches.push(after.branch);
    updateRecord(record, { unreported });
    return { end, checkpoint: state, before: before.marks, after: after.marks };
  }

  async check(): ReturnType<RunIo["check"]> {
    const { project, checkpoint, watcher } = this.options;
    const { until = "", untilFolder: cwd = project.cwd } = checkpoint.record;
    watcher.now("--until", Date.now(), until);
    checkpoint.keepCopy();
    const { head } = await readWorkTree(project.root);
    const exit = await runChild([until], { ...this.supervision(`until-${++this.checks}`), cwd, shell: true });
    await this.putBack(head);
    const hasPassed = exit.code === 0 && !exit.isHung;
    const { state } = await checkpoint.inspect({ hasCheckFailed: !hasPassed && !exit.isCut });
    if (exit.isCut) return { checkpoint: state };
    const failure = exit.isHung ? SILENT : `ended with ${exit.signal ?? `exit code ${exit.code}`}`;
    const printed = await Promise.all(
      [exit.output, exit.errors].map(async (text) => (await masked(text)).slice(-2000).trim()),
    );
    const run = { command: until, folder: cwd, home: project.root, time: Date.now(), output: printed.join("\n") };
    updateRecord(checkpoint.record, { lastUntil: hasPassed ? { ...run, exit: 0 } : { ...run, exit: 1, failure } });
    if (hasPassed) return { checkpoint: state, check: { hasPassed } };

    this.failedCheck = [checkFailed(until, failure), ...printed];
    if (!this.hasRunSession) watcher.note(`The last run left --until pending. It has now run, and ${failure}.`);
    return { checkpoint: state, check: { hasPassed, detail: exit.isHung ? `--until ${SILENT}` : undefined } };
  }

  async wait(until: number): Promise<void> {
    const { watcher, stop } = this.options;
    watcher.waiting(until);
    // It sleeps a minute at a time, because a timer stands still while the machine is suspended.
    while (Date.now() < until && !stop.aborted)
      await setTimeout(Math.min(until - Date.now(), 60_000), null, { signal: stop }).catch(() => {});
  }

  async outcome(): Promise<Outcome> {
    const { project, checkpoint, start } = this.options;
    const { record, worked } = checkpoint;
    const { uncommitted, backups, notCopied, touched, earlierTranscripts, ...seen } = this.unreported;
    const end = await readWork(project, record.path);
    const range = start.head ? `${start.head}..HEAD` : "HEAD";
    const log = await git(project.root, ["log", `-n${MAX_COMMITS}`, "--format=%h %s", range, "--"]).catch(() => "");
    const summary = merge(worked.flatMap(({ file, summary }) => (earlierTranscripts.includes(file) ? [] : summary)));
    const commands = sideEffectsIn(summary.sideEffectRuns).map(({ command }) => command);
    const ownersPaths = new Set(uncommitted.map(({ path }) => path));
    const left = await uncommittedIn(project.root, end);
    record.leftBySessions = left.flatMap(({ path, content }) => (ownersPaths.has(path) ? [] : content));
    const parsed = await checkpoint.read();
    const projectFiles = [...start.files.keys(), ...end.files.keys()];
    const touchedFiles = new Set(touched);
    const attention = attentionFor({
      ...seen,
      commands: summary,
      earlierChecks: worked.flatMap(({ file, summary }) =>
        earlierTranscripts.includes(file) ? summary.checkRuns : [],
      ),
      isInProject: (path) => isInProject(project.root, projectFiles, path),
      until: record.lastUntil?.command === record.until ? record.lastUntil : undefined,
      outdated: record.outdated,
      lost: await lostWork(project.root, uncommitted, {
        files: end.files,
        touched,
        commands,
        backup: backups[0]?.folder,
      }),
      after: snapshotOf(project.root, end, parsed),
    });
    const messages = await maskedLines(attention.map(({ message }) => message));
    const lastMessage = summary.notes.at(-1)?.text;
    return {
      attention: attention.map(({ kind }, index) => ({ kind, message: messages[index] ?? "" })),
      unchecked: await checkpoint.guard.uncheckedPatterns(parsed),
      refused: await maskedLines([...new Set(summary.refused.map(({ command }) => command))]),
      commits: fields(await masked(log), "\n"),
      changed: changedFiles(start, end).filter((file) => touchedFiles.has(file)),
      lastMessage: lastMessage && (await masked(lastMessage)),
      logs: this.logs,
      backup: backups[0],
      laterBackups: backups.length > 1 ? backups.slice(1) : undefined,
      notCopied,
    };
  }

  private supervision(name: string): Supervision {
    const { idleMs, onStart, deadline } = this.options;
    const mustEnd = (): boolean => this.isInterrupted() || Date.now() >= deadline;
    return { log: join(this.logs, `${name}.log`), idleMs, onStart, mustEnd };
  }

  private async putBack(head: string | undefined): Promise<void> {
    const { project, checkpoint, watcher } = this.options;
    await followRename(project, checkpoint.record);
    const { path, copy } = checkpoint.record;
    if (copy && (await putBack(project.root, path, copy, head)))
      watcher.note(`${path} or its lock was removed or reverted, and has been put back.`);
  }
}

function snapshotOf(root: string, { files }: WorkState, checkpoint: Checkpoint): Snapshot {
  const linesIn = (path: string): number => readText(root, path, 8192).text?.match(/^.*\S/gm)?.length ?? 0;
  const tests = [...files.keys()].filter(isTestFile);
  const testLines = Object.fromEntries(tests.map((path) => [path, linesIn(path)]));
  return { unverified: unverifiedIn(checkpoint), testLines };
}

/** The file may be ignored by git. A container sees it under another root, and many test runners need only its name. */
function isInProject(root: string, files: string[], path: string): boolean {
  if (isOutside(follow(root, path))) return files.some((file) => path.endsWith(`/${file}`));
  return Boolean(statOf(root, path)) || files.some((file) => file.endsWith(basename(path)));
}

async function masked(text: string): Promise<string> {
  return (await maskSecrets(text)).masked;
}

async function maskedLines(texts: string[]): Promise<string[]> {
  return Promise.all(texts.map(async (text) => oneLine(await masked(text), 500)));
}
