import { describe, expect, test } from "vitest";
import { readEvidence } from "../../src/session/evidence.js";
import { parseCheckpoint } from "../../src/validator/checkpoint/parse.js";
import { NO_FACTS } from "../../src/validator/evidence/facts.js";
import { hasEdited } from "../../src/validator/evidence/session.js";
import { judge } from "../../src/validator/evidence/verdicts.js";
import { checkpoint, PATH } from "../support/checkpoint.js";
import { ran, sessionOf } from "../support/command-events.js";
import { createRepository } from "../support/repository.js";
import { passed, piSession, timedOut } from "../support/transcript.js";

const GREEN = "      Tests  12 passed (12)";
const RED = "      Tests  2 failed | 10 passed (12)";

async function read(command, caller, others = []) {
  const { citations } = (await parseCheckpoint(`- \`${command}\` → all passed`)).items[0];
  const session = await readEvidence(caller, citations, "docs/handoff", others);
  const { verdict } = judge(citations[0], { facts: NO_FACTS, session, isNew: true });
  return { session, verdict, run: session.runs.get(command) };
}
const verdictOn = async (command, ...events) => (await read(command, sessionOf(events))).verdict;

describe("when a pipe hides the exit code", () => {
  test.for([
    ["npm test", "# tests 5\n# pass  4\n# fail  1\n"],
    ["mise run check", `[lint] ERROR task failed\n[test] ${GREEN}`],
    ["deno task check", "error: Task failed"],
    ["npm run check", "npm error command sh -c tsc\n\n> web@1.0.0 check\n> tsc\n"],
    ["pytest", "bash: line 1: pytest: command not found"],
    ["pytest", "(eval):1: command not found: pytest"],
    ["python -m pytest", "/usr/bin/python: No module named pytest"],
    ["npm test", "> shop@1.0.0 test\n> vitest\n\nsh: 1: vitest: not found\n"],
    ["pytest", "FAILED tests/test_cart.py::test_total - assert 1 == 2"],
    ["mypy .", "shop/cart.py:3: error: Missing return statement"],
    ["mix dialyzer", "lib/shop/cart.ex:25:guard_fail"],
  ])("`%s` failed if it printed %j", async ([command, output]) => {
    expect(await verdictOn(command, ran(`${command} 2>&1 | tail`, output))).toBe("contradicted");
  });

  test.for([
    ["npm test", "# tests 5\n# pass  5\n\n# ok\n", "observed"],
    ["npm test", `FAILED tests/fixture.py::test_example\n${GREEN}`, "observed"],
    ["npm test", "ok 1 - reports that the task failed", "attested"],
    ["npm test", `${GREEN}\nTask failed: retrying the upload`, "attested"],
    ["npm test", `ERROR task failed in worker 2\n${GREEN}`, "attested"],
    ["npm run build", "> shop@1.0.0 build\n> tsc\n\n.bashrc: line 3: nvm: command not found", "attested"],
    ["pytest", "bash: line 1: pyenv: command not found", "attested"],
  ])("`%s` that printed %j is %s", async ([command, output, expected]) => {
    expect(await verdictOn(command, ran(`${command} 2>&1 | tail`, output))).toBe(expected);
  });

  test("a failure is not blamed on an earlier check that passed", async () => {
    expect(await verdictOn("yarn test", ran("yarn build && yarn test | tail", RED))).toBe("contradicted");
  });
});

test.for([
  ["ALL PASS", "observed"],
  ["", "attested"],
])("after `&& echo ALL PASS`, the output %j makes a claim %s", async ([output, expected]) => {
  expect(await verdictOn("npm test", ran('npm test >/dev/null && echo "ALL PASS"; git status', output))).toBe(expected);
});

describe.for([
  "rtk npm test",
  "rtk test npm run test",
  "docker compose exec app npm test",
  "dotenv -- npm test",
  "nix develop -c npm test",
  "never-seen --level 3 npm test",
  "ssh box 'cd shop && npm test'",
  "docker run node sh -c 'npm test'",
])("`npm test` last ran as `%s`", (wrapped) => {
  test("the runner's failing summary contradicts the claim, whatever the exit code", async () => {
    for (const exit of [0, 1])
      expect(await verdictOn("npm test", ran("npm test"), ran(wrapped, RED, exit))).toBe("contradicted");
  });

  test("otherwise the claim is attested, and no earlier result stands", async () => {
    expect(await verdictOn("npm test", ran("npm test"), ran(wrapped, "no such service", 1))).toBe("attested");
    expect(await verdictOn("npm test", ran("npm test", RED, 1), ran(wrapped, GREEN))).toBe("attested");
  });
});

test.for(["pip install pytest", "which pytest", "sudo apt install pytest", "git commit -m 'pytest now passes'"])(
  "%j is not a run of pytest",
  async (command) => {
    expect(await verdictOn("pytest", ran("pytest", "", 1), ran(command))).toBe("contradicted");
  },
);

test.for([
  ["rtk npm test", "observed", [ran("rtk npm test", GREEN)]],
  ["rtk npm test", "contradicted", [ran("rtk npm test", RED)]],
  ["rtk npm test", "attested", [ran("rtk npm test", RED, 1), ran("npm test")]],
  ["cd api && npm test", "attested", [ran("cd api && npm test"), ran("docker compose exec web npm test", RED, 1)]],
  ["pnpm test", "attested", [ran("pnpm test", RED, 1), ran("pnpm --filter web test")]],
  ["npm test", "outdated", [ran("npm test"), ran("sed -i s/a/b/ a.ts && npm test -- a.test.ts")]],
])("a claim for `%s` is %s (case %#)", async ([command, expected, events]) => {
  expect(await verdictOn(command, events)).toBe(expected);
});

test.for([
  ["npm test", "cd /c/Users/me/shop && npm test"],
  ["npm test", "cd /d C:\\Users\\me\\shop && npm.cmd test"],
  ["npm test", "& npm test"],
  ["npm test", '& "C:\\Program Files\\nodejs\\npm.cmd" test'],
  ["npm test", 'cmd /c "npm test"'],
  ["npm test", "cmd.exe /d /s /c npm test"],
  ["npm test", 'powershell -NoProfile -Command "npm test"'],
  ["npm test", "$env:CI = '1'; npm test"],
  ["node test/a.js", "node test\\a.js"],
  ["node test/a.js", 'node ".\\test\\a.js"'],
  ["pytest", "py -m pytest"],
  ["python -m pytest", ".\\.venv\\Scripts\\python.exe -m pytest"],
  ["./gradlew test", ".\\gradlew.bat test"],
])("on Windows, `%s` is the same command as `%s`", async ([cited, spelling]) => {
  const after = async (exit) =>
    (await read(cited, sessionOf([ran(spelling, "", exit)], "C:\\Users\\me\\shop"))).verdict;
  expect({ pass: await after(0), failure: await after(1) }).toEqual({ pass: "observed", failure: "contradicted" });
});

test.for([
  ["passed", ran("npm test"), 2000],
  ["kept failing", [ran("npm test", "", 1), ran("npm test", "", 1)], 2000],
  ["ran in part", ran("npm test -- a.test.ts"), 2000],
  ["has no result", ran("npm test").slice(0, 1), 1000],
])("a run that %s has a time", async ([, events, since]) => {
  expect((await read("npm test", sessionOf(events))).run.since).toBe(since);
});

test("a file is the caller's own edit only if its shell command wrote that very file", async () => {
  const { session } = await read("npm test", sessionOf([ran("cat lib/b.ts > src/a.ts")]));
  expect(["src/a.ts", "lib/a.ts", "lib/b.ts"].filter((path) => hasEdited(session, path, 0))).toEqual(["src/a.ts"]);
});

test("hundreds of sessions are read one at a time, and the newest run among them decides", async () => {
  let [open, mostOpen] = [0, 0];
  function* tracked(events) {
    mostOpen = Math.max(mostOpen, ++open);
    yield* events;
    open--;
  }
  const others = Array.from({ length: 500 }, (_, index) => {
    const isNewest = index === 250;
    const session = sessionOf([ran("npm test", "", isNewest ? 1 : 0)], "/shop", isNewest ? 1e9 : index * 1e4);
    return { session: { ...session, events: tracked(session.events) }, from: 0, to: Infinity };
  });
  expect((await read("npm test", undefined, others)).verdict).toBe("contradicted");
  expect(mostOpen).toBe(1);
});

test("save says once which cited runs it could not confirm, and why", async () => {
  const repo = createRepository();
  const done = ["npm test", "npm run lint", "npm run e2e", "npm run build"].map((run) => `- [x] \`${run}\` → ok`);
  const runs = [
    passed("npm test | head"),
    passed("rtk npm run lint"),
    timedOut("npm run e2e"),
    passed("npm run build"),
  ];
  const notes = async (...options) => (await repo.json("save", PATH, ...options)).notes.join("\n");
  repo.write(PATH, checkpoint({ done: done.join("\n") }));
  expect((await notes("--transcript", piSession(repo, ...runs))).split("\n").slice(1)).toEqual([
    expect.stringContaining("`npm test`: a pipe hid its exit code"),
    expect.stringContaining("`npm run lint`: it may have last run behind a wrapper"),
    expect.stringContaining("`npm run e2e`: its last run was not seen to finish"),
  ]);
  repo.write(PATH, checkpoint({ done: [...done, "- [x] `make` → ok"].join("\n") }));
  expect(await notes()).toMatch(/^These runs could not be confirmed.*\n {2}`make`: no transcript[^\n]*$/);
});
