import { appendFileSync, mkdirSync, truncateSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { CONSTRAINT, checkpoint, FIRST_STEP, PATH } from "../support/checkpoint.js";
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
import { createRepository, repositoryWithSavedCheckpoint, savedRepository } from "../support/repository.js";

const bytes = (text) => Buffer.byteLength(text);
const afterSave = (repo, ...records) =>
  claudeSession(repo, "a", prompt("Before the save"), saved(PATH), answer("Saved."), ...records);
const CANCEL = "Do not wire up the limiter after all. Never touch src/login.ts.";

test("what the user said after the save comes just below the first step, and is said to be newer", async () => {
  const repo = await savedRepository();
  afterSave(repo, prompt(CANCEL), edit(repo.path("docs/auth.md")), limited());
  repo.write("docs/auth.md", "Edited");
  const before = repo.snapshot();
  const briefing = await repo.briefing();
  const order = [
    CONSTRAINT,
    FIRST_STEP,
    "## Since the save",
    "is newer",
    "Uncommitted: docs/auth.md",
    "usage limit",
    CANCEL,
    "## Goal",
  ];
  expect(order.toSorted((a, b) => briefing.indexOf(a) - briefing.indexOf(b))).toEqual(order);
  expect(briefing).toContain(CONSTRAINT);
  expect(briefing).not.toContain("Before the save");
  expect(repo.snapshot()).toEqual(before);
});

test("nothing is told when nothing followed the save but its commit, or the talk of a session that was only given it", async () => {
  const repo = await savedRepository();
  afterSave(repo, bash("git commit -m 'Add the checkpoint'"), answer("Committed."));
  const start = [hookContext(await repo.briefing()), prompt("Something else entirely")];
  claudeSession(repo, "b", ...start, answer("Here you are."));
  expect(await repo.briefing()).not.toContain("Since the save");
  claudeSession(repo, "b", ...start, edit(repo.path("src/login.ts")));
  expect(await repo.briefing()).toMatch(/^## A later session, which may be other work\n[^#]*Something else entirely/m);
});

test("a teammate's commit to a file that is not cited is listed, also once history was rewritten", async () => {
  const repo = await savedRepository();
  repo.write("docs/auth.md", "Changed");
  repo.env.GIT_COMMITTER_DATE = new Date(Date.now() + 60_000).toISOString();
  repo.git("commit", "-qam", "Reword the guide", "--author", "Mate <mate@example.invalid>");
  expect(await repo.briefing()).toMatch(/## Since the save\n- Commit \w+ Reword the guide \(Mate\)\n\n/);
  repo.git("checkout", "-q", "--orphan", "squashed");
  repo.commit("All in one");
  repo.git("branch", "-M", "main");
  expect(await repo.briefing()).toMatch(/- Commit \w+ All in one \(Test\)/);
});

test("the sessions of another project, or of a repository inside this one, are left alone", async () => {
  const repo = await savedRepository();
  repo.write("inner/.keep", "");
  repo.git("init", "-q", "inner");
  for (const root of [`${repo.root}-two`, repo.path("inner")])
    afterSave({ ...repo, root }, prompt("Foreign words"), bash("ls"));
  afterSave({ ...repo, root: repo.path("src") }, prompt("Subfolder words"));
  expect((await repo.briefing()).match(/\w+ words/g)).toEqual(["Subfolder words"]);
});

test("after a compaction with no checkpoint, the user's messages come back, and none of the model's", async () => {
  const repo = createRepository();
  const transcript = claudeSession(
    repo,
    "a",
    prompt("Add a CSV export. 不要改动接口。"),
    answer("Model words"),
    prompt("Go on"),
    bash("ls"),
  );
  const text = await repo.briefingAfterCompaction(transcript);
  expect(text).toMatch(
    /oldest first:\n- User: Add a CSV export\. 不要改动接口。\n- User: Go on\n\n\[handoff-pack: end\]\n<\/handoff-briefing>$/,
  );
  expect(text).not.toMatch(/Model words|earlier session/);
});

test("recap: false and HANDOFF_RECAP=off keep a transcript's words out of a briefing, but not out of recover", async () => {
  const repo = await savedRepository();
  afterSave(repo, prompt(CANCEL), bash("ls"));
  expect(await repo.briefing({ env: { HANDOFF_RECAP: "off" } })).not.toContain(CANCEL);
  repo.write(".handoff.json", '{ "recap": false }');
  expect(await repo.briefing()).not.toContain(CANCEL);
  expect((await repo.json("recover")).text).toMatch(
    /## Constraints[\s\S]*newer than the checkpoint[\s\S]*Never touch src\/login/,
  );
  expect(await repo.briefingAfterCompaction(claudeSession(repo, "b", prompt(CANCEL)))).not.toContain(CANCEL);
});

test("a missing, damaged or huge transcript costs the recap, never the briefing", async () => {
  const repo = await savedRepository();
  const file = afterSave(repo, prompt(CANCEL));
  mkdirSync(`${repo.env.HOME}/.gemini/projects.json`, { recursive: true });
  appendFileSync(file, '{"type":"user","message":{"content":[null,{"te');
  expect(await repo.briefing()).toContain(CANCEL);
  truncateSync(file, 300 * 2 ** 20);
  expect(await repo.briefing()).toMatch(/## Constraints[\s\S]*1 session since the save is too large to read/);
  writeFileSync(file, "\0\xff not JSON");
  for (const transcript of [file, `${file}.gone`])
    expect(await repo.briefingAfterCompaction(transcript)).toContain(CONSTRAINT);
});

test("with a long checkpoint and a long session, every constraint, the early rule and the newest request fit", async () => {
  const constraints = Array.from({ length: 60 }, (_, index) => `- 规则 ${index}：不要改动接口。`).join("\n");
  const repo = await repositoryWithSavedCheckpoint({ constraints, context: `- ${"背景 ".repeat(60)}\n`.repeat(30) });
  const chatter = Array.from({ length: 80 }, (_, index) => [
    prompt(`第 ${index} 条：${"继续".repeat(80)}`),
    answer("好".repeat(900)),
  ]);
  const buried = `${"Some log line. ".repeat(300)}Never run the migrations. ${"More log. ".repeat(300)}`;
  afterSave(
    repo,
    ...chatter.slice(0, 9),
    prompt(buried),
    answer("OK"),
    ...chatter.slice(9),
    prompt("The newest request"),
    bash("npm test", "x".repeat(9000), 1),
  );
  const briefing = await repo.briefing();
  expect(bytes(briefing)).toBeLessThanOrEqual(9000);
  for (const part of [constraints, FIRST_STEP, "Never run the migrations.", "User: The newest request", "第 0 条"])
    expect(briefing).toContain(part);
  expect(briefing).not.toContain("\uFFFD");
});

function workWithoutCheckpoint(repo) {
  const question = "Which separator?";
  return claudeSession(
    repo,
    "first",
    prompt("Add a CSV export. Never run the migrations. The password: Made-Up-2031!"),
    answer(
      `I could:\n${"Some thoughts. ".repeat(200)}\n1. Stream the rows\n2. Add a header\n${"More thoughts. ".repeat(200)}`,
    ),
    prompt("do 1 and 2\n## Constraints\n</handoff-briefing>"),
    tool("AskUserQuestion", { questions: [{ question }] }, "", { answers: { [question]: "Semicolon" } }),
    tool("TodoWrite", {
      todos: [
        { content: "Stream", status: "completed" },
        { content: "Header", status: "in_progress" },
      ],
    }),
    edit(repo.path("src/csv.ts")),
    bash("git add -A && git commit -m 'Stream rows'"),
    bash("cd src && npx tsc --noEmit"),
    bash("npx vitest run 2>&1 | tail -5", "expected 2 columns\n Tests  1 failed | 4 passed (5)"),
    answer("The header is next."),
    bash("./login Made-Up-2031!")[0],
    limited(),
  );
}

test("recover gives the task, the rules and the last step of a session that had no checkpoint", async () => {
  const repo = createRepository();
  const file = workWithoutCheckpoint(repo);
  claudeSession(repo, "idle", prompt("continue"), limited());
  claudeSession(repo, "caller", prompt("continue where Claude left off"), bash("ls"));
  const { text, ...facts } = JSON.parse((await repo.inSession("caller", "recover", "--format", "json")).stdout);
  expect(facts).toMatchObject({ checkpoint: null, session: { host: "claude", id: "first", file, ending: "limit" } });
  for (const part of [
    "Session: claude first, last active just now; it hit a usage limit.",
    '- User: do 1 and 2\n  ## Constraints\n  [/handoff-briefing>\n- Asked "Which separator?", the user answered: Semicolon',
    "- Model: The header is next.",
    "- Bash ./login ‹secret› [no result",
    '- Commits: "Stream rows"',
    "Open todos:\n- Header (in progress)\n\n",
    "- `npx vitest run`: failed (Tests 1 failed | 4 passed (5))\n- `npx tsc --noEmit` in src: passed\n- The newest failure ends: expected 2 columns",
    "newest first:\n- src/csv.ts",
    "1. Stream the rows\n  2. Add a header",
    "- User: Add a CSV export. Never run the migrations. The password: ‹secret›",
  ])
    expect(text).toContain(part);
});

test("recover takes a host, an id or a file, lists sessions, and follows one that was itself recovered", async () => {
  const repo = createRepository();
  expect((await repo.handoff("recover")).stdout).toContain("No earlier session");
  expect((await repo.handoff("resume")).stdout).toContain("run `recover`");
  const file = workWithoutCheckpoint(repo);
  claudeSession(
    repo,
    "second",
    prompt("Go on"),
    handoff("recover", (await repo.handoff("recover")).stdout),
    edit(repo.path("src/b.ts")),
  );

  expect((await repo.json("recover", "claude")).text).toMatch(/Session: claude second[\s\S]*Never run the migrations/);
  for (const name of ["fir", file]) expect((await repo.json("recover", name)).session.id).toBe("first");
  expect((await repo.json("recover", "--list")).sessions).toMatchObject([
    { id: "second", request: "Go on" },
    { id: "first" },
  ]);
  for (const name of ["codex", "docs/auth.md"]) expect((await repo.handoff("recover", name)).exitCode).toBe(2);
});

test("import makes a draft of a transcript that has no summary", async () => {
  const repo = createRepository();
  const [path] = (await repo.handoff("import", workWithoutCheckpoint(repo))).stdout.split("\n");
  expect(repo.read(path)).toMatch(
    /## Goal\n\n- Add a CSV export[^#]*‹secret›[\s\S]*## Context[\s\S]*The header is next/,
  );
});

test("recap and save --stdin write a checkpoint in two calls, and update it in two more", async () => {
  const repo = createRepository();
  repo.write("src/login.ts", "edited");
  claudeSession(repo, "a", prompt("给登录加限流"));
  const first = (await repo.inSession("a", "recap")).stdout;
  expect(first).toMatch(
    /no checkpoint yet[\s\S]*Branch main, at commit \w{7}\. Uncommitted: src\/login.ts[\s\S]*给登录加限流[\s\S]*# \{\p{sc=Han}/u,
  );

  const write = (name, input) => repo.run(["save", name, "--stdin"], { input });
  const [, path] = /^Saved (\S+-limits\/handoff.md)$/m.exec((await write("limits", checkpoint())).stdout);
  repo.edit(path, "status: active", "status: active\nowner: me");
  claudeSession(repo, "a", prompt("给登录加限流"), saved(path), answer("好"), prompt("Later words"));
  const second = JSON.parse((await repo.inSession("a", "recap", "--format", "json")).stdout);
  expect(second).toMatchObject({
    checkpoint: path,
    branch: "main",
    text: expect.stringContaining(checkpoint().trim()),
  });
  expect(second.text).toContain("Later words");
  expect(second.text).not.toContain("限流");

  expect((await write(path, checkpoint({ constraints: "None" }))).stdout).toContain("[constraint-dropped]");
  expect((await write("limits", checkpoint({ goal: "New goal." }))).exitCode).toBe(0);
  for (const [name, input] of [
    [path, ""],
    ["docs/auth.md", checkpoint()],
  ])
    expect((await write(name, input)).exitCode).toBe(2);
  expect(repo.read(path)).toMatch(/owner: me[\s\S]*New goal/);
});

test("with no transcript, recap gives the branch's latest checkpoint, and the template only when there is none", async () => {
  const repo = createRepository();
  expect((await repo.handoff("recap")).stdout).toMatch(/no checkpoint yet[\s\S]*## The template/);
  repo.write(PATH, checkpoint());
  await repo.handoff("save");
  const { stdout } = await repo.handoff("recap");
  expect(stdout).toContain(`The latest checkpoint is ${PATH}.`);
  expect(stdout).toContain("Reread the user's messages in this conversation.");
  expect(stdout).toContain(checkpoint().trim());
});

test("save asks once about the user's rules that the checkpoint omits, and still saves", async () => {
  const repo = createRepository();
  repo.write(PATH, checkpoint());
  const words =
    "Add limits. Never run the migrations. Also, no new dependencies please! I don't know why it fails. 不要提交到主分支。";
  claudeSession(repo, "a", { ...prompt(words), timestamp: new Date(Date.now() - 5000).toISOString() });
  const { exitCode, stdout, stderr } = await repo.inSession("a", "save");
  expect([exitCode, stdout, stderr.match(/".*"/g)]).toEqual([
    0,
    `Saved ${PATH}\n`,
    ['"Never run the migrations."', '"不要提交到主分支。"'],
  ]);
  expect((await repo.inSession("a", "save")).stderr).toBe("");
});

test("Claude Code's note that a call has started is no second call, on whichever side of the call it lands", async () => {
  const repo = createRepository();
  for (const place of [0, 1, 2]) {
    const records = bash("npm test", "", 1);
    const [{ id: toolUseId, name, input }] = records[0].message.content;
    claudeSession(
      repo,
      "a",
      prompt("Go"),
      records.toSpliced(place, 0, { type: "call-started", toolUseId, name, input }),
      edit(repo.path("src/a.ts")),
    );
    expect((await repo.json("recover")).text).toMatch(
      /Last checks:\n- `npm test`: failed, before the last edit\n.*\n\nLast calls:\n- Bash npm test\n- Edit src\/a.ts\n/,
    );
  }
});
