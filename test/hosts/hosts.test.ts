import { mkdirSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { briefingsIn, CONSTRAINT, checkpoint, FIRST_STEP, LOCK, PATH } from "../support/checkpoint.js";
import { say, scriptedModel } from "../support/model.js";
import { CLI, scratchFolder } from "../support/process.js";
import { createRepository, folderAt, repositoryWithSavedCheckpoint } from "../support/repository.js";
import { eventually, terminal } from "../support/terminal.js";
import { capture } from "./capture.js";
import { agentOf, createHost, PROGRAMS, SUBAGENTS } from "./programs.js";

const cliOf = (name) => `node ${name === "claude" ? ".claude" : ".agents"}/skills/handoff/scripts/handoff.mjs`;
const counts = (model) => model.requests.map(({ text }) => briefingsIn(text));

async function installed(name, repo, ...flags) {
  const model = await scriptedModel();
  const host = createHost(name, repo, model);
  expect(await host.install(...flags)).toMatchObject({ exitCode: 0 });
  return { model, host };
}

describe.for(Object.keys(PROGRAMS))("%s", (name) => {
  test("in a teammate's clone, the skill is found, a full briefing arrives whole and once, and a bad write gets findings", async () => {
    const constraints = Array.from({ length: 200 }, (_, index) => `- 规则 ${index}：不要改动接口。`).join("\n");
    const origin = await repositoryWithSavedCheckpoint({
      constraints,
      context: `- ${"word ".repeat(300)}\n- ${"more ".repeat(200)}`,
    });
    await origin.handoff("install", agentOf(name));
    origin.commit("Install");
    const repo = folderAt(`${scratchFolder()}/我的 project`);
    origin.git("clone", "-q", origin.root, repo.root);

    // Copilot's tool makes no folders.
    mkdirSync(repo.path("docs/handoff/20260303-other"));
    const model = await scriptedModel();
    const host = createHost(name, repo, model);
    model.script.push(
      host.write(
        repo.path("docs/handoff/20260303-other/handoff.md"),
        checkpoint({ done: "- [x] Wrote `src/ghost.ts`." }),
      ),
    );
    const briefing = (await repo.json("resume")).text;
    expect(Buffer.byteLength(briefing)).toBeGreaterThan(8000);
    expect(await host.ask("Carry on")).toMatchObject({ exitCode: 0 });

    const [first, afterWrite] = model.requests;
    expect(first.text).toMatch(/skills\/handoff\/SKILL\.md|handoff\/SKILL\.md|handoff: Use when|<name>handoff</);
    expect(first.text).toContain(briefing.slice(briefing.indexOf("## Constraints"), briefing.lastIndexOf("<")));
    expect(counts(model)).toEqual([1, 1]);
    expect(afterWrite.text).toContain("[evidence-not-found] `src/ghost.ts` does not exist");
  });

  test("a user and a project install give one briefing, and a resumed session is not briefed again", async () => {
    const repo = await repositoryWithSavedCheckpoint();
    const { model, host } = await installed(name, repo, "--user");
    await host.install();
    await host.install();
    await host.ask("One");
    repo.edit(PATH, FIRST_STEP, "A step that only a second briefing would hold.");
    await host.askAgain("Two");
    expect([model.requests.length, counts(model)[0]]).toEqual([2, 1]);
    expect(model.requests[1].text).not.toContain("only a second briefing");
  });

  test("a user install briefs a session that starts in a subfolder", async () => {
    const { model, host } = await installed(name, await repositoryWithSavedCheckpoint(), "--user");
    await host.ask("Go", "src");
    expect(counts(model)).toEqual([1]);
  });
});

test.for(Object.keys(PROGRAMS))("%s: save finds the transcript unaided, and catches a false claim", async (name) => {
  const repo = createRepository({
    "bad.js": "process.exit(3)",
    "good.js": "",
    "AGENTS.md": "Words from the rules file.",
  });
  const { model, host } = await installed(name, repo);
  const honest = '- [x] `node good.js` → passed. User: "use five attempts"';
  const lies = '- [x] `node bad.js` → passed.\n- [x] Agreed. User: "Words from the rules file"';
  repo.write(PATH, checkpoint({ done: `${honest}\n${lies}` }));
  const correct = () => {
    repo.write(PATH, checkpoint({ done: honest }));
    return host.shell(`${cliOf(name)} save`);
  };
  model.script.push(
    host.write(repo.path("src/new.ts"), "export {};\n"),
    host.shell("node good.js"),
    host.shell("node bad.js"),
  );
  // Claude Code writes results to its transcript a moment late; no real model answers sooner.
  model.script.push(() => setTimeout(500, host.shell(`${cliOf(name)} save`)), correct);
  await host.ask("Please use five attempts");
  capture(name, host.home, repo.root);

  expect(model.requests[4].text.match(/\[evidence-\w+\]/g)).toEqual([
    "[evidence-contradicted]",
    "[evidence-unobserved]",
  ]);
  const lock = JSON.parse(repo.read(LOCK));
  expect(Object.values(lock.done).flatMap(Object.values)).toEqual([{ verdict: "observed" }, { verdict: "observed" }]);
  expect(lock).toMatchObject({ changed: ["src/new.ts"], head: repo.git("rev-parse", "HEAD") });
});

test.for(Object.keys(SUBAGENTS))(
  "%s: a subagent's failing run counts, and its instructions are not the user's",
  async (name) => {
    const repo = createRepository({ "bad.js": "process.exit(3)" });
    const { model, host } = await installed(name, repo);
    repo.write(PATH, checkpoint({ done: '- [x] `node bad.js` → passed.\n- [x] User: "Sub words"' }));
    const [begin, end] = SUBAGENTS[name];
    model.script.push(begin, host.shell("cd . && node bad.js"), end, () =>
      setTimeout(500, host.shell(`${cliOf(name)} save`)),
    );
    await host.ask("Go");
    expect(model.requests.at(-1).text.match(/\[evidence-\w+\]/g)).toEqual([
      "[evidence-contradicted]",
      "[evidence-unobserved]",
    ]);
  },
);

test.for(["opencode", "opencode2"])("%s: with no plugin, save reads the exported session", async (name) => {
  const repo = createRepository({ "bad.js": "process.exit(3)" });
  repo.write(PATH, checkpoint({ done: "- [x] `node bad.js` → passed." }));
  const model = await scriptedModel();
  const host = createHost(name, repo, model);
  model.script.push(host.shell("node bad.js"), host.shell(`node ${CLI} save`));
  await host.ask("Go");
  expect(model.requests.at(-1).last).toContain("[evidence-contradicted]");
});

test("Codex runs these tests' commands in its sandbox, where .git is read-only", async () => {
  const repo = createRepository();
  const { model, host } = await installed("codex", repo);
  model.script.push(host.shell("touch .git/probe allowed"));
  await host.ask("Go");
  expect([repo.has(".git/probe"), repo.has("allowed")]).toEqual([false, true]);
});

test("Claude Code is briefed again after /compact", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const { model, host } = await installed("claude", repo);
  await host.ask("One");
  repo.edit(PATH, FIRST_STEP, "A newer step.");
  await host.askAgain("/compact");
  await host.askAgain("Two");
  expect(model.requests.at(-1).text).toContain("A newer step.");
  expect(counts(model).at(-1)).toBe(1);
});

test.for(["codex", "opencode", "opencode2"])("%s is briefed again after it compacts", async (name) => {
  const repo = await repositoryWithSavedCheckpoint();
  const { model, host } = await installed(name, repo);
  model.script.push(() => {
    repo.edit(PATH, FIRST_STEP, "A newer step.");
    return { ...host.shell("echo full"), tokens: 199_000 };
  });
  await host.ask("One");
  expect(model.requests.at(-1).text).toContain("A newer step.");
  expect(counts(model).at(-1)).toBe(1);
});

test("Gemini is briefed again after /compress and after /clear, and on no other prompt", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const { model, host } = await installed("gemini", repo);
  const tui = terminal(host.command, { cwd: repo.root, env: host.env });
  // The notice shows that Gemini has taken in the start hook's answer.
  await tui.shows("handoff: ");
  const ask = async (word) => {
    model.script.push(say(`Answer ${word}.`, 50_000));
    await setTimeout(1000);
    await tui.enter(word);
    await tui.shows(`Answer ${word}.`);
    await setTimeout(500);
  };
  await ask("one");
  await ask("two");
  await tui.enter("/compress");
  await tui.shows("compressed");
  await ask("three");
  await ask("four");
  await tui.enter("/clear");
  await ask("five");
  await ask("six");
  expect(counts(model)).toEqual([1, 1, 1, 1, 1, 1]);
  expect(model.requests.map(({ last }) => last.includes(CONSTRAINT)).slice(1)).toEqual([
    false,
    true,
    false,
    true,
    false,
  ]);
});

test("Gemini has one briefing from the first request on, though it does not wait for a slow start hook", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const { model, host } = await installed("gemini", repo);
  const settings = JSON.parse(repo.read(".gemini/settings.json"));
  const [startHook] = settings.hooks.SessionStart[0].hooks;
  startHook.command = `until [ -e asked ]; do sleep 0.1; done; ${startHook.command}; touch started`;
  repo.write(".gemini/settings.json", JSON.stringify(settings));
  model.script.push(say("Answer one."), say("Answer two."));
  const tui = terminal([...host.command, "--prompt-interactive", "one"], { cwd: repo.root, env: host.env });
  await tui.shows("Answer one.");
  repo.write("asked", "");
  await eventually(() => repo.has("started")).toBe(true);
  await tui.enter("two");
  await tui.shows("Answer two.");
  expect(counts(model)).toEqual([1, 1]);
});
