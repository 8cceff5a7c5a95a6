// What a session is told without asking: after another hit a limit, and when it comes back.

import { utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { briefingsIn, CONSTRAINT, PATH } from "../support/checkpoint.js";
import {
  answer,
  bash,
  claudeSession,
  edit,
  handoff,
  hookContext,
  limited,
  now,
  prompt,
  saved,
} from "../support/claude-transcript.js";
import { createRepository, savedRepository } from "../support/repository.js";

const TASK = "Add a CSV export. Never run the migrations.";
const work = (repo) => [prompt(TASK), edit(repo.path("src/csv.ts")), answer("The header lacks a column.")];

function aged(file, hours) {
  const time = new Date(Date.now() - hours * 3_600_000);
  utimesSync(file, time, time);
}

/** What a new session is told of the task: its recap, an entry under "Recent sessions" with or without quotes, or nothing. */
async function told(repo) {
  const text = await repo.briefing();
  const [briefing, recent = ""] = text.split("## Recent sessions");
  if (briefing.includes(TASK)) return "a recap";
  if (recent.includes(TASK)) return "an entry";
  return recent.includes("\n- cut: ") ? "an entry without quotes" : text || "nothing";
}

test("after a usage limit a new session gets the recap for a day, then an entry in the list for a week, then nothing", async () => {
  const repo = createRepository();
  const file = claudeSession(repo, "cut", ...work(repo), limited());
  const { systemMessage, hookSpecificOutput } = JSON.parse(
    (await repo.hook("codex", { hook_event_name: "SessionStart" })).stdout,
  );
  expect(systemMessage).toBe(`handoff: claude hit a usage limit just now. Say "go on" to continue here: ${TASK}`);
  expect(hookSpecificOutput.additionalContext).toMatch(
    /something else, ignore it[\s\S]*Model: The header lacks a column/,
  );
  const later = [];
  for (const hours of [23, 25, 167, 169]) {
    aged(file, hours);
    later.push(await told(repo));
  }
  expect(later).toEqual(["a recap", "an entry", "an entry", "nothing"]);
});

test("the successor is warned that the session may wake, and of edits that no transcript shows", async () => {
  const repo = createRepository();
  repo.write("src/before.ts", "");
  aged(repo.path("src/before.ts"), 2);
  aged(claudeSession(repo, "cut", ...work(repo), limited()), 1);
  expect(await repo.briefing()).not.toContain("Changed after");
  repo.write("src/by-hand.ts", "");
  for (const text of [await repo.briefing(), (await repo.handoff("recover")).stdout])
    expect(text).toMatch(/goes on by itself.*\nChanged after it stopped, .*: src\/by-hand\.ts\n/);
});

test("a question leaves the recap, other work turns it into an entry, and the session that takes it over replaces that entry", async () => {
  const repo = createRepository();
  claudeSession(repo, "cut", ...work(repo), limited());
  claudeSession(
    repo,
    "b",
    hookContext(await repo.briefing()),
    prompt("What is a CSV?"),
    bash("ls"),
    answer("A table."),
  );
  expect(await told(repo)).toBe("a recap");
  claudeSession(
    repo,
    "c",
    hookContext(await repo.briefing()),
    prompt("Recolour the logo"),
    edit(repo.path("logo.svg")),
    answer("Done."),
  );
  expect(await told(repo)).toBe("an entry");
  const recovered = handoff("recover cut", (await repo.handoff("recover", "cut")).stdout);
  claudeSession(repo, "d", prompt("Finish the export"), recovered, edit(repo.path("src/new.ts")), answer("Done."));
  const text = await repo.briefing();
  expect(text).toContain(`\n- d: Claude Code, just now. Asked: "${TASK}"`);
  expect(text).not.toMatch(/- cut:|usage limit/);
});

test.for([
  ["was killed in mid-turn", [bash("sleep 9")[0]], "It stopped in mid-turn, or is still running. "],
  ["was interrupted", [prompt("[Request interrupted by user]")], "It was interrupted. "],
  ["finished", [], ""],
  ["finished and was left with /exit", [prompt("<command-name>/exit</command-name>")], ""],
])("a session that %s is only listed, with its ending if that was unusual", async ([, ending, remark]) => {
  const repo = createRepository();
  claudeSession(repo, "cut", ...work(repo), ...ending);
  const text = await repo.briefing();
  expect(text).toMatch(/^<handoff-briefing>\n## Recent sessions\n/);
  expect(text).toContain(`\n- cut: Claude Code, just now. ${remark}Asked: "${TASK}"`);
});

test("a second limit keeps the first session's words, also after a third session was refused at once", async () => {
  const repo = createRepository();
  claudeSession(repo, "cut", ...work(repo), limited());
  claudeSession(
    repo,
    "b",
    hookContext(await repo.briefing()),
    prompt("继续"),
    edit(repo.path("src/b.ts")),
    answer("Added it."),
    limited(),
  );
  claudeSession(repo, "c", hookContext(await repo.briefing()), prompt("go on"), limited());
  claudeSession(repo, "d", prompt("go on"), limited());
  claudeSession(repo, "e", prompt("What is a CSV?"), limited());
  const [recap, recent] = (await repo.briefing()).split("## Recent sessions");
  for (const part of [TASK, "Model: Added it."]) expect(recap).toContain(part);
  expect(recent.match(/^- \w+/gm)).toEqual(["- e"]);
});

test.for([
  [".handoff.json", "nothing", (repo) => repo.write(".handoff.json", '{ "recap": false }')],
  ["an invalid .handoff.json", "nothing", (repo) => repo.write(".handoff.json", '{ "recap": flase }')],
  ["git's config", "nothing", (repo) => repo.git("config", "handoff.recap", "false")],
  ["a feed of pointers", "an entry without quotes", (repo) => repo.git("config", "handoff.feed", "pointer")],
])("%s leaves %s of a session that was cut off", async ([, expected, set]) => {
  const repo = createRepository();
  claudeSession(repo, "cut", ...work(repo), limited());
  set(repo);
  expect(await told(repo)).toBe(expected);
});

test("an autosaved checkpoint is loaded whole once a limit has cut its session off", async () => {
  const repo = await savedRepository();
  repo.write(PATH.replace("handoff.md", ".gitignore"), "# autosave\n*\n");
  claudeSession(repo, "cut", saved(PATH), ...work(repo), limited());
  expect(await repo.briefing()).toMatch(/## Constraints[\s\S]*## Since the save[\s\S]*Never run the migrations/);
});

test("a bare recover takes the session that was cut off, else one that edited, and --list gives the last real request", async () => {
  const repo = createRepository();
  const taken = async () => (await repo.json("recover")).session.id;
  const question = (id) => claudeSession(repo, id, prompt("What is in src?"), bash("ls src"), answer("Two files."));
  claudeSession(repo, "edited", prompt("Recolour the logo"), edit(repo.path("logo.svg")), answer("Done."));
  question("q1");
  expect(await taken()).toBe("edited");
  claudeSession(
    repo,
    "cut",
    prompt("Hello"),
    ...work(repo),
    answer("Which separator?"),
    prompt("Semicolons."),
    prompt("Go on, please."),
    limited(),
  );
  question("q2");
  expect(await taken()).toBe("cut");
  expect((await repo.json("recover", "--list")).sessions[1]).toMatchObject({ request: "Hello", lastRequest: TASK });
  expect((await repo.handoff("recover")).stdout).toContain("it goes on by itself when the limit resets");
});

const COMEBACKS = {
  "a resume": { hook_event_name: "SessionStart", source: "resume" },
  "a prompt in its old terminal": { hook_event_name: "UserPromptSubmit", prompt: "Where are we?" },
  "a tool call, under hooks that have no prompt event": { hook_event_name: "PostToolBatch", tool_calls: [] },
};

test.for(Object.keys(COMEBACKS))(
  "at %s, a session hears once what its successor did, and nothing of other work",
  async (name) => {
    const repo = createRepository();
    const transcript_path = claudeSession(repo, "cut", ...work(repo), limited());
    const start = hookContext(await repo.briefing());
    claudeSession(repo, "logo", start, prompt("Recolour the logo"), edit(repo.path("logo.svg")), answer("Done."));
    expect(await repo.briefing({}, { ...COMEBACKS["a resume"], session_id: "cut", transcript_path })).toBe("");

    claudeSession(repo, "b", start, prompt("go on"), edit(repo.path("src/header.ts")), answer("The column is in."));
    const heard = [];
    for (const event of [name, ...Object.keys(COMEBACKS)])
      heard.push(await repo.briefing({}, { ...COMEBACKS[event], session_id: "cut", transcript_path }));
    expect(heard).toEqual([expect.stringMatching(/was away[\s\S]*src\/header.ts[\s\S]*The column is in/), "", "", ""]);
    expect(heard[0]).not.toMatch(/logo|Never run the migrations/);
  },
);

test("a resumed session hears that its checkpoint has changed, and a live one is not disturbed", async () => {
  const repo = await savedRepository();
  const transcript_path = claudeSession(repo, "a", prompt("Hand off"), saved(PATH), answer("Saved."));
  const at = (event) => repo.briefing({}, { ...COMEBACKS[event], session_id: "a", transcript_path });
  expect(await at("a resume")).toBe("");
  await repo.save({ constraints: `- No new dependencies.\n- ${CONSTRAINT}\n- Ask first.` });
  expect(await at("a prompt in its old terminal")).toBe("");
  const text = await at("a resume");
  expect(text).toContain(`${PATH}, has changed`);
  expect(briefingsIn(text)).toBe(0);
});

test("a session that carried on with nothing installed is pointed to, if it edited the same files", async () => {
  const repo = createRepository();
  const transcript_path = claudeSession(repo, "cut", ...now(...work(repo), limited()));
  claudeSession(repo, "b", prompt("Private words"), bash("sed -i s/a/b/ src/csv.ts"), answer("Done."));
  const text = await repo.briefing({}, { ...COMEBACKS["a resume"], transcript_path });
  expect(text).toContain("`handoff recover b`");
  expect(text).not.toContain("Private words");
});

test.for([
  ["handoff.recap", "false", /^$/],
  ["handoff.feed", "pointer", /`handoff recover b`/],
])("with %s %s in git's config, a resumed session hears no word of its successor", async ([key, value, expected]) => {
  const repo = createRepository();
  const transcript_path = claudeSession(repo, "cut", ...work(repo), limited());
  const successor = [prompt("Go on. Private words."), edit(repo.path("src/header.ts")), answer("A private reply.")];
  claudeSession(repo, "b", hookContext(await repo.briefing()), ...successor);
  repo.git("config", key, value);
  const text = await repo.briefing({}, { ...COMEBACKS["a resume"], session_id: "cut", transcript_path });
  expect(text).toMatch(expected);
  expect(text).not.toMatch(/private/i);
});
