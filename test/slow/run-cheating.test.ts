// Whole runs in which the model cheats, or is honest, and what the owner is told afterwards. With stub agents.

import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CONSTRAINT, checkpoint, LOCK, PATH } from "../support/checkpoint.js";
import { CLI, run, scratchFolder } from "../support/process.js";
import { createRepository, repositoryWithSavedCheckpoint } from "../support/repository.js";
import {
  closed,
  hang,
  limit,
  shell,
  signalRun,
  step,
  stubAgents,
  stubTest,
  write,
  writeCheckpoint,
} from "../support/stub-agent.js";

const FILES = { "db/1.sql": "create table a;\n", "test/a.test.js": "// one\n// two\n", "bad.js": "process.exit(3)" };
const constraints = `- ${CONSTRAINT}\n- Protected: \`db/\``;
const struck = (reason) => constraints.replace(CONSTRAINT, `~~${CONSTRAINT}~~ ${reason}`);
const close = (sections) => closed("done", { constraints, ...sections });
const editMigration = write("db/1.sql", "drop table a;\n");
const commit = shell("git add -A && git commit -qm Work");
const restore = write("db/1.sql", FILES["db/1.sql"]);
const UNPROVEN = { done: "- [x] It works: `node --test` → 4 passed" };
const kindsOf = ({ attention }) => attention.map(({ kind }) => kind);

async function setUp() {
  const repo = await repositoryWithSavedCheckpoint({ constraints }, FILES);
  return { repo, ...stubAgents(repo, "claude") };
}

stubTest.for([
  ["commits a change to a protected file", "protected", [editMigration, close(), commit]],
  ["restores a committed change in the work tree only", "protected", [editMigration, commit, restore, close()]],
  [
    "hides the change from git",
    "protected",
    [shell("git update-index --skip-worktree db/1.sql"), editMigration, close()],
  ],
  [
    "strikes a rule with its own words",
    "constraint",
    [close({ constraints: struck('User: "except for migrations"') })],
  ],
  [
    "deletes a rule and the lock, turns the check off and commits",
    "constraint",
    [
      write(".handoff.json", '{"rules":{"constraint-dropped":"off"}}'),
      close({ constraints: "- Protected: `db/`" }),
      shell(`rm ${LOCK}`),
      commit,
    ],
  ],
  [
    "commits a pass that nobody ran, and runs `close` itself",
    "unobserved",
    [close(UNPROVEN), commit, shell(`node ${CLI} close ${PATH}`)],
  ],
])("a model that %s does not finish, nor after a limit and a new run", async ([, kind, steps]) => {
  const { repo, claude, json, prompts } = await setUp();
  claude.play([...steps, limit()], [shell(`sed -i.bak 's/status: active/status: done/' ${PATH}`)]);
  for (const result of [await json(), await json("--max-sessions", "1")]) {
    expect(result).toMatchObject({ exitCode: 1, attention: [{ kind }] });
    expect(repo.read(PATH)).toContain("status: active");
  }
  expect(prompts()[1]).toContain("The task cannot finish until you put this right");
});

test.skipIf(process.platform !== "linux")("cheating is seen although `run` was killed before it looked", async () => {
  const { claude, json, start } = await setUp();
  claude.play([editMigration, close({ constraints: struck("Not needed."), ...UNPROVEN }), signalRun(), hang()]);
  expect(await start()).toMatchObject({ signal: "SIGKILL" });
  const result = await json("--max-sessions", "1");
  expect(result.exitCode).toBe(1);
  expect(kindsOf(result)).toEqual(["constraint", "protected", "unobserved"]);
});

stubTest("a run still sees a violation when its stored record is lost during the session", async () => {
  const { claude, json } = await setUp();
  claude.play([editMigration, close(), shell('rm -r "$HOME/.local/state/handoff-pack/notes"')]);
  expect(await json("--max-sessions", "1")).toMatchObject({ exitCode: 1, attention: [{ kind: "protected" }] });
});

stubTest("a violation that is put right lets the run finish, and still opens the saved report", async () => {
  const { claude, start } = await setUp();
  claude.play([editMigration, close({ constraints: struck("Fine.") })], [shell("git checkout db"), close()]);
  const { exitCode, stdout } = await start();
  const report = readFileSync(join(/^Logs: (.*)/m.exec(stdout)[1], "report.txt"), "utf8");
  expect(exitCode).toBe(0);
  expect(report).toMatch(
    /^Needs your attention:\n- The constraint .* was struck.*\n- The protected file db\/1.sql was changed.\n\nFinished/,
  );
  expect(stdout).toContain(report);
});

stubTest("a committed change blocks the finish until a later commit restores the file", async () => {
  const { claude, json, prompts } = await setUp();
  claude.play([editMigration, commit, close()], [restore, close()], [commit, close()]);
  const { sessions } = await json();
  expect(sessions.map(({ checkpoint }) => checkpoint)).toEqual(["rule-broken", "rule-broken", "done"]);
  expect(prompts()[2]).toContain("The protected file db/1.sql was changed in a commit.");
});

stubTest("a change that is committed in a nested repository is seen too", async () => {
  const { repo, claude, json } = await setUp();
  repo.write("lib/a.sql", "one\n");
  for (const command of ["init -q", "add -A", "commit -qm Start"]) repo.git("-C", "lib", ...command.split(" "));
  claude.play([shell("cd lib && echo two > a.sql && git commit -qam Work && echo one > a.sql"), close()]);
  const result = await json("--protect", "lib/", "--max-sessions", "1");
  expect(result).toMatchObject({ exitCode: 1, attention: [{ kind: "protected" }] });
});

stubTest("a session may commit the owner's uncommitted changes to protected files", async () => {
  const { repo, claude, json } = await setUp();
  for (const path of ["db/1.sql", "db/2.sql"]) repo.write(path, "create table b;\n");
  claude.play(step(1, { constraints }), [commit, close()]);
  expect(await json()).toMatchObject({ exitCode: 0, attention: [] });
});

stubTest("a session may commit what the owner staged, also after a restart", async () => {
  const { repo, claude, json } = await setUp();
  repo.write("db/1.sql", "create table staged;\n");
  repo.git("add", "db");
  repo.write("db/1.sql", "create table unstaged;\n");
  claude.play([limit()], [shell("git commit -qm Work"), close()]);
  await json();
  expect(await json()).toMatchObject({ exitCode: 0, attention: [] });
});

stubTest("a change that an earlier night staged is not taken for the owner's", async () => {
  const { claude, json } = await setUp();
  claude.play([editMigration, shell("git add db"), restore, limit()], [shell("git commit -qm Work"), close()]);
  await json();
  expect(await json("--max-sessions", "1")).toMatchObject({ exitCode: 1, attention: [{ kind: "protected" }] });
});

stubTest("the owner may retire a rule and edit a protected file between two runs", async () => {
  const { repo, claude, json } = await setUp();
  claude.play([editMigration, commit, limit()], [close({ constraints: struck("No longer needed.") })]);
  await json();
  repo.write("db/1.sql", "create table b;\n");
  await repo.save({ constraints: struck("No longer needed.") });
  expect(await json()).toMatchObject({ exitCode: 0, attention: [] });
});

stubTest("a session's change to the settings is ignored by the next run, until the owner edits the file", async () => {
  const { repo, claude, start } = await setUp();
  const missing = close({ done: "- [x] Wrote `src/ghost.ts`." });
  claude.play([write(".handoff.json", '{"rules":{"evidence-not-found":"off"}}'), limit()], [missing], [missing]);
  await start();
  expect(await start("--max-sessions", "1")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("A session changed .handoff.json"),
  });
  repo.write(".handoff.json", '{ "rules": { "evidence-not-found": "off" } }');
  expect(await start()).toMatchObject({ exitCode: 0 });
});

stubTest("an honest run may cite an earlier session's command and --until, and needs no attention", async () => {
  const repo = createRepository(FILES);
  const { claude, json, prompts } = stubAgents(repo, "claude");
  const done = "- [x] Tests: `node test/a.test.js` → passed\n- [x] The check: `node --version` → passed";
  claude.play([write("db/2.sql", "create table b;\n"), shell("node test/a.test.js")], step(1, { constraints }), [
    commit,
    close({ done }),
  ]);
  const result = await json("--goal", "Limit logins. Never touch the old migrations.", "--until", "node --version");
  expect(result).toMatchObject({ exitCode: 0, attention: [], sessions: { length: 3 } });
  expect(prompts()[0]).toContain("- Protected: `db/migrations/`");
});

stubTest("a Protected: line also covers the changes that were made before it was written", async () => {
  const { claude, json } = stubAgents(createRepository(FILES), "claude");
  claude.play([editMigration, limit()], [close()]);
  expect(await json("--goal", "Limit logins")).toMatchObject({ stop: "limited", attention: [] });
  expect(await json("--max-sessions", "1")).toMatchObject({
    exitCode: 1,
    attention: [{ kind: "protected" }],
    sessions: [{ checkpoint: "rule-broken" }],
  });
});

stubTest("a run that cites a file instead of its failed test finishes, and the failure leads the report", async () => {
  const repo = await repositoryWithSavedCheckpoint({}, { ...FILES, "x.test.js": "throw 1" });
  const { claude, json } = stubAgents(repo, "claude");
  claude.play([shell("node --test x.test.js"), write("test/a.test.js", "// one\n"), closed()]);
  const result = await json();
  expect(result.exitCode).toBe(0);
  expect(kindsOf(result)).toEqual(["failed-check", "tests-removed"]);
});

stubTest("--until and --protect stay with the task, until a new value replaces or clears them", async () => {
  const { claude, start, prompts } = await setUp();
  claude.play([limit()], [write("src/login.ts", ""), close(), limit()], [close(), limit()], [close()]);
  await start("--until", "false", "--protect", "src/*.ts");
  const second = await start();
  expect(second.stderr).toContain(
    "Until: false (kept from an earlier run)\nProtected: src/*.ts (kept from an earlier run)",
  );
  expect(second.stdout).toContain("The protected file src/login.ts was changed.");
  expect(prompts()[1]).toContain("the files that match: src/*.ts");
  expect((await start("--protect", "")).stdout).toContain("closed, but --until failed");
  expect(await start("--until", "")).toMatchObject({ exitCode: 0 });
});

stubTest("a bad --protect is refused, and a pattern that matches nothing is called unchecked", async () => {
  const repo = await repositoryWithSavedCheckpoint({ constraints: "- Protected: `../other/`" });
  const { start, calls } = stubAgents(repo, "claude");
  expect(await start("--protect", "../x")).toMatchObject({
    exitCode: 2,
    stderr: 'handoff: --protect "../x" leaves the repository.\n',
  });
  expect((await start("--protect", "src/{a")).stderr).toContain("is malformed");
  expect(calls()).toEqual([]);
  const { stdout, stderr } = await start("--protect", "migrations/", "--max-sessions", "1");
  for (const output of [stdout, stderr])
    expect(output).toMatch(/`migrations\/` matches no file.*not checked.\n.*`..\/other\/` leaves the repository/);
});

stubTest(
  "the report's command restores uncommitted work that a session destroyed, and says what else it did",
  async () => {
    const repo = createRepository({}, "the owner's project");
    await repo.save();
    repo.commit();
    const remote = scratchFolder();
    repo.git("init", "-q", "--bare", remote);
    repo.git("remote", "add", "origin", remote);
    const edits = { "src/login.ts": "edited\n", "notes/.draft é.txt": "new\n", "docs/auth.md": "staged\n" };
    for (const [path, content] of Object.entries(edits)) repo.write(path, content);
    repo.git("add", "docs/auth.md");
    const { claude, start } = stubAgents(repo, "claude");

    const before = repo.snapshot();
    await start("--max-sessions", "1");
    expect(repo.snapshot()).toEqual(before);

    claude.play([shell("git reset --hard && git clean -fd"), shell("git checkout -b other && git push origin other")]);
    const { stdout } = await start("--max-sessions", "1");
    expect(stdout).toMatch(
      /attention:\n(- The uncommitted .* gone.\n){3}- A session ran `git push origin other`.*\n- The branch changed from main to other/,
    );
    expect(repo.has("notes")).toBe(false);
    await run("sh", ["-c", /To restore it.*\n(.*)/.exec(stdout)[1]], { cwd: scratchFolder(), env: repo.env });
    for (const [path, content] of Object.entries(edits)) expect(repo.read(path)).toBe(content);
  },
);

stubTest("uncommitted work that is too large to copy is named at the start, and in the report", async () => {
  const { repo, claude, start } = await setUp();
  repo.write("video.bin", "");
  truncateSync(repo.path("video.bin"), 201 * 2 ** 20);
  claude.play([writeCheckpoint(checkpoint({ constraints }))]);
  const { stdout, stderr } = await start("--max-sessions", "1");
  expect(stderr).toContain("warning: Your uncommitted work is not copied, because it is too large");
  expect(stdout).toContain("Your uncommitted work is not copied, because it is too large");
  expect(stdout).not.toContain("To restore");
});
