// A swap saves a checkpoint and continues the task in a fresh Pi session. This file makes every decision about a swap,
// as a pure function of a state and an event.
//
//   idle ─ asked, or the context fills ─▶ writing ─ saved ─▶ saved ─ the run settles ─▶ swapping
//                                            ▲─── more work ───┘ └─ `ask` ─▶ ready ─ Enter ─▶┘ (a veto goes back)
//
// Any of these phases can end in `dismissed` or `failed`. The threshold starts no new swap until the phase is idle again.

import { type Chain, extend, NO_CHAIN } from "../../session/chain.js";

export interface Attempt {
  id: string;
  origin: "threshold" | "request";
  goal?: string;
  checkpoint?: string;
  /** Set by the extension that asked for the swap, and returned with the outcome. */
  requestId?: string;
  refreshes?: number;
  /** The chain, including this swap. */
  chain?: Chain;
}

type Idle = { phase: "idle" };
type Writing = { phase: "writing"; attempt: Attempt; deadline: number; turns: number; failures: number };
type Saved = { phase: "saved"; attempt: Attempt; isStale: boolean };
type Ready = { phase: "ready" | "swapping"; attempt: Attempt };
type Ended = {
  phase: "dismissed" | "failed";
  attempt: Attempt;
  reason: string;
  wasCompacted?: true;
  refusesTool?: true;
};

type Phase = Idle | Writing | Saved | Ready | Ended;

/** `chain` counts the swaps that led to this session. A message from the user resets it. */
export type State = Phase & { chain?: Chain };

export type SwapEvent =
  | { type: "asked"; goal?: string; requestId?: string }
  | { type: "arrived"; chain: Chain }
  | { type: "turnEnded"; isGoingOn: boolean; beganFull?: boolean }
  | { type: "compacting"; isGoingOn: boolean }
  | { type: "compacted" }
  | { type: "saved"; checkpoint: string; progress: string; goal?: string }
  | { type: "saveFailed"; reason: string }
  | { type: "worked" }
  | { type: "userSpoke" }
  | { type: "settled"; aborted: boolean }
  | { type: "confirmed"; checkpoint?: string }
  | { type: "vetoed" }
  | { type: "restored"; isPending: boolean }
  | { type: "cancelled" }
  | { type: "gaveUp"; reason: string };

/** The facts and settings at the moment of an event. */
export interface Situation {
  now: number;
  /** The id to use if a new attempt begins. */
  newId: string;
  isOverThreshold: boolean;
  /** The settings and Pi's mode allow an automatic handoff. */
  isAutomatic: boolean;
  /** `continue` is `ask`. */
  asks: boolean;
  timeoutMs: number;
  maxChain: number;
}

export type Effect =
  | { do: "prompt"; isRefresh: boolean }
  | { do: "record" | "cancelCompaction" | "offer" | "dispatch" | "suggest" }
  | { do: "end"; status: "cancelled" | "failed"; reason: string };

type Transition = [Phase, ...Effect[]];

const MAX_TURNS = 15;
const MAX_FAILURES = 2;
const MAX_REFRESHES = 2;
const STALE = "work went on after the checkpoint was saved";

export function step(state: State, event: SwapEvent, situation: Situation): [State, ...Effect[]] {
  const chain = event.type === "arrived" ? event.chain : event.type === "userSpoke" ? undefined : state.chain;
  const [phase, ...effects] = advance(state, event, situation);
  return [{ ...phase, chain }, ...effects];
}

function advance(state: State, event: SwapEvent, situation: Situation): Transition {
  if (isUnderWay(state)) {
    if (event.type === "gaveUp") return fail(state.attempt, event.reason);
    if (event.type === "cancelled") return dismiss(state.attempt, "it was cancelled", state.phase === "writing");
    if (event.type === "settled" && event.aborted && state.phase !== "ready")
      return dismiss(state.attempt, "the run was aborted");
  }
  if (event.type === "saved") {
    // A model that saves late is still responding to the threshold, so the `ask` setting still applies.
    const attempt: Attempt =
      state.phase === "idle" || state.phase === "dismissed"
        ? { id: situation.newId, origin: "request" }
        : state.attempt;
    const saved = { ...attempt, checkpoint: event.checkpoint, goal: event.goal ?? attempt.goal };
    const chain = extend(state.chain ?? NO_CHAIN, event.progress, situation.maxChain);
    if (typeof chain === "string") return fail(saved, chain);
    const next: Saved = { phase: "saved", attempt: { ...saved, chain }, isStale: false };
    return needsConsent(attempt, situation) ? [next] : [next, { do: "record" }];
  }
  if (event.type === "confirmed") {
    const { checkpoint } = event;
    if (isUnderWay(state) && state.phase !== "writing" && !checkpoint)
      return [{ phase: "swapping", attempt: state.attempt }];
    return [{ phase: "swapping", attempt: { id: situation.newId, origin: "request", checkpoint } }];
  }

  switch (state.phase) {
    case "writing":
      return whileWriting(state, event, situation);
    case "saved":
      return whileSaved(state, event, situation);
    case "ready":
    case "swapping":
      return whileReady(state, event, situation);
    default:
      return atRest(state, event, situation);
  }
}

export function isUnderWay(state: State): state is Writing | Saved | Ready {
  return ["writing", "saved", "ready", "swapping"].includes(state.phase);
}

/** True if a new request must wait. If a handoff is `ready`, a new request starts its swap instead. */
export function isBusy(state: State): boolean {
  return isUnderWay(state) && state.phase !== "ready";
}

/** Whether a saved attempt waits for the user's Enter. */
export function needsConsent({ origin }: Attempt, { asks }: Pick<Situation, "asks">): boolean {
  return origin === "threshold" && asks;
}

function atRest(state: Idle | Ended, event: SwapEvent, situation: Situation): Transition {
  const { newId: id, isOverThreshold, isAutomatic } = situation;
  if (event.type === "asked")
    return write({ id, origin: "request", goal: event.goal, requestId: event.requestId }, situation);

  if (state.phase === "idle") {
    if (event.type === "turnEnded" && event.beganFull && isAutomatic)
      return fail({ id, origin: "threshold" }, "this session began above the threshold, so another would too");
    if (event.type === "gaveUp") return fail({ id, origin: "threshold" }, event.reason);
    if (event.type === "settled" && isOverThreshold && !event.aborted) return [state, { do: "suggest" }];
    const isFilling = event.type === "compacting" || (event.type === "turnEnded" && isOverThreshold);
    if (!isFilling || !event.isGoingOn || !isAutomatic) return [state];
    const writing = write({ id, origin: "threshold" }, situation);
    return event.type === "compacting" ? [...writing, { do: "cancelCompaction" }] : writing;
  }

  if (event.type === "compacted") return [{ ...state, wasCompacted: true }];
  if (event.type === "settled") return [{ ...state, refusesTool: undefined }];
  // After an attempt at the threshold, wait for a compaction. Otherwise the attempt would be repeated immediately.
  const hasRoom = !isOverThreshold && (state.wasCompacted || state.attempt.origin !== "threshold");
  return event.type === "turnEnded" && hasRoom && !state.refusesTool ? [{ phase: "idle" }] : [state];
}

function whileWriting(state: Writing, event: SwapEvent, { now }: Situation): Transition {
  const { attempt, deadline, turns, failures } = state;
  switch (event.type) {
    case "compacting":
      return now > deadline ? fail(attempt, "the checkpoint timed out") : [state, { do: "cancelCompaction" }];
    case "turnEnded":
      if (now > deadline) return fail(attempt, "the checkpoint timed out");
      return turns < MAX_TURNS
        ? [{ ...state, turns: turns + 1 }]
        : fail(attempt, `no checkpoint was saved in ${MAX_TURNS} turns`);
    case "saveFailed":
      return failures + 1 < MAX_FAILURES ? [{ ...state, failures: failures + 1 }] : fail(attempt, event.reason);
    case "settled":
    case "restored":
      return fail(attempt, "the run ended before a checkpoint was saved");
    default:
      return [state];
  }
}

function whileSaved(state: Saved, event: SwapEvent, situation: Situation): Transition {
  const { attempt, isStale } = state;
  switch (event.type) {
    case "worked":
    case "userSpoke":
    case "saveFailed":
      return [{ ...state, isStale: true }];
    case "compacting":
      return [state, { do: "cancelCompaction" }];
    case "turnEnded": {
      if (!isStale) return [state];
      const refreshes = (attempt.refreshes ?? 0) + 1;
      return refreshes > MAX_REFRESHES ? fail(attempt, STALE) : write({ ...attempt, refreshes }, situation);
    }
    case "settled":
      if (isStale) return fail(attempt, STALE);
      return needsConsent(attempt, situation)
        ? [{ phase: "ready", attempt }, { do: "offer" }]
        : [{ phase: "swapping", attempt }, { do: "dispatch" }];
    case "restored":
      return isStale ? fail(attempt, STALE) : whileReady({ phase: "ready", attempt }, event, situation);
    default:
      return [state];
  }
}

function whileReady(state: Ready, event: SwapEvent, situation: Situation): Transition {
  const { attempt } = state;
  switch (event.type) {
    case "asked":
      return [
        { phase: "swapping", attempt: { ...attempt, goal: event.goal ?? attempt.goal, requestId: event.requestId } },
        { do: "dispatch" },
      ];
    case "vetoed":
      return [{ phase: "ready", attempt }, { do: "offer" }];
    case "restored":
      // If a swap was decided and its record is gone, another session has continued it.
      if (event.isPending || (state.phase === "ready" && needsConsent(attempt, situation)))
        return [{ phase: "ready", attempt }, { do: "offer" }];
      return [{ phase: "dismissed", attempt, reason: "another session continued it" }];
    case "userSpoke":
    case "worked":
      return dismiss(attempt, "work went on in this session");
    default:
      return [state];
  }
}

function write(attempt: Attempt, { now, timeoutMs }: Situation): Transition {
  return [
    { phase: "writing", attempt, deadline: now + timeoutMs, turns: 0, failures: 0 },
    { do: "prompt", isRefresh: attempt.refreshes !== undefined },
  ];
}

function fail(attempt: Attempt, reason: string): Transition {
  return [
    { phase: "failed", attempt, reason },
    { do: "end", status: "failed", reason },
  ];
}

/** `refusesTool` means that the model was already asked for a swap, so its call of the tool must be refused. */
function dismiss(attempt: Attempt, reason: string, refusesTool = false): Transition {
  return [
    { phase: "dismissed", attempt, reason, ...(refusesTool && { refusesTool }) },
    { do: "end", status: "cancelled", reason },
  ];
}
