// A save either passes and is kept, or is refused and changes nothing. REFUSAL_SEED and REFUSAL_RUNS explore further.

import { Script } from "node:vm";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { withTree } from "../../src/validator/checkpoint/markdown.js";
import { briefingsIn, CONSTRAINT, checkpoint, FIRST_STEP, LOCK, PATH, withFrontMatter } from "../support/checkpoint.js";
import { bash, claudeSession, prompt } from "../support/claude-transcript.js";
import { justBefore } from "../support/interrupt.js";
import { createRepository, repositoryWithSavedCheckpoint } from "../support/repository.js";

const RULES = `- No new dependencies.\n- ${CONSTRAINT}`;
const TOKEN = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
const send = (repo, input, args = ["save", PATH], options = {}) =>
  repo.run([...args, "--stdin"], { input, ...options });
const as = (id) => ({ env: { CLAUDE_CODE_SESSION_ID: id } });

test.for([["save"], ["close"]])(
  "a refused %s --stdin leaves a colleague's uncommitted save as it was",
  async ([verb]) => {
    const repo = await repositoryWithSavedCheckpoint();
    await repo.save({ constraints: `${RULES}\n- A colleague's rule.` });
    const before = repo.snapshot();
    const { exitCode, stdout } = await send(repo, checkpoint({ goal: "Stale." }), [verb, PATH]);
    expect([exitCode, repo.snapshot()]).toEqual([1, before]);
    // Line 7 of the text that was sent, which has no front matter.
    expect(stdout).toMatch(
      /^\S+handoff.md:7:1 error \[constraint-dropped\].*\nNot saved.*send the whole text again\.\n$/,
    );
  },
);

test("a new checkpoint that is refused is named but not made, and the corrected text makes it, as private as was set", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  repo.git("config", "handoff.private", "true");
  const before = repo.snapshot();
  const leaky = checkpoint({ context: `- The token is ${TOKEN}` });
  const refused = await send(repo, leaky, ["save", "export"]);
  const [, path] = /^(\S+-export\/handoff.md):\d+:\d+ error \[secret\]/.exec(refused.stdout);
  expect((await send(repo, leaky, ["close", PATH, "--abandoned"])).exitCode).toBe(1);
  expect([repo.snapshot(), repo.has(`${path}/..`)]).toEqual([before, false]);
  expect(await repo.briefing()).toContain(FIRST_STEP);

  expect((await send(repo, checkpoint(), ["save", path], { cwd: "src" })).stdout).toBe(`Saved ${path}\n`);
  expect([repo.git("status", "--short"), await repo.rules(path)]).toEqual(["", []]);
});

test("text from stdin is judged as the same text in the file would be", async () => {
  const done =
    "- [x] Invented: `src/ghost.ts`.\n- [x] Linked: [the limiter](../../../src/limit.ts).\n- [x] Uncommitted: `src/new.ts`.";
  for (const path of [PATH, "docs/handoff/20260303-new/handoff.md"]) {
    const repo = await repositoryWithSavedCheckpoint();
    repo.write("src/new.ts", "new\n");
    const sent = await send(repo, checkpoint({ done }), ["save", path]);
    repo.write(path, checkpoint({ done }));
    const findings = ({ stdout }) => stdout.split("Not saved")[0];
    expect(findings(sent)).toContain("`src/ghost.ts` does not exist");
    expect(findings(sent)).toBe(findings(await repo.handoff("save", path)));
  }
});

test("text from stdin takes the file's line ends, and text that is not UTF-8, or too large, is refused", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const text = checkpoint({ goal: "Café 登录" });
  await send(repo, `\uFEFF${text.replaceAll("\n", "\r\n")}`);
  expect(repo.read(PATH)).toMatch(/^---\n[^\r\uFEFF]*Café 登录[^\r]*$/);
  const before = repo.snapshot();
  expect(await send(repo, Buffer.from(text, "latin1"))).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("UTF-8"),
  });
  expect((await send(repo, text.repeat(1000))).stderr).toContain("larger than 128 KB");
  expect(repo.snapshot()).toEqual(before);
});

test("a session does not replace a save that it never saw, until it has been shown what would go", async () => {
  const repo = createRepository();
  for (const id of ["a", "b"]) claudeSession(repo, id, prompt("Write a handoff"));
  const sendAs = (id, sections) => send(repo, checkpoint(sections), ["save", PATH], as(id));
  await sendAs("a", { next: "1. A's first step." });
  expect((await sendAs("a", { next: "1. A's second step." })).exitCode).toBe(0);
  expect((await sendAs("b", { blocked: "- Staging is down." })).exitCode).toBe(0);

  const before = repo.snapshot();
  const refused = await sendAs("a", { goal: "A's goal." });
  expect([refused.exitCode, refused.stderr.match(/".*?"/g), repo.snapshot()]).toEqual([
    2,
    ['"Staging is down."'],
    before,
  ]);
  expect((await sendAs("a", { goal: "A's goal." })).exitCode).toBe(0);
  // Nothing of the other's would go.
  expect((await sendAs("b", { goal: "A's goal.", blocked: "- Staging is slow." })).exitCode).toBe(0);
});

test.for([
  ["an existing checkpoint", PATH],
  ["a new one", "export"],
])("of two saves of %s at once, neither passes and is lost", async ([, name]) => {
  const repo = await repositoryWithSavedCheckpoint();
  // The first stalls, between its last look at the file and its rename, for longer than a killed save is waited for.
  const stall = justBefore("renameSync", 1, "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3000);");
  const goals = ["Goal one.", "Goal two."];
  const results = await Promise.all(goals.map((goal) => send(repo, checkpoint({ goal }), ["save", name], stall)));
  expect(results.map(({ exitCode }) => exitCode).sort()).toEqual([0, 2]);
  const winner = results.findIndex(({ exitCode }) => exitCode === 0);
  expect(repo.read(/^Saved (.*)/.exec(results[winner].stdout)[1])).toContain(goals[winner]);
  expect(await repo.rules()).toEqual([]);
});

test("close says what is still open and which check has since failed, and how to reopen", async () => {
  const repo = createRepository();
  const done = "- [x] Limiter: `npm test` → 41 passed.";
  await repo.save({ done, next: "1. ~~Write it.~~ Not needed.\n2. Deploy it." });
  claudeSession(repo, "a", prompt("Close it"), ...bash("npm test", "Tests  1 failed | 40 passed (41)", 1));
  const { exitCode, stdout, stderr } = await repo.inSession("a", "close", PATH);
  expect([exitCode, stdout.split("\n").at(-2)]).toEqual([0, `Closed ${PATH} as done`]);
  expect(stderr.match(/".*"/g)).toEqual([
    '"In Progress: The route does not call the limiter yet (`src/login.ts`)."',
    '"Next Steps: Deploy it."',
    '"npm test"',
  ]);
  expect(stderr).toContain(`set \`status: active\` in its front matter and run \`save ${PATH}\``);
  repo.edit(PATH, "status: done", "status: active");
  expect([(await repo.handoff("save", PATH)).stdout, briefingsIn(await repo.briefing())]).toEqual([
    `Saved ${PATH}\n`,
    1,
  ]);

  const finished = await send(repo, checkpoint({ inProgress: "None", next: "None" }), ["close", PATH]);
  expect([finished.exitCode, finished.stderr.includes("reopen")]).toEqual([0, false]);
});

test("a long line of > is too deep only where it is a quote", () => {
  const line = ">".repeat(40_000);
  expect([line, `\`\`\`\n${line}\n\`\`\``].map((text) => withTree(text, (tree) => tree.children[0].value))).toEqual([
    { refusal: expect.stringContaining("nested") },
    line,
  ]);
});

test("a parse that spent its time in the kernel is not tried again", () => {
  onTestFinished(() => vi.restoreAllMocks());
  const timeout = Object.assign(new Error("timed out"), { code: "ERR_SCRIPT_EXECUTION_TIMEOUT" });
  vi.spyOn(process, "cpuUsage").mockReturnValue({ user: 700_000, system: 2_200_000 });
  vi.spyOn(Script.prototype, "runInContext").mockImplementationOnce(() => {
    throw timeout;
  });
  expect(withTree("text", () => "parsed")).toEqual({ refusal: expect.stringContaining("too long") });
});

const TEXTS = {
  valid: (goal) => checkpoint({ goal }),
  "without a rule": (goal) => checkpoint({ goal, constraints: "None" }),
  "with a false claim": (goal) => checkpoint({ goal, done: "- [x] `src/ghost.ts`" }),
  "with a secret": (goal) => checkpoint({ goal, context: TOKEN }),
  "closed, without evidence": (goal) =>
    withFrontMatter({ status: "done" }, checkpoint({ goal, done: "- [x] Trust me." })),
  "of a newer format": (goal) => withFrontMatter({ handoff: 2 }, checkpoint({ goal })),
  empty: () => "",
};
const failing = (call, nth) => justBefore(call, nth, 'throw Object.assign(new Error(), { code: "ENOSPC" });');
const FAULTS = {
  none: () => ({}),
  "the lock is not written": () => failing("renameSync", 2),
  "the checkpoint is not written": () => failing("renameSync", 1),
};
const command = fc.record({
  verb: fc.constantFrom(["save"], ["save"], ["close"], ["close", "--abandoned"]),
  name: fc.constantFrom(PATH, PATH, "rate-limit", "other", "docs/auth.md"),
  text: fc.constantFrom("valid", "valid", ...Object.keys(TEXTS)),
  via: fc.constantFrom("stdin", "stdin", "file"),
  fault: fc.constantFrom("none", ...Object.keys(FAULTS)),
  commits: fc.boolean(),
});

test("whatever came before, a refused command leaves every file as it was", async () => {
  const exits = new Set();
  const property = fc.asyncProperty(fc.array(command, { minLength: 10, maxLength: 10 }), async (commands) => {
    const repo = await repositoryWithSavedCheckpoint();
    for (const [index, { verb, name, text, via, fault, commits }] of commands.entries()) {
      const input = TEXTS[text](`Goal ${index}.`);
      if (via === "file") repo.write(PATH, input);
      const before = repo.snapshot();
      const args = [...verb, name, ...(via === "stdin" ? ["--stdin"] : [])];
      const { exitCode, stdout } = await repo.run(args, { input, ...FAULTS[fault]() });
      exits.add(exitCode);
      if (exitCode !== 0) expect(repo.snapshot()).toEqual(before);
      else if (via === "stdin") {
        const saved = repo.read(/^(?:Saved|Closed) (\S+)/m.exec(stdout)[1]);
        expect([saved.includes(`Goal ${index}.`), saved.includes(TOKEN)]).toEqual([true, false]);
      }
      if (commits) repo.commit();
    }
  });
  const { REFUSAL_SEED = 1, REFUSAL_RUNS = 3 } = process.env;
  await fc.assert(property, { seed: Number(REFUSAL_SEED), numRuns: Number(REFUSAL_RUNS), endOnFailure: true });
  expect([...exits].sort()).toEqual([0, 1, 2]);
});

test("a save that loses to a late edit leaves the lock as it was", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const [text, lock] = [repo.read(PATH), repo.read(LOCK)];
  const rival = justBefore("renameSync", 1, `fs.appendFileSync(${JSON.stringify(repo.path(PATH))}, "- Late.");`);
  expect((await send(repo, checkpoint({ goal: "New." }), ["save", PATH], rival)).exitCode).toBe(2);
  expect([repo.read(PATH), repo.read(LOCK)]).toEqual([`${text}- Late.`, lock]);
});
