// Secrets that reach a model by another way than the checkpoint.

import { expect, test } from "vitest";
import { checkpoint } from "../support/checkpoint.js";
import { bash, claudeSession, edit, prompt } from "../support/claude-transcript.js";
import { createRepository, repositoryWithSavedCheckpoint } from "../support/repository.js";
import { SECRETS } from "../support/secrets.js";
import { stubAgents, stubTest, writeCheckpoint } from "../support/stub-agent.js";

const { secret: TOKEN } = SECRETS.find(({ secret }) => secret.startsWith("ghp_"));
const TOKEN_START = TOKEN.slice(0, 8);

test("a secret in a commit's subject is masked in the briefing", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  repo.write("docs/auth.md", "Changed");
  repo.commit(`Rotate ${TOKEN} today`);
  const briefing = await repo.briefing();
  expect(briefing).toContain("Rotate ‹secret› today");
  expect(briefing).not.toContain(TOKEN_START);
});

test("wherever a long command is cut, no part of a secret in it is left", async () => {
  const repo = createRepository();
  // Tokens stand close together, and each command is shifted, so any cut falls inside one of them.
  const commands = ["", "--dry-run ", "--dry-run --verbose "].map(
    (flags) => `./upload ${flags}${`${TOKEN} `.repeat(60)}`,
  );
  claudeSession(repo, "a", prompt("Upload it"), edit(repo.path("src/limit.ts")), ...commands.map((each) => bash(each)));
  const { text } = await repo.json("recover");
  expect(text).toContain("./upload --dry-run ‹secret›");
  expect(text).not.toContain(TOKEN_START);
});

stubTest("what --until prints is masked before the next session gets it", async () => {
  const repo = await repositoryWithSavedCheckpoint({}, { ".env": TOKEN });
  const { claude, start, prompts } = stubAgents(repo, "claude");
  claude.play([writeCheckpoint(`---\nstatus: done\n---\n${checkpoint({ inProgress: "None", next: "None" })}`)]);
  await start("--max-sessions", "2", "--until", "echo Sent $(cat .env); echo Refused $(cat .env) >&2; false");
  expect(prompts()[1]).toMatch(/Sent ‹secret›[\s\S]*Refused ‹secret›/);
  expect(prompts()[1]).not.toContain(TOKEN_START);
});
