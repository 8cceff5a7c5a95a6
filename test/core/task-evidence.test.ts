import { describe, expect, test } from "vitest";
import { openSession } from "../../src/hosts/transcripts.js";
import { readEvidence } from "../../src/session/evidence.js";
import { parseCheckpoint } from "../../src/validator/checkpoint/parse.js";
import { NO_FACTS } from "../../src/validator/evidence/facts.js";
import { judge } from "../../src/validator/evidence/verdicts.js";
import { checkpoint, PATH } from "../support/checkpoint.js";
import { bash, claudeSession, prompt, saved, tool } from "../support/claude-transcript.js";
import { createFolder, createRepository } from "../support/repository.js";
import { failed, passed, piSession, touched, user } from "../support/transcript.js";
import { verdictsOf } from "../support/verdicts.js";

const CLAIM = "- [x] `npm test` → passed";

/** Dates entries, in minutes from now. */
const at = (minutes, ...entries) =>
  entries.flat().map((entry) => ({ ...entry, timestamp: new Date(Date.now() + minutes * 60_000).toISOString() }));

async function judged(item, caller, ...others) {
  const folder = createFolder();
  const open = (entries) => openSession(folder.root, piSession(folder, ...entries));
  const { citations } = (await parseCheckpoint(item)).items[0];
  const spans = others.map(({ entries, ...span }) => ({ session: open(entries), from: 0, to: Infinity, ...span }));
  const session = await readEvidence(caller && open(caller), citations, "docs/handoff", spans);
  return judge(citations[0], { facts: NO_FACTS, session, isNew: true });
}

describe("across a task's sessions", () => {
  const [fails, passes, idle] = [failed("npm test"), passed("npm test"), [user("Go on")]];

  test.for([
    ["an earlier session saw it fail", "contradicted", at(-1, idle), at(-5, fails)],
    ["it failed there, and the caller has no transcript", "contradicted", undefined, at(-5, fails)],
    ["it failed there, and has passed here since", "observed", at(-1, passes), at(-5, fails)],
    ["it passed here, and has failed there since", "contradicted", [at(-9, passes), at(-1, idle)], at(-5, fails)],
    ["it passed there", "observed", at(-1, idle), at(-5, passes)],
    ["it passed there, and code was edited here", "outdated", at(-1, touched("edit", "src/a.ts")), at(-5, passes)],
    ["no session ran it", "unobserved", at(-1, idle), at(-5, idle)],
    ["no session ran it, but the caller has no transcript", "attested", undefined, at(-5, idle)],
    ["the clock stepped back between two runs", "observed", [at(-3, fails), at(-90, passes)], at(-5, fails)],
    ["the clock stepped back between two sessions", "observed", at(-1, passes), at(115, fails)],
  ])("a claim of success when %s is %s", async ([, expected, caller, entries]) => {
    expect((await judged(CLAIM, caller, { entries })).verdict).toBe(expected);
  });

  test("the user's words count from any session, while it belonged to the task", async () => {
    const entries = [at(-9, user("Add lodash")), at(-5, user("You may push"))];
    const other = { entries, from: Date.now() - 7 * 60_000 };
    const verdicts = ['User: "you may push"', 'User: "add lodash"'].map((quote) => judged(quote, idle, other));
    expect((await Promise.all(verdicts)).map(({ verdict }) => verdict)).toEqual(["observed", "unobserved"]);
  });
});

describe("an edit through the shell", () => {
  test.for([
    ["sed -i 's/5/6/' src/limit.ts", "`src/limit.ts` was edited"],
    ["cd src && sed -E -i '' -e 's/a/b/' -e 's/c/d/' limit.ts", "`src/limit.ts` was edited"],
    ["sed --in-place 's/a/b/' Makefile && node scripts/handoff.mjs check", "`Makefile` was edited"],
    ["perl -0pi -e 's/a/b/' src/limit.ts", "`src/limit.ts` was edited"],
    ["cat > src/new.ts <<'E'\nexport {};\nE", "`src/new.ts` was edited"],
    ["echo x | tee -a src/limit.ts", "`src/limit.ts` was edited"],
    ["cp /tmp/limit.ts src/limit.ts", "`src/limit.ts` was edited"],
    ["git checkout -- src/limit.ts", "`src/limit.ts` was edited"],
    ["python3 - <<'E'\np = 'src/limit.ts'\nopen(p, 'w').write('')\nE", "`src/limit.ts` was edited"],
    ["grep -rl old src | xargs sed -i 's/old/new/'", "a shell command edited files"],
    ['for f in src/*.ts; do sed -i s/a/b/ "$f"; done', "a shell command edited files"],
    ["git apply fix.patch", "a shell command edited files"],
  ])("%j outdates a run", async ([command, problem]) => {
    const evidence = await judged(CLAIM, [passed("npm test"), passed(command)]);
    expect(evidence).toMatchObject({ verdict: "outdated", problem: `last ran before ${problem}` });
  });

  test.for([
    "sed -n 1,5p src/limit.ts",
    "sed -i 's/limit.ts/rate.ts/' docs/auth.md",
    "sed -i s/a/b/ /elsewhere/a.ts",
    "echo 'sed -i s/a/b/ src/limit.ts'",
    "cat > docs/notes.md <<'E'\necho x > src/limit.ts\nE",
    "npm run bench > bench.log 2>&1",
    "npm audit --json > audit-report.json",
    "cp src/limit.ts /tmp/limit.ts",
    "git apply --check fix.patch",
    "git checkout -b feat/chart.js",
    "git restore --staged src/limit.ts",
    "git add src/limit.ts && git commit -m 'a > b.ts'",
  ])("%j does not", async (command) => {
    expect((await judged(CLAIM, [passed("npm test"), passed(command)])).verdict).toBe("observed");
  });

  test("on the run's own line counts only after it", async () => {
    const edit = "sed -i s/a/b/ src/limit.ts";
    const verdicts = [`${edit} && npm test`, `npm test && ${edit}`].map((line) => judged(CLAIM, [passed(line)]));
    expect((await Promise.all(verdicts)).map(({ verdict }) => verdict)).toEqual(["observed", "outdated"]);
  });
});

test("a claim that was committed without a save is refuted by a run that was failing then, and by no later one", async () => {
  const repo = createRepository({ [PATH]: checkpoint({ done: CLAIM }) });
  const rulesAfter = (...entries) => repo.rules("--transcript", piSession(repo, ...entries));
  expect(await rulesAfter(at(-5, failed("npm test")), at(1, failed("npm test")))).toEqual(["evidence-contradicted"]);
  expect(await rulesAfter(at(-5, passed("npm test")), at(1, failed("npm test")))).toEqual([]);
});

test("--since --strict fails on a run that a transcript did not show, and passes one that had no transcript", async () => {
  const repo = createRepository();
  const strictly = async () => {
    const { ok, files } = await repo.json("check", "--since", "main", "--strict");
    return { ok, rules: files[0].findings.map(({ rule }) => rule) };
  };
  repo.git("checkout", "-qb", "work");
  await repo.save({ done: CLAIM });
  expect(await strictly()).toEqual({ ok: true, rules: [] });

  const done = `${CLAIM}\n- [x] \`npm run e2e\` → passed`;
  await repo.save({ done }, PATH, "--transcript", piSession(repo, user("Go")));
  await repo.save({ done });
  repo.commit();
  expect(await strictly()).toEqual({ ok: false, rules: ["evidence-unobserved"] });

  repo.git("branch", "-f", "main");
  await repo.save({ done, context: "- The next pull request does not answer for it." });
  expect(await strictly()).toEqual({ ok: true, rules: [] });
});

describe("a claim that one session was refused", () => {
  async function refused() {
    const repo = createRepository();
    const content = checkpoint({ done: CLAIM });
    repo.write(PATH, content);
    const write = tool("Write", { file_path: repo.path(PATH), content });
    claudeSession(repo, "first", prompt("Add the limit"), bash("npm test", "", 1), write);
    expect((await repo.inSession("first", "save")).stdout).toContain("[evidence-contradicted]");
    return repo;
  }
  const REFUSED = { exitCode: 1, stdout: expect.stringContaining("[evidence-contradicted]") };

  test("is refused in another agent, with no transcript, and once committed, until it passes", async () => {
    const repo = await refused();
    const inPi = (...entries) => repo.handoff("save", PATH, "--transcript", piSession(repo, at(0, ...entries)));
    expect(await inPi(user("Save it"))).toMatchObject(REFUSED);
    expect(await repo.handoff("save")).toMatchObject(REFUSED);
    repo.commit();
    for (const command of ["save", "check"]) expect(await repo.handoff(command)).toMatchObject(REFUSED);
    expect(await repo.briefing()).toContain("→ passed [contradicted: npm test]");
    expect(await inPi(passed("npm test"))).toMatchObject({ exitCode: 0 });
    expect(verdictsOf(repo)).toEqual(["observed"]);
  });

  test("is taken from a person who has changed the code since", async () => {
    const repo = await refused();
    repo.write("src/limit.ts", "fixed\n");
    expect(await repo.handoff("save")).toMatchObject({ exitCode: 0 });
    expect(verdictsOf(repo)).toEqual(["attested"]);
  });

  test("stays refused when the next session's transcript cannot be read", async () => {
    expect(await (await refused()).handoff("save", PATH, "--transcript", "nowhere.jsonl")).toMatchObject(REFUSED);
  });

  test("does not count against another task", async () => {
    const repo = await refused();
    const other = "docs/handoff/20260302-logo/handoff.md";
    expect((await repo.save({ title: "Logo", done: CLAIM }, other)).stdout).toBe(`Saved ${other}\n`);
  });
});

test("a rule that the user lifted in one agent can be struck in the next", async () => {
  const repo = createRepository();
  await repo.save({ constraints: "- No new dependencies." });
  claudeSession(repo, "first", prompt("Hand off"), saved(PATH), prompt("You may add lodash."));
  const constraints = '- ~~No new dependencies.~~ User: "You may add lodash"';
  const { stdout } = await repo.save({ constraints }, PATH, "--transcript", piSession(repo, at(0, user("Go on"))));
  expect(stdout).toBe(`Saved ${PATH}\n`);
  expect((await repo.json("resume")).text).toContain(`${constraints}\n`);
});

test.for([
  ["a new checkpoint", false],
  ["an update", true],
])("a claim that was refused on standard input, in %s, is refused from the next session", async ([, isUpdate]) => {
  const repo = createRepository();
  if (isUpdate) await repo.save();
  const send = (...records) => {
    const env = { CLAUDE_CODE_SESSION_ID: records[0].message.content };
    claudeSession(repo, env.CLAUDE_CODE_SESSION_ID, ...records);
    return repo.run(["save", "rate-limit", "--stdin"], { env, input: checkpoint({ done: CLAIM }) });
  };
  const first = [prompt("first"), bash("npm test", "", 1)];
  const { stdout, stderr, exitCode } = await send(...first);
  const command = "node .claude/skills/handoff/scripts/handoff.mjs save rate-limit --stdin <<'E'\n…\nE";
  claudeSession(repo, "first", ...first, bash(command, stdout + stderr, exitCode));
  expect(await send(prompt("second"))).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining("[evidence-contradicted]"),
  });
});
