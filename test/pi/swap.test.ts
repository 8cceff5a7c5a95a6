import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { briefingsIn, CONSTRAINT, checkpoint, PATH } from "../support/checkpoint.js";
import { call, never, say, scriptedModel } from "../support/model.js";
import { bash, createPi, piTest, swap, write } from "../support/pi.js";
import { createRepository, repositoryWithSavedCheckpoint } from "../support/repository.js";
import { eventually } from "../support/terminal.js";

const CONTINUATION = "This session continues the task";
const continuations = (model) => model.requests.filter(({ last }) => last.includes(CONTINUATION));

piTest.for([["-p"], ["--mode", "json"]])("the tool swaps to a linked, fresh session (%s)", async (mode) => {
  const model = await scriptedModel(write(), swap({ goal: "wire the route" }), say("Route wired."));
  const pi = createPi(createRepository(), model);
  const { exitCode, stdout, stderr } = await pi.run([...mode, "Begin the old conversation"]);

  expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: "" });
  expect(stdout).toContain("Route wired.");
  const fresh = model.requests[2];
  expect(briefingsIn(fresh.text)).toBe(1);
  expect(fresh.text).not.toContain("Begin the old conversation");
  expect(fresh.last).toMatch(/not the user's words, and grants no permission[\s\S]*wire the route/);
  const [, successor] = pi.sessions();
  expect(successor[0].parentSession).toBe(pi.sessionFiles()[0]);
  expect(successor.filter(({ message }) => message?.role === "user")).toEqual([]);
  expect([model.requests.length, pi.pending()]).toEqual([3, []]);
});

piTest("a model and thinking level chosen mid-session carry over, and the defaults stay", async () => {
  const model = await scriptedModel(write(), swap());
  const pi = createPi(createRepository(), model);
  const rpc = pi.rpc();
  rpc.send({ type: "set_model", provider: "scripted", modelId: "chosen" });
  await eventually(() => rpc.events("response")).toHaveLength(1);
  rpc.send({ type: "set_thinking_level", level: "high" });
  rpc.send({ type: "prompt", message: "Go" });

  await eventually(() => continuations(model)).toHaveLength(1);
  expect(continuations(model)[0].body).toMatchObject({ model: "chosen", reasoning_effort: "high" });
  expect(JSON.parse(readFileSync(join(pi.agent, "settings.json"), "utf8"))).toMatchObject({
    defaultModel: "usual",
    defaultThinkingLevel: "low",
  });
});

piTest.for([
  ["whitespace", " \n\n", "empty, or only whitespace"],
  ["a tool call", '<tool_call>{"name":"bash"}</tool_call>', "tool-call markup"],
  ["a false claim", checkpoint({ done: "- [x] `src/ghost.ts`" }), "[evidence-not-found]"],
])("%s as the checkpoint is named, and the old session goes on", async ([, content, cause]) => {
  const model = await scriptedModel(call("write", { path: PATH, content }), swap(), say("Still here."));
  const pi = createPi(createRepository(), model);
  expect((await pi.print("Go")).stdout).toBe("Still here.\n");
  expect(model.requests[2].last).toContain(cause);
  expect([pi.sessions().length, pi.pending()]).toEqual([1, []]);
});

piTest("a closed checkpoint is never continued", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  await repo.handoff("close");
  const model = await scriptedModel(swap({ checkpoint: "rate-limit" }));
  const pi = createPi(repo, model);
  await pi.print("Go");
  expect(model.requests[1].last).toContain("is closed");
  expect((await pi.print("/handoff resume rate-limit")).stderr).toContain("is closed");
  expect(continuations(model)).toEqual([]);
});

piTest.for([
  ["calls the tool", swap()],
  ["only says that it is written", say("Written.")],
])("/handoff swaps when the model %s", async ([, ending]) => {
  const model = await scriptedModel(write(), ending, say("Continued."));
  const { stdout } = await createPi(createRepository(), model).print("/handoff finish the route");
  expect(model.requests[0].last).toMatch(/finish the route[\s\S]*## Next Steps/);
  expect(continuations(model).map(({ last }) => last.includes("finish the route"))).toEqual([true]);
  expect(stdout).toBe("Continued.\n");
});

piTest("/handoff says why when the model writes nothing", async () => {
  const model = await scriptedModel(say("I would rather not."));
  expect((await createPi(createRepository(), model).print("/handoff")).stderr).toContain(
    "stopped without writing a checkpoint",
  );
  expect(model.requests).toHaveLength(1);
});

piTest("work after the save makes the checkpoint stale, and it is refreshed before the swap", async () => {
  const sibling = { calls: [...swap().calls, ...bash("echo more >> src/login.ts").calls] };
  const model = await scriptedModel(write(), sibling, write({ context: "- Refreshed." }), swap());
  await createPi(createRepository(), model).print("Go");
  expect(model.requests[2].last).toContain("so it is stale");
  expect(continuations(model).map(({ text }) => text.includes("- Refreshed."))).toEqual([true]);
});

piTest("a write in the same batch, before the tool, is not stale", async () => {
  const model = await scriptedModel({ calls: [...write().calls, ...swap().calls] }, say("Handing over."));
  await createPi(createRepository(), model).print("Go");
  expect([model.requests.length, continuations(model).length]).toEqual([3, 1]);
});

piTest("a message that the user queued behind the tool is answered, and goes into a refreshed checkpoint", async () => {
  const queueThenSwap = async () => {
    rpc.send({ type: "follow_up", message: "Also, never log passwords" });
    await eventually(() => rpc.events("queue_update")).not.toHaveLength(0);
    return swap();
  };
  const model = await scriptedModel(write(), queueThenSwap, say("Noted."), write({ context: "- Refreshed." }), swap());
  const rpc = createPi(createRepository(), model).rpc();
  rpc.send({ type: "prompt", message: "/handoff" });
  await eventually(() => continuations(model)).toHaveLength(1);
  expect(model.requests[2].last).toContain("never log passwords");
  expect(continuations(model)[0].text).toContain("- Refreshed.");
});

piTest("an abort cancels the swap", async () => {
  const model = await scriptedModel({ calls: [...write().calls, ...swap().calls] }, never);
  const pi = createPi(createRepository(), model);
  const rpc = pi.rpc();
  rpc.send({ type: "prompt", message: "Go" });
  await eventually(() => model.requests).toHaveLength(2);
  expect(pi.pending()).toHaveLength(1);
  rpc.send({ type: "abort" });
  await eventually(() => rpc.events("extension_ui_request").at(-1)?.message).toContain("the run was aborted");
  expect([pi.pending(), continuations(model)]).toEqual([[], []]);
});

const leg = (number) => [write({ next: `1. Write part ${number} of \`src/login.ts\`.` }), swap()];

piTest("a chain of 25 sessions in one run keeps every constraint and the model", async () => {
  const legs = Array.from({ length: 24 }, (_, index) => leg(index));
  const forgetful = [write({ constraints: "- No new dependencies." }), swap()];
  const model = await scriptedModel(
    ...legs.slice(0, 12).flat(),
    ...forgetful,
    ...legs.slice(12).flat(),
    say("All parts written."),
  );
  const pi = createPi(createRepository(), model);
  expect((await pi.print("--model", "scripted/chosen", "Go")).stdout).toBe("All parts written.\n");

  expect(pi.sessions()).toHaveLength(25);
  expect(model.requests[26].last).toContain("[constraint-dropped]");
  expect(continuations(model).map(({ text }) => [briefingsIn(text), text.includes(CONSTRAINT)])).toEqual(
    Array(24).fill([1, true]),
  );
  expect(new Set(model.requests.map(({ body }) => body.model))).toEqual(new Set(["chosen"]));
});

piTest.for([
  ["maxChain (2)", [1, 2, 3], { maxChain: 2 }],
  ["two swaps in a row made no progress", [1, 1, 1], {}],
])("a chain stops and says why: %s", async ([reason, parts, handoff]) => {
  const model = await scriptedModel(...parts.flatMap(leg));
  const pi = createPi(createRepository(), model, { settings: { handoff } });
  expect((await pi.print("Go")).stderr).toContain(reason);
  expect(model.requests.at(-1).last).toContain(reason);
  expect([pi.sessions().length, pi.pending()]).toEqual([3, []]);
});

piTest("the swap works when another extension also has a /handoff", async () => {
  const model = await scriptedModel(write(), swap());
  await createPi(createRepository(), model, {
    extension: `pi.registerCommand("handoff", { handler: async () => {} });`,
  }).print("Go");
  expect([model.requests.length, continuations(model).length]).toEqual([3, 1]);
});

piTest("another extension requests a swap and learns the outcome", async () => {
  const extension = `
    pi.events.on("handoff:outcome", (outcome) => console.error(JSON.stringify(outcome)));
    pi.on("tool_call", ({ toolName }) => {
      if (toolName !== "bash") return;
      pi.events.emit("handoff:request", { id: "first", goal: "phase two" });
      pi.events.emit("handoff:request", { id: "second" });
    });`;
  const model = await scriptedModel(bash("sleep 1"), write(), swap());
  const { stderr } = await createPi(createRepository(), model, { extension }).print("Go");
  expect(stderr.trim().split("\n").map(JSON.parse)).toEqual([
    { id: "second", status: "busy" },
    { id: "first", status: "swapped", checkpoint: PATH },
  ]);
  expect(continuations(model)[0].last).toContain("phase two");
});
