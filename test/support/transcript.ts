import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratchFolder } from "./process.js";

const message = (fields) => ({ type: "message", message: fields });
const tool = (name, args, result = {}) => [
  message({ role: "assistant", content: [{ type: "toolCall", id: "call", name, arguments: args }] }),
  message({ role: "toolResult", toolCallId: "call", toolName: name, content: [], isError: false, ...result }),
];

export const user = (text) => message({ role: "user", content: [{ type: "text", text }] });
const text = (words) => [{ type: "text", text: words }];
export const passed = (command, output = "") => tool("bash", { command }, { content: text(output) });
export const failed = (command, output = "", exit = 1) =>
  tool("bash", { command }, { isError: true, content: text(`${output}\n\nCommand exited with code ${exit}`) });
export const timedOut = (command, output) =>
  tool("bash", { command }, { isError: true, content: text(`${output}\n\nCommand timed out after 5 seconds`) });
export const said = (words) => message({ role: "assistant", content: text(words), stopReason: "stop" });
export const touched = (name, path) => tool(name, { path });
export const nested = (command, status) =>
  tool("codemode", {}, { nestedCalls: { calls: [{ name: "bash", arguments: { command }, status }] } });
export const typed = (command, exitCode) => message({ role: "bashExecution", command, exitCode });

/** A Pi session file. Entries are numbered from 1, and each follows the one before unless it names a `parentId`. */
export function piSession(repo, ...entries) {
  const linked = entries
    .flat()
    .map(({ type, ...rest }, index) => ({ type, id: `${index + 1}`, parentId: index ? `${index}` : null, ...rest }));
  return writeRecords(join(scratchFolder(), "session.jsonl"), [
    { type: "session", version: 3, id: "s", cwd: repo.root },
    ...linked,
  ]);
}

export function writeRecords(file, records) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
  return file;
}
