// A first message that only says "continue", and which task a session is then taken to have.

import { expect, test } from "vitest";
import { CONSTRAINT, PATH } from "../support/checkpoint.js";
import {
  answer,
  bash,
  claudeSession,
  edit,
  handoff,
  hookContext,
  limited,
  prompt,
  saved,
} from "../support/claude-transcript.js";
import { createRepository, repositoryWithSavedCheckpoint } from "../support/repository.js";

const TASK = "Add a CSV export. Never run the migrations.";
const OTHER = "docs/handoff/20260303-other/handoff.md";
const work = (repo) => [prompt(TASK), edit(repo.path("src/csv.ts")), answer("The header still lacks a column.")];
const typed = (repo, words, event) =>
  repo.briefing({}, { hook_event_name: "UserPromptSubmit", prompt: words, ...event });

test("after /exit, the first message gives the recap and one line, and only if it asks for nothing else", async () => {
  const repo = createRepository();
  claudeSession(repo, "old", ...work(repo), prompt("<command-name>/exit</command-name>"));
  const { stdout } = await repo.hook("claude", { hook_event_name: "UserPromptSubmit", prompt: "continue" });
  const { systemMessage, hookSpecificOutput } = JSON.parse(stdout);
  expect(systemMessage).toBe(`handoff: Continuing the Claude Code session from just now: ${TASK}`);
  expect(hookSpecificOutput.additionalContext).toMatch(
    /src\/csv\.ts[\s\S]*Never run the migrations[\s\S]*lacks a column/,
  );
  expect(await typed(repo, "好的，继续吧")).toContain(TASK);
  expect(await typed(repo, "Continue the logo instead")).toBe("");

  const transcript_path = claudeSession(repo, "new", prompt("What time is it?"), answer("Noon."));
  expect(await typed(repo, "continue", { transcript_path })).toBe("");
  repo.git("config", "handoff.recap", "false");
  expect(await typed(repo, "continue")).toBe("");
});

test('after "Prompt is too long" and /clear, it means the cleared session, though another terminal is newer', async () => {
  const repo = createRepository();
  const tooLong = { ...answer("Prompt is too long"), isApiErrorMessage: true };
  const transcript_path = claudeSession(repo, "old", ...work(repo), tooLong);
  claudeSession(repo, "logo", prompt("Recolour the logo"), edit(repo.path("logo.svg")), answer("Done."));
  await repo.hook("claude", { hook_event_name: "SessionEnd", reason: "clear", transcript_path });
  await repo.briefing({}, { source: "clear", session_id: "new" });
  const text = await typed(repo, "continue", { session_id: "new" });
  expect(text).toContain(TASK);
  expect(text).not.toContain("logo");

  claudeSession(repo, "new", hookContext(text), prompt("continue"), edit(repo.path("src/header.ts")), answer("Added."));
  expect((await repo.json("recover")).text).toMatch(/Never run the migrations[\s\S]*Model: Added/);
});

test("beside a checkpoint the recap is called a guess; a covered, older or running session gives none", async () => {
  const repo = createRepository();
  claudeSession(repo, "older", ...work(repo));
  await repo.save();
  expect(await typed(repo, "continue")).toBe("");
  claudeSession(repo, "newer", ...work(repo));
  expect(await typed(repo, "continue")).toMatch(/is a guess.*ask[\s\S]*Never run the migrations/);
  claudeSession(repo, "running", ...work(repo), bash("sleep 9")[0]);
  expect(await typed(repo, "continue")).toBe("");
  claudeSession(repo, "own", saved(PATH), ...work(repo));
  expect(await typed(repo, "continue")).toBe("");
});

test("a question after a usage limit does not become the task that is continued", async () => {
  const repo = createRepository();
  claudeSession(repo, "cut", ...work(repo), limited());
  claudeSession(repo, "question", prompt("Where is the config?"), bash("ls"), answer("In src."));
  expect(await repo.briefing()).toContain("A usage limit cut off");
  expect(await typed(repo, "go on")).toBe("");
});

test('a plan that was agreed to with "yes" is continued, and so is the session that handed a plan over', async () => {
  const repo = createRepository();
  const file = claudeSession(repo, "plan", prompt(TASK), answer("Stream it?"), prompt("yes"), answer("1. Stream it."));
  expect(await typed(repo, "continue")).toContain("1. Stream it.");

  const handedOver = `Implement the following plan:\n\n# Stream\n\nIf you need specific details from before, read the full transcript at: ${file}`;
  claudeSession(repo, "build", prompt(handedOver), edit(repo.path("src/csv.ts")), answer("Begun."));
  expect(await typed(repo, "continue", { session_id: "next" })).toMatch(/Never run the migrations[\s\S]*Model: Begun/);
  expect((await repo.briefing()).match(/^- \w+: Claude Code/gm)).toEqual(["- build: Claude Code"]);
});

test("where the start and the first message share one answer, the recap replaces that session's entry", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  claudeSession(
    repo,
    "old",
    ...work(repo),
    ...Array.from({ length: 99 }, (_, step) => answer(`${step} ${"word ".repeat(99)}`)),
  );
  const text = await repo.briefing({}, { prompt: "go on" });
  expect(text).toMatch(/No new dependencies[\s\S]*is a guess[\s\S]*Never run the migrations/);
  expect(text).not.toContain("Recent sessions");
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(9000);
});

test("a resume in the first request beats the checkpoint that was loaded, before any edit", async () => {
  const repo = createRepository();
  await repo.save({ title: "Other" }, OTHER);
  await repo.save();
  const resumed = handoff("resume other", (await repo.handoff("resume", "other")).stdout);
  claudeSession(repo, "s", hookContext(await repo.briefing()), prompt("continue with the other task"), resumed);
  expect((await repo.inSession("s", "recap")).stdout).toContain(`This session's checkpoint is ${OTHER}.`);
});

test("an urgent fix in one of the task's files is shown as maybe other work, and does not outrank the checkpoint", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const urgent = "Different thing, urgent: make login() log every attempt";
  claudeSession(
    repo,
    "s",
    hookContext(await repo.briefing()),
    prompt(urgent),
    edit(repo.path("src/login.ts")),
    answer("Done."),
  );
  for (const text of [await repo.briefing(), (await repo.json("resume")).text, (await repo.json("recover")).text]) {
    expect(text).toContain(CONSTRAINT);
    expect(text).toMatch(/may be other work[\s\S]*Different thing, urgent/);
    expect(text).not.toContain("outranks it: the first step");
  }
  expect((await repo.inSession("s", "recap")).stdout).toContain("may be about other work");
});
