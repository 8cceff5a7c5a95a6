import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect } from "vitest";
import { briefingsIn, CONSTRAINT, LOCK, PATH } from "../support/checkpoint.js";
import { say, scriptedModel } from "../support/model.js";
import { createPi, swap, tuiTest, write } from "../support/pi.js";
import { createRepository } from "../support/repository.js";
import { eventually } from "../support/terminal.js";

const KILL = 'process.kill(process.pid, "SIGKILL")';
const isSuccessor = "ctx.sessionManager.getHeader().parentSession";
const STEPS = {
  "the tool has saved": `pi.on("tool_execution_end", (event) => event.toolName === "handoff_continue" && ${KILL})`,
  "the run settles": `pi.on("agent_settled", () => ${KILL})`,
  "the switch begins": `pi.on("session_before_switch", () => ${KILL})`,
  "the old session shuts down": `pi.on("session_shutdown", () => ${KILL})`,
  "the new session starts": `pi.on("session_start", (_, ctx) => ${isSuccessor} && ${KILL})`,
  "the first request is about to leave": `pi.on("before_provider_request", (_, ctx) => { if (${isSuccessor}) ${KILL} })`,
};
const VETO = 'pi.on("session_before_switch", () => ({ cancel: true }))';

/** Runs a swap that `extension` interrupts, then removes that extension. */
async function interrupted(extension) {
  const repo = createRepository();
  const model = await scriptedModel(write(), swap({ goal: "wire the route" }));
  const pi = createPi(repo, model, { extension });
  const result = await pi.print("--model", "scripted/chosen", "--thinking", "high", "Go");
  rmSync(join(pi.agent, "extensions/other.js"));
  const continuations = () => model.requests.filter(({ last }) => last.includes("This session continues the task"));
  return { repo, model, pi, result, continuations };
}

/** Long enough for a session to have continued, if it was going to. */
async function staysIdle(tui) {
  await setTimeout(2000);
  await tui.enter("/handoff status");
  await tui.shows("State: idle");
}

tuiTest.for(Object.keys(STEPS))("SIGKILL when %s loses nothing, and continues once", async (step) => {
  const { repo, model, pi, result, continuations } = await interrupted(STEPS[step]);
  expect(result.signal).toBe("SIGKILL");
  expect(repo.has(LOCK)).toBe(true);
  expect(pi.pending().map((file) => statSync(file).mode & 0o777)).toEqual([0o600]);

  model.script.push(say("Recovered."));
  await (await pi.tui()).shows("Recovered.");
  await eventually(pi.pending).toEqual([]);
  const [{ body, text }, ...more] = continuations();
  expect(body).toMatchObject({ model: "chosen", reasoning_effort: "high" });
  expect([briefingsIn(text), text.includes(CONSTRAINT), text.includes("wire the route"), more]).toEqual([
    1,
    true,
    true,
    [],
  ]);
});

tuiTest("SIGKILL once the successor has begun to work does not continue a second time", async () => {
  const { pi, result, continuations } = await interrupted(`pi.on("agent_end", (_, ctx) => ${isSuccessor} && ${KILL})`);
  expect([result.signal, pi.pending()]).toEqual(["SIGKILL", []]);
  await staysIdle(await pi.tui());
  expect(continuations()).toHaveLength(1);
});

tuiTest("after a veto, runs with a prompt leave the record, and exactly one of two sessions claims it", async () => {
  const { pi, result, continuations } = await interrupted(VETO);
  expect(result.stderr).toContain("vetoed");
  await pi.print("Something unrelated");
  await staysIdle(await pi.tui("Something else"));
  expect([continuations().length, pi.pending().length]).toEqual([0, 1]);

  const both = await Promise.all([pi.tui(), pi.tui()]);
  await eventually(pi.pending).toEqual([]);
  await Promise.all(both.map(staysIdle));
  expect(continuations()).toHaveLength(1);
});

tuiTest("a record outlives a first request that fails", async () => {
  const model = await scriptedModel(write(), swap(), { error: "The provider is down." }, say("Recovered."));
  const pi = createPi(createRepository(), model);
  await pi.print("Go");
  expect(pi.pending()).toHaveLength(1);
  await (await pi.tui()).shows("Recovered.");
});

tuiTest("delivering one record leaves a newer one alone", async () => {
  const { model, pi } = await interrupted(VETO);
  const newer = join(dirname(pi.pending()[0]), `newer.${process.pid}.json`);
  const record = {
    ...JSON.parse(readFileSync(pi.pending()[0], "utf8")),
    id: "newer",
    created: new Date().toISOString(),
  };
  model.script.push(() => {
    writeFileSync(newer, JSON.stringify(record));
    return say("Recovered.");
  });
  await (await pi.tui()).shows("Recovered.");
  await eventually(pi.pending).toEqual([newer]);
});

tuiTest("a record whose checkpoint was closed is dropped", async () => {
  const { repo, pi, continuations } = await interrupted(VETO);
  await repo.handoff("close", PATH);
  await pi.tui();
  await eventually(pi.pending).toEqual([]);
  expect(continuations()).toEqual([]);
});

tuiTest("a frozen version 1 record is continued", async () => {
  const { repo, model, pi } = await interrupted(VETO);
  const folder = dirname(pi.pending()[0]);
  rmSync(folder, { recursive: true });
  mkdirSync(folder);
  writeFileSync(join(folder, "frozen.0.json"), readFileSync("test/fixtures/format-1/pending.json"));
  repo.write(".handoff.json", '{ "maxAgeDays": 36500 }');
  model.script.push(say("Recovered."));
  await (await pi.tui()).shows("Recovered.");
  expect(model.requests.at(-1).body).toMatchObject({ model: "chosen", reasoning_effort: "medium" });
  expect(model.requests.at(-1).last).toContain("a frozen goal");
});
