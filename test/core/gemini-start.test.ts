// Gemini CLI's terminal sends the first prompt without waiting for the start hook, so the two hooks end in either order.

import { expect, test } from "vitest";
import { FIRST_STEP } from "../support/checkpoint.js";
import { savedRepository } from "../support/repository.js";

const EVENTS = {
  start: { hook_event_name: "SessionStart", source: "startup" },
  prompt: { hook_event_name: "BeforeAgent", prompt: "Add a test" },
};

test.for([
  ["start", "prompt"],
  ["prompt", "start"],
])("if the hook of the %s ends before that of the %s, only the first gives the latest checkpoint", async (order) => {
  const repo = await savedRepository();
  await repo.save({ title: "Newer", next: "1. Step of the newer task." }, "docs/handoff/20260303-newer/handoff.md");
  const first = await repo.hook("gemini", EVENTS[order[0]]);
  const second = await repo.hook("gemini", EVENTS[order[1]]);
  expect(first.stdout).toContain("Step of the newer task.");
  expect(first.stdout).not.toContain(FIRST_STEP);
  expect(second).toMatchObject({ stdout: "", stderr: "" });
});
