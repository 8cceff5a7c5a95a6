// The action's own steps and the recipes in docs/ci.md, run against local clones.

import { chmodSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { CONSTRAINT, PATH } from "../support/checkpoint.js";
import { condaProgram } from "../support/conda.js";
import { CLI, run } from "../support/process.js";
import { createRepository, repositoryWithSavedCheckpoint } from "../support/repository.js";
import { unbuiltCopy } from "../support/source.js";
import { succeed } from "./package.js";

const recipe = (heading) =>
  new RegExp(`^## ${heading}\\n[^]*?^\`\`\`\\w+\\n([^]*?)^\`\`\`$`, "m").exec(readFileSync("docs/ci.md", "utf8"))[1];
const { inputs, runs } = parse(readFileSync("action.yml", "utf8"));
const [buildStep, checkStep] = runs.steps;
const ZERO = "0".repeat(40);
let action = { root: "", has: (_) => true };

beforeAll(async () => {
  action = unbuiltCopy();
  await succeed(action, "bash", "-eo", "pipefail", "-c", buildStep.run);
});

/** Runs the check step as a runner would, with its expressions filled in. */
function runAction(checkout, event, given = {}, branch = "feature") {
  const defaults = Object.fromEntries(Object.entries(inputs).map(([name, input]) => [name, input.default]));
  const context = {
    inputs: { ...defaults, ...given },
    github: { event: { repository: { default_branch: "main" }, ...event } },
  };
  const lookUp = (path) => path.split(".").reduce((value, key) => value?.[key], context);
  const evaluate = (expression) => expression.slice(4, -3).split(" || ").map(lookUp).find(Boolean) ?? "";
  const env = Object.fromEntries(
    Object.entries(checkStep.env).map(([name, expression]) => [name, evaluate(expression)]),
  );
  const runner = { GITHUB_ACTION_PATH: action.root, GITHUB_REF_NAME: branch };
  return run("bash", ["-eo", "pipefail", "-c", checkStep.run], {
    cwd: checkout.root,
    env: { ...checkout.env, ...env, ...runner },
  });
}

const CHANGES = {
  lies: (repo) => repo.edit(PATH, "src/limit.ts:1-3", "src/ghost.ts"),
  "drops a constraint": (repo) => repo.edit(PATH, CONSTRAINT, "Be careful."),
  "is unrelated": (repo) => repo.remove("src/limit.ts"),
};

async function branchThat(change) {
  const repo = await repositoryWithSavedCheckpoint();
  const base = repo.git("rev-parse", "HEAD");
  repo.git("checkout", "-qb", "feature");
  CHANGES[change](repo);
  repo.commit();
  return { repo, base };
}

test.for([
  ["lies", 1, "title=evidence-not-found"],
  ["drops a constraint", 1, "title=constraint-dropped"],
  ["is unrelated", 0, "No checkpoints to check"],
])("a branch that %s, as a pull request, a push, a first push and a forced push", async ([change, exitCode, words]) => {
  const { repo, base } = await branchThat(change);
  const checkout = repo.clone();
  for (const event of [
    { pull_request: { base: { sha: base } } },
    { before: base },
    { before: ZERO },
    { before: "1".repeat(40) },
  ]) {
    expect(await runAction(checkout, event)).toMatchObject({ exitCode, stdout: expect.stringContaining(words) });
  }
});

test("a repository's first push checks every checkpoint, and the build installs no Pi", async () => {
  const checkout = (await repositoryWithSavedCheckpoint()).clone();
  expect(await runAction(checkout, { before: ZERO }, {}, "main")).toMatchObject({
    exitCode: 0,
    stdout: "Checked 1 checkpoint: no findings.\n",
  });
  expect(action.has("node_modules/@earendil-works/pi-coding-agent")).toBe(false);
});

test("a pull request does not answer for what was merged after its event's stale base", async () => {
  const { repo, base } = await branchThat("is unrelated");
  const head = repo.git("rev-parse", "HEAD");
  repo.git("checkout", "-q", "main");
  CHANGES["drops a constraint"](repo);
  repo.commit();
  repo.git("merge", "-q", "--no-ff", "--no-edit", "feature");
  const event = { pull_request: { base: { sha: base }, head: { sha: head } } };
  expect(await runAction(repo.clone(), event)).toMatchObject({ exitCode: 0, stdout: "No checkpoints to check.\n" });
});

test("with more findings than GitHub annotates, the last annotation says so and the log has them all", async () => {
  const { repo, base } = await branchThat("lies");
  repo.edit(PATH, "- [x] Sliding", `${"- [x] Trust me.\n".repeat(14)}- [x] Sliding`);
  const { stdout } = await runAction(repo, { before: base });
  expect([
    stdout.match(/^::error/gm).length,
    stdout.match(/^- docs/gm).length,
    stdout.includes("6 more errors"),
  ]).toEqual([10, 6, true]);
});

test("a shallow checkout is told what to do", async () => {
  const { repo, base } = await branchThat("lies");
  for (const event of [{ pull_request: { base: { sha: base } } }, { before: ZERO }]) {
    expect(await runAction(repo.clone("--depth=1"), event)).toMatchObject({
      exitCode: 2,
      stdout: expect.stringContaining("fetch-depth: 0"),
    });
  }
});

test("inputs stay data", async () => {
  const checkout = (await branchThat("lies")).repo.clone();
  expect(await runAction(checkout, {}, { since: '"; touch ran; $(touch ran)' })).toMatchObject({ exitCode: 2 });
  expect(checkout.has("ran")).toBe(false);
  expect(await runAction(checkout, {}, { since: "none" })).toMatchObject({ exitCode: 0 });
  expect(await runAction(checkout, {}, { since: "none", strict: "true" })).toMatchObject({ exitCode: 1 });
});

test("actionlint accepts our workflows, the documented one, and its use of the action's inputs", async ({ skip }) => {
  const actionlint = condaProgram("actionlint", "actionlint", skip);
  const workflow = recipe("GitHub Actions");
  const repo = createRepository({
    ".github/workflows/documented.yml": workflow,
    ".github/workflows/local.yml": workflow.replace(/\S+\/handoff-pack@\S+/, "./"),
    "action.yml": readFileSync("action.yml"),
    ...Object.fromEntries(
      ["test", "release"].map((name) => `.github/workflows/${name}.yml`).map((path) => [path, readFileSync(path)]),
    ),
  });
  await succeed(repo, actionlint);
});

function withDevDependency(repo) {
  repo.write("node_modules/.bin/.keep", "");
  symlinkSync(CLI, repo.path("node_modules/.bin/handoff"));
  return repo;
}

test.for([
  ["lies", 1],
  ["is unrelated", 0],
])("the GitLab job's check, on a merge request that %s", async ([change, exitCode]) => {
  const { repo, base } = await branchThat(change);
  const checkout = withDevDependency(repo.clone());
  const env = { ...checkout.env, CI_MERGE_REQUEST_DIFF_BASE_SHA: base };
  expect(
    await run("sh", ["-c", parse(recipe("GitLab CI")).handoff.script.at(-1)], { cwd: checkout.root, env }),
  ).toMatchObject({ exitCode });
});

test("the pre-commit hook stops a lie, and lets other work through", async () => {
  const repo = withDevDependency(await repositoryWithSavedCheckpoint());
  repo.write(".git/hooks/pre-commit", recipe("A git pre-commit hook"));
  chmodSync(join(repo.root, ".git/hooks/pre-commit"), 0o755);
  CHANGES["is unrelated"](repo);
  repo.commit();
  CHANGES.lies(repo);
  expect(() => repo.git("commit", "-am", "Lie")).toThrow("evidence-not-found");
});

test("a pre-commit hook can run the copy that a project install leaves, with no node_modules", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  await repo.handoff("install", "claude");
  repo.write(".git/hooks/pre-commit", recipe("A git pre-commit hook"));
  chmodSync(join(repo.root, ".git/hooks/pre-commit"), 0o755);
  CHANGES["is unrelated"](repo);
  repo.commit();
  CHANGES.lies(repo);
  expect(() => repo.git("commit", "-am", "Lie")).toThrow("evidence-not-found");
});
