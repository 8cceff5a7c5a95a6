import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { checkpoint, PATH } from "../support/checkpoint.js";
import { createRepository } from "../support/repository.js";
import { failed, nested, passed, piSession, touched, typed, user } from "../support/transcript.js";
import { verdict, verdictsOf } from "../support/verdicts.js";

const CLAIM = "`npm test` → 41 passed";

test.for([
  ["it passed", "observed", [passed("npm  test 2>&1")]],
  ["it passed in a chain", "observed", [passed("cd api && CI=1 npm test && echo done")]],
  ["it failed, then passed", "observed", [failed("npm test"), passed("npm test")]],
  ["it passed, then failed", "contradicted", [passed("npm test"), failed("npm test > log.txt")]],
  ["it failed below a comment", "contradicted", [failed("# run the tests\nnpm test")]],
  ["it failed in codemode", "contradicted", [nested("npm test", "error")]],
  ["it failed when the user ran it", "contradicted", [typed("npm test", 1)]],
  [
    "it failed before a compaction",
    "contradicted",
    [failed("npm test"), { type: "compaction", summary: "npm test passed" }],
  ],
  [
    "it failed, and was then only written down",
    "contradicted",
    [failed("npm test"), passed("cat <<E\nnpm test\nE"), passed('echo "a && npm test"')],
  ],
  ["a chain that held it failed", "attested", [failed("npm run build && npm test")]],
  ["a pipe hid its exit code", "attested", [failed("npm test"), passed("npm test | tail")]],
  ["|| hid its exit code", "attested", [passed("npm test || true")]],
  ["only a longer command ran", "attested", [passed("npm test -- one.test.ts")]],
  [
    "it ran on an abandoned branch",
    "unobserved",
    [user("Go"), failed("npm test"), { ...user("Try again"), parentId: "1" }],
  ],
  ["code was edited after it", "outdated", [passed("npm test"), touched("edit", "./src/limit.ts")]],
  [
    "only documents were edited after it",
    "observed",
    [passed("npm test"), touched("write", PATH), touched("edit", "docs/auth.md"), touched("write", "/elsewhere/a.ts")],
  ],
])("a claim of success when %s is %s", async ([, expected, entries]) => {
  expect(await verdict(CLAIM, ...entries)).toBe(expected);
});

test.for([
  ["Reproduced it: `npm test` → 2 failed, 39 passed", "observed"],
  ["`npm test` does not pass yet", "observed"],
  ["`npm test` → 未通过", "observed"],
  ["`npm test` → 41 passed, 0 failed", "contradicted"],
  ["Fixed the failing test; `npm test` passes", "contradicted"],
  ["Tests pass: `npm test` → 41/41", "contradicted"],
  ["`npm test` → no errors", "contradicted"],
  ["Error handling tests pass (`npm test`)", "contradicted"],
  ["`npm test` → 41 passed (was 3 failed)", "contradicted"],
  ["`npm test` → 全部通过（含错误处理用例），失败 0", "contradicted"],
  ["`npm test` → 41/41", "contradicted"],
  ["`npm test` → 40/41 passed", "observed"],
  ["`npm test` → 40 passed, one still failing", "observed"],
  ["`npm test` → TypeError in the limiter", "observed"],
  ["`npm test` → 41 tests", "attested"],
  ["`npm test` → 全部通过", "contradicted"],
])("after a failed run, %j is %s", async ([item, expected]) => {
  expect(await verdict(item, failed("npm test"))).toBe(expected);
});

test.for([
  ["the user", "observed", user("OK.\u2028Use the existing\nredis client, please")],
  ["a skill's arguments", "observed", user('<skill name="x">\nBody\n</skill>\n\nuse the existing Redis client')],
  ["a skill", "unobserved", user('<skill name="x">\nuse the existing Redis client\n</skill>')],
  ["an attached file", "unobserved", user('<file name="a">use the existing Redis client</file>')],
  ["a pasted briefing", "unobserved", user("<handoff-briefing>\nuse the existing Redis client\n</handoff-briefing>")],
  ["an extension", "unobserved", { type: "custom_message", content: "use the existing Redis client" }],
  ["a summary", "unobserved", { type: "compaction", summary: "use the existing Redis client" }],
  [
    "a tool",
    "unobserved",
    { type: "message", message: { role: "toolResult", content: "use the existing Redis client" } },
  ],
])("words from %s are %s", async ([, expected, entry]) => {
  expect(await verdict('User: "use the … Redis client"', entry)).toBe(expected);
});

test("a claim is judged once: a later failure is no finding, but the briefing shows it", async () => {
  const repo = createRepository();
  const saveAfter = (run) => repo.save({ done: `- [x] ${CLAIM}` }, PATH, "--transcript", piSession(repo, run));
  await saveAfter(passed("npm test"));
  expect((await saveAfter(failed("npm test"))).stdout).toBe(`Saved ${PATH}\n`);
  expect((await repo.json("resume")).text).toContain("[outdated: npm test]");
});

test("a search that finds nothing does not contradict a claim that nothing is left", async () => {
  expect(await verdict("`grep -r TODO src` → clean", failed("grep -r TODO src"))).toBe("attested");
});

test("a reworded item keeps what was observed, and files accumulate", async () => {
  const repo = createRepository();
  const first = piSession(repo, touched("read", "@docs/auth.md"), touched("edit", "src/limit.ts"), passed("npm test"));
  await repo.save({ done: `- [x] ${CLAIM}` }, PATH, "--transcript", first);

  await repo.save(
    { done: `- [x] Reworded: ${CLAIM}` },
    PATH,
    "--transcript",
    piSession(repo, touched("write", repo.path("src/login.ts"))),
  );
  expect(verdictsOf(repo)).toEqual(["observed"]);
  expect((await repo.json("resume")).text).toContain("Changed: src/limit.ts, src/login.ts\nRead: docs/auth.md");
});

test("PI_SESSION_FILE is used unasked, and a half-written last line does no harm", async () => {
  const repo = createRepository();
  repo.write(PATH, checkpoint({ done: `- [x] ${CLAIM}` }));
  const PI_SESSION_FILE = piSession(repo, failed("npm test"));
  appendFileSync(PI_SESSION_FILE, '{"type":"mess');
  expect((await repo.run(["check"], { env: { PI_SESSION_FILE } })).stdout).toContain("[evidence-contradicted]");
});

test.for(["nowhere.jsonl", "src", "src/limit.ts"])(
  "the unreadable transcript %s leaves evidence attested, and says so",
  async (file) => {
    const repo = createRepository();
    expect((await repo.save({ done: `- [x] ${CLAIM}` }, PATH, "--transcript", file)).stderr).toContain("only attested");
    expect(verdictsOf(repo)).toEqual(["attested"]);
  },
);

// Captured from the real programs by test/hosts/hosts.test.ts, whose script they follow.
test.for(["claude", "codex", "gemini", "opencode", "opencode2", "copilot"])("a transcript of %s", async (host) => {
  const repo = createRepository();
  repo.write(
    PATH,
    checkpoint({
      done: '- [x] `node good.js` → ok. User: "use five attempts"\n- [x] `node bad.js` → ok\n- [x] User: "Words from the rules file"',
    }),
  );
  const findings = await repo.findings("--transcript", `${process.cwd()}/test/fixtures/transcripts/${host}.jsonl`);
  expect(findings.map(({ line, rule }) => `${line} ${rule}`)).toEqual([
    "17 evidence-contradicted",
    "18 evidence-unobserved",
  ]);
});
