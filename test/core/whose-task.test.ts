// Two tasks and several sessions in one folder.

import { utimesSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { markIn, wrap } from "../../src/session/mark.js";
import { briefingsIn, CONSTRAINT, checkpoint, LOCK, PATH } from "../support/checkpoint.js";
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
  tool,
} from "../support/claude-transcript.js";
import { copiesOf, createRepository, folderAt, savedRepository } from "../support/repository.js";

const OTHER = "docs/handoff/20260303-other/handoff.md";
const other = {
  title: "Other",
  constraints: "- Rule of B.",
  done: "None",
  inProgress: "None",
  next: "1. Edit `docs/auth.md`.",
};
const briefed = (text) => /^Checkpoint: (\S+),/m.exec(text)?.[1];

async function withTwoTasks(repo) {
  await repo.save();
  await repo.save(other, OTHER);
  repo.commit();
  return repo;
}

const twoTasks = copiesOf(() => withTwoTasks(createRepository()));

test("our mark is read back, also escaped, cannot be forged, and an earlier version's briefing is still understood", () => {
  const mark = { checkpoint: "docs/交接 notes/a; b/handoff.md", session: "7f3a" };
  const text = wrap("Words", mark);
  expect([markIn(text), markIn(text.replaceAll("<", "&lt;").replaceAll(">", "&gt;"))]).toEqual([mark, mark]);
  expect(markIn(wrap(`Quoted: ${text}`))).toEqual({});
  expect(
    markIn(`<handoff-briefing>\nThis is a status report.\n\n# Title\nCheckpoint: ${PATH}, branch main.\n`),
  ).toEqual({ checkpoint: PATH });
  expect(markIn("<handoff-briefing>\nSession: claude 7f3a, last active just now")).toEqual({ session: "7f3a" });
});

test("an unrelated session is only listed, stands apart once cut off, and keeps its rules through a compaction", async () => {
  const repo = await savedRepository();
  const words = "Recolour the logo. Never use red.";
  const records = [
    hookContext(await repo.briefing()),
    prompt(words),
    edit(repo.path("logo.svg")),
    answer("It is blue."),
  ];
  const transcript = claudeSession(repo, "logo", ...records);
  const [briefing, recent] = (await repo.briefing()).split("## Recent sessions");
  expect(recent).toMatch(/- logo: .*Edited: logo\.svg\.\nTo read one: .* recover <id>/);
  expect(briefing).not.toMatch(/Recolour|blue/);
  const compacted = await repo.briefingAfterCompaction(transcript);
  for (const part of [CONSTRAINT, words]) expect(compacted).toContain(part);

  claudeSession(repo, "logo", ...records, limited());
  const headings = (await repo.briefing()).split(/^## /m).slice(1);
  expect(headings.findIndex((part) => part.includes(words))).toBeGreaterThan(1);
  expect(headings.filter((part) => part.includes(words))).toEqual([expect.stringMatching(/^.*may be other work\n/)]);
});

test.for([
  ["resume", async (repo) => handoff("resume rate-limit", (await repo.handoff("resume", "rate-limit")).stdout)],
  [
    "resume as JSON",
    async (repo) =>
      handoff("resume rate-limit", (await repo.handoff("resume", "rate-limit", "--format", "json")).stdout),
  ],
  ["the read tool", (repo) => tool("Read", { file_path: repo.path(PATH) })],
  ["the shell", () => bash(`sed -n '1,80p' ${PATH}`)],
])(
  "the older task, opened with %s and given a rule before a limit, is loaded next with that rule",
  async ([, open]) => {
    const repo = await twoTasks();
    const rule = "Never log addresses.";
    claudeSession(
      repo,
      "a",
      hookContext(await repo.briefing()),
      prompt(`Continue the rate limit. ${rule}`),
      await open(repo),
      limited(),
    );
    const text = await repo.briefing();
    expect(briefed(text)).toBe(PATH);
    for (const part of [rule, `${OTHER}: Other`]) expect(text).toContain(part);
    expect((await repo.json("resume", "other")).text).not.toContain(rule);
  },
);

test("a session keeps its task through a look at another, and through another program's Saved", async () => {
  const repo = await twoTasks();
  const look = handoff("resume other", (await repo.handoff("resume", "other")).stdout);
  const records = [
    saved(PATH),
    prompt("Wire it"),
    look,
    bash("node report.js --save", "Saved out/report.md"),
    edit(repo.path("src/new.ts")),
  ];
  expect(briefed(await repo.briefingAfterCompaction(claudeSession(repo, "a", ...records)))).toBe(PATH);
});

test("sessions that are cleared at once under one parent get pointers, and with no ids each gets its own", async () => {
  const repo = await twoTasks();
  const clear = (id, path, event, options) =>
    repo.hook(
      "claude",
      {
        hook_event_name: "SessionEnd",
        reason: "clear",
        transcript_path: claudeSession(repo, id, saved(path)),
        ...event,
      },
      options,
    );
  for (const [id, path] of Object.entries({ a: PATH, b: OTHER }))
    await clear(id, path, { session_id: undefined }, { env: { CLAUDE_PID: id } });
  const own = [];
  for (const CLAUDE_PID of ["a", "b"])
    own.push(briefed(await repo.briefing({ env: { CLAUDE_PID } }, { source: "clear", session_id: undefined })));
  expect(own).toEqual([PATH, OTHER]);

  for (const [id, path] of Object.entries({ a: PATH, b: OTHER })) await clear(id, path, { session_id: id });
  for (const session_id of ["c", "d"]) {
    const text = await repo.briefing({}, { source: "clear", session_id });
    expect(briefingsIn(text)).toBe(0);
    for (const path of [PATH, OTHER]) expect(text).toContain(`- ${path}: `);
  }
});

test("folders whose names differ only in Chinese keep their cleared sessions apart", async () => {
  const first = await withTwoTasks(createRepository({}, "导出"));
  const second = folderAt(first.path("../登录"));
  first.git("clone", "-q", first.root, second.root);
  Object.assign(second.env, first.env);
  for (const [repo, path] of [
    [first, PATH],
    [second, OTHER],
  ])
    await repo.hook("codex", {
      hook_event_name: "Stop",
      transcript_path: claudeSession(repo, path.split("/")[2], saved(path)),
    });
  const cleared = async (repo) =>
    JSON.parse((await repo.hook("codex", { hook_event_name: "SessionStart", source: "clear" })).stdout);
  expect(
    [await cleared(first), await cleared(second)].map((reply) => briefed(reply.hookSpecificOutput.additionalContext)),
  ).toEqual([PATH, OTHER]);
});

/** As a clock two hours fast would have saved it. */
function hurry(repo) {
  const fast = new Date(Date.now() + 7_200_000);
  repo.write(PATH, repo.read(PATH).replace(/updated: .*/, `updated: ${fast.toISOString()}`));
  repo.write(LOCK, repo.read(LOCK).replace(/"written": ".*"/, `"written": "${fast.toISOString()}"`));
  return fast;
}

test("after a save by a fast clock, work since is shown, and a later save is the latest, in a clone too", async () => {
  const repo = await savedRepository();
  hurry(repo);
  claudeSession(
    repo,
    "a",
    hookContext(await repo.briefing()),
    prompt("Go on, and allow ten attempts"),
    edit(repo.path("src/limit.ts")),
    answer("Done."),
  );
  expect(await repo.briefing()).toContain("allow ten attempts");
  await repo.save(other, OTHER);
  repo.commit();
  expect([briefed(await repo.briefing()), briefed(await repo.clone().briefing())]).toEqual([OTHER, OTHER]);
});

test("a save is later than all that came before it in the same second", async () => {
  const repo = await twoTasks();
  const written = Date.parse(JSON.parse(repo.read(OTHER.replace(/md$/, "lock.json"))).written);
  const timestamp = new Date(written - 1).toISOString();
  const records = [prompt("Continue the rate limit."), tool("Read", { file_path: repo.path(PATH) }), answer("Read.")];
  claudeSession(repo, "a", ...records.flat().map((record) => ({ ...record, timestamp })));
  const wrote = [prompt("Begin the other."), edit(repo.path(OTHER))];
  claudeSession(repo, "b", ...wrote.flat().map((record) => ({ ...record, timestamp })));
  const text = await repo.briefing();
  expect(briefed(text)).toBe(OTHER);
  expect(text).not.toContain("Begin the other.");
});

test("when the clock steps back after a save, the order in the transcript tells what followed it", async () => {
  const repo = await savedRepository();
  const fast = hurry(repo);
  utimesSync(repo.path(PATH), fast, fast);
  const before = [prompt("Old words"), ...saved(PATH)].map((record) => ({ ...record, timestamp: fast.toISOString() }));
  claudeSession(repo, "a", ...before, prompt("New words"), answer("Done."));
  expect((await repo.briefing()).match(/\w+ words/g)).toEqual(["New words"]);
});

test("a bare close asks which, when one task was merged and another is unfinished", async () => {
  const repo = createRepository();
  repo.git("checkout", "-qb", "feature");
  await repo.save();
  repo.commit();
  repo.git("checkout", "-q", "main");
  repo.git("merge", "feature");
  await repo.save(other, OTHER);
  expect(await repo.handoff("close")).toMatchObject({
    exitCode: 2,
    stderr: `handoff: Name the checkpoint to close: ${OTHER}, ${PATH}.\n`,
  });
});

test("a rule is still heard after a save that changed nothing, and after another session's save that never saw it", async () => {
  const repo = await savedRepository();
  const start = hookContext(await repo.briefing());
  // It differs in one word from a constraint that the checkpoint has.
  const [rule, began] = [CONSTRAINT.replace("schema", "views"), new Date().toISOString()];
  await setTimeout(1000);
  claudeSession(repo, "a", start, prompt(`Go on. ${rule}`), answer("Noted."));
  await repo.handoff("save");
  expect(await repo.briefing()).toContain(rule);

  await repo.save({ goal: "A new goal." });
  claudeSession(repo, "b", { ...start, timestamp: began }, saved(PATH));
  expect(await repo.briefing()).toContain(rule);
  await repo.save({ constraints: `- No new dependencies.\n- ${CONSTRAINT}\n- ${rule}` });
  claudeSession(repo, "b", { ...start, timestamp: began }, saved(PATH));
  expect(await repo.briefing()).not.toContain("Since the save");
});

test("the briefing names who committed the checkpoint, and says when it has edits that are not committed", async () => {
  const repo = createRepository();
  await repo.save();
  repo.env.GIT_AUTHOR_NAME = "Mate";
  repo.commit();
  expect(await repo.briefing()).toMatch(/last committed by Mate(?![\s\S]*uncommitted edits)/);
  repo.write(PATH, repo.read(PATH) + checkpoint().slice(-5));
  expect(await repo.briefing()).toContain("It has uncommitted edits");
});

test("resume names the branch and the author of a task that is only elsewhere", async () => {
  const origin = createRepository();
  origin.git("checkout", "-qb", "limits");
  await origin.save();
  origin.env.GIT_AUTHOR_NAME = "Mate";
  origin.commit();
  origin.git("checkout", "-q", "main");
  const repo = origin.clone();
  const [bare, named] = [await repo.json("resume"), await repo.handoff("resume", "rate-limit")];
  expect([bare.checkpoint, bare.elsewhere.map(({ path }) => path), named.exitCode]).toEqual([null, [PATH], 2]);
  for (const text of [bare.text, named.stderr])
    for (const part of ["origin/limits", "Mate"]) expect(text).toContain(part);
});

test("save asks about a rule that was said in another session of the task, unless recaps are off", async () => {
  const repo = await savedRepository();
  claudeSession(repo, "a", hookContext(await repo.briefing()), prompt("Go on. Never log addresses."), answer("Noted."));
  const [text, lock] = [repo.read(PATH).replace("Limit failed", "Cap failed"), repo.read(LOCK)];
  const notesWithRecap = async (allowed) => {
    repo.git("config", "handoff.recap", allowed);
    repo.write(PATH, text);
    repo.write(LOCK, lock);
    return (await repo.handoff("save")).stderr;
  };
  expect(await notesWithRecap("true")).toContain("Never log addresses");
  expect(await notesWithRecap("false")).not.toContain("Never log addresses");
});
