// How `run` reads what agents print, and how it finds their programs. The errors are in the real programs' words.

import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { findCommand } from "../../src/base/programs.js";
import { HEADLESS } from "../../src/hosts/headless.js";
import { endingOf, isOutage, needsLogin, resetTimeIn } from "../../src/session/limits.js";
import { scratchFolder } from "../support/process.js";

const utc = (text) => new Date(`${text}Z`);

// Monday, at noon in New York.
test.for([
  ["You've hit your limit · resets 3pm", "2026-01-05T20:01"],
  ["You've hit your limit · resets 3pm (Europe/Paris)", "2026-01-06T14:01"],
  ["You've hit your limit · resets 3pm (Asia/Tokyo)", "2026-01-06T06:01"],
  ["resets 11:30pm (Asia/Kolkata)", "2026-01-05T18:01"],
  ["resets 3pm (Mars/Olympus)", "2026-01-05T20:01"],
  ["resets 12pm (America/New_York)", "2026-01-05T17:01"],
  ["Try again at 9:30 AM.", "2026-01-06T14:31"],
  ["Try again at 15:45.", "2026-01-05T20:46"],
  ["Try again tomorrow at 3pm.", "2026-01-06T20:01"],
  ["You've hit your weekly limit · resets Mon 12:00am", "2026-01-12T05:01"],
  ["resets Thursday at 9am (UTC)", "2026-01-08T09:01"],
  ["resets Jul 4, 9am", "2026-07-04T13:01"],
  ["resets Mar 29 at 11am (Europe/Berlin)", "2026-03-29T09:01"],
  ["or try again at Jan 5th, 2027 3:45 PM.", "2027-01-05T20:46"],
  ["or try again at Jan 4th, 2026 3:45 PM.", undefined],
  ["You will regain access on 2026-02-01 at 00:00 UTC.", "2026-02-01T00:01"],
  ["It resets at 2026-01-07T08:30:00Z", "2026-01-07T08:31"],
  ["It resets at 2026-01-07T08:30:00+05:30", "2026-01-07T03:01"],
  ["resets 9pm (GMT-8)", "2026-01-06T05:01"],
  ["Try again in 2 hours 5 minutes.", "2026-01-05T19:05"],
  ["Try again in 4 days, 2 hours and 5 minutes.", "2026-01-09T19:05"],
  ["Your quota will reset after 1h2m3s.", "2026-01-05T18:02:03"],
  ['{"resetsAt":1800000000}', "2027-01-15T08:00"],
  ["429 Too Many Requests", undefined],
  ["Try again later with 12 fewer requests", undefined],
])("the end of a limit is read from %s", ([text, time]) => {
  vi.stubEnv("TZ", "America/New_York");
  onTestFinished(vi.unstubAllEnvs);
  expect(resetTimeIn(text, utc("2026-01-05T17:00").getTime())).toBe(time && utc(time).getTime());
});

const ERRORS = {
  limit: [
    "API Error: Request rejected (429) · You have exceeded your usage limit.",
    "API Error: 400 You have reached your specified API usage limits.",
    "You've hit your monthly spend limit",
    "You've hit your Opus limit · resets 3pm",
    "Spending cap reached resets 8pm",
    "Claude AI usage limit reached|1800000000",
    "5-hour limit reached ∙ resets 3pm",
    "Credit balance is too low",
    '{"type":"rate_limit_error","url":"https://api.example.invalid/v1"}',
    "You have exhausted your daily quota on this model.",
  ],
  outage: [
    "API Error: 529 Overloaded. This is a server-side issue",
    "API Error: 500 oops",
    "API Error: Connection refused — a firewall or proxy may be blocking it (ECONNREFUSED)",
    "We’re currently experiencing high demand, which may cause temporary errors.",
    "Selected model is at capacity. Please try a different model.",
    "unexpected status 503 Service Unavailable: authentication is down",
    "Reconnecting... waiting for network (Connection failed: error sending request)",
    "[API Error: exception TypeError: fetch failed sending request]",
    "APIError Cannot connect to API: ECONNREFUSED: Unable to connect.",
    "query: Could not connect to local model provider at http://127.0.0.1:1/v1.",
    "Connection error.: connect ECONNREFUSED 127.0.0.1:1",
  ],
  login: ["Not logged in · Please run /login", "401 Unauthorized"],
  crash: [
    "ENOENT: no such file, open '/work/rate-limit/quota.ts'",
    "fatal: invalid reference: rate-limit",
    "TypeError: rateLimit is not a function at C:\\app\\login\\usage_limit.js:429:12",
    "at run (quota.js:503:1) in /home/me/login",
    "Disk quota exceeded",
    "Context limit reached",
    "Prompt is too long: 512 tokens over",
  ],
};

test.for(Object.entries(ERRORS).flatMap(([kind, texts]) => texts.map((text) => [kind, text])))(
  "%s: %s",
  ([kind, text]) => {
    const fits = {
      limit: endingOf(text).how === "limit",
      outage: isOutage(text),
      login: needsLogin(text),
      crash: true,
    };
    expect(Object.keys(fits).find((each) => fits[each])).toBe(kind);
  },
);

const rateLimit = (status) => ({ type: "rate_limit_event", rate_limit_info: { status, resetsAt: 1_800_000_000 } });
const piReply = (stopReason) => ({
  type: "message_end",
  message: { role: "assistant", stopReason, errorMessage: "529", usage: { totalTokens: 10, cost: { total: 0.25 } } },
});
const stepFinish = { type: "step_finish", part: { cost: 0.25, tokens: { input: 4, output: 1, cache: { read: 5 } } } };
const claudeResult = {
  type: "result",
  total_cost_usd: 2,
  modelUsage: { a: { inputTokens: 1, cacheReadInputTokens: 2 }, b: { outputTokens: 4 } },
};

test.for([
  ["claude", "the last of its totals", [claudeResult, claudeResult], { costUsd: 2, tokens: 7 }],
  ["claude", "the reset of a limit", [rateLimit("rejected")], { resetsAt: 1.8e12 }],
  ["claude", "no reset from a mere warning", [rateLimit("allowed_warning")], {}],
  [
    "codex",
    "no error once a retry has worked",
    [
      { type: "error", message: "429" },
      { type: "turn.completed", usage: { input_tokens: 9, cached_input_tokens: 5, output_tokens: 1 } },
    ],
    { tokens: 10 },
  ],
  ["opencode", "the sum of its steps", [stepFinish, stepFinish], { costUsd: 0.5, tokens: 20 }],
  [
    "pi",
    "the sum of its replies, and no error once a retry has worked",
    [piReply("error"), piReply("stop")],
    { costUsd: 0.5, tokens: 20 },
  ],
])("%s gives %s", ([name, , lines, expected]) => {
  const printed = { costUsd: 0, tokens: 0 };
  for (const line of lines) HEADLESS[name].read(line, printed);
  expect({ ...printed, hasEnded: undefined }).toEqual({ costUsd: 0, tokens: 0, ...expected });
});

test.for([
  ["gemini", { type: "result", status: "error", error: { type: "FatalTurnLimitedError" } }, "`maxSessionTurns`"],
  ["codex", { type: "turn.failed", error: { message: "session budget exceeded" } }, "its configuration"],
])("%s's own budget comes with the way to lift it", ([name, line, remedy]) => {
  const printed = { costUsd: 0, tokens: 0 };
  HEADLESS[name].read(line, printed);
  expect(printed.budget.remedy).toContain(remedy);
});

test.for(Object.keys(HEADLESS))("%s survives lines of an unknown shape", (name) => {
  const printed = { costUsd: 0, tokens: 0 };
  const types = [
    "result",
    "rate_limit_event",
    "turn.completed",
    "step_finish",
    "message_end",
    "tool.execution_complete",
  ];
  for (const type of types)
    HEADLESS[name].read({ type, usage: null, part: 1, modelUsage: [null], total_cost_usd: "x" }, printed);
  expect({ ...printed, hasEnded: undefined }).toEqual({ costUsd: 0, tokens: 0 });
});

test.for([
  [
    "claude",
    "--permission-mode=auto|--dangerously-skip-permissions|--allowedTools Bash Edit",
    "|--permission-mode plan|--allowedTools Bash|--allow-dangerously-skip-permissions",
  ],
  ["codex", "--trust|-s danger-full-access", "|--trust -s read-only|--dangerously-bypass-hook-trust"],
  ["gemini", "-y|--yolo", "|--approval-mode plan"],
  ["copilot", "--yolo|--allow-all|--allow-tool write", "|--allow-all-paths"],
])("the arguments that let %s edit are told from those that do not", ([name, yes, no]) => {
  const { flag, allowedBy } = HEADLESS[name].editing;
  const allowing = [flag, ...yes.split("|")];
  expect([...allowing, ...no.split("|")].filter((args) => allowedBy.test(args))).toEqual(allowing);
});

test.skipIf(process.platform === "win32").for([
  ["bin/cli.js", "#!/usr/bin/env node\n", [process.execPath]],
  ["bin/cli.js", "#!/usr/bin/env -S node --no-warnings=DEP0040\n", [process.execPath, "--no-warnings=DEP0040"]],
  ["bin/agent.exe", "MZ", []],
])("as on Windows, a shim that npm makes for %s gives its target, with no shell", async ([file, text, before]) => {
  const npm = realpathSync(join(dirname(process.execPath), "npm"));
  const folder = join(scratchFolder(), "Program Files & more");
  const target = join(folder, "node_modules/@scope/agent", file);
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, text);
  await createRequire(npm)("cmd-shim")(target, join(folder, "codex"));
  writeFileSync(join(folder, "pi.cmd"), "@echo off\r\ncall other %*\r\n", { mode: 0o755 });

  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  vi.stubEnv("PATH", folder);
  onTestFinished(() => [platform.mockRestore(), vi.unstubAllEnvs()]);
  for (const name of ["codex", "codex.cmd", join(folder, "codex")])
    expect(findCommand(name)).toEqual([...before, target]);
  expect([findCommand("pi"), findCommand("claude")]).toEqual([undefined, undefined]);
});
