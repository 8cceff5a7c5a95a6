import { readFileSync, renameSync } from "node:fs";
import Ajv from "ajv";
import { describe, expect, test } from "vitest";
import { checkpoint, LOCK, PATH } from "../support/checkpoint.js";
import { createRepository, folderAt, repositoryWithSavedCheckpoint } from "../support/repository.js";
import { piSession, touched } from "../support/transcript.js";

const NAMES = ["a", "b", "c", "d", "e", "f"];
const FILES = Object.fromEntries(
  NAMES.map((name) => [
    `lib/${name}.ts`,
    Array.from({ length: 20 }, (_, line) => `${name.repeat(20)} ${line}\n`).join(""),
  ]),
);
const done = NAMES.map((name) => `- [x] Part ${name}: \`lib/${name}.ts:20\``).join("\n");
const driftOf = async (repo) => (await repo.json("resume", PATH)).drift;

/** A checkpoint that cites six files and a commit, saved on a feature branch while main moves on. */
async function feature() {
  const repo = createRepository();
  repo.git("checkout", "-qb", "feature");
  for (const [path, text] of Object.entries(FILES)) repo.write(path, text);
  await repo.save({ done: `${done}\n- [x] All in commit \`${repo.commit()}\`` });
  repo.commit("Checkpoint");
  repo.git("checkout", "-q", "main");
  repo.write("other.txt", "other\n");
  repo.commit();
  repo.git("checkout", "-q", "feature");
  return repo;
}

function squash(repo) {
  repo.git("checkout", "-q", "main");
  repo.git("merge", "-q", "--squash", "feature");
  repo.commit("Squashed");
  repo.git("branch", "-qD", "feature");
  return repo.clone();
}

const JOURNEYS = {
  "the same checkout": (repo) => repo,
  "a rebase": (repo) => {
    repo.git("rebase", "-q", "main");
    return repo.clone();
  },
  "a squash merge": squash,
  "a depth-1 clone": (repo) => repo.clone("--depth=1"),
  "a CRLF clone": (repo) => repo.clone("--config", "core.autocrlf=true"),
  "a linked worktree": (repo) => {
    repo.git("worktree", "add", "-q", "../linked");
    return folderAt(repo.path("../linked"));
  },
};

describe.for(Object.keys(JOURNEYS))("after %s", (journey) => {
  test("CI stays green, and a teammate's change and rename are exactly what drifts", async () => {
    const repo = JOURNEYS[journey](await feature());
    expect(await driftOf(repo)).toEqual([]);
    expect((await repo.rules()).filter((rule) => rule !== "evidence-unverifiable")).toEqual([]);

    repo.write("lib/b.ts", "shorter\n");
    repo.git("mv", "lib/e.ts", "lib/renamed.ts");
    repo.commit();
    const expected = [
      { path: "lib/b.ts", state: "changed" },
      { path: "lib/e.ts", state: "moved", to: "lib/renamed.ts" },
    ];
    expect(await driftOf(repo)).toEqual(expected);
    expect(await driftOf(repo.clone("--depth=1"))).toEqual(expected);
    expect(await repo.handoff("check", "--strict")).toMatchObject({ exitCode: 0 });
  });
});

test("a squashed-away commit is unverifiable, not false, with or without a lock", async () => {
  const clone = squash(await feature());
  expect(await clone.rules()).toEqual(["evidence-unverifiable"]);
  clone.remove(LOCK);
  expect(await clone.rules()).toEqual(["evidence-unverifiable"]);
});

test("a rename with edits, a move that git was not told of, and a deletion", async () => {
  const repo = squash(await feature());
  repo.git("mv", "lib/a.ts", "lib/a2.ts");
  repo.write("lib/a2.ts", `${FILES["lib/a.ts"]}more\n`);
  repo.remove("lib/c.ts");
  repo.commit();
  renameSync(repo.path("lib/b.ts"), repo.path("b2.ts"));
  expect(await driftOf(repo)).toEqual([
    { path: "lib/a.ts", state: "moved", to: "lib/a2.ts" },
    { path: "lib/b.ts", state: "moved", to: "b2.ts" },
    { path: "lib/c.ts", state: "missing" },
  ]);
});

test("a file that always had the same content elsewhere is missing, not moved", async () => {
  const repo = await repositoryWithSavedCheckpoint(
    { done: "- [x] `lib/a.ts`" },
    { "lib/a.ts": "same\n", "lib/twin.ts": "same\n" },
  );
  repo.remove("lib/a.ts");
  expect(await driftOf(repo)).toEqual([{ path: "lib/a.ts", state: "missing" }]);
});

test("content that now stands at two new paths is missing, not moved to either", async () => {
  const repo = await repositoryWithSavedCheckpoint({ done: "- [x] `lib/a.ts`" }, { "lib/a.ts": "same\n" });
  repo.remove("lib/a.ts");
  for (const copy of ["lib/b.ts", "lib/c.ts"]) repo.write(copy, "same\n");
  expect(await driftOf(repo)).toEqual([{ path: "lib/a.ts", state: "missing" }]);
});

test("uncommitted work is not-here in a clone, and no drift once it is committed unchanged", async () => {
  const repo = createRepository();
  repo.write("test/failing.test.ts", "fails\n");
  repo.write("src/login.ts", "half done\n");
  repo.remove("docs/auth.md");
  await repo.save({ inProgress: "- [ ] `test/failing.test.ts` fails." });
  repo.git("add", "docs/handoff");
  repo.git("commit", "-qm", "Only the checkpoint");

  const { drift, text } = await repo.clone().json("resume");
  expect(drift).toEqual(
    ["docs/auth.md", "src/login.ts", "test/failing.test.ts"].map((path) => ({ path, state: "not-here" })),
  );
  expect(text).toContain("this checkout lacks that work");
  expect(await driftOf(repo)).toEqual([]);
  repo.commit();
  expect(await driftOf(repo.clone())).toEqual([]);
});

test("a rename that was uncommitted when saved is not-here in a clone, not a move back", async () => {
  const repo = createRepository();
  renameSync(repo.path("docs/auth.md"), repo.path("docs/login.md"));
  await repo.save();
  repo.git("add", "docs/handoff");
  repo.git("commit", "-qm", "Only the checkpoint");
  expect((await driftOf(repo.clone())).map(({ state }) => state)).toEqual(["not-here", "not-here"]);
});

test("a file that was saved uncommitted with CRLF agrees with an LF clone", async () => {
  const repo = createRepository();
  repo.git("config", "core.autocrlf", "true");
  repo.write("src/limit.ts", "one\r\ntwo\r\nthree\r\n");
  await repo.save();
  repo.commit();
  expect(await driftOf(repo.clone())).toEqual([]);
});

test("the briefing counts the commits since, and a save says what drifted even when the rule is off", async () => {
  const repo = await repositoryWithSavedCheckpoint({}, { ".handoff.json": '{ "rules": { "drift": "off" } }' });
  repo.write("src/limit.ts", "1\n2\n3\n");
  repo.commit();
  expect((await repo.json("resume")).text).toContain("2 commits since");
  expect((await repo.handoff("save")).stdout).toContain("`src/limit.ts` has changed");
  expect(await driftOf(repo)).toEqual([]);
});

test("an old item whose file has gone never becomes an error, even if it gave only the file's name", async () => {
  const repo = createRepository({ [PATH]: checkpoint({ done: "- [x] `src/limit.ts`\n- [x] `auth.md`" }) });
  repo.remove("src/limit.ts");
  repo.remove("docs/auth.md");
  expect(await repo.rules()).toEqual(["evidence-unverifiable", "evidence-unverifiable"]);
  repo.edit(PATH, "[x] `src", "[x] Reworded: `src");
  expect(await repo.rules()).toEqual(["evidence-not-found", "evidence-unverifiable"]);
});

test("the lock fits its schema, is sorted, holds nothing of this machine, and records at most 200 uncited files", async () => {
  const repo = createRepository();
  for (let index = 0; index < 230; index++) repo.write(`scratch/${index}.txt`, `${index}`);
  await repo.save({ done: `- [x] \`${repo.path("src/limit.ts")}\`, \`node ${repo.root}\` → some output` });
  const lock = JSON.parse(repo.read(LOCK));
  expect(new Ajv().validate(JSON.parse(readFileSync("schemas/lock.schema.json", "utf8")), lock)).toBe(true);
  expect(Object.keys(lock.files)).toEqual(Object.keys(lock.files).sort());
  expect(Object.keys(lock.files)).toHaveLength(202);
  expect(lock.files["src/limit.ts"]).toEqual({ blob: repo.git("rev-parse", "HEAD:src/limit.ts") });
  expect(repo.read(LOCK)).not.toMatch(new RegExp(`${repo.root}|some output|docs/handoff`));
});

test.for([
  [
    "another checkpoint names them",
    (repo) => {
      repo.write("docs/handoff/logo/handoff.md", checkpoint({ inProgress: "- [ ] `src/logo.ts`" }));
      return [];
    },
  ],
  ["the session edited other files", (repo) => ["--transcript", piSession(repo, touched("write", "src/mine.ts"))]],
])("another task's uncommitted files are no drift for a teammate, when %s", async ([, prepare]) => {
  const repo = createRepository();
  repo.write("src/logo.ts", "theirs\n");
  repo.write("src/mine.ts", "mine\n");
  await repo.save({}, PATH, ...prepare(repo));
  await repo.save({ context: "- A later save has no transcript." });
  repo.git("add", PATH, LOCK);
  repo.git("commit", "-qm", "Only the checkpoint");
  const teammate = repo.clone();
  expect(await driftOf(teammate)).toEqual([{ path: "src/mine.ts", state: "not-here" }]);
  teammate.write("src/logo.ts", "theirs, finished\n");
  teammate.write("src/mine.ts", "mine\n");
  expect(await driftOf(teammate)).toEqual([]);
});
