// Both builds run in one repository here, since these are slow to make.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { builds, current } from "./builds.mjs";
import { measure, reportMeasured } from "./memory.mjs";
import { addRemoteBranches, CHECKPOINT, PATH, sampleRepository } from "./sample.mjs";
import { compare, printing } from "./timing.mjs";
import { claudeSession, piSession, RULE } from "./transcripts.mjs";

function jobs(repo, args, expected, exitCode) {
  return builds().map((build) => printing(expected, () => build.handoff(repo, ...args), exitCode));
}

export async function list() {
  const repo = sampleRepository();
  addRemoteBranches(repo, 500);
  await compare("`list` with 500 remote branches, 50 with a checkpoint", 15, jobs(repo, ["list"], /rate-limit/));
}

export async function check() {
  const peer = resolve(".cache/bench/node_modules/markdownlint-cli2/markdownlint-cli2-bin.mjs");
  if (!existsSync(peer))
    execFileSync("npm", ["install", "--silent", "--prefix", ".cache/bench", "markdownlint-cli2@0.24.2"]);
  const config = { config: { default: false, MD043: { headings: CHECKPOINT.match(/^#+ .*/gm) } } };
  const files = { ".markdownlint-cli2.jsonc": JSON.stringify(config) };
  const clean = (count) => new RegExp(`Checked ${count} checkpoints?: no findings`);

  for (const [work, count, rounds] of [
    ["`check`, one file", 1, 11],
    ["`check`, 200 files", 200, 3],
  ]) {
    const repo = sampleRepository({ copies: count - 1, files });
    const lint = () => repo.run(process.execPath, [peer, "docs/handoff/**/handoff.md"]);
    const baseline = { name: "markdownlint-cli2", job: printing(new RegExp(`Linting: ${count} file`), lint) };
    await compare(work, rounds, jobs(repo, ["check"], clean(count)), baseline);
  }
  const many = sampleRepository({ copies: 1999 });
  const measured = builds().map((build) => measure(build, many, ["check"], clean(2000)));
  reportMeasured("`check`, 2,000 files, one run", measured, "ms");
  reportMeasured("The same, peak memory", measured, "MB");
}

export async function large() {
  const files = Object.fromEntries(
    Array.from({ length: 50_000 }, (_, index) => [`packages/p${index % 500}/src/file${index}.ts`, `${index}\n`]),
  );
  const repo = sampleRepository({ files });
  const baseline = { name: "`git status`", job: printing(/On branch/, () => repo.git("status")) };
  await compare("`save` among 50,000 files", 5, jobs(repo, ["save"], /Saved/), baseline);
  await compare("`resume` among 50,000 files", 5, jobs(repo, ["resume"], /Call `limit\(\)`/), baseline);

  const guarded = sampleRepository({ files });
  guarded.write(PATH, guarded.read(PATH).replace("- Rule 0", "- Protected: `packages/**/*.ts`\n$&"));
  const [without] = jobs(repo, ["save"], /Saved/);
  const [withLine] = jobs(guarded, ["save"], /Saved/);
  await compare("`save` with all 50,000 files protected", 7, [withLine], { name: "`save` with none", job: without });
}

export async function transcript() {
  const repo = sampleRepository();
  repo.write(PATH, repo.read(PATH).replace("### In Progress", "- [x] `npm run e2e` → passed\n\n$&"));
  const refused = [["save", "--transcript", piSession(repo, 200)], /evidence-contradicted/, 1];
  await compare("`save` against a 200 MB transcript", 3, jobs(repo, ...refused));
  reportMeasured(
    "The same, peak memory",
    builds().map((build) => measure(build, repo, ...refused)),
    "MB",
  );
}

export async function full() {
  const repo = sampleRepository();
  claudeSession(repo, 200);
  const measured = measure(current, repo, ["recover", "--full"], RULE);
  reportMeasured("`recover --full` on a 200 MB session, one run", [measured], "ms");
  reportMeasured("The same, peak memory", [measured], "MB");
}
