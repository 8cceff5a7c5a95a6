import { readFileSync } from "node:fs";
import { check, format } from "prettier";
import { expect, test } from "vitest";
import { CONSTRAINT, checkpoint, LOCK, PATH } from "../support/checkpoint.js";
import { bash, claudeSession, edit, prompt } from "../support/claude-transcript.js";
import { createFolder, createRepository, repositoryWithSavedCheckpoint } from "../support/repository.js";

const FILES = { "src/tax.ts": "", "app/page.tsx": "", "tests/test_a.py": "def test_real(): pass\n" };

async function rulesFor(sections) {
  const repo = createRepository(FILES);
  repo.write(PATH, checkpoint(sections));
  return repo.rules();
}

test.for([
  { context: "Deleted these files:\n\n- `src/old.ts`\n- `src/older.ts`" },
  { context: "删除了以下文件：\n\n- `src/old.ts`" },
  { inProgress: "- [ ] Write `out/result.json`" },
  { context: "- `src/schema.ts` is generated." },
  { context: "- We follow `vercel/next.js` and `folke/lazy.nvim`." },
  { context: "- If `src/tax.ts` does not exist, make it." },
  { done: "- [x] `src/tax.ts`, imported as `src/tax.js`." },
  { done: "- [x] `src/tax.ts` writes `var/rates.json`, and `logs/tax.log` has the details." },
  { done: "- [x] `src/tax.ts`. I removed `scripts/try.js` afterwards." },
  { done: "- [x] Typed all of `src/**/*.ts`.\n- [x] `src/{limit,login}.ts`" },
  { done: "- [x] `tests/test_a.py::test_real[1-2]`" },
  {
    done: "- [x] `src/tax.ts` reads `$ROOT/a.ts`, `src/$NAME.ts`, `src/$name.json`, `docs/[name]/a.md` and `lib@1.2/a.js`.",
  },
])("%j gets no finding", async (sections) => {
  expect(await rulesFor(sections)).toEqual([]);
});

test.for([
  [{ done: "- [x] `src/tax.ts` and `app/(admin)/[id]/page.tsx`" }, "evidence-not-found"],
  ...[
    "src/app/(auth)/[team]/layout.tsx",
    "web/app/[[...slug]]/page.tsx",
    "app/@modal/(.)photo/page.tsx",
    "app/routes/users.$id.edit.tsx",
    "src/routes/$.tsx",
    "src/$types.ts",
    "src/Outer$Inner.java",
    "packages/@acme/ui/index.ts",
    "src/logo@2x.png",
  ].map((path) => [{ done: `- [x] \`src/tax.ts\` and \`${path}\`` }, "evidence-not-found"]),
  [{ done: "- [x] `tests/test_a.py::test_missing`" }, "evidence-not-found"],
  [{ done: "- [x] `src/tax.ts` and `src/ghost.ts`" }, "evidence-not-found"],
  [{ done: "- [x] Generated `src/ghost.ts`" }, "evidence-not-found"],
  [{ done: "- [x] All of `lib/**/*.rs`" }, "evidence-missing"],
  [{ inProgress: "- [ ] `src/tax.ts` does not exist yet." }, "path-not-found"],
  [{ context: "Deleted these files:\n\n- `src/old.ts`\n\nStill needed:\n\n- `src/ghost.ts`" }, "path-not-found"],
])("%j is reported", async ([sections, rule]) => {
  expect(await rulesFor(sections)).toEqual([rule]);
});

test("a submodule's commit and a full SHA-256 id are found", async () => {
  const [repo, library] = [createRepository(), createRepository({ "own.txt": "" })];
  repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "vendor/lib");
  const modern = createFolder();
  modern.git("init", "-q", "--object-format=sha256");
  modern.commit();
  for (const [where, source] of [
    [repo, library],
    [modern, modern],
  ]) {
    await where.save({ done: `- [x] commit \`${source.git("rev-parse", "HEAD")}\`` });
    expect(Object.values(JSON.parse(where.read(LOCK)).done).flatMap(Object.values)).toEqual([{ verdict: "found" }]);
  }
});

test("class names, repository names and addresses in an old item are not taken for files that have gone", async () => {
  const done =
    "- [x] `java.util.List`, `acme/widgets`, `api.example.com/v1`, `Foo.bar` and `10.0.0.1/24`: `make` → ok.";
  expect(await createRepository({ [PATH]: checkpoint({ done }) }).rules()).toEqual([]);
  expect(await (await repositoryWithSavedCheckpoint({ done })).rules()).toEqual([]);
});

test("an ordinary update saves with no warning and no note, and only others' drift is told", async () => {
  const repo = await repositoryWithSavedCheckpoint({ context: "- See `docs/auth.md`." });
  repo.write("src/login.ts", "limit();\n");
  repo.write("src/limit.ts", `${repo.read("src/limit.ts")}// More\n`);
  claudeSession(
    repo,
    "a",
    prompt("Wire it up"),
    edit(repo.path("src/login.ts")),
    bash("echo '// More' >> src/limit.ts"),
    bash("npm test", "Tests  4 passed (4)"),
  );
  const update = (decisions) => {
    const done = "- [x] Sliding window: `src/limit.ts:1-3`.\n- [x] Wired it up: `src/login.ts`, `npm test` → 4 passed.";
    repo.write(
      PATH,
      checkpoint({
        done,
        inProgress: "- [ ] All of this is uncommitted.",
        decisions,
        context: "- See `docs/auth.md`.",
      }),
    );
    return repo.inSession("a", "save");
  };
  const quiet = { stdout: `Saved ${PATH}\n`, stderr: "" };
  expect(
    await update("- ~~**Sliding window**~~ Replaced by a token bucket.\n- **Token bucket**: it is cheaper."),
  ).toMatchObject(quiet);
  expect(await update("- **Token bucket**: it is cheaper.")).toMatchObject(quiet);
  repo.write("docs/auth.md", "A teammate's edit");
  expect((await repo.inSession("a", "save")).stdout).toContain("[drift] `docs/auth.md` has changed");
});

test("a squashed commit is no warning in the briefing while the item's files are found", async () => {
  const repo = createRepository();
  repo.git("checkout", "-qb", "feature");
  const id = repo.commit("Work");
  await repo.save({ done: `- [x] With a file: \`src/limit.ts\`, commit \`${id}\`\n- [x] Alone: commit \`${id}\`` });
  repo.commit();
  repo.git("checkout", "-q", "main");
  repo.git("merge", "--squash", "feature");
  repo.commit("Squash");
  const { text } = await repo.clone("--single-branch").json("resume", "rate-limit");
  expect([
    text.match(/unverifiable/g).length,
    text.includes(`commit \`${id}\`\n- [x] Alone: commit \`${id}\` [unverifiable`),
  ]).toEqual([2, true]);
});

test("what save writes passes Prettier, and what a formatter restyles is still saved", async () => {
  const repo = createRepository();
  claudeSession(repo, "a", prompt("Go"), edit(repo.path("src/limit.ts")), edit(repo.path("src/login.ts")));
  for (const decisions of [27, 28].map((length) => `- **窗口**：${"滑".repeat(length)}`)) {
    repo.write(PATH, checkpoint({ decisions }));
    await repo.inSession("a", "save");
    for (const filepath of [PATH, LOCK])
      expect([filepath, await check(repo.read(filepath), { filepath })]).toEqual([filepath, true]);
  }
  for (const name of ["HANDOFF-TEMPLATE.md", "HANDOFF-TEMPLATE.zh.md"])
    expect(await check(readFileSync(`templates/${name}`, "utf8"), { filepath: name })).toBe(true);

  const constraints = "* *Never* edit __init__.py, or a_b*c.\n* See https://example.com/a_b";
  await repo.save({
    constraints: `${constraints}\n* No new dependencies.\n* ${CONSTRAINT}`,
    context: `|a|b|\n|-|-|\n|one|two|\n\n${"A long line. ".repeat(20)}`,
  });
  const saved = repo.read(PATH);
  for (const filepath of [PATH, LOCK])
    repo.write(filepath, await format(repo.read(filepath), { filepath, proseWrap: "always", useTabs: true }));
  repo.edit(PATH, "https://example.com/a_b", "<https://example.com/a_b>");
  expect([repo.read(PATH) === saved, await repo.rules()]).toEqual([false, []]);
  repo.edit(PATH, "two", "too");
  expect(await repo.rules()).toEqual(["not-saved"]);
});

test("new prints a path that opens from a subfolder, and list calls it new", async () => {
  const repo = createRepository();
  const [path] = (await repo.run(["new", "task"], { cwd: "src" })).stdout.split("\n");
  expect([repo.has(`src/${path}`), (await repo.handoff("list")).stdout.includes("just now")]).toEqual([true, true]);
});
