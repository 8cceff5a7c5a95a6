import { mkdirSync } from "node:fs";
import { expect, test } from "vitest";
import { briefingsIn, CONSTRAINT, checkpoint, FIRST_STEP, PATH } from "../support/checkpoint.js";
import { bash, claudeSession, edit, handoff, hookContext, prompt, saved } from "../support/claude-transcript.js";
import { scratchFolder } from "../support/process.js";
import { copiesOf, createFolder, createRepository, folderAt, savedRepository } from "../support/repository.js";

const OTHER = "docs/handoff/20260303-other/handoff.md";
const other = { title: "Other", constraints: "- Rule of B.", next: "1. Run `step-of-b`." };

const twoTasks = copiesOf(async () => {
  const repo = await savedRepository();
  await repo.save(other, OTHER);
  return repo;
});

const onFeatureBranch = copiesOf(async () => {
  const repo = createRepository();
  repo.git("checkout", "-qb", "feature");
  await repo.save();
  repo.commit("Checkpoint");
  return repo;
});

test.for([
  ["saved", () => saved(PATH)],
  ["wrote", (repo) => edit(repo.path(PATH))],
  ["wrote through the shell", () => bash(`cat > ${PATH} <<'EOF'\n# Title\nEOF`)],
  ["resumed", async (repo) => handoff("resume rate-limit", (await repo.handoff("resume", "rate-limit")).stdout)],
  ["was given", async (repo) => hookContext((await repo.json("resume", "rate-limit")).text)],
])("after compaction, a session gets the checkpoint that it %s, and not a newer one", async ([, record]) => {
  const repo = await twoTasks();
  const briefing = await repo.briefingAfterCompaction(claudeSession(repo, "a", prompt("Go"), await record(repo)));
  expect(briefing).toContain(CONSTRAINT);
  expect(briefing).not.toContain("Rule of B");
  expect(await repo.briefing()).toContain("Rule of B");
});

test("a session's own checkpoint follows it to another branch, and through /clear", async () => {
  const repo = await twoTasks();
  const transcript_path = claudeSession(repo, "a", prompt("Go"), saved(PATH));
  repo.git("checkout", "-qb", "elsewhere");
  repo.commit("One");
  repo.commit("Two");
  await repo.hook("claude", { hook_event_name: "SessionEnd", reason: "clear", transcript_path });
  expect(await repo.briefing({}, { source: "clear", session_id: "b" })).toContain(CONSTRAINT);
  expect(briefingsIn(await repo.briefing())).toBe(0);
});

test("two sessions in one folder each keep their own task through /clear", async () => {
  const repo = await twoTasks();
  const clear = (path, CLAUDE_PID) => {
    const transcript_path = claudeSession(repo, CLAUDE_PID, prompt("Go"), saved(path));
    return repo.hook(
      "claude",
      { hook_event_name: "SessionEnd", reason: "clear", transcript_path },
      { env: { CLAUDE_PID } },
    );
  };
  await clear(PATH, "11");
  await clear(OTHER, "12");
  expect(await repo.briefing({ env: { CLAUDE_PID: "11" } }, { source: "clear" })).toContain(`Checkpoint: ${PATH}`);
});

test.for([
  ["a new branch", ["checkout", "-qb", "second"]],
  ["a renamed branch", ["branch", "-m", "renamed"]],
  ["a detached HEAD", ["checkout", "-q", "--detach"]],
])("%s gets the briefing, until it moves on", async ([, args]) => {
  const repo = await onFeatureBranch();
  repo.git(...args);
  expect(await repo.briefing()).toContain(FIRST_STEP);
  repo.commit("Other work");
  expect(await repo.briefing()).not.toContain(FIRST_STEP);
});

test("a new worktree gets the briefing, and so does the middle of a rebase", async () => {
  const repo = await onFeatureBranch();
  const worktree = folderAt(`${scratchFolder()}/tree`);
  repo.git("worktree", "add", "-qb", "parallel", worktree.root);
  expect(await worktree.briefing()).toContain(FIRST_STEP);

  for (const branch of ["feature", "main"]) {
    repo.git("checkout", "-q", branch);
    repo.commit("Something");
    repo.write("docs/auth.md", branch);
    repo.commit("Conflict");
  }
  repo.git("checkout", "-q", "feature");
  expect(() => repo.git("rebase", "main")).toThrow();
  expect(await repo.briefing()).toContain(FIRST_STEP);
});

test("after a squash merge, the checkpoint is a pointer that says so", async () => {
  const repo = await onFeatureBranch();
  repo.git("checkout", "-q", "main");
  repo.git("merge", "--squash", "feature");
  repo.commit("Squash");
  for (const checkout of [repo, repo.clone()]) {
    const briefing = await checkout.briefing();
    expect(briefingsIn(briefing)).toBe(0);
    expect(briefing).toMatch(/was merged.*closing/);
  }
  expect((await repo.handoff("list")).stdout).toContain("merged: close it");
  expect((await repo.json("list")).checkpoints).toMatchObject([{ merged: true, onBranch: false }]);
  expect((await repo.json("resume", "rate-limit")).text).toContain("Its branch was merged");
});

test("a bare save or close takes the session's own checkpoint; a close that would have to guess lists them", async () => {
  const repo = await twoTasks();
  repo.edit(OTHER, "Rule of B.", "Rule of B.\n- Touched by a teammate.");
  expect(await repo.handoff("close", "--abandoned")).toMatchObject({
    exitCode: 2,
    stderr: `handoff: Name the checkpoint to close: ${OTHER}, ${PATH}.\n`,
  });
  claudeSession(repo, "a", prompt("Go"), saved(PATH));
  expect((await repo.inSession("a", "save")).stdout).toContain(`Saved ${PATH}`);
  expect((await repo.inSession("a", "close", "--abandoned")).stdout).toContain(`Closed ${PATH}`);
});

test("a slug that was closed and begun again on one day names the new checkpoint", async () => {
  const repo = createRepository();
  const begin = async () => (await repo.handoff("new", "t")).stdout.split("\n")[0];
  const first = await begin();
  await repo.handoff("close", "t", "--abandoned");
  const second = await begin();
  repo.write(second, checkpoint());
  expect(second).not.toBe(first);
  expect(await begin()).toBe(second);
  expect((await repo.handoff("save", "t")).stdout).toContain(`Saved ${second}`);
});

test("in a subfolder, a checkpoint that records a file there goes first; a half-filled one displaces none", async () => {
  const repo = await savedRepository();
  await repo.save({ ...other, done: "- [x] `docs/auth.md`", inProgress: "None" }, OTHER);
  expect(await repo.briefing({}, { cwd: repo.path("src") })).toContain(`Checkpoint: ${PATH}`);

  const [half] = (await repo.handoff("new", "half")).stdout.split("\n");
  repo.write(half, `---\nupdated: 2099-01-01\n---\n${repo.read(half).replace(/\{What the user wants.*/, "A goal.")}`);
  expect(await repo.briefing()).toContain(`Checkpoint: ${OTHER}`);
});

test("a session in a submodule, or below an empty .git, finds the project's checkpoints", async () => {
  const repo = await savedRepository();
  repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", createRepository().root, "vendor/lib");
  expect(await repo.briefing({}, { cwd: repo.path("vendor/lib/src") })).toContain(FIRST_STEP);

  const folder = createFolder();
  await folder.save();
  mkdirSync(folder.path("../.git"));
  expect(await folder.briefing({}, { cwd: folder.path("src") })).toContain(FIRST_STEP);
});

test("the hook tells the person the title, the age and the next step of the loaded task, and counts the others", async () => {
  const repo = await savedRepository();
  await repo.save(other, OTHER);
  const { stdout } = await repo.hook("claude", { hook_event_name: "SessionStart", source: "startup" });
  expect(JSON.parse(stdout).systemMessage).toBe(
    "handoff: Other (saved just now). Next: Run `step-of-b`. 1 other task is active.",
  );
});
