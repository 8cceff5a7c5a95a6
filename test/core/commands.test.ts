import { readdirSync, statSync, utimesSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { checkpoint, LOCK, PATH, withFrontMatter } from "../support/checkpoint.js";
import { justBefore } from "../support/interrupt.js";
import { createFolder, createRepository, folderAt, repositoryWithSavedCheckpoint } from "../support/repository.js";

const firstLine = ({ stdout }) => stdout.split("\n")[0];

test("new prints the path and the template, and never overwrites an active checkpoint of any date", async () => {
  const repo = createRepository();
  const created = await repo.run(["new", "Audit Log", "--title", "Fix *all* of $& it", "--lang", "zh"], { cwd: "src" });
  expect(firstLine(created)).toMatch(/^\.\.\/docs\/handoff\/\d{8}-audit-log\/handoff\.md$/);
  expect(created.stdout).toContain(repo.read(`src/${firstLine(created)}`));
  expect(created.stdout).toMatch(/^# Fix \\\*all\\\* of \$& it\n[\s\S]*照录原话/m);

  await repo.save();
  const before = repo.snapshot();
  expect(await repo.handoff("new", "rate-limit")).toMatchObject({ exitCode: 0, stdout: `${PATH}\n` });
  expect(repo.snapshot()).toEqual(before);
});

test("sessions that run new at once share one folder", async () => {
  const repo = createRepository();
  const results = await Promise.all(["A", "B", "C", "D"].map((title) => repo.handoff("new", "task", "--title", title)));
  expect(new Set(results.map(firstLine)).size).toBe(1);
  const winners = results.filter(({ stdout }) => stdout.includes("## Goal"));
  expect(winners).toHaveLength(1);
  expect(winners[0].stdout).toContain(repo.read(firstLine(winners[0])));
});

test("a slug that was closed today gets a new folder", async () => {
  const repo = createRepository();
  const first = firstLine(await repo.handoff("new", "task"));
  expect(await repo.handoff("close", "task", "--abandoned")).toMatchObject({ exitCode: 0 });
  const [second, third] = [firstLine(await repo.handoff("new", "task")), firstLine(await repo.handoff("new", "task"))];
  expect([second, third]).toEqual(Array(2).fill(first.replace("-task", "-task-2")));
});

test("a private checkpoint stays out of git, and private after a save", async () => {
  const repo = createRepository();
  const path = firstLine(await repo.handoff("new", "task", "--private"));
  await repo.save({}, path);
  expect(repo.git("status", "--porcelain")).toBe("");
  const modes = [dirname(path), path, path.replace(".md", ".lock.json")].map(
    (each) => statSync(repo.path(each)).mode & 0o777,
  );
  expect(modes).toEqual([0o700, 0o600, 0o600]);
  expect(await repo.briefing()).toContain(path);
});

test("save rebinds the branch, and keeps other keys, comments, line ends and the body", async () => {
  const repo = createRepository();
  repo.git("checkout", "-qb", "1234e56");
  const body = checkpoint({ context: "- src/__init__.py  and *stars*" }).replaceAll("\n", "\r\n");
  repo.write(PATH, `\uFEFF---\r\n# mine\r\ntags: [a,b]\r\nbranch: old # why\r\nid: 007\r\n---\r\n${body}`);
  await repo.handoff("save");
  expect(repo.read(PATH).replace(/\d{4}-\d\d-\d\dT[\d:]{8}Z/, "NOW")).toBe(
    `\uFEFF---\r\n# mine\r\ntags: [a,b]\r\nbranch: "1234e56" # why\r\nid: 007\r\nhandoff: 1\r\nstatus: active\r\nupdated: NOW\r\n---\r\n${body}`,
  );
  repo.git("checkout", "-q", "--detach");
  await repo.handoff("save", PATH);
  expect(repo.read(PATH)).not.toContain("branch:");
});

test("with errors, save and close write nothing", async () => {
  const repo = createRepository();
  repo.write(PATH, checkpoint({ done: "- [x] Trust me." }));
  const before = repo.snapshot();
  for (const command of ["save", "close"]) expect(await repo.handoff(command)).toMatchObject({ exitCode: 1 });
  expect(repo.snapshot()).toEqual(before);
});

test("save picks the edited checkpoint over the latest and over a scaffold, and refuses to guess between two", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const other = "docs/handoff/20260303-z/handoff.md";
  await repo.save({ title: "Other" }, other);
  await repo.handoff("new", "scaffold");
  repo.edit(PATH, "per account", "per user");
  expect(await repo.rules(PATH)).toEqual(["not-saved"]);
  expect((await repo.handoff("save")).stdout).toBe(`Saved ${PATH}\n`);

  repo.edit(PATH, "per user", "per person");
  repo.edit(other, "per account", "per person");
  expect(await repo.handoff("save")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("Several checkpoints have unsaved edits"),
  });
});

test("a checkpoint is named by slug, folder or file, and may live where the user says", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  for (const name of [
    "rate-limit",
    "20260302-rate-limit",
    `../${dirname(PATH)}`,
    PATH,
    PATH.replaceAll("/", "\\"),
    repo.path(PATH),
  ]) {
    expect(JSON.parse((await repo.run(["resume", name, "--format", "json"], { cwd: "src" })).stdout).checkpoint).toBe(
      PATH,
    );
  }
  expect((await repo.save({}, "NOTES.md")).stderr).toContain("resume NOTES.md");
  expect(await repo.rules("NOTES.md")).toEqual([]);
});

test("close allows None as the next step, and ends feeding and drift", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  repo.write(PATH, checkpoint({ next: "None" }));
  expect(await repo.handoff("save")).toMatchObject({ exitCode: 1 });
  expect(await repo.handoff("close")).toMatchObject({ exitCode: 0, stdout: `Closed ${PATH} as done\n` });
  repo.remove("src");
  expect([await repo.rules(), await repo.briefing(), (await repo.json("list")).checkpoints]).toEqual([[], "", []]);
  expect((await repo.json("list", "--all")).checkpoints).toMatchObject([{ path: PATH, status: "done" }]);
});

test("an abandoned scaffold does not fail CI, and a file that is no checkpoint cannot be abandoned", async () => {
  const repo = createRepository();
  await repo.handoff("new", "task");
  await repo.handoff("close", "--abandoned");
  expect(await repo.rules()).toEqual([]);
  expect(await repo.handoff("close", "docs/auth.md", "--abandoned")).toMatchObject({ exitCode: 2 });
});

test("list shows title, branch, age and drift", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  repo.write("src/login.ts", "changed\n");
  expect((await repo.handoff("list")).stdout).toBe(
    `${PATH}: Rate-limit the login route (main, just now, 1 file drifted), by Test\n`,
  );
});

test("two worktrees checkpoint two tasks, and merge without conflict", async () => {
  const repo = createRepository();
  for (const task of ["a", "b"]) {
    repo.git("worktree", "add", "-qb", task, `../${task}`);
    const worktree = folderAt(repo.path(`../${task}`));
    await worktree.save({ title: task }, firstLine(await worktree.handoff("new", task)));
    worktree.commit();
  }
  repo.git("merge", "-q", "--no-edit", "a", "b");
  expect((await repo.json("list")).checkpoints.map(({ branch }) => branch).sort()).toEqual(["a", "b"]);
  expect(await repo.rules()).toEqual([]);
});

test("without a repository, the main job and drift still work, from a subfolder too", async () => {
  const folder = createFolder();
  expect((await folder.save()).stderr).toContain("not a git repository");
  folder.write("src/limit.ts", "changed\n");
  const { stdout } = await folder.run(["resume", "--format", "json"], { cwd: "src" });
  expect(JSON.parse(stdout)).toMatchObject({ checkpoint: PATH, drift: [{ path: "src/limit.ts", state: "changed" }] });
});

test("settings move the directory and change severities, as people save them", async () => {
  const settings =
    '\uFEFF{ // ours\r\n "directory": "notes\\\\handoff/", "rules": { "evidence-missing": "warning", "checkbox": "off" }, }';
  const repo = createRepository({ ".handoff.json": settings });
  const path = firstLine(await repo.handoff("new", "task"));
  expect(path).toMatch(/^notes\/handoff\/\d{8}-task/);
  await repo.save({ done: "- [ ] Trust me." }, path);
  expect(await repo.findings()).toMatchObject([{ rule: "evidence-missing", severity: "warning" }]);
});

test("saves at the same time, or killed in the middle of either write, leave a whole checkpoint and lock", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const body = checkpoint({ context: "- Edited." });
  repo.write(PATH, withFrontMatter({}, body));
  for (const [call, nth] of [
    ["writeSync", 1],
    ["renameSync", 1],
    ["chmodSync", 1],
    ["renameSync", 2],
  ]) {
    const killed = await repo.run(["save", PATH], justBefore(call, nth, 'process.kill(process.pid, "SIGKILL")'));
    expect(killed.signal).toBe("SIGKILL");
    expect([repo.read(PATH).endsWith(`---\n${body}`), JSON.parse(repo.read(LOCK)).version]).toEqual([true, 1]);
  }
  repo.write(`${PATH}.tmp-1`, "left by a kill");
  for (const name of readdirSync(repo.path(dirname(PATH)))) utimesSync(repo.path(`${dirname(PATH)}/${name}`), 0, 0);
  const results = await Promise.all([1, 2, 3, 4].map(() => repo.handoff("save", PATH)));
  expect(results.map(({ exitCode }) => exitCode)).toEqual([0, 0, 0, 0]);
  expect([await repo.rules(), readdirSync(repo.path(dirname(PATH)))]).toEqual([
    [],
    ["handoff.lock.json", "handoff.md"],
  ]);
});

test("an edit that lands while a save is checking is kept, and the save refuses", async () => {
  const repo = createRepository({ ".gitattributes": "a.txt filter=editor\n" });
  repo.git("config", "filter.editor.clean", `echo '- Late edit.' >> ${PATH}; cat`);
  repo.write("a.txt", "a\n");
  repo.write(PATH, checkpoint());
  expect(await repo.handoff("save")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("was edited while"),
  });
  expect([repo.read(PATH).endsWith("- Late edit.\n"), repo.has(LOCK)]).toEqual([true, false]);
});

test("a file that vanishes while a save is hashing does not fail the save", async () => {
  const repo = createRepository({ ".gitattributes": "a.txt filter=racer\n" });
  repo.git("config", "filter.racer.clean", "rm -f b.tmp; cat");
  repo.write("a.txt", "a\n");
  repo.write("b.tmp", "b\n");
  await repo.save();
  expect(Object.keys(JSON.parse(repo.read(LOCK)).files)).toEqual(["a.txt", "src/limit.ts", "src/login.ts"]);
});

test("help names every command, and a pipe gets no colour", async () => {
  const repo = createRepository({ [PATH]: "" });
  const { stdout, exitCode } = await repo.handoff("--help");
  expect([exitCode, stdout.match(/(?<=^ {2})[a-z]+/gm).join(" ")]).toEqual([
    0,
    "install uninstall doctor list check run import help new save close resume recover recap hook",
  ]);
  expect((await repo.handoff("check")).stdout).toContain(`${PATH}:1:1 error [title]`);
});

test("a save's warnings point into the file as it is after the save", async () => {
  const repo = createRepository();
  repo.write(PATH, checkpoint({ context: "- `docs/nope.md`" }));
  const [{ line }] = (await repo.json("save")).files[0].findings;
  expect(repo.read(PATH).split("\n")[line - 1]).toBe("- `docs/nope.md`");
});
