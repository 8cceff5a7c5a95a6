// How `run` starts, reads and ends an agent's process.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { HEADLESS } from "../../src/hosts/headless.js";
import { splitCommand } from "../../src/run/agents.js";
import { runChild, signalGroup } from "../../src/run/child.js";
import { scratchFolder } from "../support/process.js";
import { repositoryWithSavedCheckpoint } from "../support/repository.js";
import { closed, finish, hang, outline, print, stubAgents, stubTest } from "../support/stub-agent.js";

function pretendWindows() {
  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  onTestFinished(() => [platform.mockRestore(), vi.unstubAllEnvs()]);
}

test.for([
  [String.raw`codex --add-dir C:\work\lib`, String.raw`C:\work\lib`],
  [String.raw`codex --add-dir=C:\工作\lib~1`, String.raw`--add-dir=C:\工作\lib~1`],
  [String.raw`codex --add-dir \\server\share`, String.raw`\\server\share`],
  [String.raw`codex --add-dir "\\server\My Files\$lib"`, String.raw`\\server\My Files\$lib`],
  [String.raw`codex -c "model=\"x\""`, 'model="x"'],
])("on Windows, --agent %s keeps its last argument", ([line, last]) => {
  pretendWindows();
  expect(splitCommand(line).at(-1)).toBe(last);
});

stubTest("on Windows, taskkill ends the whole process tree", () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, "taskkill.exe"), `#!/bin/sh\necho "$@" > '${folder}/arguments'\n`, { mode: 0o755 });
  pretendWindows();
  vi.stubEnv("PATH", folder);
  // No process can have this id.
  signalGroup(2 ** 30, "SIGTERM");
  expect(readFileSync(join(folder, "arguments"), "utf8")).toBe(`/pid ${2 ** 30} /T /F\n`);
});

stubTest("stderr does not land inside a JSON line of the log", async () => {
  const log = join(scratchFolder(), "log");
  const script = `printf '{"a":'; sleep 0.2; echo warning >&2; sleep 0.2; printf '1}\\nlast'`;
  await runChild(["sh", "-c", script], { log, idleMs: 0, mustEnd: () => false, onStart() {} });
  expect(readFileSync(log, "utf8").split("\n").sort()).toEqual(["last", "warning", '{"a":1}']);
});

const result = { type: "result" };
const started = (task_type) => ({ type: "system", subtype: "task_started", task_id: "1", task_type });

test.for([
  ["claude", "its result", [result, { type: "system", subtype: "hook_response" }], true],
  ["claude", "a new turn", [result, { type: "assistant" }], false],
  ["claude", "its result, while a command runs", [started("local_bash"), result], true],
  ["claude", "its result, while a subagent works", [started("local_agent"), result], false],
  ["claude", "that subagent", [started("local_agent"), { subtype: "task_notification", task_id: "1" }, result], true],
  ["codex", "its turn", [{ type: "turn.completed" }], true],
  ["codex", "a retry", [{ type: "error", message: "429" }], false],
  ["gemini", "its result", [result], true],
  ["copilot", "its result", [result], true],
  ["pi", "its turn", [{ type: "agent_end" }], true],
  ["pi", "a retry", [{ type: "agent_end" }, { type: "auto_retry_start" }], false],
])("whether %s should exit after %s", ([name, , lines, expected]) => {
  const printed = { costUsd: 0, tokens: 0 };
  for (const line of lines) HEADLESS[name].read(line, printed);
  expect(printed.hasEnded ?? false).toBe(expected);
});

stubTest("an agent that prints its result and does not exit is ended, and has not crashed", async () => {
  const { claude, json } = stubAgents(await repositoryWithSavedCheckpoint(), "claude");
  claude.play([closed(), print({ type: "result", subtype: "success" }), hang()]);
  expect(outline(await json("--idle-timeout", "0"))).toEqual(["claude finished done"]);
});

stubTest("a refused command is named, and the advice allows only that command", async () => {
  const { claude, start } = stubAgents(await repositoryWithSavedCheckpoint(), "claude");
  const refused = [finish({ permission_denials: [{ tool_name: "Bash", tool_input: { command: "npm run lint" } }] })];
  claude.play(refused, refused);
  expect((await start()).stdout).toMatch(
    /`npm run lint` was refused\.\n.*\nTo go on, add `--allowedTools 'Bash\(npm run lint\)'` to its --agent\./,
  );
});

test("a command that Copilot refuses is named, with no advice to allow every tool", () => {
  const printed = { costUsd: 0, tokens: 0 };
  for (const [type, data] of [
    ["tool.execution_start", { toolCallId: "1", arguments: { command: "npm run lint" } }],
    ["tool.execution_start", { toolCallId: "2", arguments: { command: "npm test" } }],
    ["tool.execution_complete", { toolCallId: "1", error: { code: "denied" } }],
  ])
    HEADLESS.copilot.read({ type, data }, printed);
  expect(printed.refusal).toEqual({
    cause: "`npm run lint` was refused",
    remedy: expect.stringContaining("--allow-tool`"),
  });
});
