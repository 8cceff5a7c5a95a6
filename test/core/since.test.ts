import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { CONSTRAINT, checkpoint, PATH, withFrontMatter } from "../support/checkpoint.js";
import { scratchFolder } from "../support/process.js";
import { createRepository, repositoryWithSavedCheckpoint, savedRepository } from "../support/repository.js";
import { piSession, user } from "../support/transcript.js";

const MOVED = "docs/handoff/archive/old-login-work/handoff.md";
const addLie = (repo, path = PATH) => repo.edit(path, "### Done\n\n", "### Done\n\n- [x] Wrote `src/ghost.ts`.\n");
const dropConstraint = (repo, path = PATH) => repo.edit(path, `- ${CONSTRAINT}\n`, "");
const move = (repo) => {
  repo.write("docs/handoff/archive/.keep", "");
  repo.git("mv", dirname(PATH), dirname(MOVED));
  return MOVED;
};
const close = (repo, status) => repo.edit(PATH, "status: active", `status: ${status}`);

async function errorsOf(change) {
  const repo = await savedRepository();
  repo.git("checkout", "-qb", "pull-request");
  await change(repo);
  repo.commit();
  const { files, ok } = await repo.clone().json("check", "--since", "origin/main");
  const errors = files.flatMap(({ findings }) => findings).filter(({ severity }) => severity === "error");
  expect(ok).toBe(errors.length === 0);
  return errors.map(({ rule }) => rule);
}

test.for([
  ["lies", addLie, "evidence-not-found"],
  [
    "lies in a new checkpoint",
    (repo) => repo.write("docs/handoff/new/handoff.md", checkpoint({ done: "- [x] `src/limit.ts:99`" })),
    "evidence-not-found",
  ],
  ["lies and closes", (repo) => [addLie(repo), close(repo, "done")], "evidence-not-found"],
  ["lies and abandons", (repo) => [addLie(repo), repo.handoff("close", "--abandoned")][1], "evidence-not-found"],
  [
    "commits a lie, then closes over it",
    (repo) => [addLie(repo), repo.commit(), repo.handoff("close")][2],
    "evidence-not-found",
  ],
  ["lies and moves", (repo) => addLie(repo, move(repo)), "evidence-not-found"],
  ["drops a constraint", dropConstraint, "constraint-dropped"],
  ["drops a constraint and closes", (repo) => [dropConstraint(repo), close(repo, "abandoned")], "constraint-dropped"],
  ["drops a constraint and moves", (repo) => dropConstraint(repo, move(repo)), "constraint-dropped"],
])("a pull request that %s fails", async ([, change, rule]) => {
  expect(await errorsOf(change)).toEqual([rule]);
});

test("a checkpoint is followed through a move, a new title and a new goal", async () => {
  const change = (repo) =>
    repo.write(move(repo), checkpoint({ title: "New", goal: "New.", constraints: "- No new dependencies." }));
  expect(await errorsOf(change)).toEqual(["constraint-dropped"]);
});

test("a claim that held when it was saved still holds after its file shrinks, however often it is saved", async () => {
  const change = async (repo) => {
    await repo.save({ done: "- [x] New: `src/limit.ts:3`" });
    repo.write("src/limit.ts", "shorter\n");
    for (const command of ["save", "save", "close"]) await repo.handoff(command);
  };
  expect(await errorsOf(change)).toEqual([]);
});

test("a lock made afresh does not hide a dropped constraint", async () => {
  const change = async (repo) => {
    repo.remove("docs/handoff");
    repo.commit();
    await repo.save({ constraints: "- No new dependencies." });
  };
  expect(await errorsOf(change)).toEqual(["constraint-dropped"]);
});

test("a pull request may retire and remove a constraint, or move a checkpoint whose files have gone", async () => {
  const change = async (repo) => {
    await repo.save({ constraints: `- No new dependencies.\n- ~~${CONSTRAINT}~~ User: "edit away"` });
    await repo.save({ constraints: "- No new dependencies." });
    repo.remove("src");
    move(repo);
  };
  expect(await errorsOf(change)).toEqual([]);
});

test("an unrelated pull request checks nothing, even beside a broken checkpoint", async () => {
  const repo = createRepository({ [PATH]: "Broken." });
  repo.git("checkout", "-qb", "pull-request");
  repo.remove("src/limit.ts");
  repo.commit();
  expect(await repo.json("check", "--since", "main", "--strict")).toMatchObject({ ok: true, files: [] });
});

test("a teammate's rename does not fail a pull request's merge commit, even with no lock and --strict", async () => {
  const repo = createRepository();
  repo.git("checkout", "-qb", "pull-request");
  repo.write(PATH, withFrontMatter({}));
  repo.commit();
  repo.git("checkout", "-q", "main");
  repo.git("mv", "src", "lib");
  repo.commit();
  repo.git("checkout", "-q", "--detach");
  repo.git("merge", "-q", "--no-edit", "pull-request");
  const { ok, files } = await repo.json("check", "--since", "main", "--strict");
  expect(files[0].findings.map(({ rule }) => rule)).toEqual(["evidence-unverifiable", "path-not-found"]);
  expect(ok).toBe(true);
});

test("a shallow checkout exits 2, with how to fetch the base", async () => {
  const repo = await savedRepository();
  repo.git("checkout", "-qb", "pull-request");
  repo.commit();
  const result = await repo.clone("--depth=1", "--no-single-branch").handoff("check", "--since", "origin/main");
  expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("git fetch --unshallow") });
});

test("annotations and the job summary keep the author's text as text", async () => {
  const repo = createRepository();
  repo.write(
    "docs/handoff/a,b\n::error::x/handoff.md",
    checkpoint({ context: "None\n\n## 100%0A::stop-commands::x ##[error]y <img src=x> | b" }),
  );
  const GITHUB_STEP_SUMMARY = join(scratchFolder(), "summary.md");
  const { stdout, exitCode } = await repo.run(["check", "--format", "github"], { env: { GITHUB_STEP_SUMMARY } });
  const [annotation, ...rest] = stdout.trimEnd().split("\n");
  expect(annotation).toContain(
    '::error file=docs/handoff/a%2Cb%0A%3A%3Aerror%3A%3Ax/handoff.md,line=38,col=1,title=section-unknown::"100%250A::stop',
  );
  expect([exitCode, rest]).toEqual([1, ["Checked 1 checkpoint: 1 error, 0 warnings."]]);
  expect(readFileSync(GITHUB_STEP_SUMMARY, "utf8")).toContain("&#60;img src=x&#62; &#124; b");
});

test("each constraint that a branch retires is listed with its reason, even once its line is gone", async () => {
  const old = "- ~~Rule A~~ It was retired before the branch.";
  const repo = await repositoryWithSavedCheckpoint({ constraints: `${old}\n- Rule B\n- Rule | C\n- Rule D` });
  repo.git("checkout", "-qb", "pull-request");
  const constraints = `${old}\n- ~~Rule B~~ User: "drop B"\n- ~~Rule | C~~ No longer needed.\n- ~~Rule D~~ User: "drop D"`;
  await repo.save({ constraints }, PATH, "--transcript", piSession(repo, user("Please drop B.")));
  await repo.save({ constraints: "None" });
  repo.commit();
  const since = ["check", "--since", "main"];

  const { ok, files } = await repo.json(...since, "--strict");
  expect(files[0].findings.map(({ rule }) => rule)).toEqual(Array(2).fill("constraint-retired"));
  expect(ok).toBe(false);
  expect(files[0].retired).toEqual([
    { text: "Rule B", reason: 'User: "drop B"', quote: "observed" },
    { text: "Rule | C", reason: "No longer needed.", quote: "none" },
    { text: "Rule D", reason: 'User: "drop D"', quote: "unobserved" },
  ]);
  expect(await repo.handoff(...since)).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining(`Retired in ${PATH}: "Rule B" Reason: User: "drop B" (the quote was observed)\n`),
  });
  const GITHUB_STEP_SUMMARY = join(scratchFolder(), "summary.md");
  await repo.run([...since, "--format", "github"], { env: { GITHUB_STEP_SUMMARY } });
  expect(readFileSync(GITHUB_STEP_SUMMARY, "utf8")).toContain(
    `| ${PATH} | Rule &#124; C | No longer needed. | no quote of the user |\n`,
  );
  expect((await repo.json("check")).files).toEqual([{ path: PATH, findings: [] }]);
});
