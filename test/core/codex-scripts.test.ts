// What Codex does outside its plain tool calls: scripts, goals, and commands that end before their output is recorded.

import { join } from "node:path";
import { expect, test } from "vitest";
import { callsInScript } from "../../src/hosts/codex/script.js";
import { openSession } from "../../src/hosts/transcripts.js";
import { scratchFolder } from "../support/process.js";
import { writeRecords } from "../support/transcript.js";

const event = (payload) => ({ type: "event_msg", payload });
const item = (payload) => ({ type: "response_item", payload });
const printed = (status, ...texts) =>
  [`Script ${status}\nWall time 1 seconds\nOutput:\n`, ...texts].map((text) => ({ text }));
const script = (input, output, ...during) => [
  item({ type: "custom_tool_call", name: "exec", call_id: "s", input }),
  ...during,
  item({ type: "custom_tool_call_output", call_id: "s", output }),
];
const tool = (name, input, output, ...during) => [
  item({ type: "function_call", name, call_id: name, arguments: JSON.stringify(input) }),
  ...during,
  item({ type: "function_call_output", call_id: name, output }),
];
const whole = (fields) => JSON.stringify({ chunk_id: "a", output: "", ...fields }, null, 2);
const TEST = 'const r = await tools.exec_command({ cmd: "npm test" });';

function eventsOf(records, wanted, history_mode = "legacy") {
  const meta = { type: "session_meta", payload: { cwd: "/project", history_mode } };
  const file = writeRecords(join(scratchFolder(), "rollout.jsonl"), [meta, ...records.flat()]);
  return [...openSession(scratchFolder(), file).events].filter(({ type }) => type === wanted);
}

test.each([
  ['tools.exec_command({"cmd":"echo \\"a\\"\\nls","workdir":"/w"})', [{ cmd: 'echo "a"\nls', workdir: "/w" }]],
  ["// it's a test\ntools.exec_command({ workdir: '/w', cmd: `make` })", [{ cmd: "make", workdir: "/w" }]],
  [
    'tools.exec_command({ workdir: "/a", cmd: "ls" }); tools.exec_command({ cmd: "pwd" })',
    [{ cmd: "ls", workdir: "/a" }, { cmd: "pwd" }],
  ],
  ['const cmd = "make all"; tools.exec_command({ cmd })', [{ cmd: "make all" }]],
  [
    'for (const [n, cmd] of [["a", "go vet"]]) tools.exec_command({ cmd, workdir: "/w" })',
    [{ cmd: "go vet", workdir: "/w" }],
  ],
  ['tools.write_stdin({ session_id: 7, chars: "\\u0003" })', [{ session_id: "7", chars: "\x03" }]],
  ["tools.apply_patch(\"+tools.exec_command({ cmd: 'npm test' })\")", []],
])("the calls of the script %j are read", (text, calls) => {
  expect(callsInScript(text)).toEqual(calls);
});

test.each([
  ["the whole result", "text(r)", [whole({ exit_code: 1, output: "1 failed" })], 1],
  ["its exit code under a label", 'text(r.output); text("exit=" + r.exit_code)', ["1 failed", "exit=1"], 1],
  ["only the output", "text(r.output)", ["1 failed, exit=0"], undefined],
])("a command in a legacy script that prints %s is a run", (_, rest, texts, exit) => {
  expect(eventsOf(script(TEST + rest, printed("completed", ...texts)), "ran")).toMatchObject([
    { command: "npm test", folder: "/project", exit, output: expect.stringContaining("1 failed") },
  ]);
});

const [A, B] = ["npm test", "npm run lint"].map((cmd) => `tools.exec_command({ cmd: "${cmd}" })`);
const BOTH = `const a = await ${A}; const b = await ${B};`;
const LIST = 'const all = ["npm test", "npm run lint"];';
const UNKNOWN = [undefined, undefined];

test.each([
  [`${BOTH} text(a); text(b)`, [1, 0], [1, 0]],
  [`${BOTH} text(b); text(a)`, [0, 1], [1, 0]],
  [`${BOTH} text(b)`, [0], [undefined, 0]],
  [`${BOTH} text(b); text(b)`, [0, 0], [undefined, 0]],
  [`${BOTH} text(\`\${JSON.stringify(b)}\`); text(a) // text(b)`, [0, 1], [1, 0]],
  [`text(await ${A}); text(await ${B})`, [1, 0], [1, 0]],
  [`let r = await ${A}\ntext(r)\nr = await ${B}\ntext(r)`, [1, 0], [1, 0]],
  [`const [a, b] = await Promise.all([${A}, ${B}]); text(b); text(a)`, [0, 1], [1, 0]],
  [`const all = await Promise.all([${A}, ${B}]); for (const r of all) text(r)`, [1, 0], [1, 0]],
  [`${LIST} for (const cmd of all) text(await tools.exec_command({ cmd }))`, [1, 0], [1, 0]],
  [`${BOTH} if (a.exit_code) text(a); if (b.exit_code) text(b)`, [1], UNKNOWN],
  [`${BOTH} text(a.exit_code ? a : b); text(a.exit_code ? b : a)`, [0, 0], UNKNOWN],
  [`${BOTH} for (const r of [b, a]) text(r)`, [0, 1], UNKNOWN],
  [`const all = await Promise.all([${A}, ${B}]); all.reverse().forEach((r) => text(r))`, [0, 1], UNKNOWN],
  [`${LIST} await Promise.all(all.map(async (cmd) => text(await tools.exec_command({ cmd }))))`, [0, 1], UNKNOWN],
  [`const a = await ${A}; text(await tools.exec_command({ cmd: other }))`, [0], [undefined]],
  ['for (const cmd of ["npm test", "pytest"]) text(await tools.exec_command({ cmd }))', [1, 0], [undefined]],
])("the script %j prints the exit codes %j, and its commands get %j", (text, codes, exits) => {
  const output = printed("completed", ...codes.map((exit_code) => whole({ exit_code })));
  expect(eventsOf(script(text, output), "ran").map(({ exit }) => exit)).toEqual(exits);
});

test("a slow command is followed through its script's cell and a later script", () => {
  const records = [
    script(`${TEST} text(r)`, "Script running with cell ID 4\nWall time 10.0 seconds\nOutput:\n"),
    tool("wait", { cell_id: "4" }, printed("completed", whole({ session_id: 7 }))),
    script("text(await tools.write_stdin({ session_id: 7 }))", printed("completed", whole({ exit_code: 2 }))),
  ];
  expect(eventsOf(records, "ran")).toMatchObject([{ isUnfinished: true }, { command: "npm test", exit: 2 }]);
  expect(eventsOf(records, "job").at(-1)).toMatchObject({ isRunning: false });
});

test("a script can wait for the command that it has just started", () => {
  const text = `${TEST} text(r); text(await tools.write_stdin({ session_id: r.session_id }))`;
  const output = printed("completed", whole({ session_id: 7 }), whole({ exit_code: 2 }));
  expect(eventsOf(script(text, output), "ran").at(-1)).toMatchObject({ command: "npm test", exit: 2 });
});

test("a legacy script's patches and MCP calls are read from their events", () => {
  const records = script(
    "await tools.apply_patch(patch)",
    printed("completed"),
    event({ type: "patch_apply_end", call_id: "exec-1", status: "completed", changes: { "/project/a.ts": {} } }),
    event({ type: "patch_apply_end", call_id: "exec-2", status: "failed", changes: { "/project/b.ts": {} } }),
    event({
      type: "mcp_tool_call_end",
      call_id: "exec-3",
      invocation: { server: "git", tool: "merge" },
      result: { Ok: {} },
    }),
  );
  expect(eventsOf(records, "changed")).toMatchObject([{ path: "/project/a.ts" }]);
  expect(eventsOf(records, "called").at(-1)).toMatchObject({ tool: "mcp__git__merge" });
});

test("a paginated thread's command is read once, from its item", () => {
  const ran = event({
    type: "item_completed",
    item: { type: "CommandExecution", id: "exec-1", command: "npm test", exit_code: 1 },
  });
  expect(eventsOf(script(TEST, printed("completed"), ran), "ran", "paginated")).toMatchObject([{ exit: 1 }]);
});

test.each(["legacy", "paginated"])("a command that is refused in a %s script did not run", (mode) => {
  const records = script(TEST, printed("failed", "Script error:\napproval policy is Never; reject command"));
  expect(eventsOf(records, "answered", mode)).toMatchObject([{ isRefused: true }]);
  expect(eventsOf(records, "ran", mode)).toEqual([]);
});

test("a command whose end is recorded before its 'still running' output is no unfinished job", () => {
  const end = event({ type: "exec_command_end", process_id: "7", exit_code: 0, aggregated_output: "Committed" });
  const records = tool("exec_command", { cmd: "git commit" }, "Process running with session ID 7\nOutput:\n", end);
  expect(eventsOf(records, "job")).toEqual([]);
  expect(eventsOf(records, "ran")).toMatchObject([{ exit: 0, output: "Committed", isUnfinished: false }]);
});

test("a goal is the user's request, once, unless the model set it", () => {
  const goal = (objective, fields) => event({ type: "thread_goal_updated", goal: { objective }, ...fields });
  const records = [goal("Make it pass"), goal("Make it pass"), goal("Push it", { turnId: "t" }), goal("Push it")];
  expect(eventsOf(records, "user")).toMatchObject([{ text: "/goal Make it pass" }]);
});

test("a final answer ends the turn, and is shown without its directives for Codex's app", () => {
  const content = [{ text: 'Pushed.\n::git-stage{cwd="/project"}\n::git-push{cwd="/project"}' }];
  const said = (phase) => [item({ type: "message", role: "assistant", phase, content })];
  expect(eventsOf(said("final_answer"), "note")).toMatchObject([{ text: "Pushed." }]);
  expect(eventsOf(said("final_answer"), "ended")).toMatchObject([{ how: "finished" }]);
  expect(eventsOf(said("commentary"), "ended")).toEqual([]);
});
