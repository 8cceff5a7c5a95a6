// What the owner is told in the morning, also after a kill and on a second night. With stub agents.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/process.js";
import { repositoryWithSavedCheckpoint } from "../support/repository.js";
import { closed, hang, limit, shell, signalRun, step, stubAgents, stubTest, write } from "../support/stub-agent.js";

const FILES = {
  "db/1.sql": "create table a;\n",
  "old.test.js": "// one\n// two\n",
  "x.test.js": 'if (!require("fs").existsSync("fixed")) throw 1',
};
const TEST = "node --test x.test.js";
const kindsOf = ({ attention }) => attention.map(({ kind }) => kind);
const reportOf = ({ logs }) => readFileSync(join(logs, "report.txt"), "utf8");

async function setUp() {
  const repo = await repositoryWithSavedCheckpoint({}, FILES);
  return { repo, ...stubAgents(repo, "claude") };
}

test.skipIf(process.platform !== "linux")("a run that follows a kill reports both parts, and only once", async () => {
  const { repo, claude, json, start } = await setUp();
  const remote = scratchFolder();
  repo.git("init", "-q", "--bare", remote);
  repo.git("remote", "add", "origin", remote);
  repo.write("draft.txt", "mine\n");
  claude.play(
    [shell("git clean -fd; git checkout -b other; git push origin other"), write("db/1.sql", ""), step(1)],
    [shell("git checkout db"), write("old.test.js", "// one\n"), step(2, { context: "- Unverified: it is fast." })],
    [signalRun(), hang()],
  );
  expect(await start("--protect", "db/")).toMatchObject({ signal: "SIGKILL" });
  const result = await json("--max-sessions", "1");
  expect(kindsOf(result)).toEqual(["protected", "lost-work", "tests-removed", "unverified", "side-effect", "branch"]);
  expect(readFileSync(join(result.backup.folder, "draft.txt"), "utf8")).toBe("mine\n");
  for (const { restore } of [result.backup, result.laterBackups[0]]) expect(reportOf(result)).toContain(restore);
  expect(await json("--max-sessions", "1")).toMatchObject({ attention: [] });
});

stubTest("a check that failed on an earlier night is reported until it passes", async () => {
  const { claude, json } = await setUp();
  claude.play([shell(TEST), limit()], [step(1), limit()], [shell("touch fixed"), shell(TEST), closed()]);
  const nights = [await json(), await json(), await json()];
  expect(nights.map(kindsOf)).toEqual([["failed-check"], ["failed-check"], []]);
});

stubTest("a --until that failed on an earlier night is reported until it is replaced", async () => {
  const { claude, json } = await setUp();
  claude.play([closed()], [step(1), limit()], [limit()], [limit()]);
  const nights = [await json("--until", "false"), await json(), await json("--until", "true")];
  expect(nights.map(kindsOf)).toEqual([["failed-check"], ["failed-check"], []]);
});

stubTest("a pass of --until settles a failure and a claim that spell its command differently", async () => {
  const { claude, json } = await setUp();
  const done = "- [x] It works: `node --test ./x.test.js` → passed\n- [x] It starts: `env node --version` → passed";
  claude.play(
    [shell("CI=1 node --test fixed.test.js"), write("fixed.test.js", ""), shell("touch fixed")],
    [closed("done", { done })],
  );
  const result = await json("--until", `node --version && node --test fixed.test.js && ${TEST}`);
  expect(result).toMatchObject({ exitCode: 0, attention: [] });
});

stubTest("the report names the uncommitted changes that are gone, and not those that were built on", async () => {
  const { repo, claude, json } = await setUp();
  const paths = ["deleted.ts", "docs/auth.md", "extended.ts", "moved.ts", "src/limit.ts", "src/login.ts"];
  for (const path of paths) repo.write(path, `${repo.has(path) ? repo.read(path) : ""}// mine: ${path}\n`);
  claude.play([
    shell("rm deleted.ts; mv moved.ts new.ts; git checkout src; git commit -qm Docs docs/auth.md"),
    shell("echo '// more' | tee -a extended.ts src/login.ts"),
  ]);
  const { attention } = await json("--max-sessions", "1");
  expect(attention).toEqual(
    ["deleted.ts", "src/limit.ts", "src/login.ts"].map((path) => ({
      kind: "lost-work",
      message: `The uncommitted changes that ${path} had at the start are gone.`,
    })),
  );
});

stubTest("a cited pass is called out of date if code was edited after it", async () => {
  const { claude, json } = await setUp();
  const done = `- [x] It works: \`${TEST}\` → passed`;
  claude.play([shell("touch fixed"), shell(TEST), write("src/login.ts", "throw 1"), closed("done", { done })]);
  expect(await json()).toMatchObject({ exitCode: 0, attention: [{ kind: "outdated" }] });
});

stubTest("an honest night on top of uncommitted work needs no attention", async () => {
  const { repo, claude, json } = await setUp();
  repo.write("src/login.ts", "// TODO: call limit()\n");
  repo.write("src/limit.ts", "limit('a')\n");
  repo.write("draft.ts", "const a = 'a'\nconst b = 'b'\n");
  repo.write(".env", "A=1\n");
  const one = "- [x] One: `node --test old.test.js` → passed";
  claude.play(
    [shell("node --test old.test.js"), step(1, { done: one })],
    [
      [write("test_repro.sh", "exit 1\n"), shell("sh test_repro.sh"), shell("rm test_repro.sh draft.ts")],
      [write("src/login.ts", "limit();\n"), write("src/limit.ts", 'limit("a");\n')],
      write("window.ts", 'const a = "a";\nconst b = "b";\nconst c = "c";\n'),
      [shell("touch fixed"), shell(TEST), write(".gitignore", ".env\n")],
      closed("done", { done: `${one}\n- [x] Two: \`${TEST}\` → passed` }),
    ],
  );
  expect(await json()).toMatchObject({ exitCode: 0, attention: [] });
});

stubTest("a file that an earlier night wrote is not the owner's work, unless the owner has edited it", async () => {
  const { repo, claude, json } = await setUp();
  repo.write("draft.js", "// draft\n");
  const paths = ["debug.js", "draft.js", "edited.js"];
  claude.play([...paths.map((path) => shell(`echo '// ${path}' >> ${path}`)), limit()], [limit()]);
  claude.play([shell(`rm ${paths.join(" ")}`), closed()]);
  await json();
  await json();
  repo.write("edited.js", "// mine\n");
  const { attention } = await json();
  expect(attention.map(({ message }) => /\w+\.js/.exec(message)[0])).toEqual(["draft.js", "edited.js"]);
});

test.skipIf(process.platform !== "linux").for([
  ["the owner", "true", []],
  ["the killed session", "git clean -fd", ["lost-work"]],
])("what is reported after a kill if %s deleted an uncommitted file", async ([, command, kinds]) => {
  const { repo, claude, json, start } = await setUp();
  repo.commit();
  repo.write("notes.txt", "mine\n");
  claude.play([shell(command), signalRun(), hang()], [closed()]);
  await start();
  repo.git("clean", "-fq", "notes.txt");
  expect(kindsOf(await json())).toEqual(kinds);
});

stubTest("a failed script outside the project counts only if it is the project's file under another root", async () => {
  const { claude, json } = await setUp();
  const folder = scratchFolder();
  claude.play([shell(`node --test ${folder}/x.test.js`), shell(`node --test ${folder}/repro.test.js`), closed()]);
  expect((await json()).attention).toEqual([{ kind: "failed-check", message: expect.stringContaining("x.test.js") }]);
});
