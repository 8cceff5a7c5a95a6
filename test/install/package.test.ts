import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { briefingsIn, checkpoint } from "../support/checkpoint.js";
import { answer, claudeSession, edit, limited, prompt } from "../support/claude-transcript.js";
import { scriptedModel } from "../support/model.js";
import { bash, createPi, piTest, swap, write } from "../support/pi.js";
import { PACKAGE, run, scratchFolder } from "../support/process.js";
import { createFolder, createRepository, folderAt } from "../support/repository.js";
import { releasedCopy, serve, unbuiltCopy } from "../support/source.js";
import { NPM_ENV, succeed } from "./package.js";

async function expectMainJob(cli) {
  const repo = createRepository();
  const [path] = (await repo.run(["new", "task"], { cli })).stdout.split("\n");
  repo.write(path, checkpoint({ done: "- [x] `src/ghost.ts`" }));
  expect(await repo.run(["save"], { cli })).toMatchObject({ exitCode: 1 });
  repo.write(path, checkpoint({ context: "- A `longEnoughForTheVendorScan`." }));
  expect(await repo.run(["save"], { cli })).toMatchObject({ exitCode: 0 });
  expect(await repo.run(["install", "claude"], { cli })).toMatchObject({ exitCode: 0 });
  expect(briefingsIn(await repo.briefing({ cli: repo.path(".claude/skills/handoff/scripts/handoff.mjs") }))).toBe(1);
  await expectTakeover(cli);
}

/** Claude Code hits its limit with no checkpoint, and Codex starts. */
async function expectTakeover(cli) {
  const repo = createRepository();
  const words = ["Export the invoices as CSV.", "The dates are stored in UTC."];
  await repo.run(["install", "claude", "codex", "--user"], { cli });
  claudeSession(repo, "a", prompt(words[0]), answer(words[1]), edit(repo.path("src/login.ts")), limited());
  const { command } = JSON.parse(folderAt(repo.env.HOME).read(".codex/hooks.json")).hooks.SessionStart[0].hooks[0];
  const input = JSON.stringify({ hook_event_name: "SessionStart", source: "startup", session_id: "b", cwd: repo.root });
  const briefing = await run("sh", ["-c", command], { cwd: repo.root, env: repo.env, input });
  for (const { stdout } of [briefing, await repo.run(["recover"], { cli })])
    for (const part of [...words, "src/login.ts"]) expect(stdout).toContain(part);
}

const CONSUMER = `import { briefing, check, type Finding, parse } from "handoff-pack";
import remarkHandoff from "handoff-pack/remark";
import { remark } from "remark";

const findings: Finding[] = (await check([], { strict: true })).files.flatMap((file) => file.findings);
const goals: string[] = (await parse("## Goal\\nShip")).sections.Goal.map(({ text }) => text);
const file = await remark().use(remarkHandoff, { rules: { title: "off" } }).process("Hello");
// @ts-expect-error: the types are not any
(await briefing()).nothing;
console.log(findings.length, goals.join(), file.messages.map(({ ruleId }) => ruleId).join());
`;

async function expectWorkingInstall(source) {
  const compilerOptions = { strict: true, module: "nodenext", target: "es2022", skipLibCheck: false };
  const consumer = createFolder({
    "package.json": '{ "type": "module" }',
    "tsconfig.json": JSON.stringify({ compilerOptions, files: ["use.ts"] }),
    "use.ts": CONSUMER,
  });
  await succeed(consumer, "npm", "install", source, "remark@15");
  const inModules = ["@earendil-works", "esbuild", "handoff-pack/docs/commands.md"];
  expect(inModules.map((path) => consumer.has(`node_modules/${path}`))).toEqual([false, false, true]);
  expect(await succeed(consumer, "node_modules/.bin/handoff", "--version")).toMatch(/^\d+\.\d+\.\d+\n$/);
  await expectMainJob(consumer.path("node_modules/.bin/handoff"));
  await succeed(consumer, process.execPath, join(PACKAGE, "node_modules/typescript/bin/tsc"));
  expect(await succeed(consumer, process.execPath, "use.js")).toBe("0 Ship section-missing\n");
}

test("a fresh clone runs the demo, and its tarball installs", async () => {
  const copy = unbuiltCopy();
  await succeed(copy, "npm", "ci");
  expect(await succeed(copy, "npm", "run", "demo")).toContain("has moved to");
  await expectWorkingInstall(copy.path((await succeed(copy, "npm", "pack", "--silent")).trim()));
});

test("a git URL installs", () => expectWorkingInstall(`git+file://${unbuiltCopy().root}`));

test("the release ref installs globally, with nothing to fetch or build; main says which ref to use", async () => {
  const copy = await releasedCopy();
  const prefix = createFolder();
  const install = (ref) =>
    run("npm", ["install", "-g", "--prefix", prefix.root, `git+file://${copy.root}${ref}`], {
      cwd: prefix.root,
      env: { ...prefix.env, ...NPM_ENV },
    });
  const { exitCode, stderr } = await install("");
  expect([exitCode === 0, stderr.match(/handoff-pack: .*/g)]).toEqual([
    false,
    [expect.stringContaining("Add #release")],
  ]);
  expect(await install("#release")).toMatchObject({ exitCode: 0 });
  expect(prefix.has("lib/node_modules/handoff-pack/node_modules")).toBe(false);
  await expectMainJob(prefix.path("bin/handoff"));

  // The rest of the README's line, as a model's shell would run it.
  const repo = createRepository();
  folderAt(repo.env.HOME).write(".claude/settings.json", "{}");
  repo.env.PATH = `${prefix.path("bin")}:${repo.env.PATH}`;
  expect(await succeed(repo, "sh", "-c", "handoff install --user --yes && handoff doctor")).toContain(
    "claude: user install",
  );
});

test("release makes a branch or a tag, and touches neither the checkout nor another branch", async () => {
  const copy = await releasedCopy();
  const release = async (ref) =>
    (
      await run("npm", ["run", "release", "--", ref], {
        cwd: copy.root,
        env: { ...copy.env, GITHUB_REPOSITORY: "a/b" },
      })
    ).exitCode;
  expect([await release("main"), await release("release"), await release("v9.0.0"), await release("v9.0.0")]).toEqual([
    2, 0, 0, 2,
  ]);
  expect([copy.git("status", "--short"), copy.git("rev-list", "--count", "release"), copy.git("tag")]).toEqual([
    "",
    "2",
    "v9.0.0",
  ]);
  expect(JSON.parse(copy.git("show", "v9.0.0:package.json")).repository.url).toBe("git+https://github.com/a/b.git");
  await expectWorkingInstall(`git+file://${copy.root}#v9.0.0`);
});

test("npx installs from main's git URL, and the hooks outlive its cache", async () => {
  const repo = createRepository();
  await repo.save();
  const cache = join(scratchFolder(), "cache");
  const env = { ...repo.env, ...NPM_ENV, npm_config_cache: cache };
  const result = await run("npx", ["--yes", `git+file://${unbuiltCopy().root}`, "install", "claude", "--user"], {
    cwd: repo.root,
    env,
  });
  expect(result, result.stderr).toMatchObject({ exitCode: 0 });
  rmSync(cache, { recursive: true });
  const { command } = JSON.parse(folderAt(env.HOME).read(".claude/settings.json")).hooks.SessionStart[0].hooks[0];
  const input = JSON.stringify({ hook_event_name: "SessionStart", cwd: repo.root });
  expect(briefingsIn((await run("sh", ["-c", command], { env, input })).stdout)).toBe(1);
});

test("a bare copy of the built skill folder works alone", async () => {
  const skill = join(scratchFolder(), "handoff");
  cpSync("skills/handoff", skill, { recursive: true });
  await expectMainJob(join(skill, "scripts/handoff.mjs"));
});

piTest("pi install git:… builds the package, whose skill, briefing and swap then work", async () => {
  const copy = unbuiltCopy();
  const url = await serve(copy);
  const save = ({ text }) => bash(`node ${/References are relative to (.+)\./.exec(text)[1]}/scripts/handoff.mjs save`);
  const model = await scriptedModel(write(), save);
  const pi = createPi(createRepository(), model, { settings: { packages: [] } });
  const installed = await pi.run(["install", `git:${url}`], { env: { ...NPM_ENV, PI_OFFLINE: "" } });
  expect(installed, installed.stderr).toMatchObject({ exitCode: 0 });

  await pi.print("/skill:handoff");
  expect(model.requests[2].last).toContain("Saved docs/handoff");
  model.script.push(swap());
  await pi.print("Go on in a fresh session");
  expect([model.requests.slice(3).map(({ text }) => briefingsIn(text)), pi.sessions().length]).toEqual([[1, 1], 3]);
});
