// What a release stored must open in every later one. The files in test/fixtures/format-1 are never edited.

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { LOCK, PATH } from "../support/checkpoint.js";
import { createRepository } from "../support/repository.js";

test("a format 1 checkpoint and lock open whole", async () => {
  const repo = createRepository();
  repo.write(PATH, readFileSync("test/fixtures/format-1/handoff.md"));
  repo.write(LOCK, readFileSync("test/fixtures/format-1/handoff.lock.json"));
  const frozen = JSON.parse(repo.read(LOCK));

  const { text, drift } = await repo.json("resume");
  expect(drift).toEqual([{ path: "src/failing.test.ts", state: "not-here" }]);
  expect(text).toContain('- ~~Keep the limit in memory.~~ User: "use the existing Redis client"\n');
  expect(text).toContain("`npm test` → 41 passed.\n");
  expect(await repo.rules()).toEqual(["drift"]);

  await repo.handoff("save");
  const { body, done, constraints, decisions, read, changed } = frozen;
  expect(JSON.parse(repo.read(LOCK))).toMatchObject({ body, done, constraints, decisions, read, changed });
  expect(repo.read(PATH)).toContain("ticket: AUTH-7");

  repo.edit(PATH, ", except 1.5 KB of types", "");
  expect(await repo.rules()).toContain("constraint-dropped");
});
