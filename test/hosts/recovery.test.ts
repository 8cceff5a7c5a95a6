import { join } from "node:path";
import { expect } from "vitest";
import { CONSTRAINT, occurrences } from "../support/checkpoint.js";
import { limit, say, scriptedModel } from "../support/model.js";
import { bash, createPi, piTest } from "../support/pi.js";
import { CLI, scratchFolder } from "../support/process.js";
import { createRepository, repositoryWithSavedCheckpoint } from "../support/repository.js";
import { agentOf, createHost, PROGRAMS } from "./programs.js";

const RULE = "Never touch the billing module.";

/** Claude Code edits a file and then meets a usage limit. Gives its HOME. */
async function claudeHitsLimit(repo) {
  const model = await scriptedModel();
  const claude = createHost("claude", repo, model);
  model.script.push(claude.write(repo.path("src/export.ts"), "export {};\n"), ...Array(20).fill(limit()));
  expect((await claude.ask(`Add an export. ${RULE}`)).exitCode).toBe(1);
  return claude.home;
}

/** The last request of Codex and of Pi, each of which runs `command` if there is one. */
async function successors(repo, home, command) {
  const [first, second] = [await scriptedModel(), await scriptedModel(...(command ? [bash(command)] : []))];
  const codex = createHost("codex", repo, first, home);
  if (command) first.script.push(codex.shell(command));
  await codex.ask("Continue where Claude left off");
  await createPi(repo, second, { home }).print("Continue where Claude left off");
  return [first, second].map(({ requests }) => requests.at(-1).text);
}

piTest(
  "when Claude Code dies on a 429, Codex and Pi are given the last rule and the edited file with the checkpoint",
  async () => {
    const repo = await repositoryWithSavedCheckpoint();
    await repo.handoff("install", "claude", "codex");
    for (const text of await successors(repo, await claudeHitsLimit(repo)))
      for (const part of [CONSTRAINT, RULE, "newest first:\n- src/export.ts", "hit a usage limit"])
        expect(text).toContain(part);
  },
);

piTest("with no checkpoint, and nothing installed at the time, they get them from recover", async () => {
  const repo = createRepository();
  for (const text of await successors(repo, await claudeHitsLimit(repo), `node ${CLI} recover`))
    for (const part of [RULE, "newest first:\n- src/export.ts", "Session: claude"]) expect(text).toContain(part);
});

const FOUND = "The header row lacks the user column.";
const TAKEN_OVER = ["Add an export.", RULE, `Model: ${FOUND}`, "Uncommitted: src/login.ts"];

/** Each of these runs with our hooks, and all share a HOME. */
async function agentIn(name, repo, home) {
  const model = await scriptedModel();
  if (name === "pi") {
    const pi = createPi(repo, model, { home });
    return { model, shell: bash, ask: pi.print, askAgain: (words) => pi.print("--continue", words) };
  }
  const host = createHost(name, repo, model, home);
  await host.install("--user");
  host.env.PI_CODING_AGENT_DIR = join(home, "agent");
  const flags = name === "claude" ? ["--allowedTools", "Bash"] : [];
  return { model, ...host, askAgain: (words) => host.start([...PROGRAMS[name].askAgain(words), ...flags]) };
}

piTest.for([
  ["claude", "codex", "pi"],
  ["codex", "claude", "pi"],
  ["pi", "claude", "codex"],
  ["claude", "codex", "opencode2"],
  ["opencode2", "codex", "claude"],
])(
  "when %s dies on a 429 with no checkpoint, the first requests of %s and %s hold its work, and it later hears theirs",
  async ([name, ...names]) => {
    const [repo, home] = [createRepository(), scratchFolder()];
    const first = await agentIn(name, repo, home);
    first.model.script.push(say(FOUND), first.shell("sed -i s/login/signIn/ src/login.ts"), ...Array(20).fill(limit()));
    await first.ask(`Add an export. ${RULE}`);
    await first.askAgain("Fix it");

    for (const successor of names) {
      const { model, shell, ask } = await agentIn(successor, repo, home);
      if (successor === names.at(-1)) model.script.push(shell("echo 1 > src/header.ts"), say("The column is in."));
      await ask("go on");
      for (const part of TAKEN_OVER) expect(model.requests[0].text).toContain(part);
    }
    first.model.script.length = 0;
    await first.askAgain("Where are we?");
    const { text } = first.model.requests.at(-1);
    expect([occurrences(text, "While this session was away"), text.includes("Model: The column is in.")]).toEqual([
      1,
      true,
    ]);
  },
);

piTest.for(["codex", "gemini", "opencode", "opencode2", "copilot"])(
  "Claude Code recovers a session of %s from before the install",
  async (name) => {
    const repo = createRepository();
    const [first, second] = [await scriptedModel(), await scriptedModel()];
    const host = createHost(name, repo, first);
    first.script.push(host.write(repo.path("src/export.ts"), "export {};\n"));
    await host.ask(RULE);
    const claude = createHost("claude", repo, second, host.home);
    Object.assign(claude.env, host.env);
    second.script.push(claude.shell(`node ${CLI} recover`));
    await claude.ask("Go on");
    for (const part of [`Session: ${agentOf(name)} `, RULE, "- src/export.ts"])
      expect(second.requests.at(-1).text).toContain(part);
  },
);
