// How a `Protected:` constraint is read, and which paths its patterns match.

import { expect, test } from "vitest";
import { parseCheckpoint } from "../../src/validator/checkpoint/parse.js";
import { matcherFor, patternProblem, protectedPatterns } from "../../src/validator/checkpoint/protected.js";

test.for([
  ["- Protected: `db/migrations/`, `test/**/*.test.ts`", ["db/migrations/", "test/**/*.test.ts"]],
  ["- **Protected:** `a/` and `b/`.", ["a/", "b/"]],
  ["- **protected**: `src/{a,b}.ts`", ["src/{a,b}.ts"]],
  ["- 保护：`迁移/`、`b.sql`。", ["迁移/", "b.sql"]],
  ["- Protected: db/migrations/, Makefile, test/**/*.{ts,js}.", ["db/migrations/", "Makefile", "test/**/*.{ts,js}"]],
  ["- Protected: a/ and app/(admin)/page.tsx", ["a/", "app/(admin)/page.tsx"]],
  ["- Protected: `a/` (run `make gen` instead), `my docs/`. New code goes in `src/`.", ["a/", "my docs/"]],
  ['- Protected: `a/` User: "leave `b/` to me"', ["a/"]],
  [
    "- Protected:\n  - `a/`\n  - `b/` (generated)\n  - c/*.sql\n- `src/api.ts` keeps its exports.",
    ["a/", "b/", "c/*.sql"],
  ],
  ["Protected:\n\n- `a/`", ["a/"]],
  ["- Never edit the migrations.\n  - Protected: `db/`", ["db/"]],
  ["- Protected:\n- No new dependencies.", [""]],
  ["- Protected branches need a review of `main`.", []],
  ["- Protected branches: `main`, `docs`", []],
  ["- Not Protected: `a/`", []],
  ["- Write a `Protected:` line for `a/`.", []],
  ["- 保护用户隐私：见 `a.md`", []],
  ...[
    "- Protected paths: `a/`, `b.ts`",
    "- **Protected Files and Folders**: `a/`, `b.ts`",
    "- PROTECTED file(s) (do not edit): `a/`, `b.ts`",
    "- protected directories： `a/`，`b.ts`",
    "- Protect: `a/` & `b.ts`",
    "- Protected `a/`, `b.ts`",
    "- Protected a/ b.ts",
    "- Protected — `a/`; `b.ts`",
    "- **Protected: **`a/`, `b.ts`",
    "- [ ] Protected: `a/`, `b.ts`",
    "- [] Protected: `a/`, `b.ts`",
    "- 🔒 Protected: `a/`, `b.ts`",
    "- `Protected:` `a/`, `b.ts`",
    "- `Protected: a/, b.ts`",
    "- 受保护的文件：`a/`和`b.ts`",
    "- Never edit the migrations. Protected: `a/`, `b.ts`",
    "Protected: `a/`\nProtected: `b.ts`",
    "| Rule | Paths |\n|---|---|\n| Protected | `a/`, `b.ts` |",
    "- Protected: `a/` and b.ts",
    "- Protected: a/ `b.ts`",
    "- Protected: 'a/' | 'b.ts'",
    "- 保护`a/`(generated), `b.ts`",
    '- Protected: "a/", "b.ts".',
    "- Protected: the migrations in `a/` and the code in `b.ts`",
    "- Protected:\n  ```\n  a/\n  b.ts\n  ```",
    "- Protected\n  - [x] `a/`\n  - b.ts — generated",
    "- Protected: `a/`\n  - `b.ts`",
    "- Protected: these files\n  - `a/`\n  - `b.ts`",
    "- Protected:\n  - Old code:\n    - `a/`\n  - Ask first.\n  - `b.ts`\n- `c.ts`: keep its exports.",
    "- Protected:\n- `a/`\n- `b.ts`\n- No new dependencies.\n- `c.ts`",
    "**Protected files**\n\n- `a/`\n- Ask first.\n- `b.ts`",
  ].map((text) => [text, ["a/", "b.ts"]]),
  ["- Protected: `a/` and Makefile", ["a/", "Makefile"]],
  ["- Protected:\n  - Makefile\n  - `a/`", ["Makefile", "a/"]],
  ...[
    " — use `b.ts` instead",
    " - `b.ts` is the source",
    " -- see b.ts",
    ", use `b.ts` or `c.ts` instead",
    "; `b.ts` is the place to edit",
    ": generated from `b.ts`",
    " because `b.ts` reads them",
    " → edit `b.ts`",
    " except `a/new.sql`",
    "，请改用 `b.ts`",
    "\n  - Use `b.ts` instead.",
    "\n  - `b.ts` is the place to edit.",
  ].map((remark) => [`- Protected: \`a/**\`${remark}`, ["a/**"]]),
  ["- Protected:\n  - the old migrations", [""]],
  ["- Protected: everything except `a/`", ["everything"]],
  ["- Protected: the schema — use `b.ts` instead", [""]],
])("the patterns of %j", async ([text, patterns]) => {
  const { constraints } = await parseCheckpoint(`# Task\n\n## Constraints\n\n${text}\n`);
  expect(protectedPatterns(constraints)).toEqual(patterns);
});

test.for([
  ["db/migrations/", ["db/migrations/1.sql", "db/migrations/a/.keep"], ["db/migrations2/1.sql", "x/db/migrations/1"]],
  ["db", ["db", "db/a/b.sql"], ["dbx", "src/db/a"]],
  [".\\db\\*.sql", ["db/1.sql"], ["db/a/1.sql"]],
  ["./test/**/*.test.ts", ["test/a.test.ts", "test/.x/b.test.ts"], ["test/a.ts"]],
  ["*.snap", ["a.snap", "test/a.snap"], ["a.snapx"]],
  ["packages/*/dist/", ["packages/a/dist/b/c.js"], ["packages/a/src/c.js"]],
  ["cafe\u0301/", ["caf\u00e9/a"], ["cafe/a"]],
  ["app/[id]/page.tsx", ["app/[id]/page.tsx"], ["app/i/page.tsx"]],
  ["app/(admin)/[[...slug]]/*.tsx", ["app/(admin)/[[...slug]]/page.tsx"], ["app/admin/s/page.tsx"]],
  ["db/00[0-4]_*.{sql,py}", ["db/003_a.sql"], ["db/005_a.sql"]],
  ["db/[!0]*", ["db/1"], ["db/0"]],
  ["c++/$a+b.h", ["c++/$a+b.h"], ["c/$aab.h"]],
  [".", ["a", "b/.c"], []],
  ["!db/", [], ["db/a", "src/a"]],
])("what %s matches", async ([pattern, matching, others]) => {
  expect([...matching, ...others].filter(await matcherFor([pattern]))).toEqual(matching);
});

test.for([
  ["", /empty/],
  ["/etc/passwd", /absolute/],
  ["C:\\repo\\db", /absolute/],
  ["~/db", /absolute/],
  ["db/../../x", /leaves the repository/],
  ["db/[a", /malformed/],
  ["db/{a,b", /malformed/],
  ["!db/", /negated/],
  ["*a*a*a*a*a*a*a*b", /wildcards/],
])("the pattern %j cannot be used", ([pattern, problem]) => {
  expect(patternProblem(pattern)).toMatch(problem);
});
