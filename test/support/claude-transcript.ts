// Claude Code transcripts, in the shapes that the real program writes.

import { join } from "node:path";
import { writeRecords } from "./transcript.js";

let calls = 0;
let clock = 0;

export const prompt = (content, more) => ({ type: "user", message: { role: "user", content }, ...more });
export const answer = (text) => ({
  type: "assistant",
  message: { role: "assistant", content: [{ type: "text", text }] },
});
export const hookContext = (text) => ({
  type: "attachment",
  attachment: { type: "hook_additional_context", content: [text] },
});
export const usage = (input_tokens) => ({
  type: "assistant",
  message: { role: "assistant", content: [], usage: { input_tokens } },
});
export const limited = () => ({
  ...answer("You've hit your limit · resets 3pm"),
  isApiErrorMessage: true,
  error: "rate_limit",
});

export function tool(name, input, content = "", { is_error = false, ...toolUseResult } = {}) {
  const id = `toolu_${++calls}`;
  return [
    { type: "assistant", message: { role: "assistant", content: [{ type: "tool_use", id, name, input }] } },
    prompt([{ tool_use_id: id, type: "tool_result", content, is_error }], { toolUseResult }),
  ];
}

export const bash = (command, output = "", exit = 0) =>
  tool("Bash", { command }, exit ? `Exit code ${exit}\n${output}` : output, { is_error: exit !== 0 });
export const handoff = (args, output) => bash(`node .claude/skills/handoff/scripts/handoff.mjs ${args}`, output);
export const saved = (path) => handoff("save", `Saved ${path}\n`);
export const compacted = () => ({ type: "system", subtype: "compact_boundary" });
export const edit = (file_path) => tool("Edit", { file_path });

/** Stamps records with the present time, or a moment later, so that each has a time of its own. */
export const now = (...records) =>
  records.flat().map((record) => {
    clock = Math.max(clock + 1, Date.now());
    return { timestamp: new Date(clock).toISOString(), ...record };
  });

/** Writes a session where Claude Code would, under the repository's HOME. Its records' uuids count from 0. */
export function claudeSession(repo, id, ...records) {
  const file = join(repo.env.HOME, ".claude/projects", repo.root.replace(/[^a-zA-Z0-9]/g, "-"), `${id}.jsonl`);
  const linked = now(...records).map((record, index) => ({
    parentUuid: index ? `${index - 1}` : null,
    cwd: repo.root,
    sessionId: id,
    ...record,
    uuid: `${index}`,
  }));
  return writeRecords(file, linked);
}
