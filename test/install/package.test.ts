import { cpSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { briefingsIn, checkpoint } from "../support/checkpoint.js";
import { scriptedModel } from "../support/model.js";
import { bash, createPi, piTest, swap, write } from "../support/pi.js";
import { PACKAGE, scratchFolder } from "../support/process.js";
import { createFolder, createRepository } from "../support/repository.js";
import { NPM_ENV, succeed, unbuiltCopy } from "./package.js";

async function expectMainJob(cli) {
  const repo = createRepository();
  const [path] = (await repo.run(["new", "task"], { cli })).stdout.split("\n");
  repo.write(path, checkpoint({ done: "- [x] `src/ghost.ts`" }));
  expect(await repo.run(["save"], { cli })).toMatchObject({ exitCode: 1 });
  repo.write(path, checkpoint({ context: "- A `longEnoughForTheVendorScan`." }));
  expect(await repo.run(["save"], { cli })).toMatchObject({ exitCode: 0 });
  expect(await repo.run(["install", "claude"], { cli })).toMatchObject({ exitCode: 0 });
  expect(briefingsIn(await repo.fed({ cli: repo.path(".claude/skills/handoff/scripts/handoff.mjs") }))).toBe(1);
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
  expect(consumer.has("node_modules/@earendil-works")).toBe(false);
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

test("a bare copy of the built skill folder works alone", async () => {
  const skill = join(scratchFolder(), "handoff");
  cpSync("skills/handoff", skill, { recursive: true });
  await expectMainJob(join(skill, "scripts/handoff.mjs"));
});

piTest("pi install git:… builds the package, whose skill, feed and swap then work", async () => {
  const copy = unbuiltCopy();
  copy.git("update-server-info");
  const server = createServer(({ url }, response) => {
    const path = `.git/${url.replace(/^\/owner\/handoff-pack(\.git)?\/|\?.*/g, "")}`;
    if (copy.has(path)) response.end(readFileSync(copy.path(path)));
    else response.writeHead(404).end();
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close());

  const save = ({ text }) => bash(`node ${/References are relative to (.+)\./.exec(text)[1]}/scripts/handoff.mjs save`);
  const model = await scriptedModel(write(), save);
  const pi = createPi(createRepository(), model, { settings: { packages: [] } });
  const source = `git:http://127.0.0.1:${server.address().port}/owner/handoff-pack`;
  const installed = await pi.run(["install", source], { env: { ...NPM_ENV, PI_OFFLINE: "" } });
  expect(installed, installed.stderr).toMatchObject({ exitCode: 0 });

  await pi.print("/skill:handoff");
  expect(model.requests[2].last).toContain("Saved docs/handoff");
  model.script.push(swap());
  await pi.print("Go on in a fresh session");
  expect([model.requests.slice(3).map(({ text }) => briefingsIn(text)), pi.sessions().length]).toEqual([[1, 1], 3]);
});
