// Edits, merges and odd checkouts, none of which may lose a word or pass unchecked.

import { readdirSync, renameSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { CONSTRAINT, checkpoint, FIRST_STEP, LOCK, PATH } from "../support/checkpoint.js";
import { justBefore } from "../support/interrupt.js";
import { scratchFolder } from "../support/process.js";
import { createRepository, repositoryWithSavedCheckpoint } from "../support/repository.js";

const RULES = `- No new dependencies.\n- ${CONSTRAINT}`;
const filesBeside = (repo) => readdirSync(repo.path(`${PATH}/..`));

test.for([
  ["while the lock is written", "writeSync", 2],
  ["at the very moment of the rename", "renameSync", 1],
])("an edit %s survives, and the save refuses", async ([, call, nth]) => {
  const repo = await repositoryWithSavedCheckpoint();
  const rival = justBefore(call, nth, `fs.appendFileSync(${JSON.stringify(repo.path(PATH))}, "- A late note.");`);
  expect(await repo.run(["save"], rival)).toMatchObject({
    exitCode: 2,
    stdout: "",
    stderr: expect.stringContaining("was edited"),
  });
  expect([repo.read(PATH).endsWith("A late note."), filesBeside(repo)]).toEqual([
    true,
    ["handoff.lock.json", "handoff.md"],
  ]);
});

test("a close holds against saves that race it", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  for (let round = 0; round < 4; round++) {
    repo.git("checkout", "--", ".");
    const [, closed] = await Promise.all(
      [["save"], ["close", "--abandoned"], ["save"]].map((args) => repo.handoff(...args, PATH)),
    );
    expect([closed.exitCode, /status: (\w+)/.exec(repo.read(PATH))[1], filesBeside(repo).length]).toEqual([
      0,
      "abandoned",
      2,
    ]);
  }
});

/** Two branches have each saved the checkpoint, and `main` is in the middle of merging the other. */
async function conflicted(theirs, ours, ...merge) {
  const repo = await repositoryWithSavedCheckpoint();
  repo.git("branch", "base");
  for (const [branch, versions] of Object.entries({ other: theirs, main: ours })) {
    repo.git("checkout", "-qB", branch, "base");
    for (const sections of versions) await repo.save(sections);
    repo.commit(branch);
  }
  expect(() => repo.git(...(merge.length > 0 ? merge : ["merge", "other"]))).toThrow();
  return repo;
}

test.for([[["merge", "other"]], [["merge", "--squash", "other"]], [["cherry-pick", "other"]]])(
  "a constraint that git %s loses to --ours is reported by save",
  async ([merge]) => {
    const repo = await conflicted(
      [{ constraints: `${RULES}\n- Their rule.`, goal: "Theirs." }],
      [{ goal: "Ours." }],
      ...merge,
    );
    repo.git("checkout", "--ours", "docs/handoff");
    repo.git("add", "-A");
    expect((await repo.handoff("save")).stdout).toMatch(/\[constraint-dropped\].*- Their rule\.\nNot saved/);
  },
);

test("once that merge is committed, CI and the next briefing report it too", async () => {
  const repo = await conflicted([{ constraints: `${RULES}\n- Their rule.`, goal: "Theirs." }], [{ goal: "Ours." }]);
  repo.git("checkout", "--ours", "docs/handoff");
  repo.commit("Merge");
  const clone = repo.clone();
  for (const since of ["origin/base", "origin/other", "HEAD^1"])
    expect(await clone.rules("--since", since)).toEqual(["constraint-dropped"]);
  expect(await clone.briefing()).toContain("- Their rule. [dropped from the file, but it still binds]");
});

test.for(["markers", "--ours"])(
  "a lock that conflicted and is left with %s still knows what the other side retired",
  async (how) => {
    const retiring = { constraints: `- ~~No new dependencies.~~ User: "add lodash"\n- ${CONSTRAINT}` };
    const repo = await conflicted([retiring, { constraints: `- ${CONSTRAINT}` }], [{ goal: "Ours." }]);
    if (how === "--ours") repo.git("checkout", "--ours", LOCK);
    await repo.save({ constraints: `- ${CONSTRAINT}`, goal: "Ours." });
    repo.commit("Merge");
    expect(JSON.parse(repo.read(LOCK)).constraints.map(({ retired }) => retired)).toEqual([
      undefined,
      'User: "add lodash"',
    ]);
    expect(await repo.clone().rules("--since", "origin/base")).toEqual([]);
  },
);

test("a constraint that was retired and then put back binds again", async () => {
  const repo = await repositoryWithSavedCheckpoint({ constraints: '- ~~Rule A~~ User: "drop it"' });
  await repo.save({ constraints: "- Rule A" });
  repo.commit();
  repo.write(PATH, checkpoint({ constraints: "None" }));
  expect(await repo.rules("--since", "HEAD^")).toContain("constraint-dropped");
});

test("a blobless clone, a sparse checkout and a symlinked docs folder are never green on a dropped constraint", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  repo.git("config", "uploadpack.allowFilter", "true");
  const drop = (path) => {
    repo.edit(path, "- No new dependencies.\n", "");
    repo.remove(path.replace(".md", ".lock.json"));
    repo.commit();
  };
  drop(PATH);
  const [blobless, sparse] = [repo.clone("--filter=blob:none"), repo.clone("--sparse")];
  blobless.git("remote", "set-url", "origin", `${repo.root}-gone`);
  for (const clone of [blobless, sparse])
    expect(await clone.handoff("check", "--since", "HEAD^")).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("unchecked"),
    });
  expect((await sparse.handoff("check")).exitCode).toBe(2);

  repo.git("reset", "-q", "--hard", "HEAD^");
  renameSync(repo.path("docs"), repo.path("manual"));
  symlinkSync("manual", repo.path("docs"));
  repo.commit();
  drop(PATH);
  for (const named of [[], [PATH]])
    expect(await repo.rules(...named, "--since", "HEAD^")).toEqual(["constraint-dropped"]);
});

test.for([
  ["- Never run `rm -rf ./build`.", "- Never run `rm -rf /build`."],
  ["- Never run `rm -rf .` here", "- Never run `rm -rf` here"],
  ["- Leave `__init__.py` alone.", "- Leave `init.py` alone."],
  ["- Leave __init__.py alone.", "- Leave init.py alone."],
  ["- Commit no `.env`.", "- Commit no `env`."],
  ["- Use `chmod -R`.", "- Use `chmod -r`."],
  ["- Follow [the guide](https://example.com/v1).", "- Follow [the guide](https://example.com/v2)."],
])("%s is not %s, and the line that is offered fixes it", async ([before, after]) => {
  const repo = createRepository();
  await repo.save({ constraints: before });
  repo.write(PATH, checkpoint({ constraints: after }));
  const { message } = (await repo.findings()).find(({ rule }) => rule === "constraint-dropped");
  await repo.save({ constraints: message.split("paste this line back: ")[1] });
});

test("a file that several packages have, or that is in a submodule, drifts like any other", async () => {
  const repo = createRepository({ "a/src/index.ts": "a", "b/src/index.ts": "b" });
  repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", createRepository().root, "vendor/lib");
  await repo.save({ done: "- [x] `src/index.ts`\n- [x] `vendor/lib/src/limit.ts`" });
  repo.commit();
  expect(await repo.clone().briefing()).toMatch(
    /\.\nDrift is unchecked in `vendor\/lib\/src\/limit.ts`: the submodule is not checked out/,
  );
  const changed = ["b/src/index.ts", "vendor/lib/src/limit.ts"];
  for (const path of changed) repo.write(path, "changed");
  expect((await repo.json("resume")).drift).toEqual(changed.map((path) => ({ path, state: "changed" })));
});

test("lines that an edit has shifted are followed, save after save, until the citation is corrected", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  repo.write("src/limit.ts", `// One\n// Two\n${repo.read("src/limit.ts")}`);
  repo.commit();
  const words = "What `src/limit.ts:1-3` cited is now at lines 3-5.";
  for (let saves = 0; saves < 2; saves++) expect((await repo.handoff("save")).stdout).toContain(words);
  expect(await repo.briefing()).toContain(words);
  repo.edit(PATH, ":1-3", ":3-5");
  expect((await repo.handoff("save")).stdout).toBe(`Saved ${PATH}\n`);
});

const standIn = (repo, script) => {
  const folder = scratchFolder();
  writeFileSync(`${folder}/git`, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return { PATH: `${folder}:${repo.env.PATH}` };
};

test.for([
  [
    "a cited file of 2 GB",
    /unchecked in `src\/limit.ts`: it is too large/,
    (repo) => truncateSync(repo.path("src/limit.ts"), 2 ** 31),
  ],
  [
    "a missing clean filter",
    /unchecked|commits and branches are not/,
    (repo) => {
      repo.write(".git/info/attributes", "limit.ts filter=gone");
      repo.git("config", "filter.gone.required", "true");
      repo.write("src/limit.ts", "1\n2\n3\n");
    },
  ],
  ["git failing", /commits and branches are not: git .*broken/, (repo) => standIn(repo, "echo broken >&2; exit 128")],
  ["git hanging", /unchecked: git took too long/, (repo) => standIn(repo, "exec sleep 600")],
])("with %s, the briefing still comes, and says what went unchecked", async ([name, words, arrange]) => {
  const repo = await repositoryWithSavedCheckpoint();
  const briefing = await repo.briefing({ env: arrange(repo) });
  expect(briefing).toContain(`## Constraints\n${RULES}\n\n## First step\n1. ${FIRST_STEP}`);
  expect(briefing).toMatch(words);
  expect([briefing.includes("is missing"), briefing.includes("No recorded file")]).toEqual([
    false,
    name === "git failing",
  ]);
});

test("a parse that gets no CPU for a while is not blamed on the file", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const preload = `${scratchFolder()}/stall.cjs`;
  writeFileSync(
    preload,
    `const { Script } = require("node:vm"), run = Script.prototype.runInContext;
     let stalls = 1;
     Script.prototype.runInContext = function (context, options) {
       const { work } = context;
       context.work = () => (stalls-- > 0 && Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3500), work());
       return run.call(this, context, options);
     };`,
  );
  expect((await repo.run(["check"], { env: { NODE_OPTIONS: `--require ${preload}` } })).stdout).toContain(
    "no findings",
  );
});

test("save says which Done items went, and which decision lost its numbers, but not what was only reworded", async () => {
  const repo = createRepository();
  const decisions = "- **Retries**: at most 3, except for payments.\n- **Store**: a map, since it is simple.";
  await repo.save({
    done: "- [x] Sliding window: `src/limit.ts`.\n- [x] Wrote the guide to authentication: `docs/auth.md`.",
    decisions,
  });
  const { stderr } = await repo.save({
    done: "- [x] The sliding window works: `src/limit.ts:1`.",
    decisions: "- **Retries**: a few.\n- **Store**: a map.",
  });
  expect(stderr.match(/".*"/g)).toEqual([
    '"Wrote the guide to authentication: `docs/auth.md`."',
    '"Retries: at most 3, except for payments."',
  ]);
});
