// The first release, built from this repository's history, beside today's build.

import { execFileSync, spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { test as anyTest, beforeAll, expect } from "vitest";
import { briefingsIn, CONSTRAINT, LOCK, PATH } from "../support/checkpoint.js";
import { PACKAGE, run, scratchFolder } from "../support/process.js";
import { createRepository } from "../support/repository.js";

const FIRST_RELEASE = "3f758b5";
// A shallow clone lacks that commit.
const hasHistory = spawnSync("git", ["cat-file", "-e", FIRST_RELEASE]).status === 0;
const test = anyTest.runIf(hasHistory);
let cli = "";

beforeAll(() => {
  const cwd = scratchFolder();
  execFileSync("tar", ["-x"], { cwd, input: execFileSync("git", ["archive", FIRST_RELEASE], { maxBuffer: 2 ** 28 }) });
  symlinkSync(join(PACKAGE, "node_modules"), join(cwd, "node_modules"));
  execFileSync(process.execPath, ["scripts/build.mjs"], { cwd });
  cli = join(cwd, "skills/handoff/scripts/handoff.mjs");
});

test("it reads what this build saves, and this build reads what it saves", async () => {
  const repo = createRepository();
  const constraints = `- ${CONSTRAINT}\n- Follow [the guide](https://example.com/a).\n- ~~No tags.~~ User: "tag away"`;
  await repo.save({ constraints });
  repo.commit();
  expect((await repo.run(["check"], { cli })).stdout).toBe("Checked 1 checkpoint: no findings.\n");
  repo.write("src/limit.ts", `${repo.read("src/limit.ts")}// More\n`);
  expect((await repo.run(["resume"], { cli })).stdout).toMatch(/Never edit[\s\S]*`src\/limit.ts` has changed/);

  repo.commit();
  await repo.run(["save"], { cli });
  expect([JSON.parse(repo.read(LOCK)).content, await repo.rules()]).toEqual([undefined, []]);
  repo.edit(PATH, `- ${CONSTRAINT}\n`, "");
  expect(await repo.rules()).toContain("constraint-dropped");
});

test("its hooks work with today's script; doctor names its install as old, and install upgrades it", async () => {
  const [repo, fresh] = [createRepository(), createRepository()];
  const names = ["claude", "codex", "gemini", "opencode"];
  await repo.save();
  await repo.run(["install", ...names], { cli });
  const { command } = JSON.parse(repo.read(".claude/settings.json")).hooks.SessionStart[0].hooks[0];
  const problems = async () =>
    (await repo.json("doctor")).agents.flatMap((agent) => agent.problems.map(({ id }) => id));
  expect(new Set(await problems())).toEqual(new Set(["outdated"]));

  for (const each of [repo, fresh]) await each.handoff("install", ...names);
  const installed = (each) => Object.entries(each.snapshot()).filter(([path]) => /^\.(?!git\b)/.test(path));
  expect([await problems(), installed(repo)]).toEqual([[], installed(fresh)]);
  const input = JSON.stringify({ hook_event_name: "SessionStart", cwd: repo.root });
  const { stdout } = await run("sh", ["-c", command], { input, env: { ...repo.env, CLAUDE_PROJECT_DIR: repo.root } });
  expect(briefingsIn(stdout)).toBe(1);
});
