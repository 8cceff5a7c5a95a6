// `check --since` tells a squash, which may hide the commit of a cited file, from a branch that never committed the file.

import { expect, test } from "vitest";
import { checkpoint, PATH } from "../support/checkpoint.js";
import { createRepository } from "../support/repository.js";

async function branchCitingNewFile(savedOn = "feature") {
  const repo = createRepository();
  repo.git("tag", "base");
  repo.git("checkout", "-qB", savedOn);
  repo.write("src/task/new.ts", "export const fresh = true;\n");
  repo.write(PATH, checkpoint({ done: "- [x] Wrote `src/task/new.ts`.", context: "The work is uncommitted." }));
  expect(await repo.handoff("close", PATH)).toMatchObject({ exitCode: 0 });
  repo.git("checkout", "-qB", "feature");
  return repo;
}

const gitAll = (repo, commands) => commands.split("; ").map((command) => repo.git(...command.split(" ")));
const check = (repo) => repo.json("check", "--since", "base", "--strict");
const SQUASH = "merge --squash feature; commit -m Squashed";

test.for([
  ["into dev", "feature", `checkout -b dev base; ${SQUASH}`],
  ["into dev, and deleted", "feature", `checkout -b dev base; ${SQUASH}; branch -D feature`],
  ["on a detached HEAD", "feature", `checkout --detach base; ${SQUASH}`],
  ["into the branch that it was saved on", "main", `checkout main; ${SQUASH}`],
  [
    "into dev, which a pull request then merges",
    "feature",
    `checkout -b dev base; ${SQUASH}; branch -D feature; checkout --detach base; merge --no-ff dev`,
  ],
])("a branch that renamed its folders passes when it is squashed %s", async ([, savedOn, commands]) => {
  const repo = await branchCitingNewFile(savedOn);
  repo.commit();
  gitAll(repo, "mv src/task src/renamed; mv docs/handoff/20260302-rate-limit docs/handoff/20260302-renamed");
  repo.write("src/renamed/new.ts", "edited\n");
  repo.commit();
  gitAll(repo, commands);
  expect(await check(repo)).toMatchObject({ ok: true });
});

test.for([
  ["on a detached HEAD", "feature", "checkout --detach; branch -D feature"],
  ["in a pull request's merge commit", "feature", "checkout --detach base; merge --no-ff feature"],
  ["in that of a fork", "feature", "checkout --detach base; merge --no-ff feature; branch -D feature"],
  ["after a fast-forward into dev", "feature", "checkout -b dev"],
  [
    "if it was saved on main, which has moved",
    "main",
    "checkout main; commit --allow-empty -m Later; checkout feature",
  ],
  [
    "if a later branch moves the checkpoint",
    "feature",
    "checkout -b later; mv docs/handoff docs/moved; commit -m Moved; checkout feature",
  ],
])("a file that nobody committed fails %s", async ([, savedOn, commands]) => {
  const repo = await branchCitingNewFile(savedOn);
  gitAll(repo, `add docs; commit -m Checkpoint; clean -fd; ${commands}`);
  expect((await check(repo)).files[0].findings).toMatchObject([{ rule: "evidence-not-found" }]);
});
