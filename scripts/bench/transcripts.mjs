// Made-up sessions, stored where their hosts would store them.

import { appendFileSync, mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PATH } from "./sample.mjs";

/** The user says it in every turn of `claudeSession`, so any recap holds it. */
export const RULE = /never touch the schema/;

const jsonLine = (record) => `${JSON.stringify(record)}\n`;
const claudeFile = ({ env }, cwd, id) =>
  join(env.HOME, ".claude/projects", cwd.replace(/[^a-zA-Z0-9]/g, "-"), `${id}.jsonl`);

function write(file, text) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  return file;
}

function fill(file, megabytes, chunkOf) {
  for (let bytes = 0, turn = 0; bytes < megabytes * 1e6; turn++) {
    const chunk = chunkOf(turn).join("");
    appendFileSync(file, chunk);
    bytes += chunk.length;
  }
  return file;
}

/** Makes the lines of one Claude Code session, each following the one before. */
function claudeLines(cwd, sessionId, began) {
  let count = 0;
  return (type, content, more) =>
    jsonLine({
      parentUuid: count ? `${count - 1}` : null,
      cwd,
      sessionId,
      type,
      message: { role: type, content, ...more },
      uuid: `${count++}`,
      timestamp: new Date(began + count),
    });
}

/** Makes the two lines of a tool call and its result. */
function callsOf(line) {
  let calls = 0;
  return (name, input, output) =>
    line("assistant", [{ type: "tool_use", id: `t${++calls}`, name, input }], { usage: { input_tokens: 90_000 } }) +
    line("user", [{ tool_use_id: `t${calls}`, type: "tool_result", content: output }]);
}

/** A Claude Code session that saved the checkpoint and then worked on. As in real ones, about 2% of it is conversation. */
export function claudeSession(repo, megabytes) {
  const line = claudeLines(repo.root, "long", Date.now());
  const call = callsOf(line);
  const say = (text) => line("assistant", [{ type: "text", text }]);
  const opening = line("user", "Begin") + call("Bash", { command: "handoff save" }, `Saved ${PATH}`);
  return fill(write(claudeFile(repo, repo.root, "long"), opening), megabytes, (turn) => [
    ...Array.from({ length: 40 }, (_, index) => [
      call("Read", { file_path: `src/part${index}.ts` }, "some text\n".repeat(400)),
      index % 8 ? "" : say(`Part ${turn}, file ${index}: it trims the set on every attempt. `.repeat(14)),
    ]).flat(),
    call("Edit", { file_path: `src/part${turn % 12}.ts` }, ""),
    call("Bash", { command: "npm test | tail -3" }, "Tests  41 passed (41)"),
    say("That part is done."),
    line("user", `Now take part ${turn}, and never touch the schema.`),
  ]);
}

/** A finished Claude Code session that has nothing to do with the checkpoint. It ended `minutesAgo`. */
export function unrelatedSession(repo, id, megabytes, minutesAgo) {
  const ended = new Date(Date.now() - minutesAgo * 60_000);
  const line = claudeLines(repo.root, id, ended.getTime() - 30_000);
  const call = callsOf(line);
  const file = fill(
    write(claudeFile(repo, repo.root, id), line("user", `Recolour the ${id} page.`)),
    megabytes,
    (turn) => [
      ...Array.from({ length: 20 }, (_, index) =>
        call("Read", { file_path: `web/${index}.css` }, "some text\n".repeat(400)),
      ),
      call("Edit", { file_path: `web/${id}.css` }, ""),
      line("assistant", [{ type: "text", text: `Part ${turn} of the page is blue now. `.repeat(14) }]),
    ],
  );
  utimesSync(file, ended, ended);
}

/** A Pi session that began with a failure of `npm run e2e`. */
export function piSession(repo, megabytes) {
  let id = 0;
  const entry = (message) =>
    jsonLine({ type: "message", id: `${++id}`, parentId: id > 1 ? `${id - 1}` : null, message });
  const run = (command, text, isError) =>
    entry({ role: "assistant", content: [{ type: "toolCall", id: "c", name: "bash", arguments: { command } }] }) +
    entry({ role: "toolResult", toolCallId: "c", content: [{ type: "text", text }], isError });
  const opening =
    jsonLine({ type: "session", version: 3, cwd: repo.root }) + run("npm run e2e", "Command exited with code 1", true);
  return fill(write(join(repo.env.HOME, "session.jsonl"), opening), megabytes, () =>
    Array.from({ length: 100 }, (_, index) => run(`grep -n x src/part${index}.ts`, "some output\n".repeat(150), false)),
  );
}

/**
 * Finished sessions from a year that ended eight days ago, one in ten of them in this project. Half are in Claude Code's
 * store, which is by project, and half in Codex's, which is by day.
 */
export function olderSessions(repo, count) {
  for (let index = count / 2; index > 0; index--) {
    const cwd = index % 10 ? `/projects/${index % 100}` : repo.root;
    const time = new Date(Date.now() - (8 + (index / (count / 2)) * 365) * 86_400_000);
    const line = claudeLines(cwd, `${index}`, time.getTime());
    const claude = [line("user", "Explain this."), line("assistant", [{ type: "text", text: "It limits logins." }])];
    const codex = [
      { type: "session_meta", payload: { id: `${index}`, cwd } },
      { type: "event_msg", payload: { type: "user_message", message: "Explain this." } },
      { type: "event_msg", payload: { type: "task_complete" } },
    ].map((record) => jsonLine({ timestamp: time, ...record }));
    const stamp = time.toISOString().slice(0, 19).replaceAll(":", "-");
    const day = join(repo.env.HOME, ".codex/sessions", ...stamp.slice(0, 10).split("-"));
    for (const file of [
      write(claudeFile(repo, cwd, index), claude.join("")),
      write(join(day, `rollout-${stamp}-${index}.jsonl`), codex.join("")),
    ])
      for (const path of [file, dirname(file)]) utimesSync(path, time, time);
  }
}
