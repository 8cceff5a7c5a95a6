import { remark } from "remark";
import { expect, test } from "vitest";
import * as library from "../../dist/index.mjs";
import remarkHandoff from "../../dist/remark.mjs";
import { checkpoint, FIRST_STEP, PATH, withFrontMatter } from "../support/checkpoint.js";
import { repositoryWithSavedCheckpoint } from "../support/repository.js";

test("the library checks, briefs and parses as the CLI does, and exports nothing else", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  repo.write("src/login.ts", "changed\n");
  expect(Object.keys(library)).toEqual(["briefing", "check", "parse"]);
  expect(await library.check(PATH, { cwd: repo.root })).toEqual(await repo.json("check"));
  expect(await library.briefing(undefined, { cwd: repo.root })).toEqual(await repo.json("resume"));
  expect(await library.parse(repo.read(PATH))).toMatchObject({
    title: "Rate-limit the login route",
    status: "active",
    branch: "main",
    sections: { Blocked: [], "Next Steps": [{ line: 39, text: FIRST_STEP, markdown: `1. ${FIRST_STEP}` }] },
  });
  await expect(library.check("nothing", { cwd: repo.root })).rejects.toThrow("No checkpoint matches");
});

test("through remark(), the plugin reports what needs no repository, on checkpoints only", async () => {
  const value = withFrontMatter(
    {},
    checkpoint({ done: "- [x] Trust me.\n- [x] `src/ghost.ts`\n- [x] commit 4f2a9c1", next: "1. Continue." }),
  );
  const messagesOf = async (file, options) => (await remark().use(remarkHandoff, options).process(file)).messages;
  expect(await messagesOf({ path: PATH, value })).toMatchObject([
    { ruleId: "evidence-missing", source: "handoff-pack", line: 20, column: 1, fatal: true },
    { ruleId: "next-step-vague", fatal: false },
  ]);
  expect(await messagesOf(value, { rules: { "evidence-missing": "off" } })).toHaveLength(1);
  expect(await messagesOf({ path: "README.md", value: "# Hello" })).toEqual([]);
});
