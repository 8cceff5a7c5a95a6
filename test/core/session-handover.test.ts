// How a Claude Code session or job ends when its work goes on elsewhere, or when its context is full.

import { expect, test } from "vitest";
import { openSession } from "../../src/hosts/transcripts.js";
import { summarise } from "../../src/session/summary.js";
import { answer, bash, claudeSession, prompt, tool } from "../support/claude-transcript.js";
import { scratchFolder } from "../support/process.js";

function summaryOf(...records) {
  const repo = { root: scratchFolder(), env: { HOME: scratchFolder() } };
  return summarise(openSession(repo.root, claudeSession(repo, "s", prompt("Plan it"), ...records)), "docs/handoff");
}

const plan = (is_error) =>
  tool("ExitPlanMode", { plan: "Use five." }, "The user doesn't want to proceed.", { is_error });
const interrupted = prompt("[Request interrupted by user for tool use]");
const moved = { type: "continued-in", continuedInSessionId: "next" };
const failure = (text, fields) => ({ type: "assistant", message: { model: "<synthetic>", content: text }, ...fields });

test.each(
  [
    ["a plan that has no result", [plan(true)[0]], "finished"],
    ["a plan that is recorded as rejected", [plan(true), interrupted], "finished"],
    ["a move to the background in mid-turn", [bash("ls"), moved], "finished"],
    ["a move to the background after an interruption", [bash("ls"), interrupted, moved], "finished"],
    ["a move to the background before an interruption", [bash("ls"), moved, interrupted], "finished"],
    ["an interruption after an approved plan", [plan(false), interrupted], "interrupted"],
    ["an interruption of the work after a rejected plan", [plan(true), bash("ls"), interrupted], "interrupted"],
    ["an interruption after the first session went on", [moved, answer("Back."), interrupted], "interrupted"],
    ["a prompt that is too long", [failure("Prompt is too long")], "error"],
    [
      "a prompt of 429,000 tokens",
      [failure("Prompt is too long: 429,000 tokens", { isApiErrorMessage: true })],
      "error",
    ],
  ].map(([name, records, how]) => ({ name, records, how })),
)("a session that ends in $name ends as $how", ({ records, how }) => {
  expect(summaryOf(...records).ending?.how).toBe(how);
});

test("a plan that was handed to a fresh session stays in the first session, and is not called refused", () => {
  for (const records of [[plan(true)[0]], plan(true)]) {
    const { notes, calls } = summaryOf(...records);
    expect(notes).toMatchObject([{ text: "Use five." }]);
    expect(calls.map(({ isRefused }) => isRefused)).toEqual([undefined]);
  }
});

test("a job that ends before its start is answered is not left running", () => {
  const [call, result] = tool("Workflow", { name: "audit" }, "Started", { status: "async_launched", taskId: "w1" });
  const ended = prompt("<task-notification><task-id>w1</task-id><status>failed</status></task-notification>");
  expect(summaryOf(call, result).jobs.map(({ about }) => about)).toEqual(["audit"]);
  expect(summaryOf(call, ended, result).jobs).toEqual([]);
});

test.each(["Analysis:\nA draft.\n\nSummary:\n", "<system-reminder>\nTools: Bash\n</system-reminder>\n"])(
  "a compaction's summary is kept without the text above it: %j",
  (above) => {
    const text = `This session is being continued from a previous conversation.\n\n${above}The route is wired.`;
    expect(summaryOf(prompt(text, { isCompactSummary: true })).summaries).toMatchObject([
      { text: "The route is wired." },
    ]);
  },
);
