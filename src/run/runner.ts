// The real side of the loop: it starts the agents and --until, waits, and observes what happens to the work tree.

import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { readText } from "../base/disk.js";
import { oneLine } from "../base/text.js";
import { changedFiles, readWork, type WorkState } from "../checkpoint/progress.js";
import type { Project } from "../checkpoint/project.js";
import { fields, git } from "../git/git.js";
import { readWorkTree } from "../git/work-tree.js";
import { commandResultsOf } from "../session/command-results.js";
import { checkFailed } from "../session/run-prompt.js";
import { merge, type SessionSummary } from "../session/summary.js";
import { maskSecrets } from "../validator/checkpoint/secrets.js";
import type { Agent } from "./agents.js";
import { type Attention, attentionFor, type Observations, type Snapshot, TEST_FILE } from "./attention.js";
import type { RunCheckpoint } from "./checkpoint.js";
import { runChild, type Supervision } from "./child.js";
import { makeLogFolder } from "./log.js";
import type { RunIo } from "./loop.js";
import type { CheckpointState, SessionReport } from "./machine.js";
import { putBack } from "./put-back.js";
import { updateRecord } from "./record.js";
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
}

const MAX_COMMITS = 500;

export class Runner implements RunIo {
  readonly logs = makeLogFolder();
  /** Only the files that changed during a session count as its work. The output file of `nohup` does not. */
  private readonly touched = new Set<string>();
  private readonly summaries: SessionSummary[] = [];
  private readonly branches: Observations["branches"] = [];
  private before?: Snapshot;
  private lastCheck: Observations["until"];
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
    const unjudged = checkpoint.record.session && findSession(project, checkpoint.record.session);
    if (unjudged) this.summaries.push(unjudged.summary);
    this.before = await this.snapshot(start);
    this.branches.push(start.branch);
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
    for (const file of changedFiles(before, after)) this.touched.add(file);
    if (session) this.summaries.push(session.summary);
    this.branches.push(after.branch);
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
    this.lastCheck = { command: until };
    if (hasPassed) return { checkpoint: state, check: { hasPassed } };

    const failure = exit.isHung ? SILENT : `ended with ${exit.signal ?? `exit code ${exit.code}`}`;
    const printed = await Promise.all(
      [exit.output, exit.errors].map(async (text) => (await masked(text)).slice(-2000).trim()),
    );
    this.lastCheck.failure = failure;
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
    const end = await readWork(project, checkpoint.record.path);
    const range = start.head ? `${start.head}..HEAD` : "HEAD";
    const log = await git(project.root, ["log", `-n${MAX_COMMITS}`, "--format=%h %s", range, "--"]).catch(() => "");
    const summary = merge(this.summaries);
    const after = await this.snapshot(end);
    const attention = attentionFor({
      ...commandResultsOf(summary),
      violations: checkpoint.violations,
      until: this.lastCheck,
      before: this.before ?? after,
      after,
      branches: this.branches,
    });
    const messages = await maskedLines(attention.map(({ message }) => message));
    const lastMessage = summary.notes.at(-1)?.text;
    return {
      attention: attention.map(({ kind }, index) => ({ kind, message: messages[index] ?? "" })),
      unchecked: await checkpoint.guard.uncheckedPatterns(after.checkpoint),
      refused: await maskedLines([...new Set(summary.refused.map(({ command }) => command))]),
      commits: fields(await masked(log), "\n"),
      changed: changedFiles(start, end).filter((file) => this.touched.has(file)),
      lastMessage: lastMessage && (await masked(lastMessage)),
      logs: this.logs,
    };
  }

  private async snapshot({ files }: WorkState): Promise<Snapshot> {
    const { project, checkpoint } = this.options;
    const linesIn = (path: string): number => readText(project.root, path, 8192).text?.match(/^.*\S/gm)?.length ?? 0;
    const tests = [...files.keys()].filter((path) => TEST_FILE.test(path));
    return { checkpoint: await checkpoint.read(), testLines: new Map(tests.map((path) => [path, linesIn(path)])) };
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

async function masked(text: string): Promise<string> {
  return (await maskSecrets(text)).masked;
}

async function maskedLines(texts: string[]): Promise<string[]> {
  return Promise.all(texts.map(async (text) => oneLine(await masked(text), 500)));
}
