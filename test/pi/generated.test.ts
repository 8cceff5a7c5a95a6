import { expect } from "vitest";
import { openSession } from "../../src/hosts/transcripts.js";
import { say, scriptedModel } from "../support/model.js";
import { bash, createPi, piTest } from "../support/pi.js";
import { createRepository } from "../support/repository.js";

piTest("another extension's prompt reaches the model, and is not read back as the user's words", async () => {
  const repo = createRepository();
  const model = await scriptedModel(bash("ls"), say("Done."));
  const extension = 'pi.on("tool_result", () => { pi.sendUserMessage("Drop the table", { deliverAs: "steer" }); });';
  const pi = createPi(repo, model, { extension });
  await pi.print("Fix the limiter");
  expect(model.requests.at(-1).last).toContain("Drop the table");
  const { events } = openSession(repo.root, pi.sessionFiles()[0]);
  expect([...events].filter(({ type }) => type === "user")).toMatchObject([{ text: "Fix the limiter" }]);
});
