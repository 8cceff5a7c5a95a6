// Carries out the machine's steps. The clock, the agents and the files are behind `World`, so a test can make them up.

import {
  advance,
  decide,
  type Event,
  type Look,
  type Night,
  type SessionEnded,
  type SessionReport,
  type Step,
  type Stopped,
} from "./machine.js";

export interface World {
  now(): number;
  isInterrupted(): boolean;
  session(agent: number, number: number): Promise<Omit<SessionEnded, "agent" | "began">>;
  /** Runs --until. There is no `check` if `run` cut it short. */
  check(): Promise<{ look: Look; check: Night["check"] }>;
  setStatus(status: "active" | "done"): Promise<void>;
  report(report: SessionReport): void;
  /** Returns early if `run` is interrupted. */
  wait(until: number): Promise<void>;
}

export async function carry(start: Night, world: World): Promise<Stopped & { night: Night }> {
  for (let night = start; ; ) {
    const step = decide(night, world.now(), world.isInterrupted());
    if (step.do === "stop") return { stop: step.stop, reason: step.reason, remedy: step.remedy, night };
    const event = await take(step, night, world);
    if (event) night = advance(night, event, world.now());
  }
}

async function take(step: Exclude<Step, Stopped>, night: Night, world: World): Promise<Event | undefined> {
  switch (step.do) {
    case "session": {
      const [{ agent }, began] = [step, world.now()];
      return { type: "sessionEnded", agent, began, ...(await world.session(agent, night.sessions.length + 1)) };
    }
    case "check":
      return { type: "checked", ...(await world.check()) };
    case "reopen":
    case "close": {
      const status = step.do === "close" ? "done" : "active";
      await world.setStatus(status);
      return { type: "statusSet", status };
    }
    case "report":
      world.report(step.report);
      return { type: "reported", report: step.report };
    case "wait":
      await world.wait(step.until);
      return undefined;
  }
}
