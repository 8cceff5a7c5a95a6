// A save that is killed, or that meets a file which another program has open.

import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { CONSTRAINT, checkpoint, LOCK, PATH } from "../support/checkpoint.js";
import { justBefore } from "../support/interrupt.js";
import { createRepository, repositoryWithSavedCheckpoint } from "../support/repository.js";

const input = checkpoint({ constraints: `- No new dependencies.\n- ${CONSTRAINT}\n- A new rule.` });
const save = (repo, options) => repo.run(["save", PATH, "--stdin"], { input, ...options });
const killAt = (rename) => justBefore("renameSync", rename, 'process.kill(process.pid, "SIGKILL");');
const status = (repo) => repo.git("status", "--short", "--untracked-files=all");

test("a kill between the two renames reads as an unsaved edit, and the next save cleans up", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  expect((await save(repo, killAt(2))).signal).toBe("SIGKILL");
  expect(status(repo)).toBe(`M ${PATH}`);
  expect(await repo.rules()).toEqual(["not-saved"]);
  expect((await repo.handoff("save")).exitCode).toBe(0);
  expect(await repo.rules()).toEqual([]);
  expect(readdirSync(repo.path(`${PATH}/..`))).toEqual(["handoff.lock.json", "handoff.md"]);
});

test("a first save that is killed before its first rename leaves no checkpoint", async () => {
  const repo = createRepository();
  expect((await save(repo, killAt(1))).signal).toBe("SIGKILL");
  expect(status(repo)).toBe("");
  expect(await repo.rules()).toEqual([]);
});

test.for([
  ["checkpoint", 1, "EPERM"],
  ["lock", 2, "EBUSY"],
])("a save waits for a program that briefly has the %s open", async ([, rename, code]) => {
  const repo = await repositoryWithSavedCheckpoint();
  const busy = justBefore("renameSync", rename, `throw Object.assign(new Error(), { code: "${code}" });`);
  expect((await save(repo, busy)).exitCode).toBe(0);
  expect(repo.read(LOCK)).toContain("A new rule.");
});

test("a save gives up on a lock that stays open, says why, and changes nothing", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const before = repo.snapshot();
  const staysBusy = `if (args[1].endsWith(".json")) { calls--; throw Object.assign(new Error(), { code: "EBUSY" }); }`;
  const { stderr } = await save(repo, justBefore("renameSync", 2, staysBusy));
  expect(stderr).toContain(`Cannot write ${LOCK}: another program has it open.`);
  expect(repo.snapshot()).toEqual(before);
});
