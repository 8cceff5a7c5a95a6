// Cursor and VS Code cannot be run here, so their hooks are given the events that their documentation shows.

import { describe, expect, test } from "vitest";
import { briefingsIn, CONSTRAINT, checkpoint, PATH } from "../support/checkpoint.js";
import { run } from "../support/process.js";
import { createRepository, repositoryWithSavedCheckpoint } from "../support/repository.js";

const CURSOR = ".cursor/hooks.json";
const FINDING = "`src/ghost.ts` does not exist";

async function installed(...hosts) {
  const repo = await repositoryWithSavedCheckpoint();
  await repo.handoff("install", ...hosts);
  return repo;
}

/** Runs each command that these files register for the event, as an editor does, and returns the answers. */
async function fire(repo, files, name, event, env = {}) {
  const commands = files
    .flatMap((file) => Object.entries(JSON.parse(repo.read(file)).hooks))
    .flatMap(([key, entries]) => (key.toLowerCase() === name.toLowerCase() ? entries : []))
    .flatMap((entry) => entry.hooks ?? entry);
  expect(commands).toHaveLength(files.length);
  const results = await Promise.all(
    commands.map(({ command }, index) => {
      const input = JSON.stringify({ ...event, timestamp: new Date(index).toISOString() });
      return run("sh", ["-c", command], { cwd: repo.root, env: { ...repo.env, ...env }, input });
    }),
  );
  expect(results.map(({ stderr }) => stderr).join("")).toBe("");
  return results.flatMap(({ stdout }) => (stdout ? JSON.parse(stdout) : []));
}

const spoil = (repo) => repo.write(PATH, checkpoint({ done: "- [x] Wrote `src/ghost.ts`." }));

describe("Cursor", () => {
  const event = (repo, hook_event_name, more) => ({
    hook_event_name,
    conversation_id: "c",
    cursor_version: "3.12.29",
    workspace_roots: ["/another/root", repo.root],
    transcript_path: null,
    ...more,
  });

  test.for([[[CURSOR]], [[".claude/settings.json"]], [[CURSOR, ".claude/settings.json"]]])(
    "gets the briefing and the findings once, through %j",
    async ([files]) => {
      const repo = await installed("cursor", "claude");
      const started = await fire(repo, files, "sessionStart", event(repo, "sessionStart"));
      expect(started).toEqual([{ additional_context: expect.stringContaining(CONSTRAINT) }]);
      expect(briefingsIn(started[0].additional_context)).toBe(1);

      spoil(repo);
      const after = (tool_name) => {
        const call = { tool_name, tool_use_id: tool_name, tool_input: { file_path: repo.path(PATH) }, cwd: "" };
        return fire(repo, files, "postToolUse", event(repo, "postToolUse", call));
      };
      expect(await after("Read")).toEqual([]);
      expect(await after("Write")).toEqual([{ additional_context: expect.stringContaining(FINDING) }]);
    },
  );

  test("keeps the hooks that were in its file, and doctor sees ours come and go", async () => {
    const original = '{\n  "version": 1,\n  "hooks": {\n    "sessionStart": [{ "command": "./mine.sh" }]\n  }\n}\n';
    const repo = createRepository({ [CURSOR]: original });
    const problems = async () =>
      (await repo.json("doctor")).agents.find(({ name }) => name === "cursor").problems.map(({ id }) => id);
    await repo.handoff("install", "cursor");
    const ours = { command: expect.stringMatching(/hook cursor$/), timeout: 30 };
    const installed = repo.read(CURSOR);
    expect(JSON.parse(installed)).toEqual({
      version: 1,
      hooks: { sessionStart: [{ command: "./mine.sh" }, ours], postToolUse: [{ ...ours, matcher: "Write" }] },
    });
    expect(await problems()).toEqual([]);

    repo.write(CURSOR, original);
    expect(await problems()).toEqual(["hooks-missing"]);
    repo.write(CURSOR, installed);
    await repo.handoff("uninstall", "cursor");
    expect(repo.read(CURSOR)).toBe(original);
  });

  test("is given a version in a file that install makes", async () => {
    expect(JSON.parse((await installed("cursor")).read(CURSOR)).version).toBe(1);
  });
});

describe("VS Code", () => {
  const COPILOT = ".github/hooks/handoff-pack.json";
  const answer = (hookEventName, words) => [
    { hookSpecificOutput: { hookEventName, additionalContext: expect.stringContaining(words) } },
  ];

  test.for([
    [[COPILOT], "hookEventName", "sessionId"],
    [[".claude/settings.json"], "hook_event_name", "session_id"],
    [[COPILOT, ".claude/settings.json"], "hook_event_name", "session_id"],
  ])("gets the briefing and the findings once, through %j, with %s", async ([files, nameKey, idKey]) => {
    const repo = await installed("copilot", "claude");
    const send = (name, more) => fire(repo, files, name, { [nameKey]: name, [idKey]: "v", cwd: repo.root, ...more });
    expect(await send("SessionStart", { source: "new" })).toMatchObject(answer("SessionStart", CONSTRAINT));

    spoil(repo);
    const after = (tool_name, tool_input) => send("PostToolUse", { tool_name, tool_input, tool_use_id: tool_name });
    expect(await after("read_file", { filePath: repo.path(PATH) })).toEqual([]);
    expect(await after("create_file", { filePath: repo.path(PATH) })).toMatchObject(answer("PostToolUse", FINDING));
  });

  test.for([
    ["editFiles", { files: [PATH] }],
    ["multi_replace_string_in_file", { replacements: [{ filePath: PATH }] }],
    ["apply_patch", { input: `*** Begin Patch\n*** Update File: ${PATH}\n*** End Patch` }],
  ])("gets the findings after %s", async ([tool_name, tool_input]) => {
    const repo = createRepository();
    spoil(repo);
    const { stdout } = await repo.hook("copilot", { hook_event_name: "PostToolUse", tool_name, tool_input });
    expect([JSON.parse(stdout)]).toMatchObject(answer("PostToolUse", FINDING));
  });

  test("is not mistaken for Copilot CLI, which runs Claude Code's hooks beside its own", async () => {
    const repo = await repositoryWithSavedCheckpoint();
    expect(await repo.briefing({ env: { COPILOT_CLI: "1" } }, { source: "new" })).toBe("");
  });
});
