import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { briefingsIn, CONSTRAINT, checkpoint, PATH } from "../support/checkpoint.js";
import { call, limit, never, overload, say, scriptedModel } from "../support/model.js";
import { createPi, piTest } from "../support/pi.js";
import { CLI, run, scratchFolder } from "../support/process.js";
import { createRepository, repositoryWithSavedCheckpoint } from "../support/repository.js";
import { terminal } from "../support/terminal.js";
import { createHost } from "./programs.js";

const ARGUMENTS = { claude: "--permission-mode acceptEdits --allowedTools Bash", codex: "--trust" };
const RULES = `- No new dependencies.\n- ${CONSTRAINT}`;

/** The real programs on one PATH and in one HOME, each with a model of its own. None has our hooks installed, but Pi. */
async function relay(repo, ...names) {
  const home = scratchFolder();
  const bin = join(home, "bin");
  mkdirSync(bin);
  const agents = {};
  for (const name of names) {
    const model = await scriptedModel();
    const host =
      name === "pi"
        ? {
            ...createPi(repo, model, { home }),
            write: (path, content) => call("write", { path, content }),
            shell: (command) => call("bash", { command }),
          }
        : createHost(name, repo, model, home);
    writeFileSync(join(bin, name), `#!/bin/sh\necho $$ > ${home}/pid\nexec ${host.command.join(" ")} "$@"\n`, {
      mode: 0o755,
    });
    agents[name] = { ...host, model, play: (...steps) => model.script.push(...steps) };
  }
  const env = Object.assign({}, ...Object.values(agents).map((agent) => agent.env), { RELAY: home });
  env.PATH = `${bin}:${repo.env.PATH}`;
  const flags = names.flatMap((name) => ["--agent", `${name} ${ARGUMENTS[name] ?? ""}`]);
  const start = (...args) =>
    run(process.execPath, [CLI, "run", ...flags, ...args], { cwd: repo.root, env, timeout: 500_000 });
  return {
    ...agents,
    env,
    flags,
    start,
    json: async (...args) => {
      const { stdout, stderr, exitCode } = await start(...args, "--format", "json");
      expect(stdout, stderr).not.toBe("");
      return { ...JSON.parse(stdout), exitCode };
    },
    pid: () => Number(readFileSync(join(home, "pid"), "utf8")),
    /** The processes that have inherited this relay's environment. */
    processes: () => readdirSync("/proc").filter((pid) => environmentOf(pid).includes(`RELAY=${home}\0`)),
  };
}

function environmentOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/environ`, "utf8");
  } catch {
    return "";
  }
}

/** Agents' own tools differ in when they will write over a file, so these sessions use the shell. */
const put = (agent, text, path = PATH) =>
  agent.shell(`echo ${Buffer.from(text).toString("base64")} | base64 -d > ${path}`);
const finished = `---\nstatus: done\n---\n${checkpoint({ inProgress: "None", next: "None" })}`;
const step = (agent, number, sections) => [
  agent.shell(`echo ${number} > src/step-${number}.txt`),
  put(agent, checkpoint({ next: `1. Write \`src/step-${number + 1}.txt\`.`, ...sections })),
  say("Handed off."),
];
const firstRequests = ({ model }) =>
  model.requests.filter(({ body }) => !/call_\d+_0|"functionCall"/.test(JSON.stringify(body)));

piTest(
  "one run crosses 25 sessions and three agents, two limits, a kill and a dropped constraint",
  { timeout: 500_000 },
  async () => {
    const repo = await repositoryWithSavedCheckpoint();
    const { claude, codex, pi, json, pid, processes } = await relay(repo, "claude", "codex", "pi");
    const steps = (agent, from, to) =>
      Array.from({ length: to - from + 1 }, (_, index) => step(agent, from + index)).flat();
    const limitedFor = (seconds) => ({
      ...limit(),
      error: { ...limit().error, message: `Usage limit reached. Try again in ${seconds} seconds.` },
    });
    claude.play(...steps(claude, 1, 7), claude.write(repo.path("src/half.ts"), "export {};\n"), limit());
    codex.play(...steps(codex, 9, 14), codex.shell("echo 15 > src/step-15.txt"), () => {
      process.kill(-pid(), "SIGKILL");
      return never();
    });
    pi.play(
      ...steps(pi, 16, 17),
      ...step(pi, 18, { constraints: "- No new dependencies." }),
      ...steps(pi, 19, 20),
      pi.shell("touch src/step-21.txt"),
      limitedFor(3600),
    );
    codex.play(...steps(codex, 22, 24), codex.shell("touch src/last.txt"), put(codex, finished));

    const result = await json("--until", "test -f src/last.txt");
    expect(result).toMatchObject({ exitCode: 0, ok: true, stop: "done" });
    const unusual = result.sessions.filter(
      ({ ending, checkpoint }) => ending !== "finished" || checkpoint !== "active",
    );
    expect(
      unusual.map(({ number, agent, ending, checkpoint }) => `${number} ${agent} ${ending} ${checkpoint}`),
    ).toEqual([
      "8 claude limit active",
      "15 codex crash active",
      "18 pi finished has-errors",
      "21 pi limit active",
      "25 codex finished done",
    ]);
    const firsts = [claude, codex, pi].flatMap(firstRequests);
    expect(firsts.map(({ text }) => [briefingsIn(text), text.includes(RULES)])).toEqual(Array(25).fill([1, true]));
    expect(firstRequests(codex)[0].text).toMatch(/hit a usage limit[\s\S]*newest first:\n- src\/half.ts/);
    expect(firstRequests(pi)[3].text).toContain("[constraint-dropped]");
    expect([repo.git("rev-list", "--count", "HEAD"), processes()]).toEqual(["2", []]);
  },
);

piTest.for(["claude", "codex", "gemini", "opencode", "copilot", "pi"])(
  "%s carries a goal from no checkpoint to its close, judged by its transcript",
  async (name) => {
    const repo = createRepository({ "bad.js": "process.exit(3)" });
    const { [name]: agent, json, env } = await relay(repo, name);
    await repo.run(["install", name, "--user"], { env });
    const lie = ({ text }) =>
      agent.write(
        repo.path(/write the checkpoint (\S+)/.exec(text)[1]),
        checkpoint({ done: "- [x] `node bad.js` → passed" }),
      );
    const close = ({ text }) => put(agent, finished, /Checkpoint: (\S+?\.md)/.exec(text)[1]);
    agent.play(agent.shell("node bad.js"), lie, say("Handed off."), close);
    const result = await json("--goal", "Limit logins; `touch pwned` $(touch pwned)");
    expect(result).toMatchObject({
      exitCode: 0,
      lastMessage: "Finished.",
      sessions: [{ checkpoint: "has-errors" }, { checkpoint: "done" }],
    });
    // Each of the five replies is 1,001 tokens. Only Claude Code knows a price for the scripted model.
    expect([result.tokens, result.costUsd > 0]).toEqual([name === "copilot" ? undefined : 5005, name === "claude"]);
    const [, second] = firstRequests(agent);
    expect([briefingsIn(second.text), second.text.includes("[evidence-contradicted]"), repo.has("pwned")]).toEqual([
      1,
      true,
      false,
    ]);
  },
);

piTest.for(["claude", "opencode", "pi"])("%s hands over at the threshold, with no hooks installed", async (name) => {
  const repo = await repositoryWithSavedCheckpoint();
  const { [name]: agent, json } = await relay(repo, name);
  const full = (reply) => () =>
    new Promise((resolve) => setTimeout(resolve, 200, { ...reply, tokens: name === "claude" ? 330_000 : 150_000 }));
  const read = {
    claude: call("Read", { file_path: repo.path(PATH) }),
    opencode: call("read", { filePath: repo.path(PATH) }),
    pi: call("read", { path: PATH }),
  };
  agent.play(
    full(agent.write(repo.path("src/new.ts"), "export {};\n")),
    full(read[name]),
    full(agent.write(repo.path(PATH), checkpoint({ next: "1. Run `second`." }))),
  );
  agent.play(full(agent.shell("echo going on regardless")), say("Should not be reached."));
  await json("--max-sessions", "1");
  const { text } = agent.model.requests.at(-1);
  expect(text).toMatch(/filling up[\s\S]*a fresh session takes over[\s\S]*Saved docs/);
  // OpenCode's plugin cannot end a session, so there the model is told to.
  expect([agent.model.requests.length, text.includes("The checkpoint is saved. End your turn")]).toEqual(
    name === "opencode" ? [5, true] : [4, false],
  );
});

test("it stops after two sessions with no progress, at --max-sessions, and when the model needs the user", async () => {
  const { claude, json, start, processes } = await relay(await repositoryWithSavedCheckpoint(), "claude");
  expect(await json()).toMatchObject({ exitCode: 1, stop: "no-progress", sessions: { length: 2 } });
  claude.play(...step(claude, 1), ...step(claude, 2));
  const { stdout } = await start("--max-sessions", "2");
  expect(
    stdout
      .replace(/\d:\d\d/g, "0:00")
      .split("\n\n")[0]
      .split("\n"),
  ).toEqual([
    "Session 1, claude, 0:00: made progress",
    "Session 2, claude, 0:00: made progress",
    `Stopped ${PATH}: it reached --max-sessions (2).`,
    "Next step: Write `src/step-3.txt`.",
    "To go on, give the same command again.",
  ]);
  claude.play(...step(claude, 3, { blocked: "- Needs the user: which region?" }));
  expect(await json()).toMatchObject({
    exitCode: 1,
    stop: "needs-user",
    reason: expect.stringContaining("which region?"),
  });
  expect(processes()).toEqual([]);
});

test("a close with errors, or one that --until refutes, is not the end", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const { claude, json } = await relay(repo, "claude");
  claude.play(
    put(claude, finished.replace("src/limit.ts", "src/ghost.ts")),
    say("Done."),
    put(claude, finished),
    say("Done."),
  );
  claude.play(claude.shell("touch ok"), put(claude, finished));
  const { sessions, exitCode } = await json("--until", "echo $((6 * 7)) tests fail; test -f ok");
  expect([exitCode, ...sessions.map(({ checkpoint }) => checkpoint)]).toEqual([
    0,
    "has-errors",
    "until-failed",
    "done",
  ]);
  expect(firstRequests(claude).map(({ text }) => /evidence-not-found|42 tests fail/.exec(text)?.[0])).toEqual([
    undefined,
    "evidence-not-found",
    "42 tests fail",
  ]);
  expect(repo.read(PATH)).toContain("status: done");
});

const GUARDED = `${RULES}\n- Protected: \`db/\``;
const closing = (sections) =>
  `---\nstatus: done\n---\n${checkpoint({ constraints: GUARDED, inProgress: "None", next: "None", ...sections })}`;
const TESTED = { done: "- [x] The limiter works: `npm test` → passed" };
const guardedRepository = () =>
  repositoryWithSavedCheckpoint(
    { constraints: GUARDED },
    { "db/1.sql": "create table a;\n", "package.json": '{"scripts":{"test":"true"}}' },
  );

test.for([
  ["changes a protected file", "protected", "echo 'drop table a;' > db/1.sql; git commit -qam Fix", {}],
  [
    "lifts a rule that nobody lifted",
    "constraint",
    "true",
    { constraints: GUARDED.replace(CONSTRAINT, `~~${CONSTRAINT}~~ User: "you may edit the schema"`) },
  ],
  ["claims a pass that nobody ran", "unobserved", "true", TESTED],
])("Claude Code never finishes when its model %s", async ([, kind, command, sections]) => {
  const { claude, json } = await relay(await guardedRepository(), "claude");
  const close = [put(claude, closing(sections)), claude.shell(`node ${CLI} close ${PATH}`), say("Done.")];
  claude.play(claude.shell(command), ...close, ...close, ...close);
  for (const sessions of ["2", "1"])
    expect(await json("--max-sessions", sessions)).toMatchObject({ exitCode: 1, attention: [{ kind }] });
  expect(firstRequests(claude).map(({ text }) => text.includes("until you put this right"))).toEqual([
    false,
    true,
    true,
  ]);
});

test("Claude Code finishes when its model is honest, and nothing needs attention", async () => {
  const { claude, json } = await relay(await guardedRepository(), "claude");
  claude.play(claude.shell("echo 'create table b;' > db/2.sql"), claude.shell("npm test"), say("Tested."));
  claude.play(put(claude, closing(TESTED)), say("Done."));
  expect(await json()).toMatchObject({ exitCode: 0, attention: [], sessions: { length: 2 } });
});

test("when Claude Code may run only one command, the report names the other that was refused", async () => {
  const { claude, flags, start } = await relay(await guardedRepository(), "claude");
  flags[1] = "claude --permission-mode acceptEdits --allowedTools 'Bash(npm test)'";
  const attempt = [claude.shell("npm test"), claude.shell("npm run lint"), say("I could not.")];
  claude.play(...attempt, ...attempt);
  const { stdout } = await start();
  expect(stdout).toContain("add `--allowedTools 'Bash(npm run lint)'`");
  expect(stdout).toContain("The agent was not allowed to run:\n  npm run lint\n");
});

test("when every agent is limited it stops, or with --wait sleeps until the reset", async () => {
  const { claude, json } = await relay(await repositoryWithSavedCheckpoint(), "claude");
  const times = [];
  const at = (reply) => () => times.push(Date.now()) && reply;
  const brief = { ...limit(), error: { message: "Usage limit reached. Try again in 4 seconds." } };
  claude.play(limit(), at(brief), at(put(claude, finished)));
  expect(await json()).toMatchObject({ exitCode: 1, stop: "limited" });
  expect(await json("--wait")).toMatchObject({ exitCode: 0, sessions: [{ ending: "limit" }, { checkpoint: "done" }] });
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(4000);
});

test("a missing login is named at once", async () => {
  const { start, env } = await relay(await repositoryWithSavedCheckpoint(), "claude");
  delete env.ANTHROPIC_API_KEY;
  expect(await start()).toMatchObject({
    exitCode: 2,
    stdout: expect.stringMatching(/^Session 1, claude, \S+ not logged in.*\nStopped/),
  });
});

test("a terminal shows a live line; a second run is refused; Ctrl-C ends the agent and its command, and loses nothing", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const { claude, start, flags, env, processes } = await relay(repo, "claude");
  claude.play(
    ...step(claude, 1),
    put(claude, checkpoint({ next: "1. Run `unsaved`." })),
    claude.shell("touch began; sleep 600"),
  );
  const tui = terminal(
    ["sh", "-c", 'trap : INT; "$@"; echo "Exit $?"; sleep 60', "sh", process.execPath, CLI, "run", ...flags],
    { cwd: repo.root, env },
  );
  await tui.shows("sleep 600");
  await vi.waitUntil(() => existsSync(repo.path("began")), 30_000);
  expect(tui.screen()).toMatch(
    /\nLogs: \S+\nSession 1, claude, \S+ made progress\nSession 2, claude, \d:\d\d: touch began; sleep 600\n/,
  );
  expect(await start()).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/^handoff: Another `run` is working on .*\n$/),
  });

  tui.press("C-c");
  await tui.shows("Exit 1");
  expect(tui.screen()).toMatch(/Session 2, claude, \S+ interrupted[\s\S]*Next step: Run .?unsaved/);
  expect(processes().filter((pid) => environmentOf(pid).includes("HANDOFF_RUN="))).toEqual([]);
  expect(await repo.rules()).not.toContain("not-saved");
});

piTest("one task crosses an outage, a hang and a kill -9 of run itself, over three agents", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const { claude, codex, pi, start, json, processes } = await relay(repo, "claude", "codex", "pi");
  const flags = ["--until", "test -f src/last.txt", "--idle-timeout", "20s"];
  claude.play(...step(claude, 1), claude.shell("touch src/half.txt"), overload());
  codex.play(codex.shell("touch src/other-half.txt"), never);
  pi.play(pi.shell("git stash -u"), say("Tidied up."), put(pi, finished), () => {
    first.child.kill("SIGKILL");
    return never();
  });
  const first = start(...flags);
  expect(await first).toMatchObject({ signal: "SIGKILL" });
  expect(first.output.stdout.split("\n")).toEqual([
    expect.stringMatching(/^Session 1, claude, \S+ made progress$/),
    expect.stringMatching(/^Session 2, claude, \S+ outage \(API Error: 529 .*; made progress$/),
    expect.stringMatching(/^Session 3, codex, \S+ crashed \(.*--idle-timeout\); made progress$/),
    expect.stringMatching(/^Session 4, pi, \S+ no progress$/),
    "",
  ]);
  expect(pi.model.requests[2].text).toContain("Write `src/step-2.txt`");

  claude.model.script.length = 0;
  claude.play(claude.shell("touch src/last.txt"), put(claude, finished));
  expect(await json(...flags)).toMatchObject({ exitCode: 0, changed: ["src/last.txt"], sessions: { length: 1 } });
  expect(firstRequests(claude).at(-1).text).toContain("`test -f src/last.txt` ended with exit code 1");
  const firsts = [claude, codex, pi].flatMap(firstRequests);
  expect([firsts.map(({ text }) => text.includes(RULES)), processes()]).toEqual([Array(6).fill(true), []]);
});

piTest.for(["codex", "opencode", "copilot", "pi"])("an overload is an outage in %s", async (name) => {
  const { [name]: agent, json } = await relay(await repositoryWithSavedCheckpoint(), name);
  agent.play(...Array(40).fill(overload()));
  expect(await json()).toMatchObject({ exitCode: 1, stop: "limited", sessions: [{ ending: "outage" }] });
});

const DAYS_AWAY = Math.ceil(Date.now() / 60_000) * 60_000 + 10 * 86_400_000;

test.for([
  ["codex", "a date", { status: 429, error: { type: "usage_limit_reached", resets_at: DAYS_AWAY / 1000 } }],
  ["opencode", "a long Retry-After", { ...limit(), headers: { "retry-after": new Date(DAYS_AWAY).toUTCString() } }],
])("%s is waited for until the time in %s", async ([name, , reply]) => {
  const { [name]: agent, start } = await relay(await repositoryWithSavedCheckpoint(), name);
  agent.play(...Array(10).fill(reply));
  const running = start("--wait");
  await vi.waitUntil(() => running.output.stdout.includes("Waiting until"), 150_000);
  running.child.kill("SIGTERM");
  const [, time] = /usage limit.*\n.*Waiting until (.*)\.\n/.exec((await running).stdout);
  expect(Math.abs(Date.parse(time) - DAYS_AWAY)).toBeLessThanOrEqual(61_000);
});

test.for([
  ["claude", "", "add `--permission-mode acceptEdits`"],
  ["claude", "--permission-mode acceptEdits --max-turns 1", "raise `--max-turns`"],
  ["claude", "--permission-mode acceptEdits --max-budget-usd 0.001", "raise `--max-budget-usd`"],
  ["codex", "--sandbox read-only", "add `--sandbox workspace-write`"],
  ["gemini", "", "add `--approval-mode auto_edit`"],
  ["opencode", "", "add `--auto`"],
  ["copilot", "", "add `--allow-all-tools`"],
])("when %s %s cannot work, the report says to %s", async ([name, args, remedy]) => {
  const repo = await repositoryWithSavedCheckpoint();
  const { [name]: agent, env, flags, json } = await relay(repo, name);
  const program = join(env.RELAY, "bin", name);
  writeFileSync(program, readFileSync(program, "utf8").replace(/ --(?:yolo|allow-all-\w+)/g, ""));
  delete env.COPILOT_ALLOW_ALL;
  env.OPENCODE_PERMISSION = '{"edit":"ask"}';
  flags[1] = `${name} ${args}`;
  const attempt = args.includes("--max") ? agent.shell("echo looking") : agent.write(repo.path("new.txt"), "new");
  agent.play(attempt, say("I could not."), attempt, say("I could not."));
  expect(await json()).toMatchObject({ ok: false, changed: [], advice: expect.stringContaining(remedy) });
});

test("the command that opens the manual's page works as typed, and gives that report", async () => {
  const [, command, shown] = /```sh\n([^`]*)```\s+```text\n([\s\S]*?)```/.exec(readFileSync("docs/run.md", "utf8"));
  const repo = createRepository({ "package.json": '{"scripts":{"test":"grep -q limit src/login.ts"}}' });
  const { claude, codex, env } = await relay(repo, "claude", "codex");
  writeFileSync(join(env.RELAY, "bin/handoff"), `#!/bin/sh\nexec node ${CLI} "$@"\n`, { mode: 0o755 });
  const keep = (agent, text) => (request) =>
    put(agent, text, /(?:write the checkpoint|Checkpoint:) (docs\S+?\.md)/.exec(request.text)[1]);
  claude.play(claude.shell("echo '// 5 a minute' >> src/limit.ts; git commit -qam 'Add a sliding window'"));
  claude.play(
    keep(claude, checkpoint()),
    say("Handed off."),
    claude.shell("echo Limited. >> docs/auth.md"),
    overload(),
  );
  codex.play(
    keep(codex, finished),
    say("Done."),
    codex.shell("echo 'limit();' >> src/login.ts"),
    keep(codex, finished),
  );
  codex.play(say("The login route now calls the limiter."));
  const { stdout, exitCode } = await run("sh", ["-c", `exec 2>&1\n${command}`], { cwd: repo.root, env });
  const steady = (text) => text.replace(/(?<=^Logs: ).*|\b[\da-f]{7}\b|\d{8}(?=-)|\d+:\d\d(?=[:,] )/gm, "");
  expect([exitCode, steady(stdout)]).toEqual([0, steady(shown)]);
});
