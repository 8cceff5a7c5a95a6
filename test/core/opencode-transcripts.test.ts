import { join } from "node:path";
import { expect, test } from "vitest";
import { openSession } from "../../src/hosts/transcripts.js";
import { scratchFolder } from "../support/process.js";
import { writeRecords } from "../support/transcript.js";

/** The events of a session, from the JSON that OpenCode exports. */
function eventsOf(...messages) {
  const root = scratchFolder();
  const info = { id: "ses_1", location: { directory: root } };
  const numbered = messages.map((message, index) => ({ id: `msg_${index}`, time: { completed: 1 }, ...message }));
  return [...openSession(root, writeRecords(join(root, "export.jsonl"), [{ info, messages: numbered }])).events];
}

const tool = (name, input, state) => ({
  type: "assistant",
  content: [{ type: "tool", name, state: { status: "completed", input, ...state } }],
});
const failed = (type, message) => tool("shell", { command: "git push" }, { status: "error", error: { type, message } });
const failedInVersion1 = (error) => ({
  info: { id: "msg_1", role: "assistant" },
  parts: [{ id: "p", messageID: "msg_1", type: "tool", tool: "bash", state: { status: "error", input: {}, error } }],
});

test.for([
  ["a rule", failed("permission.rejected", "Permission denied: shell"), true, []],
  ["a headless run", failed("permission.rejected", "This non-interactive run cannot ask the user."), true, []],
  ["the user", failed("aborted", "The user declined this tool call"), true, []],
  ["the user, with a reason", failed("permission.rejected", "Never push."), true, ["Never push."]],
  ["its own error", failed("tool.execution", "File not found"), undefined, []],
  ["the user in version 1", failedInVersion1("The user rejected permission to use this specific tool call."), true, []],
  ["a rule in version 1", failedInVersion1("The user has specified a rule which prevents you from"), true, []],
])("a call that was stopped by %s did not run, and is a refusal only if it was not allowed", (row) => {
  const [, message, isRefused, words] = row;
  const events = eventsOf(message);
  const ofType = (type) => events.filter((event) => event.type === type);
  expect(ofType("ran")).toEqual([]);
  expect(ofType("answered").map((event) => event.isRefused)).toEqual([isRefused]);
  expect(ofType("user").map(({ text }) => text)).toEqual(words);
});

test.for([
  ["a skill that the model loads", [tool("skill", { id: "review" })], { type: "skill", name: "review" }],
  ["a skill that the user loads", [{ type: "skill", skill: "review" }], { type: "skill", name: "review" }],
  ["the user's own command", [{ type: "shell", command: "npm test", exit: 1 }], { type: "ran", exit: 1 }],
  [
    "a command that timed out",
    [tool("shell", { command: "npm test" }, { metadata: { timeout: true } })],
    { type: "ran", isUnfinished: true },
  ],
  [
    "the end of a subagent in the background",
    [
      tool("subagent", { description: "Search" }, { metadata: { status: "running", sessionID: "ses_2" } }),
      { type: "synthetic", text: '<subagent sessionID="ses_2" state="completed" description="d">\nDone.\n</subagent>' },
    ],
    { type: "job", about: "Search", isRunning: false, time: 1 },
  ],
  ["a compaction", [{ type: "compaction", status: "completed", summary: "So far" }], { type: "compacted" }],
  ["an interruption", [{ type: "idle", outcome: "interrupted" }], { type: "ended", how: "interrupted" }],
  [
    "a usage limit",
    [{ type: "idle", outcome: "failed", error: { type: "provider.quota", status: 429, message: "No more." } }],
    { type: "ended", how: "limit" },
  ],
])("OpenCode 2's export shows %s", ([, messages, expected]) => {
  expect(eventsOf(...messages)).toContainEqual(expect.objectContaining(expected));
});
