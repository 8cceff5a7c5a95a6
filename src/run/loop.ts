// Carries out the state machine's actions. The clock, the agents and the files are behind `RunIo`, so tests can fake them.

import {
  afterSession,
  decide,
  type RunState,
  type SessionReport,
  type SessionResult,
  type Stopped,
} from "./machine.js";

export interface RunIo {
  now(): number;
  isInterrupted(): boolean;
  session(agent: number, number: number): Promise<Omit<SessionResult, "agent" | "began">>;
  /** Runs --until. `check` is absent if that was ended early. */
  check(): Promise<Pick<RunState, "checkpoint" | "check">>;
  report(report: SessionReport): void;
  /** Returns early if `run` is interrupted. */
  wait(until: number): Promise<void>;
}

export async function runLoop(initial: RunState, io: RunIo): Promise<Stopped & { state: RunState }> {
  for (let state = initial; ; ) {
    const action = decide(state, io.now(), io.isInterrupted());
    switch (action.do) {
      case "stop":
        return { stop: action.stop, reason: action.reason, remedy: action.remedy, state };
      case "session": {
        const [{ agent }, began] = [action, io.now()];
        const result = await io.session(agent, state.sessions.length + 1);
        state = afterSession(state, { agent, began, ...result }, io.now());
        break;
      }
      case "check": {
        const { checkpoint, check } = await io.check();
        // The file was reopened before the check, but the model's close still stands.
        state = { ...state, checkpoint: { ...checkpoint, status: "done" }, check };
        break;
      }
      case "report":
        io.report(action.report);
        state = { ...state, sessions: [...state.sessions, action.report], unreported: undefined };
        break;
      case "wait":
        await io.wait(action.until);
    }
  }
}
