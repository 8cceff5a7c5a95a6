// A call that the user or the permissions refused, a skill that was loaded, and an image in a prompt, in every agent.

import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { openSession } from "../../src/hosts/transcripts.js";
import { answer, bash, claudeSession, prompt, tool } from "../support/claude-transcript.js";
import { scratchFolder } from "../support/process.js";
import { createRepository } from "../support/repository.js";
import { failed, piSession, touched, user, writeRecords } from "../support/transcript.js";

let repo = { root: "", env: { HOME: "" } };
beforeEach(() => {
  repo = { root: scratchFolder(), env: { HOME: scratchFolder() } };
});

const eventsOf = (file, wanted) => [...openSession(repo.root, file).events].filter(({ type }) => type === wanted);
const chat = (...records) => writeRecords(join(scratchFolder(), "chat.jsonl"), records);
const command = "git push";
const REJECTED = "The user doesn't want to proceed with this tool use. The tool use was rejected.";

const claude = (text, fields = {}, name = "Bash", input = { command }) => {
  const [call, result] = tool(name, input, text, { is_error: name === "Bash" });
  return claudeSession(repo, "s", call, { ...result, ...fields });
};
const codexWith = (...records) => chat({ type: "session_meta", payload: {} }, ...records);
const codex = (output, cmd = command) =>
  codexWith(
    ...[
      { type: "function_call", name: "exec_command", call_id: "c", arguments: JSON.stringify({ cmd }) },
      { type: "function_call_output", call_id: "c", output },
    ].map((payload) => ({ type: "response_item", payload })),
  );
const gemini = (response, name = "run_shell_command", args = { command }) => {
  const status = response.error ? "error" : "success";
  const toolCalls = [{ id: "c", name, args, status, result: [{ functionResponse: { response } }] }];
  return chat({ projectHash: "h" }, { id: "m", type: "gemini", toolCalls });
};
const copilot = (error, toolName = "bash", input = { command }) =>
  chat(
    { type: "session.start" },
    { type: "tool.execution_start", data: { toolCallId: "c", toolName, arguments: input } },
    { type: "tool.execution_complete", data: { toolCallId: "c", success: !error, error } },
  );
const pi = (text) => {
  const [call, result] = failed(command);
  return piSession(repo, call, { ...result, message: { ...result.message, content: [{ type: "text", text }] } });
};

test.each([
  ["Claude Code's user", () => claude(REJECTED)],
  ["Claude Code's rule", () => claude("Permission to use Bash with command git push has been denied.")],
  ["Claude Code's approval", () => claude("This command requires approval")],
  ["Claude Code's decision field", () => claude("Any words", { permissionDecision: { decision: "reject" } })],
  ["Claude Code's hook", () => claude("PreToolUse:Bash hook error: [./guard.sh]: No pushes")],
  ["Claude Code's hook, by its decision", () => claude("Hook PreToolUse:Bash denied this tool")],
  ["an older Claude Code's hook", () => claude("Bash operation blocked by hook:\n- [./guard.sh]: No pushes")],
  ["Codex's user", () => codex("exec command rejected by user")],
  ["Codex's rule", () => codex('exec_command failed: CreateProcess { message: "Rejected(\\"policy forbids it\\")" }')],
  ["Codex's policy", () => codex("approval policy is Never; reject command")],
  ["Gemini's user", () => gemini({ error: "[Operation Cancelled] Reason: User denied execution." })],
  ["Gemini's policy", () => gemini({ error: "Tool execution denied by policy." })],
  ["Copilot's rule", () => copilot({ code: "denied" })],
  ["a Pi extension", () => pi("Blocked by user")],
])("a command that %s refused is marked as refused, and did not run", (_, write) => {
  const file = write();
  expect(eventsOf(file, "answered")).toMatchObject([{ isRefused: true }]);
  expect(eventsOf(file, "ran")).toEqual([]);
});

test.each([
  ["Claude Code's bad input", () => claude("<tool_use_error>InputValidationError</tool_use_error>")],
  ["Claude Code's failed command", () => claude("Exit code 1\nThis command requires approval")],
  ["Codex's bad input", () => codex("failed to parse function arguments")],
  ["Codex's failed command", () => codex("Process exited with code 1\nOutput:\npatch rejected")],
  ["Gemini's missing folder", () => gemini({ error: "Directory not found" })],
  ["Copilot's failure", () => copilot({ code: "failure" })],
  ["Pi's failed command", () => pi("push blocked\n\nCommand exited with code 1")],
])("%s is not a refusal", (_, write) => {
  expect(eventsOf(write(), "answered").map(({ isRefused }) => isRefused)).toEqual([undefined]);
});

test("--full shows a refused command once, as refused, and names a skill", async () => {
  const project = createRepository();
  const refused = (name, input) => tool(name, input, REJECTED, { is_error: true });
  const calls = [tool("Skill", { skill: "tidy" }), refused("Bash", { command }), refused("WebSearch", { query: "q" })];
  claudeSession(project, "a", prompt("Ship it"), ...calls, bash("ls"), answer("Stopped."));
  expect((await project.handoff("recover", "--full")).stdout).toContain(
    "- Skill loaded: tidy\n- Refused, and not run: git push\n- Refused, and not run: WebSearch q\n- Ran: ls\n",
  );
});

test.each([
  ["Claude Code's tool", () => claude("Launching skill", {}, "Skill", { skill: "tidy" })],
  ["Gemini's tool", () => gemini({ output: "" }, "activate_skill", { name: "tidy" })],
  ["Copilot's tool", () => copilot(undefined, "skill", { skill: "tidy" })],
  ["Codex's shell", () => codex("Exit code: 0\nOutput:\n", "sed -n '1,200p' .agents/skills/tidy/SKILL.md")],
  ["Pi's read", () => piSession(repo, touched("read", "/home/a/.pi/agent/skills/tidy/SKILL.md"))],
  ["Pi's command", () => piSession(repo, user('<skill name="tidy" location="x">\nTidy up.\n</skill>'))],
])("a skill that is loaded by %s is named", (_, write) => {
  expect(eventsOf(write(), "skill")).toMatchObject([{ name: "tidy" }]);
});

test.each([
  ["an unknown skill", () => copilot({ code: "failure" }, "skill", { skill: "tidy" })],
  ["a skill's source", () => piSession(repo, touched("read", "skills/tidy/SKILL.md"))],
  ["an edit of a skill", () => piSession(repo, touched("edit", ".agents/skills/tidy/SKILL.md"))],
])("%s loads no skill", (_, write) => {
  expect(eventsOf(write(), "skill")).toEqual([]);
});

const codexEvent = (payload) => codexWith({ type: "event_msg", payload });
const image = { type: "image" };

test.each([
  ["Claude Code", () => claudeSession(repo, "s", prompt([image]))],
  [
    "Codex",
    () => codexEvent({ type: "item_completed", item: { type: "UserMessage", content: [{ type: "local_image" }] } }),
  ],
  ["an older Codex", () => codexEvent({ type: "user_message", message: "", local_images: ["a.png"] })],
  ["Pi", () => piSession(repo, { type: "message", message: { role: "user", content: [image] } })],
  [
    "Gemini",
    () => chat({ projectHash: "h" }, { id: "m", type: "user", content: [{ inlineData: { mimeType: "image/png" } }] }),
  ],
  [
    "Copilot",
    () => chat({ type: "session.start" }, { type: "user.message", data: { attachments: [{ mimeType: "image/png" }] } }),
  ],
])("a message that is only an image is marked in %s", (_, write) => {
  expect(eventsOf(write(), "user")).toMatchObject([{ text: "[image]" }]);
});

test("an image that a tool returned is not the user's message", () => {
  expect(eventsOf(claudeSession(repo, "s", prompt([{ type: "tool_result" }, image])), "user")).toEqual([]);
});
