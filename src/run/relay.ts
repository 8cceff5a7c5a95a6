// The real world of a `run`: its agents, its check, its clock, and what they did to the work tree.

import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { changedFiles, readWork, type Work } from "../checkpoint/progress.js";
import type { Project } from "../checkpoint/project.js";
import { fields, git } from "../git/git.js";
import { readWorkTree } from "../git/work-tree.js";
import { checkFailed } from "../session/relay-prompt.js";
import { maskSecrets } from "../validator/checkpoint/secrets.js";
import type { Agent } from "./agents.js";
import { runChild, type Supervision } from "./child.js";
import { makeLogFolder } from "./log.js";
import type { World } from "./loop.js";
import type { SessionReport } from "./machine.js";
import { putBack } from "./put-back.js";
import { runSession, SILENT } from "./session.js";
import type { Task } from "./task.js";

export interface Watcher {
  note(text: string): void;
  /** What is under way, since when, and its last action, which is not masked. */
  now(what: string, since: number, action?: string): void;
  sessionEnded(report: SessionReport): void;
  waiting(until: number): void;
}

interface Setting extends Pick<Supervision, "idleMs" | "onStart"> {
  project: Project;
  task: Task;
  agents: Agent[];
  watcher: Watcher;
  stop: AbortSignal;
  deadline: number;
  /** The work as `run` found it. */
  start: Work;
}

/** What came of the night. */
export interface Outcome {
  commits: string[];
  changed: string[];
  lastMessage?: string;
  logs: string;
}

const MOST_COMMITS = 500;

export class Relay implements World {
  readonly logs = makeLogFolder();
  /** Only what changed during a session is the night's work: the output of `nohup` is not. */
  private readonly touched = new Set<string>();
  private lastMessage?: string;
  private hasRunSession = false;
  private checks = 0;

  constructor(private readonly setting: Setting) {}

  now = Date.now;
  isInterrupted = (): boolean => this.setting.stop.aborted;
  setStatus: World["setStatus"] = (status) => this.setting.task.setStatus(status);
  report: World["report"] = (report) => this.setting.watcher.sessionEnded(report);

  async session(index: number, number: number): ReturnType<World["session"]> {
    const { project, task, agents, watcher } = this.setting;
    const [agent, began] = [agents[index] as Agent, Date.now()];
    const show = (action?: string): void => watcher.now(`Session ${number}, ${agent.host.name}`, began, action);
    show();
    this.hasRunSession = true;
    const prompt = await task.prompt();
    const before = await readWork(project, task.pin.path);
    task.keepCopy();
    const { end, session } = await runSession(project, agent, {
      ...this.supervision(`session-${number}-${agent.host.name}`),
      checkpoint: task.pin.path,
      prompt,
      onKnown: (started) => task.remember({ session: started }),
      onAction: show,
    });
    await this.putBack(before.head);
    const look = await task.settle(session);
    const after = await readWork(project, task.pin.path);
    for (const file of changedFiles(before, after)) this.touched.add(file);
    this.lastMessage = session?.summary.notes.at(-1)?.text ?? this.lastMessage;
    return { end, look, before: before.marks, after: after.marks };
  }

  async check(): ReturnType<World["check"]> {
    const { project, task, watcher } = this.setting;
    const { until = "" } = task.pin;
    watcher.now("--until", Date.now(), until);
    task.keepCopy();
    const { head } = await readWorkTree(project.root);
    const exit = await runChild([until], {
      ...this.supervision(`until-${++this.checks}`),
      cwd: project.cwd,
      shell: true,
    });
    await this.putBack(head);
    const look = await task.settle();
    if (exit.isCut) return { look, check: undefined };
    if (exit.code === 0 && !exit.isHung) return { look, check: { hasPassed: true } };

    const failure = exit.isHung ? SILENT : `ended with ${exit.signal ?? `exit code ${exit.code}`}`;
    const printed = await Promise.all(
      [exit.output, exit.errors].map(async (text) => (await masked(text)).slice(-2000).trim()),
    );
    task.failedCheck = [checkFailed(until, failure), ...printed];
    if (!this.hasRunSession) watcher.note(`--until was still owed, and ${failure}.`);
    return { look, check: { hasPassed: false, detail: exit.isHung ? `--until ${SILENT}` : undefined } };
  }

  async wait(until: number): Promise<void> {
    const { watcher, stop } = this.setting;
    watcher.waiting(until);
    // In short naps, because a timer stands still while the machine sleeps.
    while (Date.now() < until && !stop.aborted)
      await setTimeout(Math.min(until - Date.now(), 60_000), null, { signal: stop }).catch(() => {});
  }

  async outcome(): Promise<Outcome> {
    const { project, task, start } = this.setting;
    const end = await readWork(project, task.pin.path);
    const range = start.head ? `${start.head}..HEAD` : "HEAD";
    const log = await git(project.root, ["log", `-n${MOST_COMMITS}`, "--format=%h %s", range, "--"]).catch(() => "");
    return {
      commits: fields(await masked(log), "\n"),
      changed: changedFiles(start, end).filter((file) => this.touched.has(file)),
      lastMessage: this.lastMessage && (await masked(this.lastMessage)),
      logs: this.logs,
    };
  }

  private supervision(name: string): Supervision {
    const { idleMs, onStart, deadline } = this.setting;
    const mustEnd = (): boolean => this.isInterrupted() || Date.now() >= deadline;
    return { log: join(this.logs, `${name}.log`), idleMs, onStart, mustEnd };
  }

  private async putBack(head: string | undefined): Promise<void> {
    const { project, task, watcher } = this.setting;
    const { path, copy } = task.pin;
    if (copy && (await putBack(project.root, path, copy, head)))
      watcher.note(`${path} or its lock was removed or set back, and has been put back.`);
  }
}

async function masked(text: string): Promise<string> {
  return (await maskSecrets(text)).masked;
}
