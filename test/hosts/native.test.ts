// Each agent's own way to install, from the release tree at a git URL on loopback.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { briefingsIn, checkpoint } from "../support/checkpoint.js";
import { scriptedModel } from "../support/model.js";
import { createPi, piTest } from "../support/pi.js";
import { PACKAGE, run } from "../support/process.js";
import { repositoryWithSavedCheckpoint } from "../support/repository.js";
import { releasedCopy, serve } from "../support/source.js";
import { agentOf, createHost } from "./programs.js";

const PLUGIN = "handoff-pack@handoff-pack";
const WAYS = {
  claude: {
    add: (url) => [
      ["plugin", "marketplace", "add", `${url}#release`],
      ["plugin", "install", PLUGIN],
    ],
    remove: () => ["plugin", "uninstall", PLUGIN],
  },
  codex: {
    add: (url) => [
      ["plugin", "marketplace", "add", url, "--ref", "release"],
      ["plugin", "add", PLUGIN],
    ],
    remove: () => ["plugin", "remove", PLUGIN],
  },
  gemini: {
    add: (url) => [["extensions", "install", url, "--ref", "release", "--consent"]],
    remove: () => ["extensions", "uninstall", "handoff-pack"],
  },
  copilot: {
    add: (url) => [
      ["plugin", "marketplace", "add", `${url}#release`],
      ["plugin", "install", PLUGIN],
    ],
    remove: () => ["plugin", "uninstall", PLUGIN],
  },
  opencode: { add: (url) => [["plugin", `handoff-pack@git+${url}#release`, "--global"]] },
  opencode2: {
    add: (url) => [["plugin", "add", `handoff-pack@git+${url}#release`]],
    remove: (url) => ["plugin", "remove", `handoff-pack@git+${url}#release`],
  },
};

let source = { root: "" };
beforeAll(async () => {
  source = await releasedCopy();
});

async function succeeds(running) {
  const result = await running;
  expect(result, result.stdout + result.stderr).toMatchObject({ exitCode: 0 });
}

/** The skill is offered, the briefing comes once, a lie gets findings, and the installed copy of the CLI refuses it. */
async function expectMainJob(repo, host, model) {
  const script = readdirSync(host.home, { recursive: true }).findLast((path) => path.endsWith("scripts/handoff.mjs"));
  const path = "docs/handoff/other/handoff.md";
  repo.write(path.replace("handoff.md", ".keep"), "");
  model.script.push(
    host.write(repo.path(path), checkpoint({ done: "- [x] `src/ghost.ts`" })),
    host.shell(`node ${join(host.home, script)} save other`),
  );
  await succeeds(host.ask("Go"));
  const [first, afterWrite, afterSave] = model.requests;
  expect([
    first.text.includes("I hit my limit") || first.text.includes("handoff/SKILL.md"),
    briefingsIn(first.text),
  ]).toEqual([true, 1]);
  expect([afterWrite.text.includes("[evidence-not-found]"), afterSave.text.includes("Not saved")]).toEqual([
    true,
    true,
  ]);
  repo.remove("docs/handoff/other");
}

test.for(Object.keys(WAYS))(
  "%s installs it by its own command, and with a second install still gives one briefing",
  async (name) => {
    const repo = await repositoryWithSavedCheckpoint();
    const model = await scriptedModel();
    const host = createHost(name, repo, model);
    const [agent, url] = [agentOf(name), await serve(source)];
    for (const args of WAYS[name].add(url)) await succeeds(host.manage(args));
    await expectMainJob(repo, host, model);
    const { agents } = JSON.parse(
      (await repo.run(["doctor", "--format", "json"], { env: { HOME: host.home } })).stdout,
    );
    expect(agents).toMatchObject([
      { name: agent, installs: [{ kind: "package" }], hooksRan: true, transcriptReadable: true, problems: [] },
    ]);

    const fedNow = async () => (await host.ask("Again")) && briefingsIn(model.requests.at(-1).text);
    await repo.handoff("install", agent);
    expect(await fedNow()).toBe(1);
    if (!WAYS[name].remove) return;
    await repo.handoff("uninstall", agent);
    await succeeds(host.manage(WAYS[name].remove(url)));
    expect(await fedNow()).toBe(0);
  },
);

test("`skills add` brings the validator, and gives Claude Code its hooks", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  const model = await scriptedModel();
  const host = createHost("claude", repo, model);
  const skills = join(PACKAGE, ".cache/hosts/node_modules/.bin/skills");
  const args = [skills, "add", `${await serve(source)}#release`, "--global", "--yes", "--agent", "claude-code"];
  await succeeds(run(process.execPath, args, { cwd: repo.root, env: { ...host.env, DISABLE_TELEMETRY: "1" } }));
  await expectMainJob(repo, host, model);
});

piTest("Pi installs the release tree, with nothing to build", async () => {
  const model = await scriptedModel();
  const pi = createPi(await repositoryWithSavedCheckpoint(), model, { settings: { packages: [] } });
  await succeeds(
    pi.run(["install", `git:${await serve(source)}@release`], { env: { PI_OFFLINE: "", npm_config_offline: "true" } }),
  );
  await pi.print("Go");
  expect(briefingsIn(model.requests[0].text)).toBe(1);
});
