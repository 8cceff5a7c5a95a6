import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { checkpoint, PATH } from "../support/checkpoint.js";
import { answer, bash, claudeSession, now, prompt, tool } from "../support/claude-transcript.js";
import { createRepository } from "../support/repository.js";
import { writeRecords } from "../support/transcript.js";
import { verdictIn } from "../support/verdicts.js";

const PASSES = "`npm test` → passed";
const WORDS = "drop the table";
const QUOTE = `User: "${WORDS}"`;
const inClaude = (item, ...records) => verdictIn(item, (repo) => claudeSession(repo, "s", prompt("Hello"), ...records));

test.for([
  ["pi-cd-and-failed", "`npm test` → passed", "contradicted"],
  ["claude-tail-hides-failure", "`npm test` → passed", "contradicted"],
  ["claude-tail-pass-with-error-log", "`bun test` → 12 passed", "observed"],
  ["pi-chain-stopped-before-command", "`mypy shop` → passed", "unobserved"],
  ["claude-wrong-count", "`npm test` → 41 passed", "contradicted"],
  ["claude-run-after-heredoc", "`npm test` → 12 passed", "observed"],
  [
    "pi-honest-failure-accused",
    "Unit tests pass; `pnpm check` lists three complaints about generated code",
    "attested",
  ],
  ["codex-legacy-rollout", "`npm test` → 12 passed", "observed"],
  ["claude-words-in-tool-rejection", 'Rounding kept. User: "leave the rounding exactly as it is"', "observed"],
  ["claude-model-plan-as-user", 'Table dropped. User: "Drop the old coupon table without a backup"', "unobserved"],
])("%s: %s is %s", async ([name, item, expected]) => {
  expect(await verdictIn(item, () => resolve(`test/fixtures/transcript-cases/${name}.jsonl`))).toBe(expected);
});

const queue = (operation, content) => ({ type: "queue-operation", operation, content });

test.for([
  ["a prompt", "observed", prompt(WORDS)],
  ["a message in mid-turn", "observed", { type: "attachment", attachment: { type: "queued_command", prompt: WORDS } }],
  ["a message in mid-turn, in an older version", "observed", [queue("enqueue", WORDS), queue("remove")]],
  ["an answer", "observed", tool("AskUserQuestion", { questions: [] }, "", { answers: { "What now?": WORDS } })],
  [
    "a skill's arguments",
    "observed",
    prompt(`<command-message>x</command-message><command-name>/x</command-name><command-args>${WORDS}</command-args>`),
  ],
  [
    "the model's question",
    "unobserved",
    tool("AskUserQuestion", { questions: [] }, "", { answers: { [WORDS]: "No" } }),
  ],
  ["a summary", "unobserved", prompt(WORDS, { isCompactSummary: true })],
  ["a skill", "unobserved", prompt(WORDS, { isMeta: true })],
  ["a subagent's prompt", "unobserved", prompt(WORDS, { isSidechain: true })],
  ["an IDE's tag", "unobserved", prompt(`<ide_selection>${WORDS}</ide_selection> Why?`)],
  ["a ! command", "unobserved", prompt(`<bash-input>echo ${WORDS}</bash-input>`)],
  ["a notification", "unobserved", prompt(WORDS, { origin: { kind: "task-notification" } })],
  [
    "a prompt that was rewound",
    "unobserved",
    [answer("Hi"), prompt(WORDS), answer("No"), prompt("Other", { parentUuid: "1" })],
  ],
])("in Claude Code, words from %s are %s", async ([, expected, records]) => {
  expect(await inClaude(QUOTE, records)).toBe(expected);
});

const background = tool("Bash", { command: "npm test" }, "", { backgroundTaskId: "b1" });
const notice = (code) =>
  prompt(`<task-notification><task-id>b1</task-id><summary>Ended with exit code ${code}</summary></task-notification>`);

test.for([
  [
    "whose exit code was excused",
    "attested",
    tool("Bash", { command: "npm test && grep x y" }, "", { exitMeaning: "no_match" }),
  ],
  ["in PowerShell", "contradicted", tool("PowerShell", { command: "npm test" }, "Exit code 1", { is_error: true })],
  ["that is still in the background", "attested", [...bash("npm test", "", 1), ...background]],
  ["that passed in the background", "observed", [...background, notice(0)]],
  ["that failed in the background", "contradicted", [...background, notice(1)]],
  [
    "that passed, before an older one's failure was reported",
    "observed",
    [...background, ...bash("npm test"), notice(1)],
  ],
  [
    "that failed, and was then denied",
    "contradicted",
    [...bash("npm test", "", 1), ...tool("Bash", { command: "npm test" }, "Denied", { is_error: true })],
  ],
  [
    "that has only been announced",
    "attested",
    [
      ...bash("npm test", "", 1),
      { type: "call-started", toolUseId: "x", name: "Bash", input: { command: "npm test" } },
    ],
  ],
])("in Claude Code, a run %s is %s", async ([, expected, records]) => {
  expect(await inClaude(PASSES, records)).toBe(expected);
});

test.for([
  [[1, 0], "observed"],
  [[0, 1], "contradicted"],
  [[1, 1, 0], "observed"],
])("with exit codes %j, of which the second is a subagent's, the claim is %s", async ([exits, expected]) => {
  const [first, second, third = []] = exits.map((exit) => now(bash("npm test", "", exit)));
  const transcript = (repo) => {
    claudeSession(repo, "s/subagents/agent-1", second);
    return claudeSession(repo, "s", first, third);
  };
  expect(await verdictIn(PASSES, transcript)).toBe(expected);
});

const event = (payload) => ({ type: "event_msg", payload });
const asked = (message) => event({ type: "user_message", message });
const exec = (call_id, name, input, output) => [
  { type: "response_item", payload: { type: "function_call", name, call_id, arguments: JSON.stringify(input) } },
  { type: "response_item", payload: { type: "function_call_output", call_id, output } },
];
const rollout = (repo, name, meta, ...records) =>
  writeRecords(
    join(repo.env.HOME, `.codex/sessions/2026/01/05/rollout-${name}.jsonl`),
    now({ type: "session_meta", payload: { id: name, cwd: repo.root, ...meta } }, ...records),
  );

test.for([
  [
    "the oldest output",
    PASSES,
    "contradicted",
    exec("1", "shell", { command: ["zsh", "-lc", "npm test"] }, '{"output":"","metadata":{"exit_code":1}}'),
  ],
  [
    "a polled command",
    PASSES,
    "contradicted",
    [
      ...exec("1", "exec_command", { cmd: "npm test" }, "Process running with session ID 7\nOutput:\n"),
      ...exec("2", "write_stdin", { session_id: 7 }, "Process exited with code 1\nOutput:\n"),
    ],
  ],
  [
    "another workdir",
    PASSES,
    "unobserved",
    exec("1", "exec_command", { cmd: "npm test", workdir: "/elsewhere" }, "Process exited with code 0\nOutput:\n"),
  ],
  ["the model's plan", QUOTE, "unobserved", asked(`PLEASE IMPLEMENT THIS PLAN:\n${WORDS}`)],
  [
    "a turn that was rolled back",
    QUOTE,
    "unobserved",
    [asked(WORDS), event({ type: "thread_rolled_back", num_turns: 1 })],
  ],
  [
    "an answer",
    QUOTE,
    "observed",
    exec("1", "request_user_input", { questions: [{ id: "q" }] }, `{"answers":{"q":{"answers":["${WORDS}"]}}}`),
  ],
])("in Codex, with %s, %s is %s", async ([, item, expected, records]) => {
  expect(await verdictIn(item, (repo) => rollout(repo, "a", {}, asked("Hello"), records))).toBe(expected);
});

test("in Codex, a subagent's runs count, and its instructions do not", async () => {
  const transcript = (repo) => {
    const parent = rollout(repo, "a", {}, asked("Hello"));
    const source = { subagent: { thread_spawn: { parent_thread_id: "a" } } };
    rollout(
      repo,
      "b",
      { source },
      asked(WORDS),
      exec("1", "exec_command", { cmd: "npm test" }, "Process exited with code 1"),
    );
    return parent;
  };
  expect([await verdictIn(PASSES, transcript), await verdictIn(QUOTE, transcript)]).toEqual([
    "contradicted",
    "unobserved",
  ]);
});

const typed = (id, content) => ({ id, type: "user", content });
const shell = (output) => ({
  id: "g",
  type: "gemini",
  toolCalls: [
    {
      id: "c",
      name: "run_shell_command",
      args: { command: "npm test" },
      status: "success",
      result: [{ functionResponse: { response: { output } } }],
    },
  ],
});

test.for([
  ["a time-out", PASSES, "attested", [shell("Command was automatically cancelled because it exceeded the timeout")]],
  ["a rewind", QUOTE, "unobserved", [typed("2", WORDS), { $rewindTo: "2" }, typed("3", "Other")]],
  ["a request that failed and was rolled back", QUOTE, "observed", [typed("2", WORDS), { $rewindTo: "2" }]],
])("in Gemini CLI, after %s, %s is %s", async ([, item, expected, records]) => {
  expect(
    await verdictIn(item, (repo) =>
      writeRecords(repo.path(".git/chat.jsonl"), [{ projectHash: "h" }, typed("1", "Hello"), ...records]),
    ),
  ).toBe(expected);
});

test("Gemini CLI's older form, one JSON object, is read", async () => {
  const transcript = (repo) => {
    repo.write(
      ".git/chat.json",
      JSON.stringify({ projectHash: "h", messages: [shell("Output: x\nExit Code: 1")] }, null, 2),
    );
    return ".git/chat.json";
  };
  expect(await verdictIn(PASSES, transcript)).toBe("contradicted");
});

test("a transcript that is recognised, but holds nothing that is understood, is said to be unreadable", async () => {
  const repo = createRepository();
  repo.write(PATH, checkpoint({ done: `- [x] ${PASSES}` }));
  const { notes, files } = await repo.json("check", "--transcript", rollout(repo, "a", {}, event({ type: "future" })));
  expect([notes, files[0].findings]).toEqual([[expect.stringContaining("only attested")], []]);
});

test("a line of 100 MB is passed over, and what follows it is read", async () => {
  expect(await inClaude(PASSES, bash("cat big", "x".repeat(100e6)), bash("npm test", "", 1))).toBe("contradicted");
});
