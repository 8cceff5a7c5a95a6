import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { briefingsIn } from "../support/checkpoint.js";
import { createFolder, createRepository, savedRepository } from "../support/repository.js";

async function inForce(repo, env) {
  const { settings, problems } = JSON.parse((await repo.run(["doctor", "--format", "json"], { env })).stdout);
  return { ...settings, problems: problems.map(({ id, message }) => `${id}: ${message}`) };
}

const LOCAL = (name) => `handoff.${name} in .git/config`;

test.for([
  ["nothing is set", {}, {}, {}, "feed", "full", "default"],
  ["git is stricter", { feed: "full" }, { feed: "Pointer" }, {}, "feed", "pointer", LOCAL("feed")],
  ["the file is stricter", { feed: "off" }, { feed: "pointer" }, {}, "feed", "off", ".handoff.json"],
  ["git says no", {}, { recap: "no" }, {}, "recap", false, LOCAL("recap")],
  ["git says yes, and the file no", { autosave: false }, { autosave: "yes" }, {}, "autosave", false, ".handoff.json"],
  [
    "the environment is laxer",
    { feed: "off" },
    { feed: "off" },
    { HANDOFF_FEED: "full" },
    "feed",
    "full",
    "HANDOFF_FEED",
  ],
  [
    "feeding is off in the environment",
    {},
    { autosave: "on" },
    { HANDOFF_FEED: "OFF " },
    "autosave",
    false,
    "HANDOFF_FEED",
  ],
  ["recaps are off in the environment", { recap: true }, {}, { HANDOFF_RECAP: "off" }, "recap", false, "HANDOFF_RECAP"],
])("doctor shows what is in force, and from where, when %s", async ([, file, config, env, name, value, source]) => {
  const repo = createRepository({ ".handoff.json": JSON.stringify(file) });
  for (const [key, written] of Object.entries(config)) repo.git("config", `handoff.${key}`, written);
  expect(await inForce(repo, env)).toMatchObject({ [name]: { value, source }, problems: [] });
});

test("a global setting holds outside a repository, and a repository's own replaces it", async () => {
  const repo = createFolder();
  repo.git("config", "--global", "handoff.recap", "false");
  expect((await repo.handoff("doctor")).stdout).toContain(
    `  recap: false (handoff.recap in ${repo.env.HOME}/.gitconfig)`,
  );
  repo.git("init", "-q");
  appendFileSync(repo.path(".git/config"), "[handoff]\n\trecap\n");
  expect((await inForce(repo)).recap).toEqual({ value: true, source: LOCAL("recap") });
});

test("a bad value in git's config is named and counts as the strictest; one in the environment is named and ignored", async () => {
  const repo = createRepository();
  repo.git("config", "handoff.recap", "flase");
  expect(await inForce(repo, { HANDOFF_FEED: "none" })).toMatchObject({
    feed: { value: "full" },
    recap: { value: false },
    problems: [
      "settings-invalid: HANDOFF_FEED must be full, pointer or off; it is ignored.",
      'settings-invalid: handoff.recap in .git/config is "flase", not one of false, true; it counts as false.',
    ],
  });
});

test.for([".handoff.json", ".git/config"])("with %s damaged, recaps are off", async (file) => {
  const repo = createRepository();
  repo.write(file, '{ "recap": false');
  const { problems, ...settings } = await inForce(repo);
  expect(settings).toMatchObject({ recap: { value: false }, feed: { value: "full" } });
  expect(problems).toEqual([expect.stringContaining(file)]);
});

test("a hook obeys git's config, and tells the user of a bad value there", async () => {
  const repo = await savedRepository();
  repo.git("config", "--global", "handoff.feed", "pointer");
  expect(
    [await repo.briefing(), await repo.briefing({ env: { HANDOFF_FEED: "full" } }, { session_id: "b" })].map(
      briefingsIn,
    ),
  ).toEqual([0, 1]);
  repo.git("config", "handoff.feed", "ful");
  const { stdout } = await repo.hook("claude", { hook_event_name: "SessionStart", source: "startup", session_id: "c" });
  expect(JSON.parse(stdout)).toEqual({
    systemMessage: expect.stringContaining('handoff.feed in .git/config is "ful"'),
  });
});
