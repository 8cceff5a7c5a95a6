// What `run` takes to be a session's own: its transcript, its processes and its progress.

import { execFileSync } from "node:child_process";
import { utimesSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "vitest";
import { checkpoint } from "../support/checkpoint.js";
import { claudeSession, limited, prompt } from "../support/claude-transcript.js";
import { scratchFolder } from "../support/process.js";
import { repositoryWithSavedCheckpoint } from "../support/repository.js";
import { shell, stubAgents, stubTest, write, writeCheckpoint } from "../support/stub-agent.js";

stubTest("a session is judged by its own transcript, though the user's in the same folder is newer", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const soon = new Date(Date.now() + 600_000);
  utimesSync(claudeSession(repo, "users", prompt("Explain the logo"), limited()), soon, soon);
  const { claude, json } = stubAgents(repo, "claude");
  claude.play([write("src/new.ts", "export {};\n")]);
  expect((await json("--max-sessions", "1")).sessions).toMatchObject([{ ending: "finished" }]);
});

stubTest("what a session left running in the background ends with it", async () => {
  const { claude, start } = stubAgents(await repositoryWithSavedCheckpoint(), "claude");
  // Reading a named pipe ends when the last process that holds it has gone.
  const pipe = join(scratchFolder(), "pipe");
  execFileSync("mkfifo", [pipe]);
  let read = "";
  readFile(pipe, "utf8").then((text) => {
    read = text;
  });
  claude.play([shell(`exec 3>'${pipe}'; sleep 60 >/dev/null 2>&1 & echo started >&3`)]);
  await start("--max-sessions", "1");
  await expect.poll(() => read, { timeout: 20_000 }).toBe("started\n");
});

stubTest("rewording the checkpoint is no progress", async () => {
  const { claude, json } = stubAgents(await repositoryWithSavedCheckpoint(), "claude");
  claude.play(
    ...["Looked around.", "Looked again."].map((note) => [writeCheckpoint(checkpoint({ context: `- ${note}` }))]),
  );
  expect(await json()).toMatchObject({ stop: "no-progress", sessions: [{ progress: false }, { progress: false }] });
});
