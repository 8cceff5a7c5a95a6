import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { checkpoint, PATH } from "../support/checkpoint.js";
import { createRepository } from "../support/repository.js";
import { SPELLINGS } from "../support/spellings.js";

// A fixture marks each offending line with `<!-- rule-id … -->`.
test.for(readdirSync("test/fixtures/rules"))("%s gives exactly the findings marked in it", async (name) => {
  const marked = readFileSync(`test/fixtures/rules/${name}`, "utf8");
  const mark = / <!-- ([a-z -]+) -->$/;
  const expected = marked.split("\n").flatMap(
    (line, index) =>
      mark
        .exec(line)?.[1]
        .split(" ")
        .map((rule) => `${index + 1} ${rule}`) ?? [],
  );
  const repo = createRepository();
  repo.write(PATH, marked.replace(new RegExp(mark, "gm"), ""));
  expect((await repo.findings()).map(({ line, rule }) => `${line} ${rule}`).sort()).toEqual(expected.sort());
});

test("every clean spelling gives no finding", async () => {
  const repo = createRepository();
  for (const [index, spell] of Object.values(SPELLINGS).entries())
    repo.write(`docs/handoff/${index}/handoff.md`, spell(checkpoint()));
  const { files } = await repo.json("check");
  expect(files).toHaveLength(Object.keys(SPELLINGS).length);
  expect(files.filter(({ findings }) => findings.length > 0)).toEqual([]);
});

test("a finding points at its span, below front matter too, and suggests a near match", async () => {
  const repo = createRepository();
  repo.write(
    PATH,
    `---\nhandoff: 1\n---\n${checkpoint({ done: "- [x] See `src/limits.ts`,\n  `lib/login.ts` and `src/limit.js`." })}`,
  );
  expect(
    (await repo.findings()).map(({ line, column, message }) => [line, column, /mean `(.+?)`/.exec(message)[1]]),
  ).toEqual([
    [19, 11, "src/limit.ts"],
    [20, 3, "src/login.ts"],
    [20, 22, "src/limit.ts"],
  ]);
});

test("commits resolve with or without a label, and history vouches for a removed file", async () => {
  const repo = createRepository({ "src/old.ts": "old\n", "src/gone.ts": "gone\n" });
  repo.remove("src/old.ts");
  const commit = repo.commit();
  repo.remove("src/gone.ts");
  const done = [
    `commit ${commit}`,
    `\`${commit}\``,
    "Removed `src/old.ts`",
    "删除了 `gone.ts`",
    "Renamed `src/old.ts` → `src/limit.ts`",
  ];
  repo.write(PATH, checkpoint({ done: done.map((item) => `- [x] ${item}`).join("\n") }));
  expect(await repo.rules()).toEqual([]);
  repo.write(PATH, checkpoint({ done: "- [x] Wrote `src/old.ts`" }));
  expect(await repo.rules()).toEqual(["evidence-not-found"]);
});

test("paths resolve from a subpackage, from the root's absolute path and in either Unicode form; a branch is no path", async () => {
  const repo = createRepository({
    "packages/api/src/db.ts": "x\n",
    "packages/api/.gitignore": "out/\n",
    "docs/cafe\u0301 menu.md": "x\n",
  });
  repo.write("packages/api/out/db.js", "x\n");
  repo.git("branch", "release/1.x");
  const done = ["src/db.ts:1", "out/db.js", repo.path("src/limit.ts"), "docs/caf\u00e9 menu.md:1"]
    .map((span) => `- [x] \`${span}\``)
    .join("\n");
  await repo.save({ done, context: "- On `release/1.x`." });
  expect(await repo.rules()).toEqual([]);
});

test("a route's folder is no glob, an installed package is no folder, and a bare word names no folder", async () => {
  const repo = createRepository({ "app/[id]/page.tsx": "x\n", ".gitignore": "node_modules\n" });
  repo.write("node_modules/react-dom/package.json", "{}");
  const done = ["`app/[id]/page.tsx`, `react-dom/client.js`", "`app/[id]/nope.tsx`", "The `docs` flag"];
  repo.write(PATH, checkpoint({ done: done.map((item) => `- [x] ${item}`).join("\n") }));
  expect((await repo.findings()).map(({ line, rule }) => `${line} ${rule}`)).toEqual([
    "17 evidence-not-found",
    "18 evidence-missing",
  ]);
});

test("rules about paths run when the structure is wrong, except under a heading that means Next Steps", async () => {
  const repo = createRepository();
  repo.write(PATH, "# Notes\n\nSee `src/ghost.ts`.\n\n## Immediate next steps\n\n- Write `src/future.ts`\n");
  expect((await repo.findings()).filter(({ rule }) => rule === "path-not-found")).toMatchObject([{ line: 3 }]);
});

test("too-long and uncommitted-work warn, and fail only with --strict", async () => {
  const repo = createRepository();
  repo.write("src/new.ts", "x\n");
  repo.write(PATH, checkpoint({ done: "- [x] `src/new.ts`", context: "word ".repeat(2600) }));
  expect(await repo.rules()).toEqual(["too-long", "uncommitted-work"]);
  expect([(await repo.handoff("check")).exitCode, (await repo.handoff("check", "--strict")).exitCode]).toEqual([0, 1]);
});
