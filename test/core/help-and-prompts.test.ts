import { expect, test } from "vitest";
import { autosavePrompt, writePrompt } from "../../src/session/prompts.js";
import { createRepository } from "../support/repository.js";

test("help defines a checkpoint, and separates the commands for people from the commands for agents", async () => {
  const { stdout } = await createRepository().handoff("--help");
  const [introduction, ...groups] = stdout.split(/^Commands (?:for people|that your agent runs for you):$/m);
  expect(introduction).toContain("A checkpoint is a Markdown file");
  expect(groups.map((group) => group.match(/(?<=^ {2})[a-z]+/gm).join(" "))).toEqual([
    "install uninstall doctor list check run import help",
    "new save close resume recover recap hook",
  ]);
});

test.for([
  ["autosave", autosavePrompt({ fresh: "handoff.md", template: "", isRun: false })],
  ["a swap in Pi", writePrompt({ origin: "request" }, { path: "handoff.md" }, "handoff_continue")],
])("%s asks for a Protected constraint when a rule forbids changing files", ([, prompt]) => {
  expect(prompt).toMatch(/If a rule forbids changing files, .* Protected: `db\/migrations\/`/);
});
