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
    ["just test", "error: recipe `test` failed on line 2 with exit code 1"],
    ["nox -s tests", "nox > Session tests-3.12 failed."],
    ["nox", "3 passed in 0.1s\nnox > Ran 2 sessions in 4 seconds:\nnox > * lint: failed\nnox > * tests: success"],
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

test.for([
  ["npm test", 'out=$(npm test 2>&1); echo "$out"'],
  ["npm test", 'echo "result: $(npm run test | tail -1)"'],
  ["npm test", "echo `npm test`"],
  ["npm test", "diff expected.txt <(npm test)"],
  ["npm test", "bash <<'E'\nset -e\nnpm test\nE"],
  ["npm test", "cat <<E | docker exec -i app sh\nnpm test\nE"],
  ["npm test", "bash <<< 'npm test'"],
  ["npm test", "echo 'npm test' | sh"],
  ["npm test", "nix-shell --command='npm test'"],
  ["npm test", `ssh box "su ci -c 'cd shop; npm test'"`],
  ["npm test", `node -e 'execFileSync("npm", ["test"])'`],
  ["npm test", `docker run ${"-e A=1 ".repeat(15)}node npm test`],
  ["npm test", 'eval "npm test"'],
  ["npm test", "ssh box 'cd shop && sudo -u ci npm test'"],
  ["npm test", "docker compose exec app yarn test"],
  ["pytest", `python -c "import subprocess; subprocess.run(['pytest', '-q'])"`],
  ["./scripts/test.sh", "sudo scripts/test.sh"],
  ["./scripts/test.sh", "bash /shop/scripts/test.sh"],
  ["./scripts/test.sh", 'bash "$HERE/test.sh"'],
  ["npm test", "npm test; eval npm test"],
  ["npm test", "until npm test; do sleep 1; done"],
  ["npm test", "if false; then :; elif true; then npm test; fi"],
  ["npm test", "check() { npm test; }; check"],
  ["npm test", "case $CI in *) npm test;; esac"],
  ["npm test", "for name in lint test; do npm run $name; done"],
  ["npm test", "npm.ps1 test"],
  ["npm test", "NPM.CMD test"],
  ["npm test", "node --run test"],
  ["npm test", "yarn test"],
  ["node --run test", "npm test"],
  ["rtk npm test", "echo $(npm test)"],
  ["npm run build && npm test", "npm run build && eval 'npm test'"],
  ["./scripts/test.sh", "bash scripts/test.sh"],
  ["./scripts/test.sh", "cd scripts && ./test.sh"],
  ["bash scripts/test.sh", "./scripts/test.sh"],
  ["bash scripts/test", "./scripts/test"],
  ["docker compose run e2e", "docker-compose run e2e"],
  ["docker-compose run e2e", "docker compose run e2e"],
  ["pytest", "py.test -q"],
  ["py.test -q", "python -m pytest"],
])("no earlier result of `%s` stands over %j, which may have run it", async ([cited, later]) => {
  const afterPass = await verdictOn(cited, ran(cited), ran(later, "", 1));
  const afterFailure = await verdictOn(cited, ran(cited, "", 1), ran(later));
  expect([afterPass, afterFailure]).toEqual(["attested", "attested"]);
});

test.for([
  ["npm test", "node handoff.mjs save --stdin <<'E'\n- [x] `npm test` → passed\nRun npm test again.\nE"],
  ["npm test", "python3 -c 'save(\"- [x] `npm test` → passed\")'"],
  ["npm test", "git commit -m \"$(cat <<'E'\nFix the total\n\nnpm test\nE\n)\""],
  ["npm test", "cat > ci.sh <<'E'\nnpm test\nE"],
  ["npm test", "echo '$(npm test)' # npm test"],
  ["npm test", "count=$(grep -c 'npm test' README.md)"],
  ["npm test", "bash <<'E'\necho npm test\nE"],
  ["npm test", "eval 'npm run test:unit'"],
  ["npm test", "for name in lint build; do npm run $name; done"],
  ["npm test", "cd /elsewhere && eval 'npm test'"],
  ["./scripts/test.sh", "chmod +x scripts/test.sh && npm test"],
  ["./test", "npm test"],
  ["pytest", 'python -c "import pytest; print(pytest.__version__)"'],
  ["pytest", 'echo "$(pytest --version)"'],
  ["pytest", "python gen.py --runner=pytest"],
  ["npm test", 'bd create "Make npm test pass"'],
  ["npm test", 'glab mr create -d "Ran npm test locally"'],
  ["npm test", 'npm pkg set scripts.ci="npm test"'],
  ["npm test", `node -e "console.log('npm test')"`],
  ["./scripts/test.sh", "bash -n scripts/test.sh"],
  ["./scripts/test.sh", "shfmt -w scripts/test.sh"],
  ["./scripts/test.sh", "./e2e/test.sh"],
  ["npm test", "ag 'npm test' docs"],
  ["npm test", "zgrep 'npm test' ci.log.gz"],
  ["npm test", "Select-String -Pattern 'npm test' README.md"],
])("a failure of `%s` stands over %j, which did not run it", async ([cited, later]) => {
  expect(await verdictOn(cited, ran(cited, "", 1), ran(later))).toBe("contradicted");
});

test.for([
  ["pnpm test", "", 1, "contradicted"],
  ["npm test; pnpm test", "", 1, "attested"],
  ["pnpm test | tail", "bash: pnpm: command not found", 0, "contradicted"],
  ['out=$(npm test 2>&1); echo "$out" | tail', RED, 0, "contradicted"],
  ['out=$(npm test 2>&1); echo "$out" | grep FAIL', "", 1, "attested"],
])(
  "after a failure, %j with the output %j and exit code %i leaves a claim %s",
  async ([line, output, exit, expected]) => {
    expect(await verdictOn("npm test", ran("npm test", RED, 1), ran(line, output, exit))).toBe(expected);
  },
);

describe.for([
  "git stash -q && npm test 2>&1 | grep Tests; git stash pop",
  "git stash -q; npm test 2>&1 | tail -3; git stash pop -q; git diff --stat",
  "git switch main && npm test | tail; git switch -",
  "git checkout -q main && npm ci && npm test | tail; git checkout fix",
])("the baseline run %j", (line) => {
  test("neither proves a result nor replaces one", async () => {
    expect(await verdictOn("npm test", ran("npm test"), ran(line, RED))).toBe("observed");
    expect(await verdictOn("npm test", ran("npm test", RED, 1), ran(line, GREEN))).toBe("contradicted");
    expect(await verdictOn("npm test", ran(line, GREEN))).toBe("attested");
  });

  test("may be the failure that an item reports", async () => {
    expect((await read("npm test", sessionOf([ran("npm test"), ran(line, RED)]))).run.failedBefore).toBe(true);
  });
});

test("a baseline does not hide a run of the current code on the same line", async () => {
  const line = "npm test | tail; git stash; npm test | tail; git stash pop";
  expect(await verdictOn("npm test", ran("npm test", RED, 1), ran(line, `${GREEN}\n${RED}`))).toBe("attested");
});

describe("when another command shares the line", () => {
  test.for([
    "git stash && npm test | grep Tests",
    "git stash; git stash pop; npm test | tail",
    "git switch -c fix && npm test | tail; git switch -",
    "git checkout yarn.lock; npm test | tail; git checkout yarn.lock",
    "git switch main && npm test | tail",
    "npm test | tail; git diff --stat",
    "git log --oneline -3; npm test | tail",
    "npm test | tail && git commit -am x",
    "npm install && npm test | tail",
    "pip install -q . ; npm test | tail",
    "grep -n total src/cart.ts; npm test | tail",
  ])("the failing summary of %j is the test's", async (line) => {
    expect(await verdictOn("npm test", ran("npm test"), ran(line, RED))).toBe("contradicted");
  });

  test.for([
    ["npm test | tail; git log -1", `${GREEN}\n${RED}`],
    ["npm test | grep FAIL; git diff", `+${RED}`],
    ["npm test | grep FAIL; grep -r failed test", `test/parse.test.ts:${RED}`],
    ["npm test | grep FAIL; grep Tests old.log", RED],
    ["npm test >/dev/null; git log -1", RED],
    ["npm test | grep -i fail; git log -3", `    Fix it\n\n    Before: ${RED}`],
    ["npm test | grep FAIL; grep Tests testdata/a.golden", RED],
    ["npm install; npm test | grep FAIL", "npm error code 1\nnpm error command failed"],
    ["git commit -m x && npm test", RED, 1],
  ])("%j may not have printed the failure in %j", async ([line, output, exit]) => {
    expect(await verdictOn("npm test", ran(line, output, exit))).toBe("attested");
  });
});

test.for([
  ["python3 check.py", "attested", [ran("python -V; python3 check.py | tail", "sh: 1: python: not found")]],
  ["python3 check.py", "observed", [ran("python3 check.py"), ran("python check.py", "sh: 1: python: not found", 127)]],
  ["python3 -m pytest", "unobserved", [ran("python -m pytest | tail", "sh: 1: python: not found")]],
  ["python check.py", "contradicted", [ran("CI=1 python check.py | tail", "sh: 1: python: not found")]],
])("when `python` is missing, a claim for `%s` is %s", async ([command, expected, events]) => {
  expect(await verdictOn(command, events)).toBe(expected);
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
  ["npm test && yarn test", "observed", [ran("npm test && yarn test")]],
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
