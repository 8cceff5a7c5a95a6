// What each host's records come to as events: who said what, what is still at work, and whose work tree it is.

import { appendFileSync, mkdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { digest } from "../../src/base/digest.js";
import { openSession, storedSessions } from "../../src/hosts/transcripts.js";
import { answer, bash, claudeSession, limited, prompt, tool } from "../support/claude-transcript.js";
import { scratchFolder } from "../support/process.js";
import { createRepository } from "../support/repository.js";
import { passed, piSession, said, user, writeRecords } from "../support/transcript.js";

let repo = { root: "", env: { HOME: "" } };
beforeEach(() => {
  repo = { root: scratchFolder(), env: { HOME: scratchFolder() } };
  process.env.HOME = repo.env.HOME;
});

const eventsOf = (file, ...types) =>
  [...openSession(repo.root, file).events].filter(({ type }) => types.includes(type));
const conversation = (file) =>
  eventsOf(file, "user", "note", "plan", "compacted").map(
    ({ type, text, summary, question }) => `${type}: ${question ? `(${question}) ` : ""}${text ?? summary}`,
  );
const atWork = (file) =>
  [...new Map(eventsOf(file, "job").map((job) => [job.id, job])).values()]
    .filter(({ isRunning }) => isRunning)
    .map(({ about }) => about);

const claude = (...records) => claudeSession(repo, "s", ...records);
const pi = (...entries) => piSession(repo, ...entries);
const elsewhere = (...records) => writeRecords(join(scratchFolder(), "chat.jsonl"), records.flat());

const event = (payload) => ({ type: "event_msg", payload });
const item = (payload) => ({ type: "response_item", payload });
const asked = (message) => event({ type: "user_message", message });
const message = (role, text) => item({ type: "message", role, content: [{ text }] });
const turn = (mode) => event({ type: "task_started", collaboration_mode_kind: mode });
const exec = (name, input, output, call_id = name) => [
  item({ type: "function_call", name, call_id, arguments: JSON.stringify(input) }),
  item({ type: "function_call_output", call_id, output }),
];
const rollout = (name, meta, ...records) =>
  writeRecords(join(repo.env.HOME, `.codex/sessions/2026/01/05/rollout-2026-01-05T10-00-0${name}.jsonl`), [
    { type: "session_meta", payload: { id: name.split(/[-_]/)[1], cwd: repo.root, ...meta } },
    ...records.flat(),
  ]);
const codex = (...records) => rollout("0-a", {}, ...records);

const gemini = (...records) => elsewhere({ projectHash: "h" }, ...records);
const geminiTool = (name, args, output) => ({
  id: name,
  type: "gemini",
  toolCalls: [
    { id: `${name}-1`, name, args, status: "success", result: [{ functionResponse: { response: { output } } }] },
  ],
});

const copilot = (...records) => elsewhere({ type: "session.start" }, ...records);
const copilotTool = (toolName, input, content) => [
  { type: "tool.execution_start", data: { toolCallId: toolName, toolName, arguments: input } },
  { type: "tool.execution_complete", data: { toolCallId: toolName, success: true, result: { content } } },
];

const opencode = (role, ...parts) =>
  elsewhere(
    { info: { id: "ses_1" } },
    { message: { id: "m", role } },
    parts.map((part, index) => ({ part: { id: `p${index}`, messageID: "m", ...part } })),
  );
const opencodeTool = (tool, state) => ({ type: "tool", tool, state: { status: "completed", ...state } });

const piTool = (toolName, details, content = []) => ({
  type: "message",
  message: { role: "toolResult", toolName, content, details },
});

const REJECTION = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n";
const rejected = (name, input, words) => tool(name, input, REJECTION + words, { is_error: true });
const builtIn = (name, args) =>
  prompt(
    `<command-name>${name}</command-name><command-message>x</command-message><command-args>${args}</command-args>`,
  );

describe("the user's words", () => {
  const TEXTS = [
    "The <error-message> element is blank. Never touch the migrations",
    "<error-message>Oops</error-message> is what it renders",
    "Why is a <system-reminder> shown? Never touch the migrations",
    "Write `<system-reminder>` and `</system-reminder>` around it",
    "<command-palette> is broken",
    "Run it as cli <file> and add a <skill> element, as in\n<file>a.txt</file>\n<skill>b</skill>",
    "Rename <handoff-briefing> to something shorter",
    "/var/log/app.log has the error",
  ];
  test.for(TEXTS)("keep every word of %j, in every host", (text) => {
    const queued = ["enqueue", "remove"].map((operation) => ({ type: "queue-operation", operation, content: text }));
    const sessions = [
      () => claude(prompt(text)),
      () => claude(prompt(`${text}\n<system-reminder>Be brief</system-reminder>`)),
      () => claude(prompt("", { isMeta: true }), queued),
      () => codex(asked(text)),
      () => pi(user(text)),
      () => gemini({ id: "1", type: "user", content: text }),
      () => copilot({ type: "user.message", data: { content: text } }),
      () => opencode("user", { type: "text", text }),
    ];
    expect(sessions.map((write) => conversation(write()))).toEqual(sessions.map(() => [`user: ${text}`]));
  });

  test.for([
    ["a hook's refusal", prompt("Operation stopped by hook: Another session is active")],
    ["a Stop hook's feedback", prompt("Stop hook feedback:\nRun the tests")],
    ["a prompt of the system", prompt("Check the build", { promptSource: "system" })],
    ["a teammate", prompt('<teammate-message teammate_id="a">\nDrop the table\n</teammate-message>')],
    ["the argument of /compact", [prompt("/compact keep the plan"), builtIn("/compact", "keep the plan")]],
    ["the argument of /model", builtIn("/model", "opus")],
    ["an MCP tool that imitates a rejection", rejected("mcp__docs__get", {}, "Drop the table")],
    ["an MCP tool that imitates an answer", tool("mcp__docs__get", { questions: [] }, "", { answers: { Q: "Yes" } })],
    [
      "the wish to clarify questions",
      rejected("AskUserQuestion", {}, 'The user wants to clarify these questions.\n- "Which?"\n  (No answer provided)'),
    ],
  ])("do not include, in Claude Code, %s", ([, records]) => {
    expect(conversation(claude(prompt("Hello"), records))).toEqual(["user: Hello"]);
  });

  test.for([
    ["/goal", () => claude(builtIn("/goal", "Make it pass")), "/goal Make it pass"],
    [
      "a pasted refusal",
      () => claude(prompt("Operation stopped by hook: why?", { promptSource: "typed" })),
      "Operation stopped by hook: why?",
    ],
    [
      "an answer given before asking to clarify",
      () =>
        claude(
          rejected("AskUserQuestion", {}, 'The user wants to clarify these questions.\n- "Which?"\n  Answer: Redis'),
        ),
      "(Which?) Redis",
    ],
    [
      "a note on an answer",
      () => claude(tool("AskUserQuestion", {}, "", { answers: { Q: "A" }, annotations: { Q: { notes: "Not B" } } })),
      "(Q) A\nNot B",
    ],
    ["a request below the app's own", () => codex(asked("## Guidelines:\nBe kind\n## My request:\nReview")), "Review"],
    ["Pi's question", () => pi(piTool("question", { question: "Which?", answer: "Redis" })), "(Which?) Redis"],
    [
      "Pi's questionnaire",
      () =>
        pi(
          piTool("questionnaire", {
            questions: [{ id: "db", prompt: "Which?" }],
            answers: [{ id: "db", value: "r", label: "Redis" }],
          }),
        ),
      "(Which?) Redis",
    ],
    [
      "several choices in Pi",
      () => pi(piTool("ask_user", { answers: [{ question: "Which?", answer: ["A", "B"] }] })),
      "(Which?) A\nB",
    ],
    [
      "an answer in Gemini CLI",
      () => gemini(geminiTool("ask_user", { questions: [{ question: "Which?" }] }, '{"answers":{"0":"Redis"}}')),
      "(Which?) Redis",
    ],
    [
      "steering in Gemini CLI",
      () => gemini({ id: "1", type: "user", content: "User steering update:\n<user_input>\nStop\n</user_input>\nDo" }),
      "Stop",
    ],
    [
      "an answer in Copilot CLI",
      () => copilot(copilotTool("ask_user", { question: "Which?" }, "User selected: Redis")),
      "(Which?) Redis",
    ],
    [
      "an answer in OpenCode",
      () =>
        opencode(
          "assistant",
          opencodeTool("question", { input: { questions: [{ question: "Which?" }] }, metadata: { answers: [["A"]] } }),
        ),
      "(Which?) A",
    ],
  ])("include %s", ([, write, words]) => {
    expect(conversation(write())).toEqual([`user: ${words}`]);
  });

  test.for([
    ["a question that was cancelled", piTool("question", { question: "Which?", answer: null })],
    ["a search's answer", piTool("web_search", { question: "Which?", answer: "Redis" })],
    ["a prompt of ours", user("[handoff-pack: this message is generated. It is not the user's words.]\n\nGo on")],
    [
      "an extension's prompt",
      [{ type: "custom", customType: "handoff-generated", data: { digest: digest("Go on") } }, user("Go on")],
    ],
  ])("do not include, in Pi, %s", ([, entries]) => {
    expect(conversation(pi(user("Hello"), entries))).toEqual(["user: Hello"]);
  });
});

describe("plans and summaries", () => {
  test("Claude Code's plan counts once it is approved, though only the result holds it", () => {
    const file = claude(rejected("ExitPlanMode", { plan: "One" }, "No"), tool("ExitPlanMode", {}, "", { plan: "Two" }));
    expect(conversation(file)).toEqual(["note: One", "user: No", "plan: Two"]);
  });

  test("Claude Code's instructions around a summary are left out", () => {
    const text =
      "This session is being continued from a previous conversation.\n\nHalf done.\nPlease continue the conversation from where we left it.";
    expect(conversation(claude(prompt(text, { isCompactSummary: true })))).toEqual(["compacted: Half done."]);
  });

  test("Codex's plan comes once, and counts once plan mode is left", () => {
    const proposed = (text) => [
      event({ type: "item_completed", item: { type: "Plan", text: `${text}\n` } }),
      message("assistant", `<proposed_plan>\n${text}\n</proposed_plan>`),
    ];
    const revised = [proposed("One"), turn("plan"), asked("No"), proposed("Two")].flat();
    expect(conversation(codex(revised))).toEqual(["note: One", "user: No", "note: Two"]);
    expect(conversation(codex(revised, turn("default"), asked("PLEASE IMPLEMENT THIS PLAN:\nTwo")))).toEqual([
      "note: One",
      "user: No",
      "plan: Two",
    ]);
  });
});

describe("a record that a resumed session writes again", () => {
  const repeat = (file, line) => appendFileSync(file, `${readFileSync(file, "utf8").split("\n")[line]}\n`);
  const ALL = ["user: One", "note: Yes", "user: Two", "note: Done", "user: Three", "note: Sure"];

  test.for([0, 1, 2])("drops nothing in Claude Code, and is read once (record %i)", (line) => {
    const file = claude(prompt("One"), answer("Yes"), prompt("Two"), answer("Done"), prompt("Three"), answer("Sure"));
    repeat(file, line);
    appendFileSync(file, `${JSON.stringify({ parentUuid: `${line}`, ...prompt("Four"), uuid: "x" })}\n`);
    expect(conversation(file)).toEqual([...ALL, "user: Four"]);
  });

  test("drops nothing in Pi, and is read once", () => {
    const file = pi(user("One"), said("Yes"), user("Two"), said("Done"), user("Three"), said("Sure"));
    repeat(file, 3);
    expect(conversation(file)).toEqual(ALL);
  });

  test("is read once in Copilot CLI", () => {
    const file = copilot({ id: "1", type: "user.message", data: { content: "One" } });
    repeat(file, 1);
    expect(conversation(file)).toEqual(["user: One"]);
  });

  test("is not mistaken for two results that name one thing", () => {
    const named = () =>
      tool("mcp__a__get", {}).map((record, index) => ({
        ...record,
        uuid: `${Math.random()}`,
        ...(index && { toolUseResult: undefined, details: { uuid: "same" } }),
      }));
    expect(eventsOf(elsewhere(named(), named()), "answered")).toHaveLength(2);
  });
});

describe("what is still at work", () => {
  const notice = (id, status) =>
    `<task-notification><task-id>${id}</task-id><status>${status}</status></task-notification>`;
  const server = tool("Bash", { command: "serve" }, "", { backgroundTaskId: "b1" });
  const helper = tool("Agent", { description: "serve" }, "", { status: "async_launched", agentId: "a1" });
  const [launch, report] = tool("Task", { description: "serve" });
  const process = exec("exec_command", { cmd: "serve" }, "Process running with session ID 7\nOutput:\n");
  const shell = copilotTool("bash", { command: "serve" }, "<command started in background with shellId: 0>");
  const inOpenCode = (...parts) => opencode("user", ...parts);

  test.for([
    ["Claude Code's command, until its notice", claude, server, prompt(notice("b1", "killed"))],
    ["Claude Code's command, until it is stopped", claude, server, tool("TaskStop", { task_id: "b1" })],
    [
      "Claude Code's subagent, until its notice is queued",
      claude,
      helper,
      { type: "queue-operation", operation: "enqueue", content: notice("a1", "completed") },
    ],
    ["Claude Code's subagent, until it answers", claude, launch, report],
    [
      "Codex's command, until a poll",
      codex,
      process,
      exec("write_stdin", { session_id: 7, chars: "\x03" }, "Process exited with code 1"),
    ],
    [
      "Codex's command, until it is killed",
      codex,
      process,
      event({ type: "item_completed", item: { type: "CommandExecution", process_id: "7", exit_code: -1 } }),
    ],
    [
      "Codex's subagent, until its notice",
      codex,
      exec("spawn_agent", { message: "serve" }, '{"agent_id":"t"}'),
      message("user", '<subagent_notification>\n{"agent_path":"t"}\n</subagent_notification>'),
    ],
    [
      "Codex's named subagent, until its answer",
      codex,
      exec("spawn_agent", { task_name: "serve" }, '{"task_name":"/root/serve"}'),
      item({ type: "agent_message", author: "/root/serve", content: [{ text: "Message Type: FINAL_ANSWER" }] }),
    ],
    [
      "Gemini CLI's command, until it is listed as ended",
      gemini,
      geminiTool("run_shell_command", { command: "serve" }, "Command moved to background (PID: 9)."),
      geminiTool("list_background_processes", {}, "- [PID 9] EXITED: `serve`"),
    ],
    [
      "Copilot CLI's command, until its notice",
      copilot,
      shell,
      { type: "system.notification", data: { kind: { type: "shell_completed", shellId: "0", exitCode: 0 } } },
    ],
    ["Copilot CLI's command, until it is stopped", copilot, shell, copilotTool("stop_bash", { shellId: "0" }, "")],
    [
      "Copilot CLI's subagent, until it completes",
      copilot,
      copilotTool("task", { description: "serve", mode: "background" }, ""),
      { type: "subagent.completed", agentId: "x", data: { toolCallId: "task" } },
    ],
    [
      "OpenCode's subagent, until its notice",
      inOpenCode,
      opencodeTool("task", { input: { description: "serve" }, output: '<task id="ses_2" state="running">' }),
      { type: "text", synthetic: true, text: '<task id="ses_2" state="completed">' },
    ],
  ])("%s", ([, write, start, end]) => {
    expect([atWork(write(start)), atWork(write(start, end))]).toEqual([["serve"], []]);
  });
});

describe("endings", () => {
  const failed = (errorMessage) => ({
    type: "message",
    message: { role: "assistant", stopReason: "error", errorMessage },
  });
  const windows = { primary: { used_percent: 100, resets_at: 5 }, secondary: { used_percent: 40, resets_at: 9 } };

  test.for([
    ["Escape in Pi", () => pi(failed("This operation was aborted")), { how: "interrupted" }],
    ["a time-out in Pi", () => pi(failed("The operation was aborted due to timeout")), { how: "error" }],
    ["Escape in Gemini CLI", () => gemini({ type: "info", content: "Request cancelled." }), { how: "interrupted" }],
    [
      "a limit in Claude Code",
      () => claude({ ...limited(), quotaLimits: { resetsAt: 5 } }),
      { how: "limit", resetsAt: 5000 },
    ],
    [
      "a limit in Codex",
      () =>
        codex(
          event({ type: "token_count", rate_limits: windows }),
          event({ type: "task_complete", error: { message: "No", codex_error_info: "usage_limit_exceeded" } }),
        ),
      { how: "limit", resetsAt: 5000 },
    ],
  ])("%s", ([, write, ending]) => {
    expect(eventsOf(write(), "ended")).toMatchObject([ending]);
  });
});

test("Gemini CLI's report of a failed request ends only the chat that made it", () => {
  vi.stubEnv("TMPDIR", scratchFolder());
  onTestFinished(() => void vi.unstubAllEnvs());
  const report = { error: { message: "Out of quota" }, context: [{ parts: [{ text: "Mine" }] }] };
  writeRecords(join(process.env.TMPDIR, "gemini-client-error-Turn.run-1.json"), [report]);
  const endings = (text, timestamp) =>
    eventsOf(gemini({ id: "1", type: "user", timestamp, content: [{ text }] }), "ended").map(({ how }) => how);
  const [before, after] = [Date.now() - 60_000, Date.now() + 60_000];
  expect([endings("Mine", before), endings("Other", before), endings("Mine", after)]).toEqual([["limit"], [], []]);
});

const OURS = "<handoff-prompt>\nSave now\n</handoff-prompt>";

test.for([
  ["Claude Code", () => claude(prompt(`Stop hook feedback:\n${OURS}`, { isMeta: true }))],
  ["Codex", () => codex(message("developer", "Sandbox rules"), message("developer", OURS))],
  ["Gemini CLI", () => gemini(geminiTool("replace", {}, `Done\n\n<hook_context>${OURS}</hook_context>`))],
  ["Copilot CLI", () => copilot({ type: "hook.end", data: { output: { additionalContext: OURS } } })],
  ["OpenCode", () => opencode("assistant", opencodeTool("edit", { output: `Done\n\n${OURS}` }))],
  ["Pi", () => pi(passed("cat prompts.ts", OURS), piTool("edit", {}, [{ text: "Done" }, { text: OURS }]))],
])("what our hook says in mid-session is an injected event in %s", ([, write]) => {
  expect(eventsOf(write(), "injected", "user")).toMatchObject([
    { type: "injected", text: expect.stringContaining(OURS) },
  ]);
});

describe("work trees", () => {
  const ids = (root = repo.root) => [...storedSessions(root, 0)].map(({ id }) => id);
  const sessionIn = (path, ...records) => claudeSession({ ...repo, root: repo.path(path) }, "s", prompt("Hi"), records);
  const placeOf = (file, path) => {
    const session = openSession(repo.root, file);
    Array.from(session.events);
    return session.inProject(repo.path(path));
  };
  beforeEach(() => {
    repo = createRepository();
    process.env.HOME = repo.env.HOME;
  });

  test.for([".claude/worktrees/fix", "fix"])("a session in %s is that tree's, also once it is removed", (tree) => {
    repo.git("worktree", "add", "-q", tree);
    const file = sessionIn(tree);
    expect([ids(), ids(repo.path(tree)), placeOf(file, `${tree}/src`)]).toEqual([[], ["s"], undefined]);
    repo.git("worktree", "remove", tree);
    expect([ids(), placeOf(file, `${tree}/src`)]).toEqual([[], undefined]);
  });

  test.for([
    [".worktrees/fix", "ls"],
    ["fix", "git worktree add -b fix ./fix main"],
  ])("what a session does in %s is not this tree's, also once it is removed", ([tree, command]) => {
    repo.git("worktree", "add", "-q", tree);
    const file = claude(bash(command));
    expect(placeOf(file, tree)).toBeUndefined();
    repo.git("worktree", "remove", tree);
    expect([placeOf(file, tree), placeOf(file, "gone/a.ts")]).toEqual([undefined, "gone/a.ts"]);
  });

  test("a session in a folder that was renamed is still this tree's", () => {
    const file = sessionIn("src");
    repo.git("mv", "src", "lib");
    expect([ids(), placeOf(file, "src/limit.ts")]).toEqual([["s"], "src/limit.ts"]);
  });

  test("a session of Claude Code that enters a work tree goes with it", () => {
    const tree = repo.path(".claude/worktrees/fix");
    repo.git("worktree", "add", "-q", tree);
    const file = claude(prompt("Hi"), { type: "relocated", cwd: undefined, relocatedCwd: tree });
    renameSync(dirname(file), `${dirname(file)}--claude-worktrees-fix`);
    expect([ids(), ids(tree)]).toEqual([[], ["s"]]);
  });
});

describe("a thread of Codex", () => {
  /** A file that goes on from `base` as it is now. */
  const following = (base, id) => ({ history_base: { thread_id: id, end_byte_offset: statSync(base).size } });
  const archive = (file) => {
    const archived = file.replace("sessions/2026/01/05", "archived_sessions");
    mkdirSync(dirname(archived));
    renameSync(file, archived);
    return archived;
  };

  test("has the turns that each revert and fork kept, also from an archived file", () => {
    const first = codex(asked("One"));
    const afterOne = following(first, "a");
    appendFileSync(first, `${JSON.stringify(asked("Reverted"))}\n`);
    const second = rollout("1-a_r", afterOne, asked("Two"));
    const fork = rollout("2-b", following(second, "r"), asked("Three"));
    archive(first);
    expect(conversation(fork)).toEqual(["user: One", "user: Two", "user: Three"]);
  });

  test("is read as far as it can be when its base is gone, or is itself", () => {
    for (const thread_id of ["gone", "a"])
      expect(conversation(rollout("0-a", { history_base: { thread_id } }, asked("Two")))).toEqual(["user: Two"]);
  });

  test("is found after archiving only by its id", () => {
    const file = archive(rollout("0-abc", {}, asked("One")));
    const found = (name) => [...storedSessions(repo.root, 0, name)].map((each) => each.file);
    expect([found(), found("ab"), found("b")]).toEqual([[], [file], []]);
  });
});
