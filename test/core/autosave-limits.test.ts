// Whom autosave speaks to, and what it leaves alone.

import { utimesSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { checkpoint } from "../support/checkpoint.js";
import { claudeSession, edit, prompt, usage } from "../support/claude-transcript.js";
import { createRepository } from "../support/repository.js";

const FULL = usage(150_000);

/** A session that has edited a file. Each function gives the hook's answer, or undefined for none. */
function session(repo, id, env = {}) {
  const hook = async (records, event) => {
    const work = [prompt("Add limits"), edit(repo.path("src/limit.ts"))];
    const transcript_path = claudeSession(repo, id, ...work, ...records);
    const { stdout } = await repo.hook("claude", { session_id: id, transcript_path, ...event }, { env });
    return stdout ? JSON.parse(stdout) : undefined;
  };
  const afterBatch = (...records) =>
    hook(records, {
      hook_event_name: "PostToolBatch",
      tool_calls: [],
      context_window: { context_window_size: 200_000 },
    });
  return {
    afterBatch,
    /** The path at which it is asked to write a checkpoint. */
    asked: async (...records) =>
      /docs\/handoff\/\S+\/handoff\.md/.exec((await afterBatch(...records))?.hookSpecificOutput.additionalContext)?.[0],
    async write(file_path) {
      repo.write(file_path, checkpoint());
      await hook([edit(repo.path(file_path))], { hook_event_name: "PostToolUse", tool_input: { file_path } });
      expect(repo.has(file_path.replace(".md", ".lock.json"))).toBe(true);
    },
  };
}

test("once it has saved, a session of `run` is ended, and a person's session is left to work", async () => {
  const answerAfterSave = async (env) => {
    const one = session(createRepository(), "s", env);
    await one.write(await one.asked(FULL));
    return one.afterBatch(FULL);
  };
  expect(await answerAfterSave({ HANDOFF_RUN: "docs/handoff/task/handoff.md" })).toMatchObject({ continue: false });
  expect(await answerAfterSave({})).toBeUndefined();
});

test("the size of a subagent's context is not taken for the session's", async () => {
  const { asked } = session(createRepository(), "s");
  const bySubagent = (tokens) => ({ ...usage(tokens), isSidechain: true });
  expect(await asked(usage(20_000), bySubagent(150_000))).toBeUndefined();
  expect(await asked(FULL, bySubagent(20_000))).toBeDefined();
});

test("two sessions in one folder are each asked once, for a checkpoint of their own", async () => {
  const repo = createRepository();
  const [a, b] = [session(repo, "a"), session(repo, "b")];
  const [first, second, ...again] = [
    await a.asked(FULL),
    await b.asked(FULL),
    await a.asked(FULL),
    await b.asked(FULL),
  ];
  expect([first, second, again]).toEqual([expect.any(String), expect.any(String), [undefined, undefined]]);
  expect(first).not.toBe(second);
});

test("a folder that was offered and never used is cleared away after a day, and an autosave never is", async () => {
  const repo = createRepository();
  const [written, unused, recent] = [
    await session(repo, "written").asked(FULL),
    await session(repo, "unused").asked(FULL),
    await session(repo, "recent").asked(FULL),
  ];
  await session(repo, "written").write(written);
  const lastWeek = new Date(Date.now() - 7 * 86_400_000);
  for (const path of [written, unused]) utimesSync(repo.path(dirname(path)), lastWeek, lastWeek);
  await session(repo, "new").asked(FULL);
  expect([written, dirname(unused), dirname(recent)].filter(repo.has)).toEqual([written, dirname(recent)]);
});
