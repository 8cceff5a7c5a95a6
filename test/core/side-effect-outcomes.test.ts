// A successor must not take an action for done that failed, or that may never have run.

import { join } from "node:path";
import { expect, test } from "vitest";
import { openSession } from "../../src/hosts/transcripts.js";
import { commandResultsOf } from "../../src/session/command-results.js";
import { summarise } from "../../src/session/summary.js";
import { answer, claudeSession, prompt, tool } from "../support/claude-transcript.js";
import { ran, sessionOf } from "../support/command-events.js";
import { scratchFolder } from "../support/process.js";
import { createRepository } from "../support/repository.js";
import { writeRecords } from "../support/transcript.js";

const effectsOf = (session) => commandResultsOf(summarise(session, "docs/handoff")).sideEffects.reverse();
const PUSHED = "To example.com:shop.git\n   1a2b3c4..5d6e7f8  main -> main";
const REJECTED = " ! [rejected]        main -> main (fetch first)\nerror: failed to push some refs";

test.for([
  ["git push 2>&1 | tail -3", REJECTED, 0, [true]],
  ["git push 2>&1 | tail -3", PUSHED, 0, [false]],
  ["git push --all | tail", `${PUSHED}\n${REJECTED}`, 0, [true]],
  ["gh pr merge 4 | tail", "GraphQL: Pull request is not mergeable\nfailed to merge", 0, [true]],
  ["cd web && gh pr merge 4; git status", "", 0, [false]],
  ["npm test && git push; git status", "Tests  1 failed", 0, [true]],
  ["git diff --quiet && git push; echo done", "done", 0, [true]],
  ["npm test && git push; git status", PUSHED, 0, [false]],
  ["npm test && git push | tail", "", 0, [false]],
  ["test -f done || ./deploy.sh", "", 0, [true]],
  ["git commit -m 'Fix' && git push", `[main 1a2b3c4] Fix\n${REJECTED}`, 1, [false, true]],
  ["git commit -m 'Fix the error'; git status", "[main 1a2b3c4] Fix the error", 0, [false]],
  ["git commit -m One && git commit -m Two", "[main 1a2b3c4] One\nnothing to commit", 1, [false, true]],
  ["git add -A && git commit -qm Fix && git push -q; git status -sb", "## main\n?? failed.ts", 0, [false, false]],
  ["git add -A && git commit -qm Fix && git push -q; git status -sb", "nothing to commit", 0, [true, true]],
  ["git commit -qm Fix; git status -s", "no changes added to commit", 0, [true]],
  ["git add -A && git commit --amend --no-edit; git status", "[main abc1234] Fix", 0, [false]],
  ["git commit --amend --no-edit && git push", `[main abc1234] Fix\n${REJECTED}`, 1, [false, true]],
  ["git commit -qm 'Retry failed uploads'; git log --oneline -1", "abc1234 Retry failed uploads", 0, [false]],
  ["git commit -qm 'It failed'; git log -1", "commit abc1234\nAuthor: A\nDate: B\n\n    It failed", 0, [false]],
  ["git commit -m Fix | tail -1 && git push | tail -1", "1 file changed", 0, [false, false]],
  ["./deploy.sh", "error: retrying\nDeployed", 0, [false]],
])("%j, which printed %j and ended with %i, is uncertain: %j", ([command, output, exit, expected]) => {
  expect(effectsOf(sessionOf([ran(command, output, exit)])).map(({ isUncertain }) => !!isUncertain)).toEqual(expected);
});

test.for([
  ["git commit -m \"$(cat <<'END-MSG'\n- Fix a-b\nEND-MSG\n)\"", ["- Fix a-b"]],
  ['git commit -m "$(cat - <<EOF\nFix\nEOF\n)"', ["Fix"]],
  ["cat <<'EOF' | git commit -F -\n\nFix\nEOF", ["Fix"]],
  ["git commit -F - <<A\nOne\nA\ngit commit --file=- <<B\nTwo\nB", ["One", "Two"]],
  ["git commit --message='Fix a-b'", ["Fix a-b"]],
  ["git commit --amend --no-edit && cat > a.txt <<E\nText\nE", [undefined]],
])("%j has the subjects %j", ([command, subjects]) => {
  expect(effectsOf(sessionOf([ran(command)])).map(({ subject }) => subject)).toEqual(subjects);
});

test("a tool's error, and a hook's block in its own words, are marked in the recap and in --full", async () => {
  const repo = createRepository();
  const calls = [
    tool("mcp__linear__create_issue", { title: "Slow login" }, "Created"),
    tool("mcp__linear__create_issue", { title: "Flaky login" }, "Argument Validation Error", { is_error: true }),
    tool("Bash", { command: "git push" }, "Pushes need a review first", { is_error: true }),
  ];
  claudeSession(repo, "a", prompt("File the bugs"), ...calls, answer("Stopped."));
  const { text } = await repo.json("recover");
  expect(text).toContain(
    "them):\n- mcp__linear__create_issue Flaky login [not seen to succeed]\n- mcp__linear__create_issue Slow login\n\n",
  );
  expect(text).toContain("- Bash git push [failed, or not run]");
  expect((await repo.handoff("recover", "--full")).stdout).toContain(
    [
      "- Called: mcp__linear__create_issue Slow login",
      "- Failed, or not run: mcp__linear__create_issue Flaky login",
      "- Failed, or not run: git push\n",
    ].join("\n"),
  );
});

test("an MCP call in Codex, which has no exit code, is not taken for a failure", () => {
  const payloads = [
    { type: "function_call", name: "mcp__linear__create_issue", call_id: "c", arguments: "{}" },
    { type: "function_call_output", call_id: "c", output: "Created" },
  ];
  const records = payloads.map((payload) => ({ type: "response_item", payload }));
  const file = writeRecords(join(scratchFolder(), "chat.jsonl"), [{ type: "session_meta", payload: {} }, ...records]);
  expect(effectsOf(openSession(scratchFolder(), file)).map(({ isUncertain }) => !!isUncertain)).toEqual([false]);
});
