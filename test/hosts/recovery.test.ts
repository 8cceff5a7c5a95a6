import { expect } from "vitest";
import { CONSTRAINT } from "../support/checkpoint.js";
import { limit, scriptedModel } from "../support/model.js";
import { bash, createPi, piTest } from "../support/pi.js";
import { CLI } from "../support/process.js";
import { createRepository, repositoryWithSavedCheckpoint } from "../support/repository.js";
import { createHost } from "./programs.js";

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
  "when Claude Code dies on a 429, Codex and Pi are fed the last rule and the edited file with the checkpoint",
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

piTest.for(["codex", "gemini", "opencode", "copilot"])(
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
    for (const part of [`Session: ${name} `, RULE, "- src/export.ts"])
      expect(second.requests.at(-1).text).toContain(part);
  },
);
