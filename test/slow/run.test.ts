// The loop of `run`, with stub agents. test/hosts/run.test.ts has the real programs.

import { existsSync, readFileSync, statSync, utimesSync } from "node:fs";
import { dirname } from "node:path";
import { expect } from "vitest";
import { briefingsIn, CONSTRAINT, checkpoint, FIRST_STEP, PATH } from "../support/checkpoint.js";
import { CLI, run } from "../support/process.js";
import { createRepository, repositoryWithSavedCheckpoint } from "../support/repository.js";
import {
  closed,
  crash,
  finish,
  hang,
  killed,
  limit,
  loggedOut,
  outage,
  outline,
  print,
  raw,
  say,
  shell,
  signalRun,
  step,
  stubAgents,
  stubTest,
  write,
  writeCheckpoint,
} from "../support/stub-agent.js";

stubTest("a task is carried until it is closed, and each prompt holds one briefing, as it then stands", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const { claude, start, calls, prompts } = stubAgents(repo, "claude");
  claude.play(step(1), [closed()]);
  const { exitCode, stdout } = await start();
  expect([exitCode, ...stdout.replace(/\d+:\d\d/g, "0:00").split("\n")]).toEqual([
    0,
    "Session 1, claude, 0:00: made progress",
    "Session 2, claude, 0:00: closed as done",
    `Finished ${PATH}: it is closed as done, after 2 sessions.`,
    "",
    "Spent: 0:00.",
    "1 file changed:",
    "  src/step-1.ts",
    "Last message: Handed off.",
    expect.stringMatching(/^Logs: \//),
    "",
  ]);
  expect(prompts().map((prompt) => [briefingsIn(prompt), prompt.includes(CONSTRAINT)])).toEqual(
    Array(2).fill([1, true]),
  );
  expect(prompts()[0]).toContain(FIRST_STEP);
  expect(prompts()[1]).toContain("Write `src/step-2.ts`.");
  expect(calls()[0]).toMatchObject({
    cwd: repo.root,
    env: { HANDOFF_RUN: PATH },
    args: expect.arrayContaining(["-p"]),
  });
  expect(await repo.rules(PATH)).not.toContain("not-saved");
  expect(repo.git("rev-list", "--count", "HEAD")).toBe("2");
});

stubTest("a close counts only once --until passes, and the next session gets its output", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const { claude, json, prompts } = stubAgents(repo, "claude");
  claude.play([closed()], [shell(`grep status: ${PATH} > ok`), closed()]);
  const result = await json("--until", "echo $((6 * 7)) tests fail; test -f ok");
  expect(result).toMatchObject({ exitCode: 0, ok: true, stop: "done" });
  expect(outline(result)).toEqual(["claude finished until-failed", "claude finished done"]);
  expect(prompts().map((prompt) => prompt.includes("42 tests fail"))).toEqual([false, true]);
  expect(repo.read("ok")).toBe("status: active\n");
  expect(repo.read(PATH)).toContain("status: done");
});

stubTest("a close with errors is opened again, and judged by what that session ran", async () => {
  const repo = await repositoryWithSavedCheckpoint({}, { "bad.js": "process.exit(3)" });
  const { codex, json, prompts } = stubAgents(repo, "codex");
  codex.play(
    [shell("node bad.js"), closed("done", { done: "- [x] `node bad.js` → passed" })],
    [shell(`grep status: ${PATH} > seen`), closed()],
  );
  expect(outline(await json())).toEqual(["codex finished has-errors", "codex finished done"]);
  expect(prompts().map((prompt) => prompt.includes("[evidence-contradicted]"))).toEqual([false, true]);
  expect(repo.read("seen")).toBe("status: active\n");
});

stubTest("two sessions in a row with no progress stop it, and so do --max-sessions and an abandoned task", async () => {
  const { claude, json } = stubAgents(await repositoryWithSavedCheckpoint(), "claude");
  claude.play([], step(1), [], []);
  expect(await json()).toMatchObject({
    exitCode: 1,
    stop: "no-progress",
    sessions: [false, true, false, false].map((progress) => ({ progress })),
  });
  claude.play(step(2), step(3), [closed("abandoned")]);
  expect(await json("--max-sessions", "2")).toMatchObject({
    exitCode: 1,
    stop: "max-sessions",
    next: "Write `src/step-4.ts`.",
    sessions: { length: 2 },
  });
  expect(await json()).toMatchObject({ exitCode: 1, ok: false, stop: "abandoned" });
});

stubTest("a new question for the user stops it, and one that was there at the start does not", async () => {
  const old = "- Needs the user: which database?";
  const { claude, json } = stubAgents(await repositoryWithSavedCheckpoint({ blocked: old }), "claude");
  claude.play(step(1, { blocked: old }), step(2, { blocked: `${old}\n- Needs the user: which region?` }));
  expect(await json()).toMatchObject({
    exitCode: 1,
    stop: "needs-user",
    reason: expect.stringContaining("which region?"),
    sessions: { length: 2 },
  });
});

stubTest("at a usage limit the next agent takes over, and is told what the last one did", async () => {
  const { claude, codex, json, prompts } = stubAgents(await repositoryWithSavedCheckpoint(), "claude", "codex");
  claude.play([write("src/half.ts", "export {};\n"), say("The counter must be per account."), limit()]);
  codex.play(step(1), [limit()]);
  const result = await json();
  expect(result).toMatchObject({ exitCode: 1, stop: "limited" });
  expect(outline(result)).toEqual(["claude limit active", "codex finished active", "codex limit active"]);
  for (const part of [CONSTRAINT, "usage limit", "src/half.ts", "The counter must be per account."])
    expect(prompts()[1]).toContain(part);
});

stubTest("--wait sleeps until the reset, and a session that was turned away is not counted", async () => {
  const { claude, json, calls } = stubAgents(await repositoryWithSavedCheckpoint(), "claude");
  claude.play([limit("Usage limit reached. Try again in 2 seconds.")], [closed()]);
  expect(outline(await json("--wait", "--max-sessions", "1"))).toEqual(["claude limit active", "claude finished done"]);
  const [first, second] = calls().map(({ timestamp }) => Date.parse(timestamp));
  expect(second - first).toBeGreaterThanOrEqual(2000);
});

stubTest("a crash passes the turn, and an agent that crashes twice with no progress is dropped", async () => {
  const { claude, codex, json } = stubAgents(await repositoryWithSavedCheckpoint(), "claude", "codex");
  claude.play([crash("out of memory")], [crash()]);
  codex.play([shell("touch src/half.ts"), killed()], [crash()], [crash()]);
  expect(await json()).toMatchObject({
    exitCode: 1,
    stop: "no-agent",
    sessions: [
      { agent: "claude", ending: "crash", detail: "out of memory", progress: false },
      { agent: "codex", ending: "crash", detail: "killed by SIGKILL", progress: true },
      ...["claude", "codex", "codex"].map((agent) => ({ agent, ending: "crash" })),
    ],
  });
});

stubTest("an agent that is not logged in is tried once", async () => {
  const { claude, codex, json } = stubAgents(await repositoryWithSavedCheckpoint(), "claude", "codex");
  claude.play([loggedOut()]);
  codex.play([loggedOut()]);
  const result = await json();
  expect(result).toMatchObject({ exitCode: 2, stop: "no-agent", reason: expect.stringContaining("Not logged in") });
  expect(outline(result)).toEqual(["claude login active", "codex login active"]);
});

stubTest("a goal with no checkpoint reaches every session, with what was done before one was written", async () => {
  const repo = createRepository();
  const { claude, json, prompts } = stubAgents(repo, "claude");
  const goal = "Limit logins; $(touch pwned)";
  claude.play([write("src/early.ts", "export {};\n")], step(1), [closed()]);
  const result = await json("--goal", goal);
  expect(result).toMatchObject({
    exitCode: 0,
    checkpoint: expect.stringMatching(/^docs\/handoff\/\d{8}-limit-logins/),
  });
  expect(result.sessions.map(({ checkpoint }) => checkpoint)).toEqual(["not-written", "active", "done"]);
  expect(prompts().map((prompt) => prompt.endsWith(goal))).toEqual([true, true, true]);
  expect(prompts()[0]).toContain(`write the checkpoint ${result.checkpoint}`);
  expect(prompts()[1]).toContain("src/early.ts");
  expect(prompts()[2]).toContain(CONSTRAINT);
  expect(repo.has("pwned")).toBe(false);
});

stubTest("before the first session it says what it will do, and warns of what an agent cannot", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const { claude, env, calls } = stubAgents(repo, "claude", "codex");
  claude.play([closed()]);
  const flags = ["--agent", "claude", "--agent", "codex -s workspace-write", "--until", "true"];
  const caps = ["--max-time", "1h30m", "--max-cost", "$7.5", "--wait"];
  expect((await repo.run(["run", ...flags, ...caps], { env })).stderr.split("\n")).toEqual([
    `Task: Rate-limit the login route (${PATH})`,
    "Agents: claude; then codex -s workspace-write",
    "Until: true",
    "Caps: 25 sessions, 1:30:00 in all, $7.5, 30:00 of silence. It waits when no agent is free.",
    expect.stringMatching(/^Logs: \//),
    "warning: claude's arguments do not let it edit files. Unless its settings do, add `--permission-mode acceptEdits`.",
    "warning: codex reports no cost, so --max-cost does not count its sessions.",
    "",
  ]);
  expect(calls()[0].args.join(" ")).not.toMatch(/--permission|--allow/);
});

stubTest("a bad duration or amount gets one line, and no session starts", async () => {
  const { start, calls } = stubAgents(await repositoryWithSavedCheckpoint(), "claude");
  const flags = [
    "--max-time=8",
    "--max-time=0h",
    "--idle-timeout=-1m",
    "--idle-timeout=",
    "--max-cost=1e3",
    "--max-cost=0",
  ];
  for (const flag of flags)
    expect(await start(flag)).toMatchObject({
      exitCode: 2,
      stdout: "",
      stderr: expect.stringMatching(/^handoff: .*Give .*\n$/),
    });
  expect(calls()).toEqual([]);
});

stubTest(
  "the report gives the cost, the commits, the files, the last message, and private logs that expire",
  async () => {
    const repo = await repositoryWithSavedCheckpoint();
    const { claude, json } = stubAgents(repo, "claude");
    const key = `ghp_${"aB3dE5gH7".repeat(4)}`;
    const bill = finish({ total_cost_usd: 1.5, usage: { input_tokens: 900, output_tokens: 100 } });
    claude.play(
      [step(1), shell("git add src && git commit -qm 'Add a step'"), bill],
      [step(2), say(`It needs ${key}.`), bill],
    );
    const result = await json("--max-cost", "2");
    expect(result).toMatchObject({
      exitCode: 1,
      stop: "max-cost",
      costUsd: 3,
      tokens: 2000,
      commits: [expect.stringMatching(/^\w+ Add a step$/)],
      changed: ["src/step-1.ts", "src/step-2.ts"],
      lastMessage: "It needs ‹secret›.",
      advice: "To go on, give the same command again.",
    });
    const { log } = result.sessions[1];
    expect(readFileSync(log, "utf8")).toContain("It needs ‹secret›.");
    expect([dirname(log), statSync(log).mode & 0o777, statSync(result.logs).mode & 0o777]).toEqual([
      result.logs,
      0o600,
      0o700,
    ]);
    utimesSync(result.logs, 1, 1);
    await json("--max-sessions", "1");
    expect(existsSync(result.logs)).toBe(false);
  },
);

stubTest("an agent that prints more than the heap holds leaves a short log, with its start and its end", async () => {
  const { claude, json } = stubAgents(await repositoryWithSavedCheckpoint(), "claude");
  claude.play([
    say("First words."),
    raw("head -c 300000000 /dev/zero | tr '\\0' x; echo"),
    closed(),
    say("Last words."),
  ]);
  const { exitCode, sessions } = await json();
  const log = readFileSync(sessions[0].log, "utf8");
  expect(log).toMatch(/First words[\s\S]*x\n\[\d{9} characters are left out\.\]\nx[\s\S]*Last words/);
  expect([exitCode, log.length < 501_000]).toEqual([0, true]);
});

stubTest("a silent agent and a silent --until are ended, and the night goes on", async () => {
  const { claude, codex, start, prompts, calls } = stubAgents(await repositoryWithSavedCheckpoint(), "claude", "codex");
  claude.play([hang()]);
  codex.play([closed()], [shell("touch ok"), closed()]);
  const { exitCode, stdout } = await start("--idle-timeout", "4s", "--until", "test -f ok || sleep 600");
  expect(stdout).toMatch(
    /^Session 1, claude, \S+ crashed \(it was silent .* --idle-timeout\).*\nSession 2.*--until failed/,
  );
  expect(stdout).toContain("--until was silent for longer than --idle-timeout");
  expect([exitCode, prompts()[2].includes("--idle-timeout")]).toEqual([0, true]);
  expect(() => process.kill(calls()[0].pid, 0)).toThrow();
});

stubTest("an agent that only says that it is reconnecting has an outage, and --max-time ends a busy one", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const { claude, codex, json } = stubAgents(repo, "codex", "claude");
  codex.play(
    [hang({ type: "error", message: "Reconnecting... waiting for network (Connection failed)" })],
    [hang({ type: "turn.started" })],
  );
  claude.play([outage()]);
  const result = await json("--idle-timeout", "4s");
  expect([result.stop, ...outline(result)]).toEqual(["limited", "codex outage active", "claude outage active"]);
  const capped = await json("--max-time", "3s", "--idle-timeout", "0");
  expect([capped.exitCode, capped.stop, ...outline(capped)]).toEqual([1, "max-time", "codex interrupted active"]);
});

stubTest("what a tool prints, and what a path is called, is no limit and sets no wait", async () => {
  const { claude, json } = stubAgents(await repositoryWithSavedCheckpoint(), "claude");
  const noise = shell("echo '429 rate limit: retry after 30 days'");
  claude.play(
    [noise, crash(`ENOENT: no such file, open '${PATH}'`)],
    [
      noise,
      print({ type: "rate_limit_event", rate_limit_info: { status: "allowed", resetsAt: 4e9 } }),
      limit("Try again in 1 second."),
    ],
    [closed()],
  );
  const result = await json("--wait", "--max-time", "2m");
  expect(outline(result)).toEqual(["claude crash active", "claude limit active", "claude finished done"]);
});

stubTest("a refused tool and an agent's own budget are named as the cause, with the flag", async () => {
  const { claude, start } = stubAgents(await repositoryWithSavedCheckpoint(), "claude");
  const refused = [finish({ permission_denials: [{ tool_name: "Bash" }] })];
  claude.play(refused, refused, [finish({ is_error: true, subtype: "error_max_budget_usd" })]);
  const [first, second] = [(await start()).stdout, (await start()).stdout];
  expect(first).toMatch(/Stopped .*Bash was refused\.\n.*\nTo go on, add `--allowedTools Bash` to its --agent\./);
  expect(second).toMatch(
    /Stopped .*its own --max-budget-usd.*\n.*\nTo go on, raise `--max-budget-usd` in its --agent\./,
  );
  expect(first + second).not.toMatch(/no progress|crashed/);
});

stubTest("it outlives a hang-up under nohup, whose file is no work, and a closed pipe", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const { claude, env } = stubAgents(repo, "claude");
  const inShell = (line) =>
    run("sh", ["-c", line, "sh", process.execPath, CLI, "run", "--agent", "claude"], {
      cwd: repo.root,
      env: { ...repo.env, ...env },
    });
  claude.play([signalRun("SIGHUP")], []);
  await inShell('nohup "$@" > nohup.out 2>&1');
  expect(repo.read("nohup.out")).toMatch(/Session 2.*no progress\nStopped.*no progress[\s\S]*No file changed/);
  claude.play(step(1), step(2), [closed()]);
  await inShell('("$@" 2>&1; echo $? > exit) | true');
  expect([repo.read("exit"), repo.read(PATH).includes("status: done")]).toEqual(["0\n", true]);
});

stubTest(
  "work in a submodule or an ignored repository is progress; a commit of the checkpoint, or a redo, is not",
  async () => {
    const repo = await repositoryWithSavedCheckpoint({}, { ".gitignore": "repos/\n" });
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", createRepository().root, "lib");
    repo.git("clone", "-q", createRepository().root, "repos/api");
    repo.commit();
    const { claude, json } = stubAgents(repo, "claude");
    claude.play(
      [shell("echo 1 >> lib/src/login.ts")],
      [writeCheckpoint(checkpoint({ context: "Still looking." })), shell("git add docs && git commit -qm Note")],
      [shell("echo 1 >> repos/api/src/login.ts")],
      [shell("git -C repos/api checkout -q .")],
      [shell("echo 1 >> repos/api/src/login.ts")],
    );
    expect(await json()).toMatchObject({
      stop: "no-progress",
      changed: ["lib/src/login.ts", "repos/api/src/login.ts"],
      sessions: [true, false, true, false, false].map((progress) => ({ progress })),
    });
  },
);

stubTest("a prompt is at most 24,000 bytes, however much was said and failed", async () => {
  const { claude, json, prompts } = stubAgents(await repositoryWithSavedCheckpoint(), "claude");
  const talk = Array.from({ length: 40 }, (_, index) => say(`Finding ${index}: ${"发现了原因。".repeat(100)}`));
  claude.play([closed()], [write("src/half.ts", "export {};\n"), talk]);
  await json(
    "--max-sessions",
    "3",
    "--goal",
    "Limit logins. ".repeat(200),
    "--until",
    "seq 9999; seq 9999 >&2; false",
    PATH,
  );
  expect(prompts().map((prompt) => Buffer.byteLength(prompt) <= 24_000)).toEqual([true, true, true]);
  for (const part of [CONSTRAINT, "Finding 39", "9999"]) expect(prompts()[2]).toContain(part);
});
