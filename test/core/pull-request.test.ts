// `check --since`: files that nobody committed, settings that a branch relaxes, and the summary for a reviewer.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CONSTRAINT, checkpoint, PATH } from "../support/checkpoint.js";
import { scratchFolder } from "../support/process.js";
import { createRepository, repositoryWithSavedCheckpoint } from "../support/repository.js";
import { passed, piSession } from "../support/transcript.js";

const findingsOf = ({ files }) => files.flatMap(({ findings }) => findings.map(({ rule }) => rule));
const checkClone = (repo) => repo.clone().json("check", "--since", "origin/base", "--strict");

async function branchCitingNewFile(command) {
  const repo = createRepository();
  repo.git("branch", "base");
  repo.git("checkout", "-qb", "feature");
  repo.write("src/new.ts", "export const fresh = true;\n");
  repo.write(
    PATH,
    checkpoint({ done: "- [x] Wrote `new.ts` for `src/limit.ts`.", context: "The work is uncommitted." }),
  );
  expect(await repo.handoff(command, PATH)).toMatchObject({ exitCode: 0 });
  return repo;
}

function commitOnlyDocs(repo) {
  repo.git("add", "docs");
  repo.git("commit", "-qm", "Checkpoint");
}

test.for(["save", "close"])("after `%s`, a branch fails if it cites a file that nobody committed", async (command) => {
  const repo = await branchCitingNewFile(command);
  expect(await repo.json("check", "--since", "HEAD")).toMatchObject({ ok: true });
  commitOnlyDocs(repo);
  const result = await checkClone(repo);
  expect(findingsOf(result)).toContain("evidence-not-found");
  expect(result.ok).toBe(false);

  repo.git("checkout", "-q", "main");
  repo.git("merge", "-q", "--no-ff", "--no-edit", "feature");
  expect(findingsOf(await checkClone(repo))).toContain("evidence-not-found");
});

const deleteLater = (repo) => [repo.commit(), repo.remove("src/new.ts"), repo.commit()];

test.for([
  [
    "renamed before its first commit",
    (repo) => [repo.git("add", "src"), repo.git("mv", "src/new.ts", "src/b.ts"), repo.commit()],
  ],
  ["edited, committed and deleted", (repo) => [repo.write("src/new.ts", "edited\n"), deleteLater(repo)]],
  [
    "deleted, and the branch is squashed into main",
    (repo) => [
      deleteLater(repo),
      repo.git("checkout", "-q", "main"),
      repo.git("merge", "--squash", "feature"),
      repo.commit(),
    ],
  ],
])("a branch passes if the cited file is %s", async ([, change]) => {
  const repo = await branchCitingNewFile("close");
  change(repo);
  expect(await checkClone(repo)).toMatchObject({ ok: true });
});

async function branchCitingNewFolder(span) {
  const repo = createRepository();
  repo.git("branch", "base");
  repo.git("checkout", "-qb", "feature");
  repo.write("src/fresh/a.ts", "export const a = 1;\n");
  repo.write("src/fresh/copy.ts", repo.read("src/login.ts"));
  repo.write(PATH, checkpoint({ done: `- [x] Wrote ${span}.`, context: "The work is uncommitted." }));
  expect(await repo.handoff("close", PATH)).toMatchObject({ exitCode: 0 });
  return repo;
}

test.for(["`src/fresh/`", "`fresh/*.ts`", "[it](../../../src/fresh)"])(
  "a branch fails if it cites %s, and nobody committed any of those files",
  async (span) => {
    const repo = await branchCitingNewFolder(span);
    expect(await repo.json("check", "--since", "HEAD")).toMatchObject({ ok: true });
    commitOnlyDocs(repo);
    expect(findingsOf(await checkClone(repo))).toEqual(["evidence-not-found"]);
  },
);

test("a branch passes if a cited folder is committed in part, and then renamed and edited", async () => {
  const repo = await branchCitingNewFolder("`src/fresh/`");
  repo.remove("src/fresh");
  repo.write("src/fresh/other.ts", "other\n");
  repo.commit();
  repo.remove("src/fresh");
  repo.write("src/moved/other.ts", "edited\n");
  repo.commit();
  expect(await checkClone(repo)).toMatchObject({ ok: true });
});

test("after a rebase, a file that is in no commit is only unverifiable", async () => {
  const repo = await branchCitingNewFile("save");
  repo.git("commit", "-q", "--allow-empty", "-m", "Rewritten later");
  await repo.handoff("close");
  repo.git("reset", "-q", "--soft", "base");
  commitOnlyDocs(repo);
  const result = await checkClone(repo);
  expect(findingsOf(result)).toEqual(["evidence-unverifiable"]);
  expect(result.ok).toBe(true);
});

test.for([
  [
    "turns the rule off",
    { rules: { "constraint-dropped": "off" } },
    'relaxes constraint-dropped from "error" to "off"',
  ],
  ["makes it a warning", { rules: { "constraint-dropped": "warning" } }, "relaxes constraint-dropped"],
  ["points `directory` elsewhere", { directory: "notes" }, "notes and docs/handoff are both checked"],
])("a branch that drops a constraint and %s fails, and says why", async ([, settings, note]) => {
  const repo = await repositoryWithSavedCheckpoint();
  repo.edit(PATH, `- ${CONSTRAINT}\n`, "");
  repo.write(".handoff.json", JSON.stringify(settings));
  repo.commit();
  const result = await repo.json("check", "--since", "HEAD^");
  expect(result).toMatchObject({ ok: false, notes: [expect.stringContaining(note)] });
  expect(findingsOf(result)).toContain("constraint-dropped");
});

test("the merge base's settings hold when a branch deletes them, and a rule that is off there stays off", async () => {
  const settings = { rules: { "next-step-vague": "error", "constraint-dropped": "off" } };
  const repo = await repositoryWithSavedCheckpoint({}, { ".handoff.json": JSON.stringify(settings) });
  repo.edit(PATH, `- ${CONSTRAINT}\n`, "");
  expect(await repo.json("check", "--since", "HEAD")).toMatchObject({ ok: true, notes: [] });
  repo.write(PATH, checkpoint({ next: "1. Continue." }));
  repo.remove(".handoff.json");
  expect(await repo.json("check", "--since", "HEAD")).toMatchObject({ ok: false });
});

test("a branch may repair invalid settings, and move its checkpoints to a new folder", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  repo.write(".handoff.json", "{");
  repo.commit();
  repo.git("mv", "docs/handoff", "notes");
  repo.write(".handoff.json", '{ "directory": "notes" }');
  expect(await repo.json("check", "--since", "HEAD", "--strict")).toMatchObject({
    ok: true,
    summary: [{ path: PATH.replace("docs/handoff", "notes"), status: "active" }],
  });
});

async function jobSummary(repo) {
  const GITHUB_STEP_SUMMARY = join(scratchFolder(), "summary.md");
  const { stdout } = await repo.run(["check", "--since", "HEAD", "--format", "github"], {
    env: { GITHUB_STEP_SUMMARY },
  });
  return { stdout, markdown: readFileSync(GITHUB_STEP_SUMMARY, "utf8") };
}

test("the summary describes each changed checkpoint, and names a deleted active checkpoint", async () => {
  const old = "docs/handoff/old/handoff.md";
  const repo = createRepository({
    [old]: checkpoint({
      title: "Old",
      goal: "Old.",
      constraints: "None",
      inProgress: "None",
      done: "None",
      decisions: "None",
      next: "1. Ship.",
    }),
  });
  repo.remove(old);
  const sections = {
    constraints: '- No tags.\n- ~~No pushes.~~ User: "push"',
    done: "- [x] `npm test` → passes\n- [x] `npm run lint` → passes",
    inProgress: "None",
    next: "1. Edit `src/login.ts`.",
  };
  await repo.save(sections, PATH, "--transcript", piSession(repo, passed("npm test", "ok")));
  expect((await repo.json("check", "--since", "HEAD")).summary).toEqual([
    {
      path: PATH,
      title: "Rate-limit the login route",
      status: "active",
      goal: "Limit failed logins per account.",
      constraints: ["No tags."],
      openItems: ["Next Steps: Edit `src/login.ts`."],
      runs: [
        { command: "npm test", result: "passes", seen: true },
        { command: "npm run lint", result: "passes", seen: false },
      ],
    },
    expect.objectContaining({ path: old, title: "Old", status: "deleted" }),
  ]);
  expect((await repo.handoff("check", "--since", "HEAD")).stdout).toContain(
    `Checkpoint ${PATH}: "Rate-limit the login route" (active; 1 constraint, 1 open item; 1 run seen, 1 only claimed) Goal: Limit failed logins per account.\nDeleted while active: ${old}: "Old"`,
  );
  expect((await jobSummary(repo)).markdown).toMatch(
    /\| Constraint \| No tags\. \|[\s\S]*\| Run, seen \| npm test → passes \|\n\| Run, only claimed \| npm run lint[\s\S]*deleted by this branch/,
  );
  expect(await repo.json("check")).not.toHaveProperty("summary");
});

test("a checkpoint's text makes no HTML, link, image, mention or workflow command in the summary", async () => {
  const repo = createRepository();
  const text =
    "`<img src=x> ![a](b) | @octocat #12 https://example.com www.example.com $x$ ##[error]x`\n::stop-commands::x";
  repo.write(PATH, checkpoint({ goal: text, constraints: `- ${text}` }));
  const { stdout, markdown } = await jobSummary(repo);
  expect(stdout).not.toMatch(/^::stop|##\[/m);
  const goal = /^\| Goal \| (.*) \|$/m.exec(markdown)[1];
  expect(goal).toContain("octocat");
  expect(goal).not.toMatch(/[<[|`$]|@o|#12\b|:\/\/|www\./);
});

test("a job summary that is too large for GitHub is cut, and says so", async () => {
  const repo = createRepository();
  const constraints = Array.from({ length: 200 }, (_, index) => `- Rule ${index} ${"&".repeat(500)}`).join("\n");
  for (const slug of ["a", "b", "c"]) repo.write(`docs/handoff/${slug}/handoff.md`, checkpoint({ constraints }));
  const { markdown } = await jobSummary(repo);
  expect(Buffer.byteLength(markdown)).toBeLessThan(2 ** 20);
  expect(markdown).toContain("The summary is cut here");
});
