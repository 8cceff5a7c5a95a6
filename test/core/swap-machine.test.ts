import { expect, test } from "vitest";
import { step } from "../../src/pi/swap/machine.js";

const SITUATION = {
  now: 0,
  newId: "id",
  isOverThreshold: true,
  isAutomatic: true,
  asks: false,
  timeoutMs: 1000,
  maxChain: 2,
};
const turn = { type: "turnEnded", isGoingOn: true };
const compacting = { type: "compacting", isGoingOn: true };
const saved = { type: "saved", checkpoint: "a", progress: "p" };
const settled = { type: "settled", aborted: false };
const failure = { type: "saveFailed", reason: "errors" };
const worked = { type: "worked" };
const arrived = (length, stalls = 0) => ({ type: "arrived", chain: { length, stalls, progress: "p" } });

/** The last phase, then every effect on the way. An event may change the situation from then on. */
function play(events) {
  let [state, situation, effects] = [{ phase: "idle" }, SITUATION, []];
  for (const { given, ...event } of events) {
    situation = { ...situation, ...given };
    const [next, ...more] = step(Object.freeze(state), event, situation);
    [state, effects] = [next, [...effects, ...more.map((effect) => effect.do)]];
  }
  return `${state.phase}: ${effects.join(" ")}`.trim();
}

test.for([
  ["a full context is checkpointed, recorded and swapped", [turn, saved, settled], "swapping: prompt record dispatch"],
  [
    "with `ask`, nothing is recorded before Enter",
    [{ ...turn, given: { asks: true } }, saved, settled],
    "ready: prompt offer",
  ],
  ["a run that has ended gets only a hint", [{ ...turn, isGoingOn: false }, settled], "idle: suggest"],
  [
    "compaction waits for the checkpoint",
    [compacting, compacting],
    "writing: prompt cancelCompaction cancelCompaction",
  ],
  ["compaction goes ahead after the time-out", [turn, { ...compacting, given: { now: 1001 } }], "failed: prompt end"],
  ["two failed saves end the attempt, and it is not retried", [turn, failure, failure, turn], "failed: prompt end"],
  [
    "a compaction rearms the threshold",
    [turn, failure, failure, { type: "compacted" }, { ...turn, given: { isOverThreshold: false } }],
    "idle: prompt end",
  ],
  ["work after the save asks for a refresh", [saved, worked, turn], "writing: record prompt"],
  [
    "a third stale save is given up",
    Array(3).fill([saved, worked, turn]).flat(),
    "failed: record prompt record prompt record end",
  ],
  ["an abort dismisses it", [turn, { ...settled, aborted: true }], "dismissed: prompt end"],
  ["a veto offers it again", [saved, settled, { type: "vetoed" }], "ready: record dispatch offer"],
  ["the chain stops at its limit", [arrived(2), saved], "failed: end"],
  ["the chain stops at the second stall", [arrived(1, 1), saved], "failed: end"],
  ["a word from the user starts a new chain", [arrived(2), { type: "userSpoke" }, saved], "saved: record"],
  ["a session that began full is not swapped", [arrived(1), { ...turn, beganFull: true }], "failed: end"],
])("%s", ([, events, expected]) => {
  expect(play(events)).toBe(expected);
});
