// Pi's own settings and paths, as the real program applies them.

import { expect } from "vitest";
import { PATH } from "../support/checkpoint.js";
import { call, scriptedModel } from "../support/model.js";
import { bash, createPi, piTest } from "../support/pi.js";
import { createRepository, repositoryWithSavedCheckpoint } from "../support/repository.js";

piTest("a session is recovered from the sessionDir, and a path keeps its leading @", async () => {
  const repo = createRepository();
  const model = await scriptedModel(call("write", { path: "@types/x.d.ts", content: "" }));
  const pi = createPi(repo, model, { settings: { sessionDir: "~/chats" } });
  await pi.print("Add the types");
  expect(pi.sessionFiles()).toEqual([]);
  expect(repo.has("@types/x.d.ts")).toBe(true);
  const { stdout } = await repo.run(["recover"], { env: { HOME: pi.env.HOME, PI_CODING_AGENT_DIR: pi.agent } });
  expect(stdout).toContain("- @types/x.d.ts\n");
});

piTest.for([
  { compaction: {}, isAsked: false },
  { compaction: { reserveTokens: 140_000 }, isAsked: true },
  { compaction: { modelOverrides: { "scripted/usual": { reserveTokens: 140_000 } } }, isAsked: true },
])(
  "under run, with $compaction, a checkpoint is asked for at 58,000 tokens: $isAsked",
  async ({ compaction, isAsked }) => {
    const repo = await repositoryWithSavedCheckpoint();
    const model = await scriptedModel(call("write", { path: "src/new.ts", content: "" }), bash("true", 58_000));
    await createPi(repo, model, { settings: { compaction } }).run(["-p", "Go"], { env: { HANDOFF_RUN: PATH } });
    expect(model.requests.at(-1).last.includes("The context is filling up")).toBe(isAsked);
  },
);
