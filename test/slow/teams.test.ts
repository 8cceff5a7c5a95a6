import { execSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkpoint, daysAgo, PATH, withFrontMatter } from "../support/checkpoint.js";
import { scratchFolder } from "../support/process.js";
import { createRepository, folderAt } from "../support/repository.js";

const pathOf = (slug) => `docs/handoff/20260302-${slug}/handoff.md`;
const task = (title, branch, days = 1, status = "active") =>
  withFrontMatter({ status, branch: JSON.stringify(branch), updated: daysAgo(days) }, checkpoint({ title }));

/** Commits files on a new branch, and goes back to main. */
function onBranch(repo, branch, files, { author = "Ana", from = "main" } = {}) {
  repo.git("switch", "-q", "-c", branch, from);
  for (const [path, text] of Object.entries(files)) repo.write(path, text);
  repo.git("add", "-A");
  repo.git("commit", "-q", "--allow-empty", "-m", "Work", `--author=${author} <a@example.invalid>`);
  repo.git("switch", "-q", "main");
}

const elsewhereIn = async (repo) => (await repo.json("list")).elsewhere;
const brief = (found) => found.map(({ title, branch }) => `${title} on ${branch}`);
const follow = (repo, command) =>
  execSync(`${command} && cat ${PATH}`, { cwd: repo.root, env: repo.env, encoding: "utf8", stdio: "pipe" });

test("a colleague's pushed task is named with its branch and author, and the way there works as printed", async () => {
  const origin = createRepository();
  onBranch(origin, "fix/$(id);'x", { [PATH]: task("Limits", "fix/$(id);'x") });
  const repo = origin.clone();
  const before = repo.snapshot();
  const { stdout } = await repo.handoff("list");
  expect(stdout).toContain(
    `${PATH}: Limits (origin/fix/$(id);'x, 24 hours ago, by Ana). To get there: git switch --track '`,
  );
  expect([await repo.briefing(), repo.snapshot()]).toEqual(["", before]);

  expect(follow(repo, /To get there: (.*)/.exec(stdout)[1])).toContain("# Limits");
  expect(await repo.json("list")).toMatchObject({ checkpoints: [{ path: PATH, author: "Ana" }], elsewhere: [] });
});

test("a task on many branches is one line: its last save, on the branch where it was saved", async () => {
  const repo = createRepository();
  onBranch(repo, "old", { [PATH]: task("First title", "work", 3) });
  onBranch(repo, "work", { [PATH]: task("Limits", "work", 2) }, { from: "old", author: "Bo" });
  repo.git("branch", "backup", "work");
  onBranch(repo, "stacked", { "src/more.ts": "" }, { from: "work" });
  onBranch(repo, "twin", { [PATH]: task("Another task in that folder", "twin", 4) });
  expect(await elsewhereIn(repo)).toMatchObject([
    { title: "Limits", branch: "work", author: "Bo", command: "git switch work" },
    { title: "Another task in that folder", branch: "twin" },
  ]);
  onBranch(repo, "finished", { [PATH]: task("Limits", "finished", 1, "done") }, { from: "work" });
  expect(brief(await elsewhereIn(repo))).toEqual(["Another task in that folder on twin"]);
});

test("a squash-merged branch is not offered: not as merged, nor once its task is saved again, closed or deleted here", async () => {
  const repo = createRepository();
  onBranch(repo, "work", { [PATH]: task("Limits", "work", 3) });
  repo.git("merge", "-q", "--squash", "work");
  for (const change of [
    () => {},
    () => repo.write(PATH, task("Limits", "main", 2)),
    () => repo.write(PATH, task("Limits", "main", 9, "done")),
    () => repo.remove(PATH),
  ]) {
    change();
    repo.commit();
    expect(await elsewhereIn(repo)).toEqual([]);
  }
});

test("a newer save of this branch's own task, fetched and not merged, is pointed to", async () => {
  const origin = createRepository({ [PATH]: task("Limits", "main", 3) });
  const repo = origin.clone();
  origin.write(PATH, task("Limits, further on", "main"));
  origin.commit();
  repo.git("fetch", "-q");
  const [{ command }] = await elsewhereIn(repo);
  expect([command, follow(repo, command)]).toEqual(["git merge origin/main", expect.stringContaining("further on")]);
});

test("another work tree counts as it is on disk, and one that is gone counts as its branch", async () => {
  const repo = createRepository({ [pathOf("both")]: task("In both", "main") });
  onBranch(repo, "work", { [pathOf("ended")]: task("Ended there", "work", 2) });
  const other = folderAt(join(scratchFolder(), "other tree"));
  repo.git("worktree", "add", "-q", other.root, "work");
  other.edit(pathOf("ended"), "status: active", "status: done");
  other.write(PATH, task("Uncommitted", "work"));
  await other.handoff("new", "unfilled");
  const found = await elsewhereIn(repo);
  expect(found).toMatchObject([{ title: "Uncommitted", branch: "work", workTree: other.root }]);
  expect(follow(repo, found[0].command)).toContain("# Uncommitted");
  other.remove("");
  expect(brief(await elsewhereIn(repo))).toEqual(["Ended there on work"]);
});

test("a branch that cannot be read is skipped and named, and the others are still listed", async () => {
  const repo = createRepository();
  for (const name of ["good", "no-blob", "no-tree"]) onBranch(repo, name, { [pathOf(name)]: task(name, name) });
  for (const id of [repo.git("rev-parse", `no-blob:${pathOf("no-blob")}`), repo.git("rev-parse", "no-tree:docs")])
    repo.remove(`.git/objects/${id.slice(0, 2)}/${id.slice(2)}`);
  repo.write(".git/refs/heads/garbage", "nonsense\n");
  repo.write(".git/refs/remotes/origin/no-commit", `${"1".repeat(40)}\n`);
  const { elsewhere, notes } = await repo.json("list");
  expect(brief(elsewhere)).toEqual(["good on good"]);
  expect(notes).toEqual([expect.stringMatching(/^Skipped.*: garbage, no-blob, no-tree, origin\/no-commit\.$/)]);
  expect((await repo.handoff("resume", "no-blob")).stderr).toMatch(/is not in this checkout\. Skipped.*no-blob/);
});

test("a partial clone fetches nothing, and a shallow one credits nobody with another's checkpoint", async () => {
  const origin = createRepository({ [pathOf("old")]: task("Old", "main") });
  origin.git("config", "uploadpack.allowFilter", "true");
  onBranch(origin, "work", { [PATH]: task("Limits", "work") });
  const partial = origin.clone("--filter=blob:none");
  const before = partial.snapshot();
  expect(await partial.json("list")).toMatchObject({ elsewhere: [], notes: [expect.stringContaining("origin/work")] });
  expect(partial.snapshot()).toEqual(before);

  origin.commit("Later");
  const { checkpoints, elsewhere } = await origin.clone("--depth=1", "--no-single-branch").json("list");
  expect([...checkpoints, ...elsewhere].map(({ title, author }) => [title, author])).toEqual([
    ["Old", undefined],
    ["Limits", undefined],
  ]);
});

test("a title from another branch shows no secret and steers no terminal", async () => {
  const repo = createRepository();
  const token = `ghp_${"a1B2".repeat(9)}`;
  onBranch(repo, "work", { [PATH]: task(`Use ${token} \x1b[31mnow`, "work") }, { author: "A\x1b[2Jna" });
  for (const format of ["text", "json"]) {
    const { stdout } = await repo.handoff("list", "--format", format);
    expect(stdout).toContain("Use ‹secret› now");
    expect([token, "\x1b", "u001b"].filter((part) => stdout.includes(part))).toEqual([]);
  }
});

test("with more tasks than it shows, list says so", async () => {
  const repo = createRepository();
  const tasks = Array.from({ length: 21 }, (_, day) => [pathOf(`t${day}`), task(`Task ${day}`, "work", day)]);
  onBranch(repo, "work", Object.fromEntries(tasks));
  const { elsewhere, notes } = await repo.json("list");
  expect([elsewhere.length, elsewhere.at(-1).title, notes]).toEqual([
    20,
    "Task 19",
    [expect.stringContaining("only at the newest")],
  ]);
});

test("two branches that use one slug on one day get two folders, each of which answers to it, and merge as two tasks", async () => {
  const repo = createRepository();
  const save = (title) => repo.run(["save", "fix", "--stdin"], { input: checkpoint({ title }) });
  for (const branch of ["ana", "bo"]) {
    repo.git("switch", "-q", "-c", branch, "main");
    await save("A first title");
    expect(await save(`Task of ${branch}`)).toMatchObject({ exitCode: 0 });
    repo.commit();
  }
  expect((await repo.handoff("resume", "fix")).stdout).toContain("Task of bo");
  repo.git("merge", "-q", "--no-edit", "ana");
  const { checkpoints } = await repo.json("list");
  expect(checkpoints.map(({ path }) => /\d{8}-(.*)\//.exec(path)[1]).sort()).toEqual(["fix", "fix--2"]);
  expect(await save("Which one?")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("fits several") });
});

test("a new checkpoint avoids a folder that another work tree has not committed yet", async () => {
  const repo = createRepository();
  const other = folderAt(join(scratchFolder(), "other"));
  repo.git("worktree", "add", "-q", other.root);
  await other.handoff("new", "fix");
  expect((await repo.handoff("new", "fix")).stdout).toMatch(/^docs\/handoff\/\d{8}-fix--2\/handoff\.md\n/);
});

test("resume names a colleague's task, with no name or with its slug, and not another task", async () => {
  const origin = createRepository();
  onBranch(origin, "work", { [PATH]: task("Limits", "work") });
  onBranch(origin, "other", { [pathOf("other")]: task("Other", "other") }, { author: "Bo" });
  const repo = origin.clone();
  expect(brief((await repo.json("resume")).elsewhere).sort()).toEqual([
    "Limits on origin/work",
    "Other on origin/other",
  ]);
  const { stdout, stderr } = await repo.handoff("resume", "rate-limit");
  expect((stdout + stderr).match(/\(origin.*?\)/g)).toEqual(["(origin/work, 24 hours ago, by Ana)"]);
});
