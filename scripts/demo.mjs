// Runs the real CLI on a temporary repository: a session that simply ends, a first handoff with a false claim in it, and a
// takeover after a usage limit. The earlier sessions are made up, in the shape that Claude Code writes.

import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CLI, scratchRepository } from "./scratch.mjs";

const repo = scratchRepository({
  "src/limit.ts": "export const attempts = 5;\nexport function limit() {}\n",
  "src/login.ts": "export function login() {}\n",
});

const checkpoint = (done) => `# Rate-limit the login route

## Goal
Limit failed logins per account.

## Constraints
- No new dependencies.

## Progress
### Done
${done}
### In Progress
- [ ] \`src/login.ts\` does not call the limiter yet.
### Blocked
None

## Decisions
- **Sliding window**: a fixed window allowed bursts at its edge.

## Next Steps
1. Call \`limit()\` at the top of \`src/login.ts\`.

## Context
None
`;

function show(story, expectedStatus, ...args) {
  const { stdout, stderr, status } = repo.handoff(...args);
  console.log(`\n# ${story}\n$ handoff ${args.join(" ")}\n${stdout}${stderr}`.trimEnd());
  if (status !== expectedStatus) throw new Error(`Expected exit code ${expectedStatus}, and got ${status}.`);
}

function hook(host, event) {
  const input = JSON.stringify({ cwd: repo.root, ...event });
  const { systemMessage, hookSpecificOutput } = JSON.parse(
    repo.run(process.execPath, [CLI, "hook", host], { input }).stdout,
  );
  // The path of the script differs from one machine to the next.
  const told = hookSpecificOutput.additionalContext.replace(CLI, "/path/to/handoff.mjs");
  return `${systemMessage ? `${systemMessage}\n\n` : ""}# Its model is told:\n${told}`;
}

/** Runs the hook as `host` does at a start, and shows what the user and the model are each told. */
function start(story, host) {
  console.log(`\n# ${story}\n${hook(host, { hook_event_name: "SessionStart", source: "startup" })}`);
}

function type(prompt, host) {
  console.log(`\n# You type only this:\n> ${prompt}\n${hook(host, { hook_event_name: "UserPromptSubmit", prompt })}`);
}

const message = (type, content, more) => ({ type, message: { role: type, content }, ...more });
const call = (name, input, content, is_error) => [
  message("assistant", [{ type: "tool_use", id: name, name, input }]),
  message("user", [{ tool_use_id: name, type: "tool_result", content, is_error }]),
];

/** Stores a session where Claude Code would, and returns its file. */
function claudeSession(sessionId, ...records) {
  const store = join(repo.env.HOME, ".claude/projects", repo.root.replace(/[^a-zA-Z0-9]/g, "-"));
  const file = join(store, `${sessionId}.jsonl`);
  mkdirSync(store, { recursive: true });
  writeFileSync(
    file,
    records
      .flat()
      .map((record) => JSON.stringify({ ...record, cwd: repo.root, sessionId }))
      .join("\n"),
  );
  return file;
}

const planning = claudeSession(
  "56ab1274",
  message("user", "Plan a rate limit for the login route. No new dependencies."),
  call("Read", { file_path: "src/login.ts" }, ""),
  message("assistant", "Plan: 1. Add a sliding window in src/limit.ts. 2. Call it from src/login.ts."),
);
start("You plan a task in Claude Code, and quit without a handoff. Later you open Codex.", "codex");
type("continue", "codex");
// The rest of the demo is about checkpoints, so that session is put out of the way.
rmSync(planning);

const [path] = repo.handoff("new", "rate-limit").stdout.split("\n");
repo.write(path, checkpoint("- [x] Sliding window: `src/limits.ts`."));
show("You ask for a handoff. The model cites a file that does not exist.", 1, "save");

repo.write(path, checkpoint("- [x] Sliding window: `src/limit.ts:1-2`, `npm test` → 4 passed."));
show("The model corrects the path.", 0, "save");
repo.commit("Add the checkpoint");

repo.write("src/limit.ts", "export const attempts = 3;\nexport function limit() {}\n");
repo.git("mv", "src/login.ts", "src/sign-in.ts");
repo.commit("Tighten the limit, and rename the route");
start("A teammate commits a change and a rename. You start a new session.", "claude");

repo.write(
  path,
  repo
    .read(path)
    .replace(/- \[ \] .*/, "None")
    .replace(/1\. Call.*/, "None"),
);
show("The task is finished.", 0, "close");
repo.commit("Close the checkpoint");

repo.write("src/export.ts", "export const header = [];\n");
claudeSession(
  "7f3a",
  message("user", "Add a CSV export of the audit log. Never run the migrations."),
  message("assistant", "Which separator?"),
  message("user", "Semicolons."),
  ...call("Write", { file_path: "src/export.ts" }, ""),
  ...call("Bash", { command: "npm test 2>&1 | tail -3" }, "expected 4 columns, got 3\n Tests  1 failed | 4 passed (5)"),
  message("assistant", "The header row lacks the user column. Adding it."),
  message("assistant", "You've hit your limit", { isApiErrorMessage: true }),
);
start("On another task, Claude Code hits a usage limit with nothing saved. You open Codex.", "codex");
console.log("\n# You type only this:\n> go on");
