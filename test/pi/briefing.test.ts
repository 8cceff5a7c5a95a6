import { expect } from "vitest";
import { briefingsIn, CONSTRAINT, LOCK, PATH } from "../support/checkpoint.js";
import { call, say, scriptedModel } from "../support/model.js";
import { bash, createPi, piTest, write } from "../support/pi.js";
import { CLI } from "../support/process.js";
import { createRepository, repositoryWithSavedCheckpoint } from "../support/repository.js";
import { eventually } from "../support/terminal.js";

piTest("the skill writes, is corrected and saves; the next process starts from the checkpoint", async () => {
  const repo = createRepository();
  const model = await scriptedModel(
    write({ done: "- [x] Wrote `src/ghost.ts`." }),
    call("edit", { path: PATH, edits: [{ oldText: "src/ghost.ts", newText: "src/limit.ts" }] }),
    bash(`node ${CLI} save`),
    say(`Saved ${PATH}`),
  );
  const pi = createPi(repo, model);

  expect(await pi.print("/skill:handoff")).toMatchObject({ exitCode: 0, stdout: `Saved ${PATH}\n`, stderr: "" });
  const [asked, afterBadWrite, afterEdit, afterSave] = model.requests;
  expect(asked.text).toContain("After two failed saves");
  expect(briefingsIn(asked.text)).toBe(0);
  expect(afterBadWrite.last).toContain("[evidence-not-found] `src/ghost.ts` does not exist");
  expect(afterEdit.last).not.toContain("handoff-pack checked");
  expect(afterSave.last).toContain(`Saved ${PATH}`);
  expect(repo.has(LOCK)).toBe(true);
  // A handoff on request ends there.
  expect([model.requests.length, pi.sessions().length, pi.pending().length]).toEqual([4, 1, 0]);

  model.script.push(bash("true"));
  await pi.print("Carry on");
  expect(model.requests.slice(4).map(({ text }) => briefingsIn(text))).toEqual([1, 1]);
  expect(model.requests[4].text).toContain(CONSTRAINT);
});

piTest(
  "a continued or forked session is not briefed again, and one that began with no checkpoint is not briefed late",
  async () => {
    const repo = createRepository();
    const model = await scriptedModel();
    const pi = createPi(repo, model);
    await pi.print("One");
    await repo.save();
    await pi.print("-c", "Two");
    await pi.print("Three");
    await pi.print("-c", "Four");
    await pi.print("--fork", pi.sessionFiles()[1], "Five");
    expect(model.requests.map(({ text }) => briefingsIn(text))).toEqual([0, 0, 1, 1, 1]);
  },
);

piTest.for(["off", "OFF "])("with HANDOFF_FEED=%j nothing is loaded or written", async (HANDOFF_FEED) => {
  const repo = await repositoryWithSavedCheckpoint();
  const model = await scriptedModel(bash("true", 150_000));
  const before = repo.snapshot();
  await createPi(repo, model, { settings: { handoff: { continue: "auto" } } }).run(["-p", "Review"], {
    env: { HANDOFF_FEED },
  });
  expect(model.requests.map(({ text }) => /Rate-limit|handoff-pack:/.test(text))).toEqual([false, false]);
  expect(repo.snapshot()).toEqual(before);
});

const compacting = { settings: { compaction: { keepRecentTokens: 10 } } };
const filler = (tokens) => bash("seq 300", tokens);

piTest("the request after a compaction in mid-run holds the briefing once", async () => {
  const model = await scriptedModel(filler(), filler(190_000), filler());
  await createPi(await repositoryWithSavedCheckpoint(), model, compacting).print("Work");
  expect(model.requests[2].text).toContain("Summary of the earlier conversation.");
  expect(model.requests.map(({ text }) => briefingsIn(text))).toEqual([1, 1, 1, 1]);
});

piTest("a compaction after the last answer starts no turn, and the next prompt has the briefing", async () => {
  const model = await scriptedModel(filler(), say("Finished, at some length. ".repeat(20), 190_000));
  await createPi(await repositoryWithSavedCheckpoint(), model, compacting).print("Work", "More");
  expect(model.requests[2].text).toContain("Summary of the earlier conversation.");
  expect(model.requests.map(({ text }) => briefingsIn(text))).toEqual([1, 1, 1]);
});

piTest("a failing command that is claimed to pass is contradicted, on the write and on the save", async () => {
  const repo = createRepository({ "test.js": "process.exit(1)" });
  const model = await scriptedModel(
    bash("node test.js"),
    write({ done: "- [x] Tests: `node test.js` → passed." }),
    bash(`node ${CLI} save`),
  );
  await createPi(repo, model).print("Test, then write a handoff");
  expect(model.requests[2].last).toContain("[evidence-contradicted]");
  expect(model.requests[3].last).toMatch(/\[evidence-contradicted\][\s\S]*Not saved/);
  expect(repo.has(LOCK)).toBe(false);
});

piTest("the user's words are observed, while those of the briefing and the skill are not", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const done = ["use five attempts", "No new dependencies", "Never write a secret"]
    .map((words) => `- [x] Agreed. User: "${words}"`)
    .join("\n");
  const model = await scriptedModel(
    call("read", { path: "./src/login.ts" }),
    write({ done }),
    bash(`node ${CLI} save`),
  );
  await createPi(repo, model).print("/skill:handoff and use five attempts");
  expect(model.requests[3].last.match(/(?<=The quote ")[^"]+/g)).toEqual([
    "No new dependencies",
    "Never write a secret",
  ]);
  expect(JSON.parse(repo.read(LOCK))).toMatchObject({ read: ["src/login.ts"], changed: [] });
});

piTest("after /new, the session gets the checkpoint of the one before, and not the latest", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const model = await scriptedModel(write());
  const rpc = createPi(repo, model).rpc();
  rpc.send({ type: "prompt", message: "One" });
  await eventually(() => rpc.events("agent_settled").length).toBe(1);
  await repo.save({ title: "Newer" }, "docs/handoff/20260303-newer/handoff.md");
  rpc.send({ type: "new_session" });
  await eventually(() => rpc.events("response").length).toBe(2);
  rpc.send({ type: "prompt", message: "Two" });
  await eventually(() => model.requests.length).toBe(3);
  expect(model.requests[2].text).toContain(`Checkpoint: ${PATH}`);
});
