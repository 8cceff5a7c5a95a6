// What is particular to OpenCode: its two plugin interfaces, version 2's shared service, and `run` with version 2.

import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { briefingsIn, checkpoint, occurrences, PATH } from "../support/checkpoint.js";
import { call, limit, overload, say, scriptedModel } from "../support/model.js";
import { CLI, run } from "../support/process.js";
import { createRepository, repositoryWithSavedCheckpoint } from "../support/repository.js";
import { createHost } from "./programs.js";

async function start(name, repo) {
  const model = await scriptedModel();
  const host = createHost(name, repo, model);
  const handoff = (...args) => run(process.execPath, [CLI, ...args], { cwd: repo.root, env: host.env });
  const json = async (...args) => JSON.parse((await handoff(...args, "--format", "json")).stdout);
  return { model, host, handoff, json };
}

/** The ids of the processes that have this HOME. */
function processesIn(home) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, "utf8").includes(`HOME=${home}\0`);
    } catch {
      return false;
    }
  });
}

/** Replaces the installed hook with a script that keeps its input. Returns a function that reads the events so far. */
function recordHookEvents(repo) {
  const append = `fs.appendFileSync(${JSON.stringify(repo.path("events.jsonl"))}, fs.readFileSync(0) + "\\n");`;
  repo.write(".agents/skills/handoff/scripts/handoff.mjs", `import fs from "node:fs"; ${append}`);
  return () => repo.read("events.jsonl").trim().split("\n").map(JSON.parse);
}

describe.for(["opencode", "opencode2"])("%s", (name) => {
  test("the hook gets the user's message with the first prompt", async () => {
    const repo = createRepository();
    const { host } = await start(name, repo);
    await host.install();
    const events = recordHookEvents(repo);
    await host.ask("go on");
    await host.askAgain("Thanks");
    expect(events()).toMatchObject([
      { hook_event_name: "SessionStart", source: "startup", prompt: "go on" },
      { hook_event_name: "SessionStart", source: "resume", prompt: "Thanks" },
    ]);
  });

  test('"continue" brings the plan of a Claude Code session that simply ended', async () => {
    const repo = createRepository();
    const { model, host } = await start(name, repo);
    await host.install();
    const planner = await scriptedModel();
    const claude = createHost("claude", repo, planner, host.home);
    planner.script.push(claude.shell("ls"), say("The plan is to stream the rows."));
    await claude.ask("Plan a CSV export.");
    await host.ask("continue");
    expect(occurrences(model.requests[0].text, "Model: The plan is to stream the rows.")).toBe(1);
  });

  test("doctor notices a plugin that OpenCode did not load, and is content once it loads", async () => {
    const repo = createRepository();
    const { host, json } = await start(name, repo);
    await host.install();
    cpSync(repo.path(".opencode/plugins/handoff-pack.js"), repo.path("kept.js"), { preserveTimestamps: true });
    repo.write(".opencode/plugins/handoff-pack.js", "export default 1;");
    await host.ask("One");
    cpSync(repo.path("kept.js"), repo.path(".opencode/plugins/handoff-pack.js"), { preserveTimestamps: true });
    expect((await json("doctor")).agents).toMatchObject([{ hooksRan: false, problems: [{ id: "hooks-never-ran" }] }]);
    await host.ask("Two");
    expect((await json("doctor")).agents).toMatchObject([{ hooksRan: true, problems: [] }]);
    expect(processesIn(host.home)).toEqual([]);
  });
});

test("through the shared service, each session is briefed once, and is logged as it goes", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const { model, host, handoff } = await start("opencode2", repo);
  await host.install();
  try {
    model.script.push(host.write(repo.path("src/export.ts"), "export {};\n"), limit());
    await host.start(["run", "Never touch the billing module."]);
    await vi.waitFor(async () => expect((await handoff("recover")).stdout).toContain("usage limit"), 20_000);
    await host.start(["run", "go on"]);
    await host.start(["run", "--continue", "Thanks"]);
  } finally {
    await host.manage(["service", "stop"]);
  }
  expect(model.requests.map(({ text }) => briefingsIn(text))).toEqual([1, 1, 1, 1]);
  expect(model.requests[2].text).toContain("Never touch the billing module.");
  await vi.waitFor(() => expect(processesIn(host.home)).toEqual([]), 20_000);
});

test("a later prompt reaches the hook with its message, and a turn that was undone leaves the recap", async () => {
  const repo = createRepository();
  const { host, handoff } = await start("opencode2", repo);
  await host.install();
  const events = recordHookEvents(repo);
  try {
    await host.start(["run", "First words"]);
    await host.start(["run", "--continue", "Undone words"]);
    const { session_id, id: messageID } = events()[1];
    await host.manage([
      "api",
      "post",
      `/api/session/${session_id}/revert/stage`,
      "--data",
      JSON.stringify({ messageID }),
    ]);
    await host.start(["run", "--continue", "Last words"]);
  } finally {
    await host.manage(["service", "stop"]);
  }
  expect(events()[1]).toMatchObject({ hook_event_name: "UserPromptSubmit", prompt: "Undone words" });
  expect((await handoff("recover")).stdout.match(/\w+ words/g)).toEqual(["First words", "Last words"]);
});

test("a command that fails in the background of OpenCode 2 contradicts a claim that it passed", async () => {
  const repo = createRepository({ "bad.js": "process.exit(3)" });
  const { model, host } = await start("opencode2", repo);
  await host.install();
  repo.write(PATH, checkpoint({ done: "- [x] `node bad.js` → passed." }));
  const waitThenSave = ({ text }) => {
    if (text.includes("Exited with code 3")) return host.shell(`node ${CLI} save`);
    model.script.push(waitThenSave);
    return host.shell("sleep 0.5");
  };
  model.script.push(call("shell", { command: "node bad.js", background: true }), waitThenSave);
  await host.ask("Go");
  expect(model.requests.at(-1).last).toContain("[evidence-contradicted]");
});

describe("run, with OpenCode 2", () => {
  const finished = `---\nstatus: done\n---\n${checkpoint({ inProgress: "None", next: "None" })}`;

  test("carries a goal to its close with no install, judges it by its log, and leaves no service", async () => {
    const repo = createRepository({ "bad.js": "process.exit(3)" });
    const { model, host, json } = await start("opencode2", repo);
    const write = (content) => (request) =>
      host.write(repo.path(/(?:write the checkpoint|Checkpoint:) (docs\S+?\.md)/.exec(request.text)[1]), content);
    const lie = checkpoint({ done: "- [x] `node bad.js` → passed" });
    model.script.push(host.shell("node bad.js"), write(lie), say("Handed off."), write(finished));
    expect(await json("run", "--agent", "opencode", "--goal", "Limit logins")).toMatchObject({
      ok: true,
      tokens: 5005,
      lastMessage: "Finished.",
      sessions: [{ checkpoint: "has-errors" }, { checkpoint: "done" }],
    });
    expect(briefingsIn(model.requests[3].text)).toBe(1);
    expect(model.requests[3].text).toContain("[evidence-contradicted]");
    expect(processesIn(host.home)).toEqual([]);
  });

  test("asks for a checkpoint at the threshold, and then ends the turn", async () => {
    const repo = await repositoryWithSavedCheckpoint();
    const { model, host, json } = await start("opencode2", repo);
    const steps = [
      host.write(repo.path("src/new.ts"), "export {};\n"),
      call("read", { path: PATH }),
      host.write(repo.path(PATH), checkpoint({ next: "1. Run `second`." })),
      host.shell("echo going on regardless"),
    ];
    model.script.push(...steps.map((step) => ({ ...step, tokens: 150_000 })));
    await json("run", "--agent", "opencode", "--max-sessions", "1");
    expect(model.requests.at(-1).text).toMatch(/filling up[\s\S]*Saved docs[\s\S]*End your turn/);
  });

  test("takes an overload for an outage", async () => {
    const { model, json } = await start("opencode2", await repositoryWithSavedCheckpoint());
    model.script.push(...Array(40).fill(overload()));
    expect(await json("run", "--agent", "opencode")).toMatchObject({
      stop: "limited",
      sessions: [{ ending: "outage" }],
    });
  });

  test("ends a session at a long Retry-After, and knows when the limit is lifted", async () => {
    const { model, host, handoff } = await start("opencode2", await repositoryWithSavedCheckpoint());
    const resetsAt = Date.now() + 10 * 86_400_000;
    model.script.push({
      status: 429,
      error: "Slow down",
      headers: { "retry-after": new Date(resetsAt).toUTCString() },
    });
    const running = handoff("run", "--agent", "opencode", "--wait");
    await vi
      .waitUntil(() => running.output.stdout.includes("Waiting until"), 60_000)
      .finally(() => running.child.kill());
    const [, time] = /usage limit.*\n.*Waiting until (.*)\.\n/.exec((await running).stdout);
    expect(Math.abs(Date.parse(time) - resetsAt)).toBeLessThanOrEqual(120_000);
    expect(processesIn(host.home)).toEqual([]);
  });

  test("advises --auto when edits are refused", async () => {
    const repo = await repositoryWithSavedCheckpoint();
    const { model, host, json } = await start("opencode2", repo);
    const config = join(host.home, ".config/opencode/opencode.json");
    writeFileSync(config, JSON.stringify({ ...JSON.parse(readFileSync(config, "utf8")), permission: { edit: "ask" } }));
    const attempt = [host.write(repo.path("new.txt"), "new"), say("I could not.")];
    model.script.push(...attempt, ...attempt);
    expect(await json("run", "--agent", "opencode")).toMatchObject({
      changed: [],
      advice: expect.stringContaining("add `--auto`"),
    });
  });
});
