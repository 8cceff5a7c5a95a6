// No number of later sessions, and no amount of news, hides what the next session needs.

import { expect, test } from "vitest";
import { wrap } from "../../src/session/mark.js";
import { checkpoint, PATH } from "../support/checkpoint.js";
import {
  answer,
  bash,
  claudeSession,
  edit,
  hookContext,
  limited,
  prompt,
  saved,
  usage,
} from "../support/claude-transcript.js";
import { createRepository, savedRepository } from "../support/repository.js";

const TASK = "Add a CSV export. Never run the migrations.";
const work = (repo) => [prompt(TASK), edit(repo.path("src/csv.ts")), answer("The header lacks a column.")];
const withoutList = (briefing) => briefing.split("## Recent sessions")[0];

test.for([
  [9, "go on"],
  [90, "go on"],
  [9, "What does the logo show?"],
  [90, "What does the logo show?"],
])("after a limit and %i refused sessions that say %j, a start still gets the work", async ([count, words]) => {
  const repo = createRepository();
  claudeSession(repo, "cut", ...work(repo), limited());
  const start = hookContext(await repo.briefing());
  for (let index = 0; index < count; index++) claudeSession(repo, `retry-${index}`, start, prompt(words), limited());
  const recap = withoutList(await repo.briefing());
  for (const part of [`User: ${TASK}`, "Model: The header lacks a column."]) expect(recap).toContain(part);
});

test.for([12, 120])(
  "after %i takeovers in a row, the first request and the last step are both given",
  async (count) => {
    const repo = createRepository();
    claudeSession(repo, "s0", ...work(repo), limited());
    for (let index = 1; index <= count; index++) {
      const step = [prompt("go on"), edit(repo.path(`src/part${index}.ts`)), answer(`Part ${index} is in.`)];
      claudeSession(repo, `s${index}`, hookContext(wrap("A recap.", { session: `s${index - 1}` })), ...step, limited());
    }
    for (const text of [withoutList(await repo.briefing()), (await repo.json("recover")).text])
      for (const part of [`User: ${TASK}`, `Part ${count} is in.`]) expect(text).toContain(part);
  },
);

test.for([40, 400])(
  "after %i questions, the task's words are still given, and its failed test still refutes a claim",
  async (count) => {
    const repo = await savedRepository();
    const start = hookContext(await repo.briefing());
    claudeSession(
      repo,
      "work",
      saved(PATH),
      prompt("Never log addresses."),
      bash("npm test", "", 1),
      answer("It fails."),
    );
    for (let index = 0; index < count; index++)
      claudeSession(repo, `question-${index}`, start, prompt(`What is in file ${index}?`), answer("Code."));
    expect(withoutList(await repo.briefing())).toMatch(/## Since the save[\s\S]*User: Never log addresses\./);

    repo.edit(PATH, "### Done\n\n", "### Done\n\n- [x] `npm test` → passed\n");
    expect(await repo.inSession(`question-${count - 1}`, "save", PATH)).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining("[evidence-contradicted]"),
    });
  },
);

test.for([30, 300])("news of %i turns and an autosave request fit in one answer of the hook", async (count) => {
  const repo = createRepository();
  const transcript_path = claudeSession(repo, "cut", ...work(repo), usage(190_000), limited());
  const turns = Array.from({ length: count }, (_, index) => [
    prompt(`Request ${index}: ${"再加一列。".repeat(40)}`),
    ...edit(repo.path(`src/column${index}.ts`)),
    answer("好了。".repeat(100)),
  ]);
  claudeSession(repo, "next", hookContext(await repo.briefing()), prompt("go on"), ...turns);
  const text = await repo.briefing(
    {},
    {
      hook_event_name: "UserPromptSubmit",
      prompt: "Where are we?",
      session_id: "cut",
      transcript_path,
      context_window: { context_window_size: 200_000 },
    },
  );
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(9000);
  expect(text).toMatch(new RegExp(`was away[^]*Request ${count - 1}: [^]*</handoff-briefing>`));
  expect(text).toMatch(
    /The context is filling up[\s\S]*## Next Steps[\s\S]*\[handoff-pack: write .*\n<\/handoff-prompt>$/,
  );
});

test.for([1, 10])(
  "when a session that edited nothing saves, the uncommitted files of %i other sessions are no drift for a teammate",
  async (count) => {
    const repo = createRepository();
    repo.write("docs/auth.md", "Edited by another session.\n");
    claudeSession(repo, "guide", prompt("Reword the guide"), edit(repo.path("docs/auth.md")), answer("Done."));
    for (let index = 1; index < count; index++) {
      repo.write(`src/logo${index}.ts`, `${index}\n`);
      claudeSession(
        repo,
        `logo-${index}`,
        prompt("Draw a logo"),
        edit(repo.path(`src/logo${index}.ts`)),
        answer("Done."),
      );
    }
    claudeSession(repo, "planner", prompt("Plan the rate limit, and hand off"), bash("ls src"));
    repo.write(PATH, checkpoint());
    expect(await repo.inSession("planner", "save", PATH)).toMatchObject({ exitCode: 0 });
    repo.git("add", "docs/handoff");
    repo.git("commit", "-qm", "Checkpoint");
    expect(await repo.clone().json("resume")).toMatchObject({ checkpoint: PATH, drift: [] });
  },
);
