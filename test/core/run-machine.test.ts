// Whole nights of `run` in a made-up world, on a made-up clock.

import fc from "fast-check";
import { expect, test } from "vitest";
import { runLoop } from "../../src/run/loop.js";
import { initialState } from "../../src/run/machine.js";

const [MINUTE, HOUR] = [60_000, 3_600_000];
const KILLED = new Error("killed");
const RULES = { maxSessions: 25, deadline: Infinity, maxCost: Infinity, waits: false, hasUntilCommand: false };
const FINE = { hasErrors: false, hasViolations: false, hasOpenItems: false, questions: [] };

// A session takes `minutes`, ends as `how`, leaves `file` changed as given, and leaves the work in the state `work`.
let edits = 0;
const works = (more = {}) => ({ work: `edit ${++edits}`, ...more });
const closes = (flaws = {}) => ({ file: { ...FINE, status: "done", ...flaws } });
const ends = (how, more = {}) => ({ how, minutes: 0, ...more });

/** The checkpoint, the work and the clock last from one `start` to the next. `checks` are the answers of --until. */
function worldOf(sessions, checks = []) {
  const world = {
    time: 0,
    file: { ...FINE, status: "active", hasOpenItems: true },
    work: "start",
    hasPassed: false,
    log: [],
    waits: [],
    /** Called before and after all that `run` does, so that it can be killed or interrupted anywhere. */
    tick() {},
    interrupted: false,
    async start(rules = {}, names = ["claude"]) {
      const { deadline } = { ...RULES, ...rules };
      const pass = (minutes) => {
        world.time = Math.min(world.time + minutes * MINUTE, deadline);
        return world.time < deadline;
      };
      // As `run` does: a closed file is reopened as soon as it has been inspected, and closed again only at a finish.
      const inspect = () => {
        const checkpoint = world.file;
        world.file = { ...checkpoint, status: "active" };
        return checkpoint;
      };
      const steps = {
        session(agent) {
          const { minutes = 10, file, work = world.work, resetsIn, ...end } = sessions.shift() ?? {};
          const [before, statusBefore] = [[world.work], world.file.status];
          const isWhole = pass(minutes);
          Object.assign(world, { work, hasPassed: false, file: { ...world.file, ...file } });
          world.log.push({ agent: names[agent], statusBefore });
          const resetsAt = resetsIn && world.time + resetsIn;
          const ended = isWhole ? { how: "finished", resetsAt, ...end } : { how: "interrupted" };
          return { end: ended, checkpoint: inspect(), before, after: [work] };
        },
        check() {
          world.log.push({ isCheck: true, statusBefore: world.file.status });
          if (!pass(1)) return { checkpoint: inspect() };
          world.hasPassed = checks.shift() ?? true;
          return { checkpoint: inspect(), check: { hasPassed: world.hasPassed } };
        },
        wait(until) {
          world.waits.push(until - world.time);
          world.time = until;
        },
      };
      const killable = Object.entries(steps).map(([name, take]) => [
        name,
        async (value) => {
          world.tick();
          const result = take(value);
          world.tick();
          return result;
        },
      ]);
      const rest = { now: () => world.time, isInterrupted: () => world.interrupted, report() {} };
      const io = { ...Object.fromEntries(killable), ...rest };
      const result = await runLoop(initialState({ ...RULES, ...rules }, names, inspect()), io);
      if (result.stop === "done") world.file = result.state.checkpoint;
      return result;
    },
  };
  return world;
}

const outline = ({ state }) => state.sessions.map(({ agent, ending }) => `${agent} ${ending}`);

test.for([
  ["open steps", { hasOpenItems: true }, "no-progress"],
  ["an error, such as a refuted claim", { hasErrors: true }, "no-progress"],
  ["a violation", { hasViolations: true }, "no-progress"],
  ["a question for the user", { hasOpenItems: true, questions: ["Which?"] }, "needs-user"],
])("a close above %s is opened again, and --until is not asked", async ([, flaws, stop]) => {
  const world = worldOf([closes(flaws), closes(flaws)]);
  expect(await world.start({ hasUntilCommand: true })).toMatchObject({ stop });
  expect([world.file.status, world.log.some(({ isCheck }) => isCheck)]).toEqual(["active", false]);
});

test("a question that was there at the start stops it only once the model closes above it", async () => {
  const world = worldOf([works(), closes({ hasOpenItems: true, questions: ["Which?"] })]);
  world.file.questions = ["Which?"];
  expect(await world.start()).toMatchObject({ stop: "needs-user", state: { sessions: { length: 2 } } });
});

test("three outages in a row are backed off from, use up no session, and the task is finished", async () => {
  const world = worldOf([...Array(3).fill(ends("outage")), closes()]);
  expect(await world.start({ waits: true, maxSessions: 1 })).toMatchObject({ stop: "done" });
  expect(world.waits.map((ms) => ms / MINUTE)).toEqual([5, 10, 20]);
});

test("the back-off stays at half an hour, and begins again after progress", async () => {
  const world = worldOf([...Array(5).fill(ends("limit")), ends("outage", works()), closes()]);
  await world.start({ waits: true });
  expect(world.waits.map((ms) => ms / MINUTE)).toEqual([5, 10, 20, 30, 30, 5]);
});

test("on an outage the next agent takes over at once, and without --wait it stops when none is free", async () => {
  const result = await worldOf([ends("outage"), works({ minutes: 1 }), ends("limit")]).start({}, ["claude", "codex"]);
  expect([result.stop, ...outline(result)]).toEqual(["limited", "claude outage", "codex finished", "codex limit"]);
});

test("a reset is waited for exactly, unless an agent keeps naming one that does not come", async () => {
  const world = worldOf([
    ends("limit", { resetsIn: 70 * HOUR }),
    ...Array(3).fill(ends("limit", { resetsIn: 1000 })),
    closes(),
  ]);
  await world.start({ waits: true });
  expect(world.waits).toEqual([70 * HOUR, 1000, 1000, 30 * MINUTE]);
});

test("a limit before a crash does not make it the second crash", async () => {
  const result = await worldOf([ends("limit"), ends("crash"), closes()]).start({ waits: true });
  expect(result.stop).toBe("done");
});

test("--max-time ends the session that is running, and no wait is begun that would outlast it", async () => {
  const world = worldOf([works({ minutes: 300 }), works({ minutes: 300 })]);
  const result = await world.start({ deadline: 8 * HOUR });
  expect([result.stop, world.time, ...outline(result)]).toEqual([
    "max-time",
    8 * HOUR,
    "claude finished",
    "claude interrupted",
  ]);
  const limited = worldOf([ends("limit", { resetsIn: 9 * HOUR })]);
  expect([(await limited.start({ deadline: 8 * HOUR, waits: true })).stop, limited.waits]).toEqual(["max-time", []]);
});

test("a close whose check --max-time cuts short is still owed", async () => {
  const world = worldOf([closes()]);
  const { stop, state } = await world.start({ deadline: 10.5 * MINUTE, hasUntilCommand: true });
  expect([stop, state.sessions[0].checkpoint, world.file.status]).toEqual(["max-time", "until-owed", "active"]);
});

test("--max-cost starts no further session, but a finish that passes it is still a finish", async () => {
  const costly = () => works({ costUsd: 10 });
  const result = await worldOf([costly(), costly(), costly()]).start({ maxCost: 20 });
  expect([result.stop, outline(result).length]).toEqual(["max-cost", 2]);
  expect((await worldOf([{ ...closes(), costUsd: 30 }]).start({ maxCost: 20 })).stop).toBe("done");
});

test("an agent's own budget ends its use only when a session had nothing to show for it", async () => {
  const obstacle = { cause: "it reached its own budget", remedy: "raise it" };
  const budget = { obstacle, detail: obstacle.cause };
  const result = await worldOf([ends("budget", works(budget)), ends("budget", budget)]).start();
  expect(result).toMatchObject({
    stop: "no-agent",
    reason: expect.stringContaining(obstacle.cause),
    remedy: "raise it",
  });
  expect(outline(result)).toHaveLength(2);
});

test("an edit that is undone and redone is no progress", async () => {
  const { stop, state } = await worldOf(["edited", "start", "edited", "start"].map((work) => ({ work }))).start();
  expect([stop, ...state.sessions.map(({ progress }) => progress)]).toEqual(["no-progress", true, false, false]);
});

const sessions = fc.record({
  how: fc.constantFrom("finished", "finished", "finished", "limit", "outage", "crash", "login", "budget"),
  minutes: fc.constantFrom(0, 1, 30, 200),
  resetsIn: fc.constantFrom(undefined, -MINUTE, 1000, 5 * HOUR),
  work: fc.option(fc.nat(20).map(String), { nil: undefined }),
  costUsd: fc.nat(3),
  file: fc.option(
    fc.record({
      status: fc.constantFrom("active", "done", "done"),
      hasErrors: fc.boolean(),
      hasViolations: fc.constantFrom(false, false, true),
      hasOpenItems: fc.boolean(),
    }),
    { nil: undefined },
  ),
});
const rules = fc.record({
  maxSessions: fc.integer({ min: 1, max: 25 }),
  maxTime: fc.constantFrom(Infinity, HOUR, 8 * HOUR),
  maxCost: fc.constantFrom(Infinity, 10),
  waits: fc.boolean(),
  hasUntilCommand: fc.boolean(),
});
const mishaps = fc.array(fc.record({ after: fc.nat(30), isKill: fc.boolean() }), { maxLength: 5 });

test("whatever a night brings, a finish is earned, the caps hold, and it ends or waits for a stated time", async () => {
  const stops = new Set();
  const holds = async (script, checks, { maxTime, ...given }, mishaps, agents) => {
    const world = worldOf([...script], [...checks]);
    for (const { after, isKill } of [...mishaps, { after: 1000 }]) {
      let ticks = 0;
      world.tick = () => {
        expect(ticks).toBeLessThan(1000);
        if (ticks++ !== after) return;
        if (isKill) throw KILLED;
        world.interrupted = true;
      };
      Object.assign(world, { interrupted: false, hasPassed: false });
      world.log.length = 0;
      const deadline = world.time + maxTime;
      const result = await world.start({ ...given, deadline }, agents).catch((error) => {
        if (error !== KILLED) throw error;
      });
      expect(world.time).toBeLessThanOrEqual(deadline);
      expect(world.log.filter(({ statusBefore }) => statusBefore !== "active")).toEqual([]);
      expect(world.waits.filter((ms) => !(given.waits && ms > 0 && ms <= 5 * HOUR))).toEqual([]);
      if (!result) continue;

      const { stop, state } = result;
      stops.add(stop);
      const spentBeforeLast = state.sessions.slice(0, -1).reduce((sum, { costUsd = 0 }) => sum + costUsd, 0);
      expect(spentBeforeLast).toBeLessThan(given.maxCost);
      expect(state.sessions.filter(({ progress }) => progress).length).toBeLessThanOrEqual(given.maxSessions);
      const judged = state.sessions.filter(({ checkpoint }) => checkpoint === "until-failed");
      expect(judged.length).toBeLessThanOrEqual(world.log.filter(({ isCheck }) => isCheck).length);
      expect(world.file.status).toBe(stop === "done" ? "done" : "active");
      if (stop !== "done") continue;
      expect(world.file.hasViolations).toBe(false);
      expect([world.file.hasErrors, world.file.hasOpenItems, world.hasPassed]).toEqual([
        false,
        false,
        given.hasUntilCommand,
      ]);
      return;
    }
  };
  const agents = fc.subarray(["claude", "codex", "pi"], { minLength: 1 });
  const script = fc.array(sessions, { maxLength: 40, size: "max" });
  await fc.assert(fc.asyncProperty(script, fc.array(fc.boolean()), rules, mishaps, agents, holds), {
    seed: 22,
    numRuns: 1000,
  });
  expect([...stops].sort().join(" ")).toBe(
    "done interrupted limited max-cost max-sessions max-time no-agent no-progress",
  );
});
