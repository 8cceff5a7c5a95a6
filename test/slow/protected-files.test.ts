// What `save`, `close`, the briefing and `check --since` say about the files of a `Protected:` constraint.

import { describe, expect, test } from "vitest";
import { parseCheckpoint } from "../../src/validator/checkpoint/parse.js";
import { droppedConstraints } from "../../src/validator/evidence/continuity.js";
import { checkpoint, LOCK, PATH } from "../support/checkpoint.js";
import { createFolder, createRepository } from "../support/repository.js";

const constraints = "- Protected: `db/`";
const migrations = (count) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`db/${n}.sql`, `-- ${n}\n`]));
const reported = ({ files }) =>
  files
    .flatMap(({ findings }) => findings.filter(({ rule }) => rule === "protected-path-changed"))
    .flatMap(({ message }) => message.match(/db\/\w+\.sql/g))
    .sort();

async function protectedBranch(count = 4) {
  const repo = createRepository(migrations(count));
  repo.git("checkout", "-qb", "feature");
  await repo.save({ constraints });
  repo.commit();
  return repo;
}

describe.for([
  ["a few files, which the lock lists", 4],
  ["many files, which the lock leaves to a commit", 300],
])("with %s", ([, count]) => {
  test("a change, a rename and a deletion are reported until they are undone, and a new file is not", async () => {
    const repo = await protectedBranch(count);
    expect(repo.read(LOCK).length).toBeLessThan(2000);
    repo.write("db/0.sql", "changed\n");
    repo.git("mv", "db/1.sql", "db/renamed.sql");
    repo.write("db/new.sql", "new\n");
    repo.commit();
    repo.remove("db/2.sql");
    const all = ["db/0.sql", "db/1.sql", "db/2.sql"];
    expect(reported(await repo.json("save"))).toEqual(all);
    expect(await repo.briefing()).toMatch(/\[protected-path-changed\].*db\/0\.sql/);
    expect(reported(await repo.json("check"))).toEqual([]);
    expect(reported(await repo.json("check", "--since", "main"))).toEqual(all);
    repo.git("checkout", "main", "--", "db/0.sql");
    expect(reported(await repo.json("close"))).toEqual(all.slice(1));
  });

  test("uncommitted work is protected as it was at the first save", async () => {
    const repo = createRepository(migrations(count));
    repo.write("db/0.sql", "the owner's edit\n");
    repo.write("db/new.sql", "the owner's file\n");
    repo.remove("db/1.sql");
    await repo.save({ constraints });
    expect(reported(await repo.json("save"))).toEqual([]);
    repo.git("checkout", "--", "db");
    repo.remove("db/new.sql");
    expect(reported(await repo.json("save"))).toEqual(["db/0.sql", "db/new.sql"]);
  });

  test("what is merged from the default branch does not count", async () => {
    const repo = await protectedBranch(count);
    repo.git("checkout", "-q", "main");
    repo.write("db/0.sql", "a teammate's edit\n");
    repo.remove("db/1.sql");
    repo.commit();
    repo.git("checkout", "-q", "feature");
    repo.git("merge", "-q", "--no-edit", "main");
    repo.write("db/2.sql", "own edit\n");
    expect(reported(await repo.json("save"))).toEqual(["db/2.sql"]);
    expect(reported(await repo.json("check", "--since", "main"))).toEqual(["db/2.sql"]);
  });
});

test("on the default branch, a pulled change does not count and an own commit does", async () => {
  const origin = createRepository(migrations(2));
  const repo = origin.clone();
  await repo.save({ constraints });
  origin.write("db/0.sql", "a teammate's edit\n");
  origin.commit();
  repo.git("pull", "-q");
  repo.write("db/1.sql", "own edit\n");
  repo.commit();
  expect(reported(await repo.json("save"))).toEqual(["db/1.sql"]);
});

const changeIn = (repo, path, text = "edited\n") => [repo.write(path, text), repo.commit()];

/** A clone, and a second clone for a teammate. Both can push to `main`. */
function cloneWithTeammate() {
  const origin = createRepository(migrations(3));
  origin.git("config", "receive.denyCurrentBranch", "updateInstead");
  return [origin.clone(), origin.clone()];
}

test.for([
  ["the default branch", "main"],
  ["another branch", "feature"],
])("an own change still counts after a push from %s to the default branch", async ([, branch]) => {
  const [repo, teammate] = cloneWithTeammate();
  repo.git("checkout", "-qB", branch);
  await repo.save({ constraints });
  changeIn(repo, "db/0.sql");
  repo.git("push", "-q", "origin", "HEAD:main");
  expect(reported(await repo.json("save"))).toEqual(["db/0.sql"]);

  teammate.git("pull", "-q");
  changeIn(teammate, "db/1.sql");
  teammate.git("push", "-q");
  repo.remove("db/2.sql");
  repo.commit();
  repo.git("pull", "-q", "--rebase", "origin", "main");
  repo.git("push", "-q", "origin", "HEAD:main");
  expect(reported(await repo.json("save"))).toEqual(["db/0.sql", "db/2.sql"]);
});

test("a teammate's change that came with the clone does not count after a push", async () => {
  const origin = createRepository(migrations(2));
  origin.git("config", "receive.denyCurrentBranch", "updateInstead");
  await origin.save({ constraints });
  changeIn(origin, "db/0.sql");
  const repo = origin.clone();
  changeIn(repo, "db/1.sql");
  repo.git("push", "-q");
  expect(reported(await repo.json("save"))).toEqual(["db/1.sql"]);
});

test("a branch's check reports a change that was committed on the local default branch", async () => {
  const [repo] = cloneWithTeammate();
  await repo.save({ constraints });
  changeIn(repo, "db/0.sql");
  repo.git("checkout", "-qb", "feature");
  repo.commit();
  expect(reported(await repo.json("check", "--since", "origin/main"))).toEqual(["db/0.sql"]);
});

test("the check of a push to the default branch reports what the push changed", async () => {
  const repo = createRepository(migrations(2));
  await repo.save({ constraints });
  changeIn(repo, "db/0.sql");
  expect(reported(await repo.clone().json("check", "--since", "HEAD^"))).toEqual(["db/0.sql"]);
});

test.for(["main", "feature"])("in a fork, what %s merges from upstream does not count", async (branch) => {
  const upstream = createRepository(migrations(2));
  const fork = upstream.clone();
  fork.git("config", "receive.denyCurrentBranch", "updateInstead");
  const repo = fork.clone();
  repo.git("remote", "add", "upstream", upstream.root);
  repo.git("checkout", "-qB", branch);
  await repo.save({ constraints });
  changeIn(repo, "db/1.sql");
  changeIn(upstream, "db/0.sql");
  repo.git("pull", "-q", "--no-rebase", "--no-edit", "upstream", "main");
  expect(reported(await repo.json("check", "--since", "origin/main"))).toEqual(["db/1.sql"]);
  repo.git("push", "-q", "origin", "HEAD");
  expect(reported(await repo.json("save"))).toEqual(["db/1.sql"]);
});

test.for([
  ["a file", "merge", "db/0.sql", "db/zero.sql"],
  ["a file", "rebase", "db/0.sql", "db/zero.sql"],
  ["the folder", "merge", "db", "database"],
  ["the folder", "rebase", "db", "database"],
])("a teammate's move of %s does not count after a %s, even for the branch's own files", async ([, how, from, to]) => {
  const repo = createRepository(migrations(2));
  repo.git("checkout", "-qb", "feature");
  changeIn(repo, "db/new.sql");
  await repo.save({ constraints });
  const pushed = repo.commit();
  repo.git("checkout", "-q", "main");
  repo.git("mv", from, to);
  repo.commit();
  repo.git("checkout", "-q", "feature");
  repo.git("-c", "merge.directoryRenames=true", how, "-q", "main");
  for (const base of ["main", pushed]) expect(reported(await repo.json("check", "--since", base))).toEqual([]);
  expect(reported(await repo.json("save"))).toEqual([]);
});

test("retiring the line and adding it again accepts a change for saves, but not for the branch's check", async () => {
  const repo = await protectedBranch();
  changeIn(repo, "db/0.sql");
  await repo.save({ constraints: '- ~~Protected: `db/`~~ User: "edit it"' });
  repo.commit();
  expect(await repo.json("check", "--since", "main", "--strict")).toMatchObject({ ok: true });
  expect((await repo.save({ constraints })).stdout).toContain("[constraint-revived]");
  repo.commit();
  expect(reported(await repo.json("save"))).toEqual([]);
  expect(reported(await repo.json("check", "--since", "main"))).toEqual(["db/0.sql"]);
});

test("the first save names the files that a line about protection mentions and does not protect", async () => {
  const repo = createRepository(migrations(1));
  const lines = [
    "- Protected: `db/` — run `make gen`, not on `db/0.sql`; edit `src/limit.ts`",
    "- Protected migrations: `docs/auth.md`",
    "- Keep `src/login.ts` short.",
  ];
  repo.write(PATH, checkpoint({ constraints: lines.join("\n") }));
  expect((await repo.handoff("save")).stderr).toMatch(
    /mention `src\/limit.ts`, `docs\/auth.md` outside.* not protected/,
  );
  expect((await repo.handoff("save")).stderr).not.toContain("not protected");
});

test("moving a path out from under the label is caught by the lock alone", async () => {
  const repo = createRepository(migrations(1));
  await repo.save({ constraints: "- Protected: `src/`\n  - `db/`" });
  repo.edit(PATH, "  - `db/`", "- `db/`");
  expect(await repo.rules()).toContain("constraint-dropped");
});

test("a file that the merge base lacks is compared with the lock, also after a rewrite, and --strict fails", async () => {
  const repo = createRepository();
  repo.git("checkout", "-qb", "feature");
  repo.write("db/0.sql", "first\n");
  repo.write("db/1.sql", "first\n");
  repo.commit();
  repo.write("db/scratch.sql", "never committed\n");
  await repo.save({ constraints });
  repo.remove("db/scratch.sql");
  repo.commit();
  expect(await repo.json("check", "--since", "main", "--strict")).toMatchObject({ ok: true, notes: [] });
  repo.write("db/0.sql", "weakened\n");
  repo.git("reset", "-q", "--soft", "main");
  repo.commit("Squashed");
  const result = await repo.clone().json("check", "--since", "origin/main", "--strict");
  expect(reported(result)).toEqual(["db/0.sql"]);
  expect(result.ok).toBe(false);
});

test("deleting the checkpoint does not lift the protection, but an earlier close does", async () => {
  const repo = await protectedBranch();
  const deleteSince = async (base) => {
    repo.remove("docs/handoff");
    repo.write("db/0.sql", "changed\n");
    return reported(await repo.json("check", "--since", base));
  };
  expect(await deleteSince("HEAD")).toEqual(["db/0.sql"]);
  repo.git("checkout", "--", ".");
  await repo.handoff("close");
  expect(await deleteSince(repo.commit())).toEqual([]);
});

test("a retired line protects nothing, and a dropped line still does", async () => {
  const repo = await protectedBranch();
  repo.write("db/0.sql", "changed\n");
  repo.write(PATH, checkpoint({ constraints: "None" }));
  expect(reported(await repo.json("save"))).toEqual(["db/0.sql"]);
  repo.write(PATH, checkpoint({ constraints: '- ~~Protected: `db/`~~ User: "edit them"' }));
  expect(reported(await repo.json("save"))).toEqual([]);
  expect(JSON.parse(repo.read(LOCK))).not.toHaveProperty("protected");
});

test("a checkpoint saved with --from must carry the line, and then protects the files", async () => {
  const repo = await protectedBranch();
  const saveFrom = (text) => repo.run(["save", "side", "--stdin", "--from", PATH], { input: checkpoint(text) });
  expect((await saveFrom({ title: "Side", constraints: "- Protected: `DB/`" })).stdout).toContain(
    "[constraint-dropped]",
  );
  expect(await saveFrom({ title: "Side", constraints })).toMatchObject({ exitCode: 0 });
  repo.write("db/0.sql", "changed\n");
  expect(reported(await repo.json("save", "side"))).toEqual(["db/0.sql"]);
});

test("a pattern that cannot be checked is reported, and the checkpoint does not protect itself", async () => {
  const repo = createRepository();
  repo.write("dist/out.js", "ignored\n");
  await repo.save();
  await repo.save({
    constraints:
      "- No new dependencies.\n- Never edit the database schema, except for migrations.\n- Protected: `docs/`, `dist/`, `../x`, `a[`, __src__/",
  });
  const { notes, files } = await repo.json("save");
  expect(files[0].findings).toEqual([]);
  expect(notes.filter((note) => note.includes("unchecked"))).toEqual([
    expect.stringContaining("`dist/` matches no file, or only files that git ignores"),
    expect.stringContaining("`../x` leaves the repository"),
    expect.stringContaining("`a[` is malformed"),
    expect.stringContaining("`src/` has lost a * or _ to Markdown"),
  ]);
});

test("a shallow clone that lacks the commit of the first save says that the pattern is unchecked", async () => {
  const clone = (await protectedBranch(40)).clone("--depth=1");
  expect((await clone.json("resume")).text).toContain("a commit that this clone lacks, so it is unchecked");
});

test("the lock stays small with many uncommitted files, and says what it left out", async () => {
  const repo = createRepository();
  for (const [path, text] of Object.entries(migrations(1000))) repo.write(path, text);
  expect((await repo.save({ constraints })).stderr).toContain("800 more uncommitted files");
  expect(Object.keys(JSON.parse(repo.read(LOCK)).protected[0].files)).toHaveLength(200);
});

test("files are protected without git too", async () => {
  const folder = createFolder(migrations(2));
  await folder.save({ constraints });
  folder.write("db/1.sql", "changed\n");
  expect(reported(await folder.json("save"))).toEqual(["db/1.sql"]);
});

test.for([
  ["- Protected: `db/`", "- Protected: `DB/`", ["Protected: `db/`"]],
  ["- Protected: `db/`", "- Protected `db/`", []],
  ["- Protected: `a/`\n  - `db/`", "- Protected: `a/`\n- `db/`", ["Protected: `db/`"]],
  ["- Protected: `a`, `b`", "- Protected: `ab`", ["Protected: `a`", "Protected: `b`"]],
  ["- Protected: `db/?`", "- Protected: `db/`", ["Protected: `db/?`"]],
  ["- Protected: `test/**`", "- Protected: `test/*`", ["Protected: `test/**`"]],
  ["- Protected:\n  - `db/`", "- `db/`\n- Protected:", ["Protected: `db/`"]],
  ["- Protected: `db/`", "* **protected:** db/", []],
  ["- Protected:\n  - `a/`\n  - `b/`", '- Protected:\n  - ~~`a/`~~ User: "edit a"\n  - `b/`', []],
])("rewording %j as %j drops %j", async ([before, after, dropped]) => {
  const [committed, now] = await Promise.all(
    [before, after].map((text) => parseCheckpoint(checkpoint({ constraints: text }))),
  );
  expect(droppedConstraints(now, { committed })).toEqual(dropped);
});

test("an older lock, which does not record nesting, loses no pattern of an unchanged list", async () => {
  const now = await parseCheckpoint(
    checkpoint({ constraints: "- Protected:\n  - `db/`\n- `a.ts`: keep its exports." }),
  );
  const lock = { constraints: now.constraints.map(({ text }) => ({ text })) };
  expect(droppedConstraints(now, { lock })).toEqual([]);
});
