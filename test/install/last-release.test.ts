// Each earlier release beside today's build.

import { isDeepStrictEqual } from "node:util";
import { beforeAll, describe, expect, test } from "vitest";
import { briefingsIn, CONSTRAINT, checkpoint, daysAgo, LOCK, PATH, withFrontMatter } from "../support/checkpoint.js";
import { run, scratchFolder } from "../support/process.js";
import { buildRelease, hasRelease, RELEASES } from "../support/releases.mjs";
import { createRepository } from "../support/repository.js";

// Only outside CI may a shallow clone skip them.
const canRun = process.env.CI === "true" || Object.keys(RELEASES).every(hasRelease);

describe.runIf(canRun).each(Object.keys(RELEASES))("release %s", (version) => {
  let cli = "";
  beforeAll(() => {
    cli = buildRelease(version, scratchFolder());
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
    const lock = repo.read(LOCK);
    expect((await repo.run(["save"], { cli })).exitCode).toBe(0);
    expect(repo.read(LOCK)).not.toBe(lock);
    expect(["content" in JSON.parse(repo.read(LOCK)), await repo.rules()]).toEqual([version !== "0.1.0", []]);
    repo.edit(PATH, `- ${CONSTRAINT}\n`, "");
    expect(await repo.rules()).toContain("constraint-dropped");
  });

  test("it reads a checkpoint made from stdin, whose lock has the keys that were added since", async () => {
    const repo = createRepository();
    repo.write("docs/handoff/20260301-fast-clock/handoff.md", withFrontMatter({ updated: daysAgo(-1) }));
    for (let saves = 0; saves < 2; saves++) await repo.run(["save", PATH, "--stdin"], { input: checkpoint() });
    expect(Object.keys(JSON.parse(repo.read(LOCK)))).toEqual(expect.arrayContaining(["written", "follows"]));
    expect((await repo.run(["check", PATH], { cli })).stdout).toBe("Checked 1 checkpoint: no findings.\n");
    repo.edit(PATH, `- ${CONSTRAINT}\n`, "");
    expect((await repo.run(["save", PATH], { cli })).stdout).toContain("[constraint-dropped]");
  });

  test("it reads a Protected: line and its lock, and its save, which drops the record, fails nothing", async () => {
    const repo = createRepository();
    await repo.save({ constraints: "- Protected: `src/`\n- 保护：\n  - `docs/*.md`" });
    repo.commit();
    expect(JSON.parse(repo.read(LOCK)).protected).toHaveLength(2);
    expect((await repo.run(["check"], { cli })).stdout).toBe("Checked 1 checkpoint: no findings.\n");
    expect((await repo.run(["save"], { cli })).exitCode).toBe(0);
    expect(JSON.parse(repo.read(LOCK))).not.toHaveProperty("protected");
    repo.commit();
    expect(await repo.json("check", "--since", "HEAD~2", "--strict")).toMatchObject({ ok: true });
    expect(await repo.json("save")).toMatchObject({ ok: true, files: [{ findings: [] }] });
    repo.write("docs/auth.md", "changed\n");
    expect((await repo.handoff("save")).stdout).toContain("[protected-path-changed]");
  });

  test("its hooks work with today's script; doctor names its install as old, and install upgrades it", async () => {
    const [repo, fresh] = [createRepository(), createRepository()];
    const names = ["claude", "codex", "gemini", "opencode"];
    await repo.save();
    await repo.run(["install", ...names], { cli });
    const { command } = JSON.parse(repo.read(".claude/settings.json")).hooks.SessionStart[0].hooks[0];
    const problems = async () =>
      (await repo.json("doctor")).agents.flatMap((agent) => agent.problems.map(({ id }) => id));
    const installed = (each) => Object.entries(each.snapshot()).filter(([path]) => /^\.(?!git\b)/.test(path));
    await fresh.handoff("install", ...names);
    // Just after a release, today's build is that release.
    const isToday = isDeepStrictEqual(installed(repo), installed(fresh));
    expect(new Set(await problems())).toEqual(new Set(isToday ? [] : ["outdated"]));

    await repo.handoff("install", ...names);
    expect([await problems(), installed(repo)]).toEqual([[], installed(fresh)]);
    const input = JSON.stringify({ hook_event_name: "SessionStart", cwd: repo.root });
    const { stdout } = await run("sh", ["-c", command], { input, env: { ...repo.env, CLAUDE_PROJECT_DIR: repo.root } });
    expect(briefingsIn(stdout)).toBe(1);
  });
});
