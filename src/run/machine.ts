// Every decision of `run`, as pure functions: `decide` chooses the next action, and `afterSession` applies a session's result.
//
//   session ─ the model closes the checkpoint ─▶ check ─ it passes ─▶ report ─▶ stop
//      ▲          └─ errors, violations, open items or a failed check ─▶ report ─┐
//      └──────────────────── wait, if no agent is free ◀─────────────────────────┘

import { count } from "../base/text.js";
import type { Obstacle } from "../hosts/launch.js";
import type { Status } from "../validator/checkpoint/model.js";

export interface CheckpointState {
  /** The status that the model gave it. Absent until the checkpoint is written. */
  status?: Status;
  hasErrors: boolean;
  hasViolations: boolean;
  hasOpenItems: boolean;
  /** The questions for the user. */
  questions: string[];
}

export interface SessionEnd {
  how: "finished" | "limit" | "outage" | "budget" | "crash" | "login" | "interrupted";
  detail?: string;
  resetsAt?: number;
  obstacle?: Obstacle;
  costUsd?: number;
  tokens?: number;
  log?: string;
}

export type Standing =
  "has-errors" | "rule-broken" | "not-written" | "still-open" | "until-owed" | "until-failed" | Status;

export interface SessionReport extends Omit<SessionEnd, "how" | "resetsAt"> {
  number: number;
  agent: string;
  seconds: number;
  ending: SessionEnd["how"];
  progress: boolean;
  checkpoint: Standing;
}

export interface Limits {
  maxSessions: number;
  /** When --max-time is up. */
  deadline: number;
  maxCost: number;
  waits: boolean;
  hasUntilCommand: boolean;
}

interface AgentState {
  name: string;
  /** Infinite when it cannot be used at all. */
  freeAt: number;
  /** How many times it has crashed, and hit a usage limit or an outage, since it last made progress. */
  crashes: number;
  limitsAndOutages: number;
}

export interface RunState extends Limits {
  agents: AgentState[];
  turn: number;
  checkpoint: CheckpointState;
  /** The result of --until since the model last closed the checkpoint. */
  check?: { hasPassed: boolean; detail?: string };
  /** The questions that the checkpoint held at the start. */
  oldQuestions: string[];
  /** The digests of all the work that has been seen, and how many sessions in a row have added none. */
  seen: string[];
  stalls: number;
  sessions: SessionReport[];
  /** The last session, whose report is held back until the `--until` command has run. */
  unreported?: Omit<SessionReport, "checkpoint">;
}

export type Stop = "done" | "abandoned" | "no-progress" | "needs-user" | "limited" | "no-agent" | "interrupted" | Cap;
type Cap = "max-sessions" | "max-time" | "max-cost";

export interface Stopped {
  stop: Stop;
  reason: string;
  /** What the user can do about an agent's own set-up. */
  remedy?: string;
}

export type Action =
  | { do: "session"; agent: number }
  | { do: "check" }
  | { do: "report"; report: SessionReport }
  | { do: "wait"; until: number }
  | ({ do: "stop" } & Stopped);

/** `before` and `after` are the digests of the work before and after the session. */
export type SessionResult = {
  agent: number;
  began: number;
  end: SessionEnd;
  checkpoint: CheckpointState;
  before: string[];
  after: string[];
};

const MINUTE = 60_000;
const MAX_STALLS = 2;
const MAX_CRASHES = 2;
const MAX_QUICK_RETRIES = 3;

export function initialState(limits: Limits, names: string[], checkpoint: CheckpointState): RunState {
  const agents = names.map((name) => ({ name, freeAt: 0, crashes: 0, limitsAndOutages: 0 }));
  const { questions: oldQuestions } = checkpoint;
  return { ...limits, agents, turn: 0, checkpoint, oldQuestions, seen: [], stalls: 0, sessions: [] };
}

function standingOf({ checkpoint, hasUntilCommand, check }: RunState): Standing {
  if (!checkpoint.status) return "not-written";
  if (checkpoint.status === "abandoned") return "abandoned";
  if (checkpoint.hasErrors) return "has-errors";
  if (check && !check.hasPassed) return "until-failed";
  if (checkpoint.hasViolations) return "rule-broken";
  if (checkpoint.status === "active") return "active";
  if (checkpoint.hasOpenItems) return "still-open";
  return hasUntilCommand && !check ? "until-owed" : "done";
}

export function decide(state: RunState, now: number, isInterrupted: boolean): Action {
  const { agents, turn, deadline, unreported } = state;
  const standing = standingOf(state);
  if (standing === "until-owed" && !isInterrupted && now < deadline) return { do: "check" };
  const detail = unreported?.detail ?? state.check?.detail;
  if (unreported) return { do: "report", report: { ...unreported, detail, checkpoint: standing } };

  const stopped = stopByTask(state, standing) ?? stopByCaps(state, now, isInterrupted);
  if (stopped) return { do: "stop", ...stopped };
  const inTurn = agents.map((_, index) => (turn + index) % agents.length);
  const agent = inTurn.find((index) => (agents[index] as AgentState).freeAt <= now);
  if (agent !== undefined) return { do: "session", agent };
  const until = Math.min(...agents.map(({ freeAt }) => freeAt));
  return state.waits && until < deadline ? { do: "wait", until } : { do: "stop", ...stopByAgents(state, until) };
}

function stopByTask({ checkpoint, oldQuestions, stalls, sessions }: RunState, standing: Standing): Stopped | undefined {
  if (standing === "done")
    return { stop: "done", reason: `it is closed as done, after ${count(sessions.length, "session")}` };
  if (standing === "abandoned") return { stop: "abandoned", reason: "the model closed it as abandoned" };
  const hasClosed = checkpoint.status === "done" && sessions.length > 0;
  const question = checkpoint.questions.find((each) => hasClosed || !oldQuestions.includes(each));
  if (question) return { stop: "needs-user", reason: `the model is blocked. ${question}` };
  if (stalls < MAX_STALLS) return undefined;
  const { agent, obstacle } = sessions.slice(-MAX_STALLS).findLast((each) => each.obstacle) ?? {};
  if (!obstacle) return { stop: "no-progress", reason: "two sessions in a row made no progress" };
  return { stop: "no-progress", reason: `${agent} cannot work, because ${obstacle.cause}`, remedy: obstacle.remedy };
}

function stopByCaps(state: RunState, now: number, isInterrupted: boolean): Stopped | undefined {
  // A session that hit a usage limit or an outage before it made progress does not count.
  const used = state.sessions.filter(({ progress, ending }) => progress || !/limit|outage|login/.test(ending)).length;
  if (isInterrupted) return { stop: "interrupted", reason: "it was interrupted" };
  if (now >= state.deadline) return { stop: "max-time", reason: "it reached --max-time" };
  if (totalOf(state, "costUsd") >= state.maxCost)
    return { stop: "max-cost", reason: `it reached --max-cost ($${state.maxCost})` };
  if (used >= state.maxSessions) return { stop: "max-sessions", reason: `it reached --max-sessions (${used})` };
  return undefined;
}

function stopByAgents({ sessions, waits }: RunState, freeAt: number): Stopped {
  const { agent, detail, obstacle } = sessions.at(-1) ?? {};
  if (freeAt === Infinity)
    return { stop: "no-agent", reason: `no agent can continue (${agent}: ${detail})`, remedy: obstacle?.remedy };
  if (waits) return { stop: "max-time", reason: "no agent will be free within --max-time" };
  const cause = sessions.some(({ ending }) => ending === "outage") ? "unavailable" : "at its usage limit";
  return { stop: "limited", reason: `every agent is ${cause}; --wait would sleep until one is free` };
}

export function totalOf({ sessions }: RunState, field: "costUsd" | "tokens"): number {
  return sessions.reduce((total, session) => total + (session[field] ?? 0), 0);
}

export function afterSession(state: RunState, result: SessionResult, now: number): RunState {
  const { agent, began, end, checkpoint, before, after } = result;
  const { how: ending, resetsAt: _, ...facts } = end;
  const agentState = state.agents[agent] as AgentState;
  // What changed between two sessions, such as a file that --until writes, is not the model's doing.
  const known = new Set([...state.seen, ...before]);
  const progress = after.some((mark) => !known.has(mark));
  const [number, seconds] = [state.sessions.length + 1, Math.round((now - began) / 1000)];
  return {
    ...state,
    agents: state.agents.with(agent, scheduleRetry(agentState, end, progress, now)),
    turn: ending === "finished" ? agent : agent + 1,
    checkpoint,
    check: undefined,
    seen: [...new Set([...known, ...after])],
    stalls: progress ? 0 : state.stalls + Number(ending === "finished"),
    unreported: { number, agent: agentState.name, seconds, ending, ...facts, progress },
  };
}

/** An outage, or a limit that names no time, is retried after 5, 10, 20, then 30 minutes. */
function scheduleRetry(
  state: AgentState,
  { how, resetsAt = 0 }: SessionEnd,
  progress: boolean,
  now: number,
): AgentState {
  const agent = progress || how === "finished" ? { ...state, crashes: 0, limitsAndOutages: 0 } : state;
  if (how === "limit" || how === "outage") {
    const limitsAndOutages = agent.limitsAndOutages + 1;
    const retryAt = now + Math.min(30, 5 * 2 ** agent.limitsAndOutages) * MINUTE;
    // An agent that keeps saying "try again in a second" must not be started every second for hours.
    const isBelieved = resetsAt > (limitsAndOutages > MAX_QUICK_RETRIES ? now + MINUTE : now);
    return { ...agent, limitsAndOutages, freeAt: isBelieved ? resetsAt : retryAt };
  }
  const crashes = agent.crashes + Number(how === "crash" && !progress);
  const isUseless = how === "login" || (how === "budget" && !progress) || crashes >= MAX_CRASHES;
  return { ...agent, crashes, freeAt: isUseless ? Infinity : 0 };
}
