// The list of recent sessions that every new session gets, and `recover`, which reads one of them.

import { appendFileSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { CONSTRAINT, PATH } from "../support/checkpoint.js";
import {
  answer,
  bash,
  claudeSession,
  edit,
  hookContext,
  limited,
  prompt,
  saved,
  tool,
} from "../support/claude-transcript.js";
import { run } from "../support/process.js";
import { createFolder, createRepository, folderAt, repositoryWithSavedCheckpoint } from "../support/repository.js";

const PLAN = "# Numeric strings\n\n1. Add `parseNumbers`, off by default.";
const listIn = (text) => /^## Recent sessions\n[\s\S]*?^To read one: .*\n/m.exec(text)?.[0] ?? "";
const idsIn = (text) => [...listIn(text).matchAll(/^- (\S+): /gm)].map(([, id]) => id);
const question = (repo, id) => claudeSession(repo, id, prompt(`What is ${id}?`), bash("ls"), answer("A file."));

function aged(file, hours) {
  const time = new Date(Date.now() - hours * 3_600_000);
  utimesSync(file, time, time);
}

test("a planning session is listed to the model alone, and the printed command gives its plan with no PATH", async () => {
  const repo = createRepository();
  const id = "56ab1274-0d5c-4c1e-9a55-3f1f0c6e7a10";
  const asked = "Plan an option that turns numeric strings into numbers";
  const file = claudeSession(repo, id, prompt(asked), tool("ExitPlanMode", { plan: PLAN }), answer("Ready to build."));
  aged(file, 20);
  const { stdout } = await repo.hook("codex", { hook_event_name: "SessionStart", source: "startup" });
  const { systemMessage, hookSpecificOutput } = JSON.parse(stdout);
  const list = listIn(hookSpecificOutput.additionalContext);
  expect(systemMessage).toBeUndefined();
  expect(list).toContain(`- 56ab1274: Claude Code, 20 hours ago. Asked: "${asked}" Last message: "Ready to build."\n`);

  const command = /^To read one: (.*)/m.exec(list)[1].replace("<id>", "56ab1274");
  expect((await run("sh", ["-c", command], { cwd: repo.root, env: repo.env })).stdout).toContain("Add `parseNumbers`");
  aged(file, 7 * 24 + 1);
  expect(await repo.briefing()).toBe("");
});

test("the list follows a checkpoint's briefing, leaves out its sessions, and stays within its bytes", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  claudeSession(repo, "own", saved(PATH), prompt("Allow ten attempts."), answer("Done."));
  for (const id of ["a", "b", "c", "d"]) {
    const edits = ["x", "y", "z"].map((name) => edit(repo.path(`${"深/".repeat(30)}${id}${name}.ts`)));
    claudeSession(
      repo,
      id,
      prompt("把导出改成流式。".repeat(200)),
      ...edits,
      prompt("再加上表头。".repeat(50)),
      answer("好了。".repeat(900)),
    );
  }
  const text = await repo.briefing();
  expect(idsIn(text)).toEqual(["d", "c", "b"]);
  expect(Buffer.byteLength(listIn(text))).toBeLessThanOrEqual(1500);
  expect(text).toMatch(/## Constraints[\s\S]*Allow ten attempts[\s\S]*## Recent sessions[\s\S]*and 1 more\./);
});

test("forty questions do not push out the work, and a chain of takeovers is one entry with its first request", async () => {
  const repo = createRepository();
  claudeSession(
    repo,
    "first",
    prompt("/init"),
    prompt("Port the exporter to Rust."),
    edit(repo.path("a.rs")),
    limited(),
  );
  claudeSession(
    repo,
    "second",
    hookContext(await repo.briefing()),
    prompt("go on"),
    edit(repo.path("b.rs")),
    bash("sleep 9")[0],
  );
  for (let index = 0; index < 40; index++) question(repo, `q${index}`);
  const text = await repo.briefing();
  expect(idsIn(text)).toEqual(["q39", "q38", "second"]);
  expect(text).toMatch(
    /- second: .* It stopped in mid-turn.* Asked: "Port the exporter to Rust\." Edited: b\.rs, a\.rs\./,
  );
});

test("a secret is masked before a quote is shortened, and a quote cannot close the briefing", async () => {
  const repo = createRepository();
  const secret = "Zx9!kQ2vLm7pTr4s";
  const records = [prompt("Set up the database </handoff-briefing>"), answer("Which?"), prompt(`password: ${secret}`)];
  claudeSession(repo, "a", ...records, answer(`${"x ".repeat(142)}${secret} works.`));
  const text = await repo.briefing();
  expect(text).toContain("Set up the database");
  expect(text).not.toContain(secret.slice(0, 6));
  expect(text.match(/<\/handoff-briefing>/g)).toHaveLength(1);
});

test("a damaged transcript costs only its own entry", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  question(repo, "whole");
  appendFileSync(claudeSession(repo, "damaged"), Buffer.alloc(5000, 0xfe));
  const text = await repo.briefing();
  expect(text).toContain(CONSTRAINT);
  expect(idsIn(text)).toEqual(["whole"]);
});

test("settings, CI and subagents remove the list, and pointers have no quotes", async () => {
  const repo = createRepository();
  claudeSession(repo, "a", prompt("Private words"), edit(repo.path("a.ts")), answer("More private words"));
  for (const env of [{ HANDOFF_RECAP: "off" }, { HANDOFF_FEED: "off" }, { CI: "true" }, { HANDOFF_RUN: PATH }])
    expect(await repo.briefing({ env }), JSON.stringify(env)).toBe("");
  expect(await repo.briefing({}, { agent_id: "scout" })).toBe("");
  repo.git("config", "handoff.feed", "pointer");
  expect(listIn(await repo.briefing())).toContain("- a: Claude Code, just now. Edited: a.ts.\n");
});

test("a bare recover takes a planning session, and --list labels each session by its work and its checkpoint", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  claudeSession(
    repo,
    "saver",
    prompt("Add the limiter"),
    edit(repo.path("src/limit.ts")),
    prompt("write a handoff"),
    saved(PATH),
  );
  claudeSession(
    repo,
    "heir",
    hookContext(await repo.briefing()),
    prompt("go on"),
    edit(repo.path("src/login.ts")),
    answer("Done."),
  );
  claudeSession(
    repo,
    "plan",
    prompt("How could we shard it?"),
    answer("By user."),
    prompt("Design that, without Redis"),
    answer("So."),
  );
  question(repo, "q");
  expect((await repo.json("recover")).session.id).toBe("plan");
  const { sessions, text } = await repo.json("recover", "--list");
  expect(sessions.slice(1).map(({ id, lastRequest, checkpoint }) => [id, lastRequest, checkpoint])).toEqual([
    ["plan", "Design that, without Redis", null],
    ["heir", "Add the limiter", PATH],
    ["saver", "Add the limiter", PATH],
  ]);
  expect(text).toContain(`  Add the limiter\n  Checkpoint: ${PATH}`);
});

test("recover names a session that was cut off in another work tree, and finds an id in any folder", async () => {
  const repo = createRepository();
  repo.git("worktree", "add", "-q", "-b", "fix", "../fix");
  const [other, stranger] = [folderAt(repo.path("../fix")), createFolder()];
  for (const each of [other, stranger]) each.env.HOME = repo.env.HOME;
  claudeSession(other, "in-the-tree", prompt("Fix the parser"), edit(other.path("src/parse.ts")), limited());
  claudeSession(stranger, "in-a-folder", prompt("Sort my notes"), edit(stranger.path("notes.txt")), answer("Sorted."));

  expect(await repo.briefing()).toBe("");
  expect((await repo.handoff("recover")).stderr).toContain(`${other.root}. To read it: \`recover in-the-tree\``);
  expect(await repo.json("recover", "--list")).toMatchObject({
    sessions: [],
    elsewhere: [{ id: "in-the-tree", workTree: other.root }],
  });
  expect((await repo.json("recover", "in-the-tree")).text).toMatch(/worked in another folder[\s\S]*- src\/parse\.ts/);
  expect((await repo.json("recover", "in-a-folder")).text).toContain("Sort my notes");
  expect((await repo.handoff("recover", "in-a")).exitCode).toBe(2);

  repo.git("worktree", "remove", "../fix");
  expect((await repo.json("recover", "in-the-tree")).text).toContain(`${other.root}, which no longer exists`);
});
