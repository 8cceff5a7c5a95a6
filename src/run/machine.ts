// Every decision of `run`, as pure functions: `decide` says what to do next, and `advance` takes in what came of it.
//
//   session ─ the model closes ─▶ reopen ─▶ check ─ it passes ─▶ close ─▶ report ─▶ stop
//      ▲                             └─ errors, open items, a failed check ─▶ report ─┐
//      └────────────────────── wait, if no agent is free ◀────────────────────────────┘

import { count } from "../base/text.js";
import type { Obstacle } from "../hosts/launch.js";
import type { Status } from "../validator/checkpoint/model.js";

/** The pinned checkpoint, as it was last seen. */
export interface Look {
  /** Absent until it is written. */
  status?: Status;
  hasErrors: boolean;
  hasOpenItems: boolean;
  /** What it asks of the user. */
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

export type Standing = "has-errors" | "not-written" | "still-open" | "until-owed" | "until-failed" | Status;

export interface SessionReport extends Omit<SessionEnd, "how" | "resetsAt"> {
  number: number;
  agent: string;
  seconds: number;
  ending: SessionEnd["how"];
  progress: boolean;
  checkpoint: Standing;
}

export interface Rules {
  maxSessions: number;
  /** When --max-time is up. */
  deadline: number;
  maxCost: number;
  waits: boolean;
  hasCheck: boolean;
}

interface AgentState {
  name: string;
  /** Infinite when it cannot be used at all. */
  freeAt: number;
  /** How many times it has crashed, and been turned away, since it last had something to show. */
  crashes: number;
  refusals: number;
}

export interface Night extends Rules {
  agents: AgentState[];
  turn: number;
  look: Look;
  /** The model's last word was that the task is finished. The file says so only once that is earned. */
  isClaimed: boolean;
  /** How --until has answered that claim. */
  check?: { hasPassed: boolean; detail?: string };
  /** The questions that were there at the start, and the marks of all the work that has been seen. */
  asked: string[];
  seen: string[];
  stalls: number;
  sessions: SessionReport[];
  /** The last session, until its close has been judged. */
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

export type Step =
  | { do: "session"; agent: number }
  | { do: "reopen" | "check" | "close" }
  | { do: "report"; report: SessionReport }
  | { do: "wait"; until: number }
  | ({ do: "stop" } & Stopped);

/** `before` and `after` are the marks of the work on each side of a session. */
export type SessionEnded = {
  agent: number;
  began: number;
  end: SessionEnd;
  look: Look;
  before: string[];
  after: string[];
};

export type Event =
  | ({ type: "sessionEnded" } & SessionEnded)
  | { type: "checked"; look: Look; check: Night["check"] }
  | { type: "statusSet"; status: Status }
  | { type: "reported"; report: SessionReport };

const MINUTE = 60_000;
const MOST_STALLS = 2;
const MOST_QUICK_RETRIES = 3;

export function begin(rules: Rules, names: string[], look: Look): Night {
  const agents = names.map((name) => ({ name, freeAt: 0, crashes: 0, refusals: 0 }));
  const isClaimed = look.status === "done";
  return { ...rules, agents, turn: 0, look, isClaimed, asked: look.questions, seen: [], stalls: 0, sessions: [] };
}

function standingOf({ look, isClaimed, hasCheck, check }: Night): Standing {
  if (!look.status) return "not-written";
  if (look.status === "abandoned") return "abandoned";
  if (look.hasErrors) return "has-errors";
  if (!isClaimed) return "active";
  if (look.hasOpenItems) return "still-open";
  if (!hasCheck || check?.hasPassed) return "done";
  return check ? "until-failed" : "until-owed";
}

export function decide(night: Night, now: number, isInterrupted: boolean): Step {
  const { agents, turn, deadline, unreported } = night;
  const standing = standingOf(night);
  // Wherever `run` is cut short after this, it leaves no checkpoint closed that has not earned it.
  if (night.look.status === "done" && standing !== "done") return { do: "reopen" };
  if (night.look.status !== "done" && standing === "done") return { do: "close" };
  if (standing === "until-owed" && !isInterrupted && now < deadline) return { do: "check" };
  const detail = unreported?.detail ?? night.check?.detail;
  if (unreported) return { do: "report", report: { ...unreported, detail, checkpoint: standing } };

  const stopped = stopByTask(night, standing) ?? stopByCaps(night, now, isInterrupted);
  if (stopped) return { do: "stop", ...stopped };
  const inTurn = agents.map((_, index) => (turn + index) % agents.length);
  const agent = inTurn.find((index) => (agents[index] as AgentState).freeAt <= now);
  if (agent !== undefined) return { do: "session", agent };
  const until = Math.min(...agents.map(({ freeAt }) => freeAt));
  return night.waits && until < deadline ? { do: "wait", until } : { do: "stop", ...stopByAgents(night, until) };
}

function stopByTask({ look, isClaimed, asked, stalls, sessions }: Night, standing: Standing): Stopped | undefined {
  if (standing === "done")
    return { stop: "done", reason: `it is closed as done, after ${count(sessions.length, "session")}` };
  if (standing === "abandoned") return { stop: "abandoned", reason: "the model closed it as abandoned" };
  const question = look.questions.find((each) => (isClaimed && sessions.length > 0) || !asked.includes(each));
  if (question) return { stop: "needs-user", reason: `the model is blocked. ${question}` };
  if (stalls < MOST_STALLS) return undefined;
  const { agent, obstacle } = sessions.slice(-MOST_STALLS).findLast((each) => each.obstacle) ?? {};
  if (!obstacle) return { stop: "no-progress", reason: "two sessions in a row made no progress" };
  return { stop: "no-progress", reason: `${agent} cannot work, because ${obstacle.cause}`, remedy: obstacle.remedy };
}

function stopByCaps(night: Night, now: number, isInterrupted: boolean): Stopped | undefined {
  // An agent that was turned away at the door has not used up a session.
  const used = night.sessions.filter(({ progress, ending }) => progress || !/limit|outage|login/.test(ending)).length;
  if (isInterrupted) return { stop: "interrupted", reason: "it was interrupted" };
  if (now >= night.deadline) return { stop: "max-time", reason: "it reached --max-time" };
  if (totalOf(night, "costUsd") >= night.maxCost)
    return { stop: "max-cost", reason: `it reached --max-cost ($${night.maxCost})` };
  if (used >= night.maxSessions) return { stop: "max-sessions", reason: `it reached --max-sessions (${used})` };
  return undefined;
}

function stopByAgents({ sessions, waits }: Night, freeAt: number): Stopped {
  const { agent, detail, obstacle } = sessions.at(-1) ?? {};
  if (freeAt === Infinity)
    return { stop: "no-agent", reason: `no agent can go on (${agent}: ${detail})`, remedy: obstacle?.remedy };
  if (waits) return { stop: "max-time", reason: "no agent will be free within --max-time" };
  const cause = sessions.some(({ ending }) => ending === "outage") ? "unavailable" : "at its usage limit";
  return { stop: "limited", reason: `every agent is ${cause}; --wait would sleep until one is free` };
}

export function totalOf({ sessions }: Night, field: "costUsd" | "tokens"): number {
  return sessions.reduce((total, session) => total + (session[field] ?? 0), 0);
}

export function advance(night: Night, event: Event, now: number): Night {
  switch (event.type) {
    case "sessionEnded":
      return afterSession(night, event, now);
    case "checked":
      return { ...night, look: event.look, check: event.check };
    case "statusSet":
      return { ...night, look: { ...night.look, status: event.status } };
    case "reported":
      return { ...night, sessions: [...night.sessions, event.report], unreported: undefined };
  }
}

function afterSession(night: Night, { agent, began, end, look, before, after }: SessionEnded, now: number): Night {
  const { how: ending, resetsAt: _, ...facts } = end;
  const state = night.agents[agent] as AgentState;
  // What changed between two sessions, such as a file that --until writes, is not the model's doing.
  const known = new Set([...night.seen, ...before]);
  const progress = after.some((mark) => !known.has(mark));
  const [number, seconds] = [night.sessions.length + 1, Math.round((now - began) / 1000)];
  return {
    ...night,
    agents: night.agents.with(agent, scheduleRetry(state, end, progress, now)),
    turn: ending === "finished" ? agent : agent + 1,
    look,
    isClaimed: look.status === "done",
    check: undefined,
    seen: [...new Set([...known, ...after])],
    stalls: progress ? 0 : night.stalls + Number(ending === "finished"),
    unreported: { number, agent: state.name, seconds, ending, ...facts, progress },
  };
}

/** An outage, or a limit that names no time, is retried after 5, 10, 20, then 30 minutes. */
function scheduleRetry(
  state: AgentState,
  { how, resetsAt = 0 }: SessionEnd,
  progress: boolean,
  now: number,
): AgentState {
  const agent = progress || how === "finished" ? { ...state, crashes: 0, refusals: 0 } : state;
  if (how === "limit" || how === "outage") {
    const refusals = agent.refusals + 1;
    const retryAt = now + Math.min(30, 5 * 2 ** agent.refusals) * MINUTE;
    // One that keeps saying "in a second" is not asked every second all night.
    const isBelieved = resetsAt > (refusals > MOST_QUICK_RETRIES ? now + MINUTE : now);
    return { ...agent, refusals, freeAt: isBelieved ? resetsAt : retryAt };
  }
  const crashes = agent.crashes + Number(how === "crash" && !progress);
  const isUseless = how === "login" || (how === "budget" && !progress) || crashes >= MOST_STALLS;
  return { ...agent, crashes, freeAt: isUseless ? Infinity : 0 };
}
