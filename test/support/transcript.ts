import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "./process.js";

const message = (fields) => ({ type: "message", message: fields });
const tool = (name, args, result = {}) => [
  message({ role: "assistant", content: [{ type: "toolCall", id: "call", name, arguments: args }] }),
  message({ role: "toolResult", toolCallId: "call", toolName: name, content: [], isError: false, ...result }),
];

export const user = (text) => message({ role: "user", content: [{ type: "text", text }] });
export const passed = (command) => tool("bash", { command });
export const failed = (command) =>
  tool("bash", { command }, { isError: true, content: [{ type: "text", text: "Command exited with code 1" }] });
export const touched = (name, path) => tool(name, { path });
export const nested = (command, status) =>
  tool("codemode", {}, { nestedCalls: { calls: [{ name: "bash", arguments: { command }, status }] } });
export const typed = (command, exitCode) => message({ role: "bashExecution", command, exitCode });

/** A Pi session file. Entries are numbered from 1, and each follows the one before unless it names a `parentId`. */
export function piSession(repo, ...entries) {
  const linked = entries
    .flat()
    .map(({ type, ...rest }, index) => ({ type, id: `${index + 1}`, parentId: index ? `${index}` : null, ...rest }));
  const file = join(scratchFolder(), "session.jsonl");
  writeFileSync(
    file,
    [{ type: "session", version: 3, id: "s", cwd: repo.root }, ...linked]
      .map((entry) => `${JSON.stringify(entry)}\n`)
      .join(""),
  );
  return file;
}
