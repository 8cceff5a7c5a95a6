// A session that simply ends, and the next session in each of the real programs.

import { expect } from "vitest";
import { occurrences } from "../support/checkpoint.js";
import { say, scriptedModel } from "../support/model.js";
import { createPi, piTest } from "../support/pi.js";
import { createRepository } from "../support/repository.js";
import { createHost, PROGRAMS } from "./programs.js";

/** Too long for the list of recent sessions, so only a recap has its last step. */
const LAST_STEP = "Last, document the option in the README.";
const PLAN = `${"First read each value, and keep the strings that are not numbers. ".repeat(10)}${LAST_STEP}`;

async function firstRequest(name, repo, words) {
  const [model, home] = [await scriptedModel(), repo.env.HOME];
  if (name === "pi") await createPi(repo, model, { home }).print(words);
  else await createHost(name, repo, model, home).ask(words);
  return model.requests[0].text;
}

piTest.for([...Object.keys(PROGRAMS), "pi"])(
  'Claude Code plans and quits; %s is given the list, and after "continue" the plan',
  async (name) => {
    const repo = createRepository();
    const model = await scriptedModel();
    const claude = createHost("claude", repo, model, repo.env.HOME);
    model.script.push(claude.shell("ls src"), say(PLAN));
    await claude.ask("Plan an option that parses numbers");
    if (name !== "pi") await createHost(name, repo, model, repo.env.HOME).install();

    const unrelated = await firstRequest(name, repo, "What is in the README?");
    expect(unrelated).toMatch(/## Recent sessions[\s\S]*Claude Code, .*Plan an option that parses numbers/);
    expect(unrelated).not.toContain(LAST_STEP);
    expect(occurrences(await firstRequest(name, repo, "continue"), LAST_STEP)).toBe(1);
  },
);
