// Two people in one repository: whose task is loaded, and what each is told of the other's.

import { expect, test } from "vitest";
import { CONSTRAINT, checkpoint, PATH } from "../support/checkpoint.js";
import { answer, claudeSession, edit, handoff, hookContext, prompt, tool } from "../support/claude-transcript.js";
import { createRepository, repositoryWithSavedCheckpoint } from "../support/repository.js";

const THEIRS = "docs/handoff/20260303-logo/handoff.md";
const briefed = (text) => /^Checkpoint: (\S+),/m.exec(text)?.[1];
const notice = async (repo) =>
  JSON.parse((await repo.hook("claude", { hook_event_name: "SessionStart" })).stdout).systemMessage;

function colleagueOf(repo) {
  const clone = repo.clone();
  Object.assign(clone.env, { GIT_AUTHOR_NAME: "Mate", GIT_AUTHOR_EMAIL: "mate@example.invalid" });
  return clone;
}

test("after a pull, each person still gets their own task, until they work on the other's", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const mate = colleagueOf(repo);
  await mate.save({ title: "Recolour the logo" }, THEIRS);
  mate.commit();
  repo.git("pull", "-q", mate.root, "main");
  expect([
    briefed(await repo.briefing()),
    (await repo.json("resume")).checkpoint,
    briefed(await mate.briefing()),
  ]).toEqual([PATH, PATH, THEIRS]);
  expect(await notice(repo)).toContain("A colleague's newer task was not loaded: Recolour the logo.");
  expect(briefed(await repo.briefing({ env: { GIT_AUTHOR_EMAIL: "" } }))).toBe(THEIRS);

  const resumed = handoff("resume logo", (await repo.handoff("resume", "logo")).stdout);
  claudeSession(repo, "s", prompt("What is the logo task?"), resumed, prompt("What is left?"), answer("The colours."));
  expect(briefed(await repo.briefing())).toBe(PATH);
  claudeSession(repo, "s", prompt("Take over the logo"), resumed, edit(repo.path("logo.svg")), answer("Begun."));
  expect(briefed(await repo.briefing())).toBe(THEIRS);
});

test("the user's line gives the author, the commits since, a waiting question and the other tasks", async () => {
  const repo = createRepository();
  const mate = colleagueOf(repo);
  await mate.save({ title: "Logo" }, THEIRS);
  await mate.save({ blocked: "- Needs the user: five attempts or ten?", next: "1. Wire it." });
  mate.commit();
  mate.write("src/new.ts", "");
  mate.commit();
  repo.git("pull", "-q", mate.root, "main");
  expect(await notice(repo)).toBe(
    "handoff: Rate-limit the login route (saved just now by Mate, 1 commit since). Waiting for you: Needs the user: five attempts or ten? Next: Wire it. 1 other task is active.",
  );
});

test("a session cannot save another task over a checkpoint that it has not opened, however often it tries", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const [before, input] = [repo.read(PATH), checkpoint({ title: "Limit uploads", goal: "Cap the upload rate." })];
  const send = (...records) => {
    claudeSession(repo, "s", prompt("Write a handoff"), ...records);
    return repo.run(["save", "rate-limit", "--stdin"], { env: { CLAUDE_CODE_SESSION_ID: "s" }, input });
  };
  const refused = await send();
  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/holds another task.*another slug/) });
  expect((await send(handoff("save rate-limit --stdin", refused.stderr))).exitCode).toBe(2);
  expect((await send(hookContext(await repo.briefing()))).exitCode, "a hook only loaded it").toBe(2);
  expect(repo.read(PATH)).toBe(before);

  repo.write(PATH, input);
  expect((await repo.inSession("s", "save", PATH)).stderr).toContain(`git checkout HEAD -- ${PATH}`);
  repo.write(PATH, before);
  expect((await send(tool("Read", { file_path: repo.path(PATH) }))).exitCode).toBe(0);
});

test("a session that was given a task and edited its file may widen its title and goal", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  claudeSession(
    repo,
    "s",
    hookContext(await repo.briefing()),
    prompt("Limit sign-ups too"),
    edit(repo.path("src/limit.ts")),
  );
  repo.write(PATH, checkpoint({ title: "Limit logins and sign-ups", goal: "Cap both rates." }));
  expect((await repo.inSession("s", "save", PATH)).exitCode).toBe(0);
});

test("with no transcript, a colleague's task is not replaced from stdin until resume has shown it", async () => {
  const mate = colleagueOf(await repositoryWithSavedCheckpoint());
  const input = checkpoint({ title: "Limit uploads", goal: "Cap the upload rate." });
  const send = async () => (await mate.run(["save", "rate-limit", "--stdin"], { input })).exitCode;
  expect(await send()).toBe(2);
  await mate.handoff("resume", "rate-limit");
  expect(await send()).toBe(0);
});

test("resume says that a newer save has been fetched and not merged", async () => {
  const origin = await repositoryWithSavedCheckpoint();
  const repo = origin.clone();
  expect((await repo.json("resume")).text).not.toContain("newer save");
  origin.env.GIT_AUTHOR_NAME = "Mate";
  await origin.save({ next: "1. Ship it." });
  origin.commit();
  repo.git("fetch", "-q");
  expect((await repo.json("resume")).text).toMatch(
    /A newer save .* origin\/main \(just now, by Mate\).*git merge origin\/main/,
  );
});

test("the checkpoint follows checkout -b in a shallow clone, and the user is told once a stacked branch has left it", async () => {
  const repo = (await repositoryWithSavedCheckpoint()).clone("--depth", "1");
  repo.git("checkout", "-qb", "stacked");
  expect(briefed(await repo.briefing())).toBe(PATH);
  repo.commit("First commit");
  expect(await notice(repo)).toContain("Active, but not loaded: Rate-limit the login route (branch main)");
});

test("during a rebase conflict, a session is told of it, and gets both sides' rules and no markers", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const change = async (rule, next) => {
    await repo.save({ constraints: `- No new dependencies.\n- ${CONSTRAINT}\n- ${rule}`, next });
    repo.commit();
  };
  repo.git("checkout", "-qb", "feature");
  await change("Never cache it.", "1. Add the header.");
  repo.git("checkout", "-q", "main");
  await change("Never log addresses.", "1. Add the metric.");
  repo.git("checkout", "-q", "feature");
  expect(() => repo.git("rebase", "main")).toThrow();
  const text = await repo.briefing();
  for (const part of ["unresolved merge conflict", "- Never cache it.\n", "- Never log addresses.\n", "Add the header"])
    expect(text).toContain(part);
  expect(text).not.toMatch(/={7}|<{7}|>{7}|dropped/);
});
