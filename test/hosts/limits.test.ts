// A usage limit, the takeover and the comeback, in each of the real programs.

import { describe, expect } from "vitest";
import { occurrences } from "../support/checkpoint.js";
import { answer, claudeSession, edit, limited, prompt } from "../support/claude-transcript.js";
import { call, limit, scriptedModel } from "../support/model.js";
import { bash, createPi, piTest } from "../support/pi.js";
import { CLI } from "../support/process.js";
import { createRepository } from "../support/repository.js";
import { agentOf, createHost, PROGRAMS } from "./programs.js";

const TASK = "Add an export. Never touch the billing module.";
// OpenCode would otherwise wait a minute between its tries.
const refusal = { ...limit(), headers: { ...limit().headers, "retry-after-ms": "1" } };
const AWAY = "While this session was away";

/** One host, installed, with a model of its own. All that are made for one repository share a HOME. */
async function start(name, repo) {
  const [model, home] = [await scriptedModel(), repo.env.HOME];
  if (name !== "pi") {
    const host = createHost(name, repo, model, home);
    Object.assign(host.env, { TMPDIR: repo.env.TMPDIR, PI_CODING_AGENT_DIR: repo.env.PI_CODING_AGENT_DIR });
    await host.install();
    return { ...host, model };
  }
  const pi = createPi(repo, model, { home });
  repo.env.PI_CODING_AGENT_DIR = pi.agent;
  return {
    model,
    ask: (text) => pi.print(text),
    askAgain: (text) => pi.print("-c", text),
    write: (path, content) => call("write", { path, content }),
    shell: bash,
  };
}

describe.for([...Object.keys(PROGRAMS), "pi"])("%s", (name) => {
  piTest(
    "ends at a limit as cut off, is taken over by a new session, and hears of that once when resumed",
    async () => {
      const repo = createRepository();
      const first = await start(name, repo);
      first.model.script.push(first.write(repo.path("src/export.ts"), "export {};\n"), ...Array(30).fill(refusal));
      await first.ask(TASK);
      first.model.script.length = 0;
      expect((await repo.json("recover")).session).toMatchObject({ host: agentOf(name), ending: "limit" });

      const second = await start(name === "claude" ? "codex" : "claude", repo);
      second.model.script.push(second.write(repo.path("src/columns.ts"), "export {};\n"));
      await second.ask("go on");
      expect(second.model.requests[0].text).toContain(TASK);

      await first.askAgain("go on");
      const back = first.model.requests.at(-1).text;
      expect([occurrences(back, AWAY), back.includes("src/columns.ts")]).toEqual([1, true]);
      await first.askAgain("Thanks");
      expect(occurrences(first.model.requests.at(-1).text, AWAY)).toBeLessThan(2);
    },
  );

  piTest("is given a cut-off session in its first request, and the longest recap whole from recover", async () => {
    const repo = createRepository();
    const host = await start(name, repo);
    const fillers = {
      words: "The limiter counts by address. ",
      chinese: "限流器按地址计数。",
      lines: "a\n",
    };
    for (const [id, filler] of Object.entries(fillers)) {
      const turns = Array.from({ length: 60 }, (_, turn) => [
        prompt(`Step ${turn}`),
        answer(`${turn} ${filler.repeat(100)}`),
      ]);
      claudeSession(repo, id, prompt(TASK), ...turns, edit(repo.path("src/limit.ts")), limited());
      host.model.script.push(host.shell(`node ${CLI} recover ${id} | tee ${id}.txt`));
    }
    await host.ask("go on");

    const [first, ...later] = host.model.requests.map(({ text }) =>
      text.replaceAll("&lt;", "<").replaceAll("&gt;", ">"),
    );
    expect(first).toContain("A usage limit cut off");
    for (const [index, id] of Object.keys(fillers).entries()) {
      const printed = repo.read(`${id}.txt`).trim();
      if (id === "lines") expect(printed.split("\n").length).toBeGreaterThan(1000);
      else expect(Buffer.byteLength(printed)).toBeGreaterThan(name === "copilot" ? 19_000 : 23_000);
      expect(later[index].includes(printed), id).toBe(true);
    }
  });
});
