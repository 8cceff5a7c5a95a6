// Works on one task in fresh headless sessions, until the model closes it and `run` accepts the close.

import { Refusal } from "../base/errors.js";
import { readWork } from "../checkpoint/progress.js";
import type { Project } from "../checkpoint/project.js";
import { firstStepOf } from "../validator/checkpoint/model.js";
import { patternProblem } from "../validator/checkpoint/protected.js";
import { parseAgent } from "./agents.js";
import { RunCheckpoint } from "./checkpoint.js";
import { chooseTask } from "./choose-task.js";
import { holdExclusive } from "./exclusive.js";
import { withOwnersSettings } from "./guard.js";
import { runLoop } from "./loop.js";
import { initialState, type SessionReport, type Stop, totalOf } from "./machine.js";
import { type RunRecord, removeRecord } from "./record.js";
import { type Outcome, Runner, type Watcher } from "./runner.js";

export interface RunRequest {
  checkpoint?: string;
  agent: string[];
  goal?: string;
  /** If absent, these two are kept from the task's last run. An empty string clears them. */
  until?: string;
  protect?: string[];
  maxSessions: number;
  /** In milliseconds. */
  maxTime?: number;
  idleTimeout: number;
  /** In dollars. */
  maxCost?: number;
  wait?: boolean;
}

export interface RunResult extends Outcome {
  ok: boolean;
  checkpoint: string;
  stop: Stop;
  reason: string;
  /** What to do now. */
  advice?: string;
  /** The checkpoint's first step. */
  next?: string;
  seconds: number;
  costUsd?: number;
  tokens?: number;
  sessions: SessionReport[];
}

export interface RunWatcher extends Watcher {
  starting(record: RunRecord, title: string | undefined, logs: string, warnings: string[]): Promise<void>;
}

const AGAIN = "To go on, give the same command again.";
const SETTINGS_IGNORED = "A session changed .handoff.json. The earlier settings apply until you edit that file.";
const ADVICE: Partial<Record<Stop, string>> = {
  abandoned: "The checkpoint says why. To continue the task, set `status: active` in it.",
  "needs-user": `Answer in the checkpoint, and take the item out of Blocked. ${AGAIN}`,
  "no-progress": `Read the last session's log, and correct the first step if it is impossible. ${AGAIN}`,
  "no-agent": `Fix that, or name another agent. ${AGAIN}`,
};

export async function runTask(
  found: Project,
  request: RunRequest,
  watcher: RunWatcher,
  stop: AbortSignal,
): Promise<RunResult> {
  const began = Date.now();
  const { maxSessions, maxTime = Infinity, maxCost = Infinity, idleTimeout: idleMs, wait: waits = false } = request;
  const agents = request.agent.map((line) => parseAgent(line, maxCost < Infinity));
  const record = await chooseTask(found, request.checkpoint, request.goal);
  applyFlags(record, request, found.cwd);
  const project = withOwnersSettings(found, record);
  const { share: onStart, release } = await holdExclusive(record);
  try {
    const checkpoint = new RunCheckpoint(project, record);
    const [start, deadline] = [await readWork(project, record.path), began + maxTime];
    const runner = new Runner({ project, checkpoint, agents, watcher, stop, start, deadline, idleMs, onStart });
    const opened = await runner.open();
    const notCopied = record.unreported?.notCopied;
    const parsed = await checkpoint.read();
    await watcher.starting(record, parsed.title?.text, runner.logs, [
      ...agents.flatMap(({ warnings }) => warnings),
      ...(record.isSettingsChanged ? [SETTINGS_IGNORED] : []),
      ...(await checkpoint.guard.uncheckedPatterns(parsed)),
      ...(notCopied ? [notCopied] : []),
    ]);

    const limits = { maxSessions, deadline, maxCost, waits, hasUntilCommand: Boolean(record.until) };
    const names = agents.map(({ host }) => host.name);
    const { state, remedy, ...stopped } = await runLoop(initialState(limits, names, opened), runner);
    const outcome = await runner.outcome();
    record.unreported = undefined;
    const ok = stopped.stop === "done";
    if (ok) {
      await checkpoint.setStatus("done");
      removeRecord(record);
    } else checkpoint.keepCopy();
    return {
      ok,
      checkpoint: record.path,
      ...stopped,
      advice: ok ? undefined : remedy ? `To go on, ${remedy}.` : (ADVICE[stopped.stop] ?? AGAIN),
      next: firstStepOf(await checkpoint.read())?.text,
      seconds: Math.round((Date.now() - began) / 1000),
      costUsd: totalOf(state, "costUsd") || undefined,
      tokens: totalOf(state, "tokens") || undefined,
      ...outcome,
      sessions: state.sessions,
    };
  } finally {
    release();
  }
}

function applyFlags(record: RunRecord, { until, protect }: RunRequest, cwd: string): void {
  if (until !== undefined) Object.assign(record, { until: until.trim() || undefined, untilFolder: cwd });
  if (protect) record.protect = protect.filter((pattern) => pattern.trim());
  for (const pattern of record.protect ?? []) {
    const problem = patternProblem(pattern);
    if (problem) throw new Refusal(`--protect "${pattern}" ${problem}.`);
  }
}
