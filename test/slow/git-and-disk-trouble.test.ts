// Endless input, huge files, partial clones, a slow git and a read-only disk.

import { truncateSync, writeFileSync } from "node:fs";
import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { checkpoint, LOCK, PATH } from "../support/checkpoint.js";
import { claudeSession, edit, limited, prompt, usage } from "../support/claude-transcript.js";
import { justBefore } from "../support/interrupt.js";
import { scratchFolder } from "../support/process.js";
import { createRepository, repositoryWithSavedCheckpoint } from "../support/repository.js";

test("a hook in a treeless clone fetches nothing to place a session whose folder was deleted", async () => {
  const origin = createRepository({ "old/file.ts": "old\n" });
  origin.git("config", "uploadpack.allowFilter", "true");
  origin.remove("old");
  origin.commit();
  const clone = origin.clone("--filter=tree:0");
  const records = [prompt("Tidy the limiter"), ...edit(clone.path("src/limit.ts")), limited()];
  claudeSession(clone, "a", ...records.map((record) => ({ ...record, cwd: clone.path("old") })));
  const before = clone.git("count-objects", "-v");
  await clone.briefing();
  expect(clone.git("count-objects", "-v")).toBe(before);
});

test("endless stdin is refused at the limit", async () => {
  const running = createRepository().run(["save", "x", "--stdin"], { input: null });
  new Readable({
    read() {
      this.push("y\n".repeat(8192));
    },
  }).pipe(running.child.stdin);
  expect(await running).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("larger than 128 KB") });
});

test("a lock of 1 GB is refused by its size", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  truncateSync(repo.path(LOCK), 2 ** 30);
  expect(await repo.findings()).toMatchObject([{ message: expect.stringContaining("The lock is larger than") }]);
});

test("when the search of other branches times out, the note gives that cause", async () => {
  const repo = createRepository();
  repo.git("branch", "work");
  const folder = scratchFolder();
  const script = `#!/bin/sh\ncase "$*" in *--source*) exec sleep 600;; esac\nPATH='${repo.env.PATH}' exec git "$@"\n`;
  writeFileSync(`${folder}/git`, script, { mode: 0o755 });
  const { stdout } = await repo.run(["list", "--format", "json"], { env: { PATH: `${folder}:${repo.env.PATH}` } });
  expect(JSON.parse(stdout).notes).toEqual([expect.stringContaining("git took too long")]);
});

test("a first save on a read-only file system gives that cause", async () => {
  const repo = createRepository();
  // As on a real read-only mount, where only `access` tells the truth: a recursive `mkdir` reports a missing file.
  const readOnly = `calls--; if (args[1] === fs.constants.W_OK) throw Object.assign(new Error(), { code: "EROFS" });`;
  const options = { input: checkpoint(), ...justBefore("accessSync", 1, readOnly) };
  const { stderr } = await repo.run(["save", PATH, "--stdin"], options);
  expect(stderr).toContain(`Cannot create ${PATH}: the file system is read-only.`);
});

test("an autosave on a read-only file system gives that cause", async () => {
  const repo = createRepository();
  const transcript_path = claudeSession(
    repo,
    "a",
    prompt("Add limits"),
    edit(repo.path("src/limit.ts")),
    usage(190_000),
  );
  const readOnly = `calls--; if (args[1] === fs.constants.W_OK && args[0].startsWith(${JSON.stringify(repo.root)}))
    throw Object.assign(new Error(), { code: "EROFS" });`;
  const event = { hook_event_name: "PostToolBatch", session_id: "a", transcript_path, tool_calls: [] };
  const { stderr } = await repo.hook("claude", event, justBefore("accessSync", 1, readOnly));
  expect(stderr).toContain("the file system is read-only");
});
