// Carries one task through fresh headless sessions, until its close is earned.

import { readWork } from "../checkpoint/progress.js";
import type { Project } from "../checkpoint/project.js";
import { firstStepOf } from "../validator/checkpoint/model.js";
import { parseAgent } from "./agents.js";
import { holdExclusive } from "./exclusive.js";
import { carry } from "./loop.js";
import { begin, type SessionReport, type Stop, totalOf } from "./machine.js";
import { choosePin, type Pin } from "./pin.js";
import { type Outcome, Relay, type Watcher } from "./relay.js";
import { Task } from "./task.js";

export interface RunRequest {
  checkpoint?: string;
  agent: string[];
  goal?: string;
  until?: string;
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
  starting(pin: Pin, title: string | undefined, logs: string, warnings: string[]): Promise<void>;
}

const AGAIN = "To go on, give the same command again.";
const ADVICE: Partial<Record<Stop, string>> = {
  abandoned: "The checkpoint says why. To take it up again, set `status: active` in it.",
  "needs-user": `Answer in the checkpoint, and take the item out of Blocked. ${AGAIN}`,
  "no-progress": `Read the last session's log, and mend the first step if it cannot be taken. ${AGAIN}`,
  "no-agent": `Mend that, or name another agent. ${AGAIN}`,
};

export async function runRelay(
  project: Project,
  request: RunRequest,
  watcher: RunWatcher,
  stop: AbortSignal,
): Promise<RunResult> {
  const began = Date.now();
  const { maxSessions, maxTime = Infinity, maxCost = Infinity, idleTimeout: idleMs, wait: waits = false } = request;
  const agents = request.agent.map((line) => parseAgent(line, maxCost < Infinity));
  const pin = await choosePin(project, request.checkpoint, request.goal);
  // A check that is still owed is not lost by leaving the flag out.
  pin.until = request.until ?? (pin.isOwed || pin.session ? pin.until : undefined);
  const { share: onStart, release } = await holdExclusive(pin);
  try {
    const task = new Task(project, pin);
    const look = await task.takeUp();
    const [start, deadline] = [await readWork(project, pin.path), began + maxTime];
    const relay = new Relay({ project, task, agents, watcher, stop, start, deadline, idleMs, onStart });
    await watcher.starting(
      pin,
      (await task.read()).title?.text,
      relay.logs,
      agents.flatMap(({ warnings }) => warnings),
    );

    const rules = { maxSessions, deadline, maxCost, waits, hasCheck: Boolean(pin.until) };
    const names = agents.map(({ host }) => host.name);
    const { night, remedy, ...stopped } = await carry(begin(rules, names, look), relay);
    const ok = stopped.stop === "done";
    if (ok || stopped.stop === "abandoned") task.forget();
    else task.keepCopy();
    return {
      ok,
      checkpoint: pin.path,
      ...stopped,
      advice: ok ? undefined : remedy ? `To go on, ${remedy}.` : (ADVICE[stopped.stop] ?? AGAIN),
      next: firstStepOf(await task.read())?.text,
      seconds: Math.round((Date.now() - began) / 1000),
      costUsd: totalOf(night, "costUsd") || undefined,
      tokens: totalOf(night, "tokens") || undefined,
      ...(await relay.outcome()),
      sessions: night.sessions,
    };
  } finally {
    release();
  }
}
