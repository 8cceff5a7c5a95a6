// Runs the README's own commands as a newcomer would: in a fresh clone, with a temporary home folder and npm prefix.

import { readFileSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { answer, claudeSession, edit, prompt } from "../support/claude-transcript.js";
import { codeBlocksOf } from "../support/markdown.js";
import { run } from "../support/process.js";
import { createFolder, createRepository, folderAt } from "../support/repository.js";
import { unbuiltCopy } from "../support/source.js";
import { succeed } from "./package.js";

// The last block runs the demo and the tests. package.test.ts tries the demo, and .ci/run calls the test command.
const [INSTALL, WITHOUT_ROOT, REMOVE, DEVELOP] = codeBlocksOf("README.md", "sh");

function newcomer() {
  const [clone, repo, prefix] = [unbuiltCopy(), createRepository(), createFolder()];
  Object.assign(repo.env, { npm_config_prefix: prefix.root, PATH: `${prefix.path("bin")}:${repo.env.PATH}` });
  const shell = (script, root = repo.root) => succeed({ root, env: repo.env }, "sh", "-ec", script);
  return { clone, repo, prefix, shell, home: folderAt(repo.env.HOME) };
}

function filesIn(home) {
  return Object.fromEntries(Object.entries(home.snapshot()).filter(([path]) => !path.startsWith("node-compile-cache")));
}

/** Runs the hook that was installed for Codex, as Codex would. */
async function codexHook(repo, event, details) {
  const { command } = JSON.parse(folderAt(repo.env.HOME).read(".codex/hooks.json")).hooks[event][0].hooks[0];
  const input = JSON.stringify({ hook_event_name: event, session_id: "new", cwd: repo.root, ...details });
  return (await run("sh", ["-c", command], { cwd: repo.root, env: repo.env, input })).stdout;
}

test("with no agent folder yet, a newcomer installs, continues a session, writes a handoff and uninstalls", async () => {
  const { clone, repo, prefix, shell, home } = newcomer();
  const inline = (command) => {
    expect(readFileSync("README.md", "utf8")).toContain(`\`${command}\``);
    return shell(command);
  };
  const before = filesIn(home);
  await shell(INSTALL, clone.root);
  expect(clone.git("status", "--short")).toBe("");
  rmSync(clone.root, { recursive: true });
  expect(await inline("handoff doctor")).toMatch(/claude: user install[\s\S]*codex: user install/);

  const request = "Export the invoices as CSV.";
  claudeSession(repo, "old", prompt(request), edit(repo.path("src/login.ts")), answer("The export is half done."));
  expect(await codexHook(repo, "UserPromptSubmit", { prompt: "continue" })).toContain(`User: ${request}`);
  expect(await inline("handoff recover")).toContain(`User: ${request}`);

  const [path] = (await inline("handoff new my-task")).split("\n");
  repo.write(path, repo.read(path).replace(/\{.*\}/g, "See `src/limit.ts`."));
  expect(await inline("handoff save")).toContain(`Saved ${path}`);
  expect(await codexHook(repo, "SessionStart", { source: "startup" })).toContain(`Checkpoint: ${path}`);
  expect(await inline("handoff resume")).toContain(`Checkpoint: ${path}`);

  await shell(REMOVE);
  expect(prefix.has("bin/handoff")).toBe(false);
  expect(repo.has(path)).toBe(true);
  rmSync(home.path(".claude/projects"), { recursive: true });
  expect(filesIn(home)).toEqual(before);
});

test("without npm's global folder, --yes installs for the agents found, and removal restores their settings", async () => {
  const { clone, prefix, shell, home } = newcomer();
  home.write(".claude/settings.json", '{ "theme": "dark" }\n');
  home.write(".gemini/settings.json", '{ "theme": "dark" }\n');
  const before = filesIn(home);

  await shell(WITHOUT_ROOT + INSTALL.replace("claude codex", "--yes"), clone.root);
  expect(prefix.has("bin/handoff")).toBe(false);
  expect(home.has(".local/bin/handoff")).toBe(true);
  expect(await shell(`${WITHOUT_ROOT}handoff doctor`)).toMatch(/claude: user[\s\S]*gemini: user[\s\S]*No problems/);

  await shell(WITHOUT_ROOT + REMOVE);
  expect(filesIn(home)).toEqual(before);
});

test("the README's test command is the one that CI runs", () => {
  expect(DEVELOP).toMatch(/^npm install-ci-test /m);
  expect(readFileSync(".ci/run", "utf8")).toMatch(/^npm install-ci-test$/m);
});
