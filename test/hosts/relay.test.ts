import { expect } from "vitest";
import { CONSTRAINT, checkpoint, PATH } from "../support/checkpoint.js";
import { call, scriptedModel } from "../support/model.js";
import { bash, createPi, piTest, write } from "../support/pi.js";
import { CLI } from "../support/process.js";
import { createRepository } from "../support/repository.js";
import { createHost } from "./programs.js";

piTest("a task goes from Pi to Claude Code to Codex with its constraints intact", async () => {
  const repo = createRepository();
  await repo.handoff("install", "claude", "codex");
  await createPi(repo, await scriptedModel(write(), bash(`node ${CLI} save`))).print("/skill:handoff");

  const second = await scriptedModel();
  const claude = createHost("claude", repo, second);
  const save = claude.shell("node .claude/skills/handoff/scripts/handoff.mjs save");
  const next = "1. Document the limit in `docs/auth.md`.";
  second.script.push(
    call("Read", { file_path: repo.path(PATH) }),
    claude.write(
      repo.path(PATH),
      checkpoint({ next, constraints: "- No new dependencies.\n- Never edit the database schema." }),
    ),
    save,
    claude.write(
      repo.path(PATH),
      checkpoint({ next, constraints: `- No new dependencies.\n- ${CONSTRAINT}\n- Ask before pushing.` }),
    ),
    save,
  );
  await claude.ask("Continue, and ask before pushing");
  expect(second.requests[0].text).toContain(CONSTRAINT);
  expect(second.requests[3].last).toMatch(/\[constraint-dropped\][\s\S]*Not saved/);
  expect(second.requests[5].text).toContain(`Saved ${PATH}`);

  const third = await scriptedModel();
  await createHost("codex", repo, third).ask("Continue");
  expect(third.requests[0].text).toContain(
    `- No new dependencies.\n- ${CONSTRAINT}\n- Ask before pushing.\n\n## First step\n${next}`,
  );
});
