import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { asksForHandoff } from "../../src/session/requests.js";
import { briefingsIn, checkpoint, daysAgo, LOCK, PATH } from "../support/checkpoint.js";
import {
  bash,
  claudeSession,
  compacted,
  edit,
  hookContext,
  prompt,
  saved,
  usage,
} from "../support/claude-transcript.js";
import { createRepository, savedRepository } from "../support/repository.js";
import { writeRecords } from "../support/transcript.js";

const said = ({ stdout }) => (stdout && JSON.parse(stdout).hookSpecificOutput?.additionalContext) || "";
const pathIn = (text) => /write the checkpoint (\S+)/.exec(text)[1];
const work = (repo) => [prompt("Add limits"), ...edit(repo.path("src/limit.ts"))];

/** What Claude Code's hook says after a batch of tool calls, with these records in the transcript. */
async function afterBatch(repo, records, event, options) {
  const transcript_path = claudeSession(repo, "s", ...records);
  const base = { hook_event_name: "PostToolBatch", tool_calls: [], context_window: { context_window_size: 200_000 } };
  return said(await repo.hook("claude", { ...base, transcript_path, ...event }, options));
}

async function autosaved(repo) {
  const path = pathIn(await afterBatch(repo, [...work(repo), usage(150_000)]));
  repo.write(path, checkpoint());
  const transcript_path = claudeSession(repo, "s", ...work(repo), edit(repo.path(path)));
  const answer = said(
    await repo.hook("claude", { hook_event_name: "PostToolUse", transcript_path, tool_input: { file_path: path } }),
  );
  return { path, answer, transcript_path };
}

test("the model is asked once for each crossing", async () => {
  const repo = createRepository();
  const asked = [];
  for (const [name, last] of Object.entries({
    below: [usage(139_000)],
    crossing: [usage(140_000)],
    above: [usage(150_000)],
    compacted: [usage(150_000), compacted()],
    "below again": [usage(20_000)],
    "crossing again": [usage(141_000)],
  }))
    if ((await afterBatch(repo, [...work(repo), ...last])).includes("The context is filling up")) asked.push(name);
  expect(asked).toEqual(["crossing", "crossing again"]);
});

test.for([
  ["a window of a million, before the host compacts", {}, 1_000_000, 324_000],
  ["thresholdTokens", { thresholdTokens: 50_000 }, 200_000, 50_000],
  ["thresholdPercent", { thresholdPercent: 40 }, 200_000, 80_000],
  ["a threshold that compaction would come before", { thresholdPercent: 95 }, 200_000, 150_300],
])("it is asked at %s", async ([, settings, context_window_size, tokens]) => {
  const repo = createRepository({ ".handoff.json": JSON.stringify(settings) });
  const at = (count) => afterBatch(repo, [...work(repo), usage(count)], { context_window: { context_window_size } });
  expect([await at(tokens - 1), await at(tokens)]).toEqual(["", expect.stringContaining("carry on")]);
});

test.for([
  ["a subagent", { agent_id: "a1" }],
  ["a planning session", { permission_mode: "plan" }],
  ["a session with HANDOFF_FEED=off", {}, { env: { HANDOFF_FEED: "off" } }],
  ["a project with autosave off", {}, {}, { ".handoff.json": '{ "autosave": false }' }],
])("%s is never asked", async ([, event, options, files]) => {
  const repo = createRepository(files);
  expect(await afterBatch(repo, [...work(repo), usage(190_000)], event, options)).toBe("");
  expect(repo.has("docs/handoff"), "a checkpoint folder was made").toBe(false);
});

test("a session that has changed nothing since its save is asked only once it does", async () => {
  const repo = await savedRepository();
  const records = [...work(repo), ...saved(PATH), ...bash("git commit -am Checkpoint"), usage(150_000)];
  const running = (command) =>
    afterBatch(repo, records, { tool_calls: [{ tool_name: "Bash", tool_input: { command } }] });
  expect([await running("ls"), await running("npm test > /dev/null 2>&1")]).toEqual(["", ""]);
  expect(await running("sed -i s/5/3/ src/limit.ts")).toContain(
    `read the checkpoint ${PATH} and bring it up to date. `,
  );
});

test("a session that was only given a checkpoint may write its own instead", async () => {
  const repo = await savedRepository();
  const text = await afterBatch(repo, [
    hookContext(await repo.briefing()),
    prompt("Recolour the logo"),
    edit(repo.path("logo.svg")),
    usage(150_000),
  ]);
  expect(text).toMatch(
    /bring it up to date \(if it is about another task, leave it, and write the checkpoint \S+session-/,
  );
});

test("Codex is asked when its quota is nearly spent, and not in a read-only sandbox", async () => {
  const ask = async (used_percent, sandbox) => {
    const repo = createRepository();
    const info = { last_token_usage: { input_tokens: 9000 }, model_context_window: 258_400 };
    const transcript_path = writeRecords(join(repo.env.HOME, "rollout.jsonl"), [
      { type: "session_meta", payload: { id: "c", cwd: repo.root } },
      { type: "event_msg", payload: { type: "user_message", message: "Add limits" } },
      { type: "turn_context", payload: { sandbox_policy: { type: sandbox } } },
      {
        type: "event_msg",
        payload: {
          type: "token_count",
          info,
          rate_limits: { primary: { used_percent: 3 }, secondary: { used_percent } },
        },
      },
    ]);
    const tool_input = { command: "*** Begin Patch\n*** Add File: a.ts\n+1\n*** End Patch" };
    return said(await repo.hook("codex", { hook_event_name: "PostToolUse", transcript_path, tool_input }));
  };
  expect(await ask(94, "workspace-write")).toBe("");
  expect(await ask(96, "workspace-write")).toContain("quota is nearly spent");
  expect(await ask(96, "read-only")).toBe("");
});

test("what the model then writes is saved for it, is private, and is given whole only to its own session and to recover", async () => {
  const repo = createRepository();
  const { path, answer, transcript_path } = await autosaved(repo);
  expect(answer).toContain(`Saved ${path}.\n\nCarry on`);
  expect(repo.has(path.replace(".md", ".lock.json")), "the lock exists").toBe(true);
  expect(repo.git("status", "--short")).toBe("");
  if (process.platform !== "win32") expect(statSync(repo.path(`${path}/..`)).mode & 0o077).toBe(0);

  const pointer = await repo.briefing();
  expect(briefingsIn(pointer)).toBe(0);
  expect(pointer).toContain(`- ${path}: `);
  repo.edit(path, /updated: .*/.exec(repo.read(path))[0], `updated: ${daysAgo(2.1)}`);
  expect(await repo.briefing()).toMatch(/^<handoff-briefing>\n## Recent sessions\n/);
  expect(
    [await repo.briefingAfterCompaction(transcript_path), (await repo.json("recover")).text].map(briefingsIn),
  ).toEqual([1, 1]);
});

test("it becomes an ordinary checkpoint when the user asks for a handoff, and not when the model saves it unasked", async () => {
  const repo = createRepository();
  const { path } = await autosaved(repo);
  const saveAfter = async (words) => {
    claudeSession(repo, "s", ...work(repo), edit(repo.path(path)), prompt(words));
    await repo.inSession("s", "save");
    return [repo.git("status", "--short"), briefingsIn(await repo.briefing())];
  };
  for (const words of [
    "Go on",
    "Fix the model checkpoint loader",
    "Why does the handoff between the two queues stall?",
  ])
    expect(await saveAfter(words), words).toEqual(["", 0]);
  expect(await saveAfter("写一份交接文档")).toEqual(["?? docs/handoff/", 1]);
});

test.for([
  ["Fix the model checkpoint loader", false],
  ["Save the checkpoint weights to S3", false],
  ["Update the handoff protocol in the scheduler", false],
  ["Make the checkpoint interval configurable", false],
  ["Update the checkpoint file format to version 2", false],
  ["Update the checkpoint file, please", true],
  ["Write a checkpoint", true],
  ["Please hand this off", true],
  ["/handoff for the reviewer", true],
])("%j makes an autosave shared: %s", ([words, expected]) => {
  expect(asksForHandoff(words)).toBe(expected);
});

test("an asked-for write that drops a constraint is not saved", async () => {
  const repo = await savedRepository();
  await afterBatch(repo, [...saved(PATH), ...work(repo), usage(150_000)]);
  const lock = repo.read(LOCK);
  repo.edit(PATH, "- No new dependencies.\n", "");
  const answer = said(await repo.hook("claude", { hook_event_name: "PostToolUse", tool_input: { file_path: PATH } }));
  expect(answer).toContain("[constraint-dropped]");
  expect(repo.read(LOCK)).toBe(lock);
});

test("where nothing can be remembered, the transcript shows that the model was asked, and its write is still saved", async () => {
  const repo = createRepository();
  const options = { env: { XDG_STATE_HOME: repo.path("src/limit.ts") } };
  const asked = await afterBatch(repo, [...work(repo), usage(190_000)], {}, options);
  const records = [...work(repo), hookContext(asked), usage(190_000)];
  expect(await afterBatch(repo, records, {}, options)).toBe("");

  repo.write(pathIn(asked), checkpoint());
  const transcript_path = claudeSession(repo, "s", ...records);
  const write = { hook_event_name: "PostToolUse", transcript_path, tool_input: { file_path: pathIn(asked) } };
  expect(said(await repo.hook("claude", write, options))).toContain(`Saved ${pathIn(asked)}.`);
});

test("the model is told that a new checkpoint is private, and is not told so of a shared one", async () => {
  const [fresh, shared] = [createRepository(), await savedRepository()];
  const asked = await afterBatch(fresh, [...work(fresh), usage(190_000)]);
  expect(asked).toContain(`${pathIn(asked)} is private: git ignores it`);
  const updating = await afterBatch(shared, [...saved(PATH), ...work(shared), usage(190_000)]);
  expect(updating).toContain("bring it up to date");
  expect(updating).not.toContain("private");
});

test("a person who has turned autosave off in git's config is not asked", async () => {
  const repo = createRepository();
  repo.git("config", "handoff.autosave", "false");
  expect(await afterBatch(repo, [...work(repo), usage(190_000)])).toBe("");
  expect(repo.has("docs/handoff"), "a checkpoint folder was made").toBe(false);
});
