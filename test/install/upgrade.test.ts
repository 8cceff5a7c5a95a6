import { beforeAll, expect, test } from "vitest";
import { briefingsIn } from "../support/checkpoint.js";
import { run, scratchFolder } from "../support/process.js";
import { buildRelease, hasRelease } from "../support/releases.mjs";
import { createRepository, folderAt } from "../support/repository.js";

const NAMES = ["claude", "codex", "gemini", "opencode", "cursor", "copilot"];
let cli = "";
beforeAll(() => {
  if (hasRelease("0.2.0")) cli = buildRelease("0.2.0", scratchFolder());
});

const installedIn = (folder) =>
  Object.entries(folder.snapshot())
    .filter(([path]) => /^\.(?!git\/|local\/|cache\/)/.test(path))
    .map(([path, text]) => [path, text.replaceAll(folder.root, "")]);

test.skipIf(!hasRelease("0.2.0")).for([[[]], [["--user"]]])(
  "an install %j from 0.2 is called outdated, is upgraded to what a fresh one is, and its old hook command still gives the briefing",
  async ([flags]) => {
    const [repo, fresh] = [createRepository(), createRepository()];
    const placeOf = (each) => (flags.length > 0 ? folderAt(each.env.HOME) : each);
    await repo.run(["install", ...NAMES, ...flags], { cli });
    await repo.save();
    const { command } = JSON.parse(placeOf(repo).read(".codex/hooks.json")).hooks.SessionStart[0].hooks[0];
    const briefingsAtStart = async (session_id) => {
      const input = JSON.stringify({ hook_event_name: "SessionStart", source: "startup", session_id, cwd: repo.root });
      return briefingsIn((await run("sh", ["-c", command], { cwd: repo.root, env: repo.env, input })).stdout);
    };
    const problems = async () =>
      (await repo.json("doctor")).agents.flatMap((agent) => agent.problems.map(({ id }) => id));
    expect(await briefingsAtStart("before")).toBe(1);
    expect(await problems()).toContain("outdated");
    expect(await problems()).not.toContain("script-missing");

    for (const each of [repo, fresh]) await each.handoff("install", ...NAMES, ...flags);
    expect(Object.fromEntries(installedIn(placeOf(repo)))).toEqual(Object.fromEntries(installedIn(placeOf(fresh))));
    expect([await briefingsAtStart("after"), await problems()]).toEqual([1, []]);
  },
);
