// Splitting a task with `--from`, its next phase, and closing several tasks.

import { expect, test } from "vitest";
import { CONSTRAINT, checkpoint, PATH } from "../support/checkpoint.js";
import {
  answer,
  claudeSession,
  edit,
  handoff,
  hookContext,
  limited,
  now,
  prompt,
  saved,
} from "../support/claude-transcript.js";
import { createRepository, repositoryWithSavedCheckpoint } from "../support/repository.js";

const DOCS = {
  title: "Document the limit",
  goal: "Write the docs.",
  done: "None",
  inProgress: "None",
  next: "1. Edit `docs/auth.md`.",
};
const briefed = (text) => /^Checkpoint: (\S+),/m.exec(text)?.[1];
const fork = (repo, sections) =>
  repo.run(["save", "docs", "--stdin", "--from", "rate-limit"], { input: checkpoint({ ...DOCS, ...sections }) });
const pathIn = (stdout) => /^Saved (.*)/m.exec(stdout)[1];

test("a side task must carry the parent's constraints, and later saves keep its parent in the lock", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const refused = await fork(repo, { constraints: "- No new dependencies." });
  expect(refused).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/constraint-dropped.*Never edit the database/),
  });
  const { stdout } = await fork(repo);
  expect(stdout).toContain(`Tell the other agent: "Use the handoff skill to resume ${pathIn(stdout)}`);
  await repo.save({ ...DOCS, context: "- More." }, pathIn(stdout));
  expect(JSON.parse(repo.read(pathIn(stdout).replace(/md$/, "lock.json"))).parent).toBe(PATH);
  expect(await repo.handoff("save", PATH, "--from", "nothing")).toMatchObject({ exitCode: 2 });
});

test("its author stays on the main task, with all its rules; the side task is loaded once somebody works on it", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const before = now(saved(PATH), prompt("Hand off only the docs part; I'll go on here. Never log addresses."));
  const { stdout } = await fork(repo);
  const side = pathIn(stdout);
  const after = [
    handoff("save docs --stdin --from rate-limit <<'E'\n…\nE", stdout),
    answer("Saved."),
    prompt("Never cache it."),
  ];
  claudeSession(repo, "main", before, ...after, edit(repo.path("docs/auth.md")), limited());

  const text = await repo.briefing();
  expect(briefed(text)).toBe(PATH);
  for (const rule of [CONSTRAINT, "Never log addresses.", "Never cache it."]) expect(text).toContain(rule);
  expect((await repo.json("resume")).checkpoint).toBe(PATH);
  const sideBriefing = (await repo.handoff("resume", "docs")).stdout;
  expect(briefed(sideBriefing)).toBe(side);
  expect(sideBriefing).not.toContain("Never cache it.");

  const workOnSideTask = () =>
    claudeSession(
      repo,
      "writer",
      hookContext(text),
      prompt("Resume the docs"),
      handoff("resume docs", sideBriefing),
      edit(repo.path("docs/auth.md")),
      answer("Begun."),
    );
  workOnSideTask();
  expect(briefed(await repo.briefing()), "the task that the limit cut off still waits").toBe(PATH);

  claudeSession(repo, "main", before, ...after, answer("Done."));
  workOnSideTask();
  expect(briefed(await repo.briefing())).toBe(side);
});

test("once the parent is closed, the new checkpoint is simply the next phase", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  await repo.handoff("close");
  const { stdout } = await fork(repo);
  expect(stdout).toBe(`Saved ${pathIn(stdout)}\n`);
  expect(briefed(await repo.briefing())).toBe(pathIn(stdout));
});

test("merged tasks share one line, close --merged closes only them, and close takes several names", async () => {
  const repo = createRepository();
  const pathOf = (slug) => `docs/handoff/20260302-${slug}/handoff.md`;
  repo.git("checkout", "-qb", "feature");
  for (const slug of ["a", "b"]) await repo.save(DOCS, pathOf(slug));
  repo.commit();
  repo.git("checkout", "-q", "main");
  repo.git("merge", "feature");
  for (const slug of ["c", "d"]) await repo.save(DOCS, pathOf(slug));
  expect(await repo.briefing()).toMatch(/^- 2 tasks whose branches were merged: b, a\. .*`close --merged`/m);

  expect(await repo.json("close", "--merged")).toMatchObject({ ok: true, closed: [pathOf("b"), pathOf("a")] });
  expect((await repo.handoff("close", "c", "misspelt")).exitCode).toBe(2);
  expect((await repo.json("list")).checkpoints).toHaveLength(2);
  expect((await repo.handoff("close", "c", "d")).stdout).toBe(
    `Closed ${pathOf("c")} as done\nClosed ${pathOf("d")} as done\n`,
  );
});
