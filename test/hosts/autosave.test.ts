import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { briefingsIn, CONSTRAINT, checkpoint, occurrences } from "../support/checkpoint.js";
import { say, scriptedModel } from "../support/model.js";
import { createRepository } from "../support/repository.js";
import { createHost, PROGRAMS, SUBAGENTS } from "./programs.js";

const ASKED = "The context is filling up";

/** Past our threshold but short of the host's own compaction; and past that too. */
const SIZES = {
  claude: [330_000, 390_000],
  codex: [92_000, 110_000],
  gemini: [480_000, 600_000],
  opencode: [150_000, 199_000],
  opencode2: [150_000, 199_000],
  copilot: [46_000, 62_000],
};

async function begin(name) {
  const repo = createRepository();
  const model = await scriptedModel();
  const host = createHost(name, repo, model);
  await host.install("--user");
  // Claude Code writes its transcript a moment late; no real model answers sooner.
  const reply = (step, tokens) => () => setTimeout(200, { ...step, tokens });
  return { repo, model, host, reply, edit: host.write(repo.path("src/new.ts"), "export {};\n") };
}

test.for(Object.keys(PROGRAMS))(
  "%s is asked once, saves, carries on, and holds every constraint after compaction",
  async (name) => {
    const { repo, model, host, reply, edit } = await begin(name);
    const [full, overfull] = SIZES[name];
    const write = ({ text }) => ({
      ...host.write(repo.path(/write the checkpoint (\S+)/.exec(text)?.[1] ?? "unasked"), checkpoint()),
      tokens: full,
    });
    model.script.push(
      edit,
      reply(host.shell("echo one"), full),
      reply(host.shell("echo two"), full),
      write,
      reply(host.shell("echo three"), full),
    );
    // Gemini compresses only what came before a prompt, so its turn ends here.
    const rest = [
      reply(host.shell("echo four"), overfull),
      reply(host.shell("echo five")),
      reply(host.shell("echo six")),
    ];
    model.script.push(...(name === "gemini" ? [say("So far.", full)] : []), ...rest);
    expect(await host.ask("Add limits")).toMatchObject({ exitCode: 0 });
    if (name === "gemini") await host.askAgain("Go on");

    const asks = model.requests.map(({ text }) => occurrences(text, ASKED));
    expect([asks[1], asks[3], Math.max(...asks)]).toEqual([0, 1, 1]);
    expect(model.requests[4].text).toMatch(/Saved docs\/handoff\/\S+session-\S+\s+Carry on/);
    const last = model.requests.at(-1).text;
    expect([last.includes("Summary of the earlier conversation."), briefingsIn(last)]).toEqual([true, 1]);
    expect(last).toContain(`## Constraints\n- No new dependencies.\n- ${CONSTRAINT}`);
    expect(repo.git("status", "--short")).toBe("?? src/new.ts");
  },
);

test.for(Object.keys(PROGRAMS))("%s is not asked while it has only read", async (name) => {
  const { model, host, reply } = await begin(name);
  model.script.push(...["ls", "pwd", "git status"].map((command) => reply(host.shell(command), SIZES[name][0])));
  await host.ask("Look around");
  expect([model.requests.length, model.requests.at(-1).text.includes(ASKED)]).toEqual([4, false]);
});

test.for(Object.keys(SUBAGENTS))("a subagent of %s is not asked", async (name) => {
  const { model, host, reply, edit } = await begin(name);
  const [start, end] = SUBAGENTS[name];
  const [full] = SIZES[name];
  model.script.push(
    edit,
    reply(start, full),
    reply(host.shell("echo one"), full),
    reply(host.shell("echo two"), full),
    end,
  );
  await host.ask("Go");
  expect(model.requests.slice(2, 5).map(({ text }) => [text.includes("Sub words"), text.includes(ASKED)])).toEqual(
    Array(3).fill([true, false]),
  );
});
