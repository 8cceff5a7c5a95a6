// How long `run --wait` sleeps, on a clock that jumps over each nap.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { scratchFolder } from "../support/process.js";
import { repositoryWithSavedCheckpoint } from "../support/repository.js";
import { limit, shell, stubAgents, stubTest, write } from "../support/stub-agent.js";

/** With `env`, a nap of up to a minute takes no time. The step `note` records how long `run` has slept since the last note. */
function jumpingClock() {
  const folder = scratchFolder();
  const [preload, log] = [join(folder, "preload.cjs"), join(folder, "naps")];
  writeFileSync(
    preload,
    `delete process.env.NODE_OPTIONS;
     const timers = require("node:timers/promises"), { setTimeout } = timers, { now } = Date;
     let slept = 0;
     Date.now = () => now() + slept;
     timers.setTimeout = async (ms, ...rest) => {
       if (ms > 60_000) return setTimeout(ms, ...rest);
       slept += ms;
       require("node:fs").appendFileSync(${JSON.stringify(log)}, ms + " ");
     };
     require("node:module").syncBuiltinESMExports();`,
  );
  const total = (line) => line.split(" ").reduce((sum, ms) => sum + Number(ms), 0);
  return {
    env: { NODE_OPTIONS: `--require ${preload}` },
    note: shell(`echo | tee -a '${log}'`),
    minutes: () =>
      readFileSync(log, "utf8")
        .split("\n")
        .slice(0, -1)
        .map((line) => Math.ceil(total(line) / 60_000)),
  };
}

stubTest(
  "a limit that names no time is retried after 5, 10, 20, then 30 minutes, and progress starts that anew",
  async () => {
    const repo = await repositoryWithSavedCheckpoint();
    const { claude, env } = stubAgents(repo, "claude");
    const clock = jumpingClock();
    const refused = [clock.note, limit()];
    const progress = (name) => write(`src/${name}.ts`, "export {};\n");
    claude.play(...Array(5).fill(refused), [clock.note, progress("a"), limit()], [clock.note, progress("b")]);
    await repo.run(["run", "--agent", "claude", "--wait", "--max-sessions", "2"], { env: { ...env, ...clock.env } });
    expect(clock.minutes()).toEqual([0, 5, 10, 20, 30, 30, 5]);
  },
);
