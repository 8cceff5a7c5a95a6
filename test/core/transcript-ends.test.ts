// What a list of recent sessions needs: the newest transcripts, their headers, and only the ends of each.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { beforeEach, expect, test } from "vitest";
import { linesOf, SKIPPED_MIDDLE } from "../../src/base/records.js";
import { codex as codexHost } from "../../src/hosts/codex/host.js";
import { openSession } from "../../src/hosts/transcripts.js";
import { answer, claudeSession, prompt } from "../support/claude-transcript.js";
import { scratchFolder } from "../support/process.js";
import { piSession, user, writeRecords } from "../support/transcript.js";

let repo = { root: "", env: { HOME: "" } };
beforeEach(() => {
  repo = { root: scratchFolder(), env: { HOME: scratchFolder() } };
  process.env.HOME = repo.env.HOME;
});

const chat = (...records) => writeRecords(join(scratchFolder(), "chat.jsonl"), records);
const meta = (fields) => ({ type: "session_meta", payload: { id: "t", cwd: repo.root, ...fields } });
const asked = (message) => ({ type: "event_msg", payload: { type: "user_message", message } });
const requestsAtEnds = (file) =>
  [...openSession(repo.root, file, { endsOnly: 2000 }).events].flatMap(({ type, text }) =>
    type === "user" ? text : [],
  );
const REQUESTS = Array.from({ length: 500 }, (_, index) => `Request ${index}`);

test.each([
  ["Claude Code", () => claudeSession(repo, "s", ...REQUESTS.map((text) => prompt(text)))],
  ["Codex", () => chat(meta(), ...REQUESTS.map(asked))],
  ["Pi", () => piSession(repo, ...REQUESTS.map(user))],
  ["Gemini", () => chat({ projectHash: "h" }, ...REQUESTS.map((id) => ({ id, type: "user", content: id })))],
  [
    "Copilot",
    () => chat({ type: "session.start" }, ...REQUESTS.map((content) => ({ type: "user.message", data: { content } }))),
  ],
])("the ends of a %s transcript hold its first and last requests, and not the middle", (_, write) => {
  const requests = requestsAtEnds(write());
  expect(requests.slice(0, 2)).toEqual(["Request 0", "Request 1"]);
  expect(requests.slice(-2)).toEqual(["Request 498", "Request 499"]);
  expect(requests).not.toContain("Request 250");
});

test("the ends of a file are whole lines, in order, with none twice and a mark where lines are skipped", () => {
  const file = join(scratchFolder(), "lines");
  const lengths = fc.array(fc.oneof(fc.nat(50), fc.nat(40_000)), { minLength: 1 });
  fc.assert(
    fc.property(lengths, fc.integer({ min: 1, max: 60_000 }), (sizes, endsOnly) => {
      const lines = sizes.map((size, index) => `${index}:${"x".repeat(size)}`);
      writeFileSync(file, lines.join("\n"));
      const read = [...linesOf(file, { endsOnly })];
      const gap = read.indexOf(SKIPPED_MIDDLE);
      const expected = gap < 0 ? lines : [...lines.slice(0, gap), "", ...lines.slice(gap + 1 - read.length)];
      expect(read.map(String)).toEqual(expected);
      expect(read.length).toBeLessThanOrEqual(lines.length);
    }),
  );
});

test("a rollback at the end of a Codex thread does not drop the first request in place of skipped turns", () => {
  const rollback = { type: "event_msg", payload: { type: "thread_rolled_back", num_turns: 200 } };
  const requests = requestsAtEnds(chat(meta(), ...REQUESTS.map(asked), rollback, asked("Instead")));
  expect(requests[0]).toBe("Request 0");
  expect(requests.at(-1)).toBe("Instead");
  expect(requests).not.toContain("Request 499");
});

test.each([
  ["claude -p", true, () => claudeSession(repo, "s", prompt("Go", { entrypoint: "sdk-cli" }), answer("Done"))],
  ["claude", false, () => claudeSession(repo, "s", prompt("Go", { entrypoint: "cli" }), answer("Done"))],
  ["codex exec", true, () => chat(meta({ source: "exec" }))],
  ["codex", false, () => chat(meta({ source: "cli" }))],
])("a session of `%s` is headless: %s", (_, isHeadless, write) => {
  expect(openSession(repo.root, write()).isHeadless).toBe(isHeadless);
});

test("a quick scan finds a recent Codex thread behind hundreds of newer threads of other projects", () => {
  const rollout = (day, id, fields) =>
    writeRecords(join(repo.env.HOME, `.codex/sessions/2020/01/${day}/rollout-${id}.jsonl`), [meta(fields)]);
  const ours = rollout("05", "ours");
  for (let index = 0; index < 310; index++) rollout("09", `other${index}`, { cwd: "/elsewhere" });
  expect(codexHost.stored(repo.root, Date.parse("2020-01-05T20:00:00Z"), true)).toEqual([ours]);
});
