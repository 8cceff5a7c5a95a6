// Which of the stored sessions are read, and what is kept of them.

import { utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PATH } from "../support/checkpoint.js";
import { answer, claudeSession, edit, now, prompt, saved } from "../support/claude-transcript.js";
import { createRepository, savedRepository } from "../support/repository.js";
import { writeRecords } from "../support/transcript.js";

test("the message that stated the task outlasts a thousand later ones", async () => {
  const repo = createRepository();
  const chatter = Array.from({ length: 1000 }, (_, index) => [prompt(`Now take part ${index}.`), answer("Done.")]);
  claudeSession(repo, "a", prompt("Port the exporter to Rust."), edit(repo.path("src/limit.ts")), ...chatter);
  const { text } = await repo.json("recover");
  for (const words of ["Port the exporter to Rust.", "Now take part 999."]) expect(text).toContain(words);
});

test("subagents' transcripts, however many and new, do not crowd out a session", async () => {
  const repo = await savedRepository();
  claudeSession(
    repo,
    "a",
    saved(PATH),
    answer("Saved."),
    prompt("Allow ten attempts."),
    edit(repo.path("src/limit.ts")),
  );
  const source = { subagent: { thread_spawn: { parent_thread_id: "parent" } } };
  const later = new Date(Date.now() + 1000);
  for (let index = 0; index < 100; index++) {
    const records = now(
      { type: "session_meta", payload: { id: `scout-${index}`, cwd: repo.root, source } },
      { type: "event_msg", payload: { type: "user_message", message: "List the exporters" } },
    );
    const file = join(repo.env.HOME, `.codex/sessions/2026/03/02/rollout-${index}.jsonl`);
    utimesSync(writeRecords(file, records), later, later);
  }
  expect(await repo.briefing()).toContain("Allow ten attempts.");
  expect((await repo.json("recover", "--list")).sessions.map(({ id }) => id)).toEqual(["a"]);
});

test("words said by turns in two sessions of one task are told in the order in which they were said", async () => {
  const repo = await savedRepository();
  const [a, b] = [now(saved(PATH), answer("Saved.")), now(saved(PATH), answer("Saved."))];
  const said = ["Allow five attempts.", "Make that ten.", "No, three after all.", "Log each refusal.", "Ship it."];
  for (const [index, words] of said.entries())
    (index % 2 ? b : a).push(...now(prompt(words), edit(repo.path("src/limit.ts")), answer(`Reply ${index}.`)));
  claudeSession(repo, "b", ...b);
  claudeSession(repo, "a", ...a);
  const briefing = await repo.briefing();
  for (const words of said) expect(briefing).toContain(words);
  // The newest request may be set apart.
  const earlier = said.slice(0, -1);
  expect(earlier.toSorted((x, y) => briefing.indexOf(x) - briefing.indexOf(y))).toEqual(earlier);
});
