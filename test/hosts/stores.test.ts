// Where the real programs put a session once it has been moved, forked, reverted or put away.

import { cpSync, readdirSync, readFileSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, limit, say, scriptedModel } from "../support/model.js";
import { nodeForPi } from "../support/node-for-pi.mjs";
import { CLI, run, scratchFolder } from "../support/process.js";
import { createRepository } from "../support/repository.js";
import { eventually } from "../support/terminal.js";
import { createHost } from "./programs.js";

const recover = (repo, { home }, args = [], cwd = "") => repo.run(["recover", ...args], { cwd, env: { HOME: home } });

test("Claude Code's session is recovered in the work tree that it entered, and not in the one that it left", async () => {
  const repo = createRepository();
  const model = await scriptedModel(call("EnterWorktree", { name: "fix" }), call("Bash", { command: "ls" }), limit());
  const claude = createHost("claude", repo, model);
  await claude.start(["-p", "Fix the limiter", "--allowedTools", "Bash,EnterWorktree"]);
  expect((await recover(repo, claude, [], ".claude/worktrees/fix")).stdout).toContain("Fix the limiter");
  expect((await recover(repo, claude)).stdout).not.toContain("Fix the limiter");
});

const CLIENT = { clientInfo: { name: "test", version: "1" }, capabilities: { experimentalApi: true } };

/** Sends a request to Codex's app server, and waits for its result. */
async function ask(server, method, params) {
  server.child.stdin.write(`${JSON.stringify({ id: method, method, params })}\n`);
  await eventually(() => server.output.stdout).toContain(`{"id":"${method}","result"`);
}

async function codexAfterTwoTurns() {
  const repo = createRepository();
  const model = await scriptedModel();
  const codex = createHost("codex", repo, model);
  model.script.push(codex.shell("ls"), say("Looked."), say("Dropped."));
  const id = /session id: (\S+)/.exec((await codex.ask("Fix the limiter")).stderr)?.[1];
  await codex.askAgain("Drop the table");
  const store = join(codex.home, ".codex/sessions");
  const files = () =>
    readdirSync(store, { recursive: true }).flatMap((path) => (/jsonl/.test(path) ? join(store, path) : []));
  return { repo, codex, id, files };
}

test("a fork in Codex has the turns of its thread, also once that is archived", async () => {
  const { repo, codex, id } = await codexAfterTwoTurns();
  await codex.start(["exec", "--trust", "fork", id, "Use five attempts"]);
  expect(await codex.manage(["archive", id])).toMatchObject({ exitCode: 0 });
  expect((await recover(repo, codex)).stdout).toMatch(/Fix the limiter.*Drop the table.*Use five attempts/s);
  expect((await recover(repo, codex, [id])).stdout).toMatch(/Fix the limiter(?!.*Use five attempts)/s);
});

test("a turn that was reverted in Codex is not recovered, and the thread is listed once", async () => {
  const { repo, codex, id, files } = await codexAfterTwoTurns();
  const turns = [...readFileSync(files()[0], "utf8").matchAll(/"task_started".*?"turn_id":"(.+?)"/g)];
  const server = codex.start(["app-server"], "", null);
  await ask(server, "initialize", CLIENT);
  await ask(server, "thread/resume", { threadId: id });
  await ask(server, "thread/revert", { threadId: id, beforeTurnId: turns[1][1] });
  server.child.stdin.end();
  await server;
  await codex.askAgain("Use five attempts");

  expect(files()).toHaveLength(2);
  const { stdout } = await recover(repo, codex);
  expect(stdout).toMatch(/Fix the limiter.*Use five attempts/s);
  expect(stdout).not.toContain("Drop the table");
  expect(JSON.parse((await recover(repo, codex, ["--list", "--format", "json"])).stdout).sessions).toHaveLength(1);
});

test("a thread that Codex has compressed is recovered by its id", async () => {
  const { repo, codex, id, files } = await codexAfterTwoTurns();
  utimesSync(files()[0], 1e9, 1e9);
  const server = codex.start(["app-server", "--enable", "local_thread_store_compression"], "", null);
  await eventually(files).toEqual([expect.stringMatching(/\.zst$/)]);
  server.child.stdin.end();
  await server;
  const env = { ...repo.env, HOME: codex.home };
  expect((await run(nodeForPi(), [CLI, "recover", id], { cwd: repo.root, env })).stdout).toContain("Fix the limiter");
});

test("a Codex session that began through a symlink is recovered", async () => {
  const repo = createRepository();
  const link = join(scratchFolder(), "link");
  symlinkSync(repo.root, link);
  const model = await scriptedModel();
  const codex = createHost("codex", repo, model);
  model.script.push(codex.shell("ls"));
  await codex.start(["exec", "--trust", "-C", link, "Fix the limiter"]);
  expect((await recover(repo, codex)).stdout).toContain("Fix the limiter");
});

test("a Claude Code session is recovered in a folder whose name has a decomposed accent", async () => {
  const repo = createRepository();
  const root = join(scratchFolder(), "cafe\u0301");
  cpSync(repo.root, root, { recursive: true });
  const claude = createHost("claude", repo, await scriptedModel(call("Bash", { command: "ls" })));
  const options = { cwd: root, env: claude.env };
  await run(claude.command[0], ["-p", "Fix the limiter", "--allowedTools", "Bash"], options);
  expect((await run(process.execPath, [CLI, "recover"], options)).stdout).toContain("Fix the limiter");
});

test.each(["legacy", "paginated"])(
  "a goal and its script are recovered from a %s Codex thread",
  async (historyMode) => {
    const repo = createRepository();
    repo.write("package.json", JSON.stringify({ scripts: { test: "exit 3" } }));
    const script = `await tools.apply_patch("*** Begin Patch\\n*** Add File: src/new.ts\\n+\\n*** End Patch\\n");
    text(await tools.exec_command({ cmd: "npm test", login: false }));`;
    const codex = createHost("codex", repo, await scriptedModel(call("exec", script), limit()));
    const server = codex.start(["app-server", "--enable", "code_mode"], "", null);
    await ask(server, "initialize", CLIENT);
    await ask(server, "thread/start", { cwd: repo.root, historyMode, approvalPolicy: "never" });
    const threadId = /"thread":\{"id":"(.+?)"/.exec(server.output.stdout)?.[1];
    await ask(server, "thread/goal/set", { threadId, objective: "Make the tests pass" });
    await eventually(() => server.output.stdout).toContain('"turn/completed"');
    server.child.stdin.end();
    await server;

    const { stdout } = await recover(repo, codex);
    for (const part of ["- User: /goal Make the tests pass", "- src/new.ts", "`npm test`: failed"])
      expect(stdout).toContain(part);
  },
);
