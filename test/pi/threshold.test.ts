import { readdirSync, statSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { expect } from "vitest";
import { PATH } from "../support/checkpoint.js";
import { say, scriptedModel } from "../support/model.js";
import { bash, createPi, piTest, swap, write } from "../support/pi.js";
import { createRepository, repositoryWithSavedCheckpoint } from "../support/repository.js";

const auto = (more, contextWindow) => ({
  contextWindow,
  settings: { handoff: { continue: "auto", ...more }, compaction: { keepRecentTokens: 10 } },
});
const steers = (model) => model.requests.filter(({ last }) => last.includes("The context is filling up"));
const writeWhereTold = (tokens) => (request) => ({
  ...write({}, /docs\/handoff\/\S+\.md/.exec(request.last)[0]),
  tokens,
});

piTest("at 70% the model is steered after its tool has finished, into a private checkpoint", async () => {
  const repo = createRepository();
  const model = await scriptedModel(
    bash("true", 130_000),
    bash("sleep 0.2; echo tool-finished", 141_000),
    writeWhereTold(),
    swap(),
    say("Continued."),
  );
  expect((await createPi(repo, model, auto()).print("Go")).stdout).toBe("Continued.\n");

  expect(steers(model)).toEqual([model.requests[2]]);
  expect(model.requests[2].body.messages.at(-2).content).toContain("tool-finished");
  expect(repo.git("status", "--porcelain")).toBe("");
  const folder = repo.path(`docs/handoff/${readdirSync(repo.path("docs/handoff"))[0]}`);
  expect(["", "/handoff.md", "/handoff.lock.json"].map((name) => statSync(folder + name).mode & 0o777)).toEqual([
    0o700, 0o600, 0o600,
  ]);
});

piTest("thresholdTokens fires too, and an existing checkpoint is updated in place", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const model = await scriptedModel(bash("true", 6000), write({ context: "- Updated." }), swap());
  const pi = createPi(repo, model, auto({ thresholdTokens: 5000 }));
  await pi.print("Go");
  expect(steers(model)[0].last).toContain(`${PATH} and update it in place`);
  expect([readdirSync(repo.path("docs/handoff")).length, pi.sessions().length]).toEqual([1, 2]);
});

piTest.for([
  ["ask leaves a print run to Pi's compaction", {}],
  ["enabled: false", { enabled: false, continue: "auto" }],
])("no steering: %s", async ([, handoff]) => {
  const model = await scriptedModel(bash("true", 150_000));
  await createPi(createRepository(), model, { settings: { handoff } }).print("Go");
  expect([model.requests.length, steers(model).length]).toEqual([2, 0]);
});

piTest("invalid settings are ignored whole, with a warning that names the key", async () => {
  const model = await scriptedModel(bash("true", 150_000));
  const { stderr } = await createPi(createRepository(), model, auto({ thresholdPercent: 5 })).print("Go");
  expect(stderr).toContain('"handoff.thresholdPercent" must be >= 10');
  expect(steers(model)).toEqual([]);
});

piTest.for([
  ["--approve", 1],
  ["--no-approve", 0],
])("a project's settings count only when it is trusted (%s)", async ([flag, expected]) => {
  const repo = createRepository({ ".pi/settings.json": JSON.stringify({ handoff: { continue: "auto" } }) });
  const model = await scriptedModel(bash("true", 150_000));
  await createPi(repo, model).print(flag, "Go");
  expect([model.requests.length, steers(model).length]).toEqual([2, expected]);
});

piTest("a task that ends above the threshold gets no further turn", async () => {
  const model = await scriptedModel(say("All done.", 150_000));
  expect((await createPi(createRepository(), model, auto()).print("Go")).stdout).toBe("All done.\n");
  expect(model.requests).toHaveLength(1);
});

piTest("a successor that starts above the threshold is not swapped", async () => {
  const full = bash("true", 150_000);
  const model = await scriptedModel(full, writeWhereTold(), swap(), full, full, say("Finished here.", 150_000));
  const pi = createPi(createRepository(), model, auto());
  expect(await pi.print("Go")).toMatchObject({
    stdout: "Finished here.\n",
    stderr: expect.stringContaining("began above the threshold"),
  });
  expect([steers(model).length, pi.sessions().length]).toEqual([1, 2]);
});

// With a window of 40,000, Pi compacts at 23,616 tokens, which is 59%.
const nearCompaction = [bash("seq 300"), bash("seq 300", 25_000)];

piTest("when Pi's compaction would come first, the checkpoint takes its place", async () => {
  const model = await scriptedModel(...nearCompaction, writeWhereTold(25_500), { ...swap(), tokens: 26_000 });
  const pi = createPi(createRepository(), model, auto({}, 40_000));
  await pi.print("Go");
  expect([steers(model).length, model.asides.length, pi.sessions().length]).toEqual([1, 0, 2]);
});

piTest.for([
  [
    "fails twice",
    {},
    [
      { ...swap(), tokens: 25_000 },
      { ...swap(), tokens: 25_000 },
    ],
    "has errors",
  ],
  ["times out", { timeoutMs: 1000 }, [() => setTimeout(1100, bash("seq 300", 25_000))], "timed out"],
])("Pi compacts when checkpointing %s, and no scaffold is left", async ([, settings, replies, reason]) => {
  const repo = createRepository();
  const model = await scriptedModel(...nearCompaction, ...replies, say("Went on."));
  const pi = createPi(repo, model, auto(settings, 40_000));
  expect(await pi.print("Go")).toMatchObject({ stdout: "Went on.\n", stderr: expect.stringContaining(reason) });
  expect(pi.sessions().map((entries) => entries.some(({ type }) => type === "compaction"))).toEqual([true]);
  expect(readdirSync(repo.path("docs/handoff"))).toEqual([]);
});

piTest("an overflow is never cancelled", async () => {
  const overflow = {
    error: "This model's maximum context length is 40000 tokens. Your input exceeds the context window.",
  };
  const model = await scriptedModel(...nearCompaction, overflow, say("Recovered."));
  const pi = createPi(createRepository(), model, auto({}, 40_000));
  expect((await pi.print("Go")).stdout).toBe("Recovered.\n");
  expect(pi.sessions()[0].some(({ type }) => type === "compaction")).toBe(true);
});
