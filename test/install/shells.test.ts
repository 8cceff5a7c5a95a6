// The hook commands that `install` writes, as each shell runs them.

import { join } from "node:path";
import { expect, test } from "vitest";
import { briefingsIn } from "../support/checkpoint.js";
import { condaProgram } from "../support/conda.js";
import { run, scratchFolder } from "../support/process.js";
import { createRepository, folderAt } from "../support/repository.js";

const FILES = {
  claude: [".claude/settings.json"],
  codex: [".codex/hooks.json"],
  gemini: [".gemini/settings.json"],
  copilot: [".github/hooks/handoff-pack.json", ".copilot/hooks/handoff-pack.json"],
};

test.for(
  ["sh", "pwsh"].flatMap((shell) => [
    [shell, "project"],
    [shell, "user"],
  ]),
)(
  "under %s, in a subfolder of a path with a space, each hook of a %s install gives the briefing; a missing script is one line",
  async ([shell, scope], { skip }) => {
    const start =
      shell === "sh" ? ["/bin/sh", "-c"] : [condaProgram("powershell", "pwsh", skip), "-NoProfile", "-Command"];
    const repo = createRepository({}, "my 项目");
    const home = folderAt(join(scratchFolder(), "my home"));
    const env = {
      ...repo.env,
      HOME: home.root,
      DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1",
      POWERSHELL_TELEMETRY_OPTOUT: "1",
      POWERSHELL_UPDATECHECK: "Off",
    };
    await repo.save();
    await repo.run(["install", ...Object.keys(FILES), ...(scope === "user" ? ["--user"] : [])], { env });
    const folder = scope === "user" ? home : repo;
    const hook = (name, more) => {
      const [, command] = /"command": (".*")/.exec(folder.read(FILES[name].at(scope === "user" ? -1 : 0)));
      const event =
        name === "copilot"
          ? { source: "new" }
          : { hook_event_name: "SessionStart", source: "startup", session_id: name };
      const input = JSON.stringify({ ...event, cwd: repo.path("src") });
      return run(start[0], [...start.slice(1), JSON.parse(command)], {
        cwd: repo.path("src"),
        env: { ...env, ...more },
        input,
      });
    };
    for (const name of Object.keys(FILES)) expect([name, briefingsIn((await hook(name)).stdout)]).toEqual([name, 1]);

    if (shell === "sh") expect((await hook("codex", { PATH: "/nowhere" })).stderr).toMatch(/^.*node.*not found\n$/);
    folder.remove(".agents/skills/handoff/scripts");
    expect(await hook("codex")).toMatchObject({
      exitCode: 0,
      stderr: "",
      stdout: expect.stringMatching(/^\{"systemMessage":"handoff: .* is missing.*\}\n$/),
    });
  },
);
