// An install that meets another: at the same moment, of a newer version, or on another drive.

import { expect, test, vi } from "vitest";
import { createRepository } from "../support/repository.js";

const SKILL = ".agents/skills/handoff";

test("three installs at once lose no agent, and nor do two uninstalls", async () => {
  const repo = createRepository();
  const atOnce = (verb, ...names) => Promise.all(names.map((name) => repo.handoff(verb, name)));
  expect(await atOnce("install", "codex", "gemini", "pi")).toMatchObject(Array(3).fill({ exitCode: 0 }));
  expect(repo.read(`${SKILL}/.hosts`)).toBe("codex\ngemini\npi\n");
  await atOnce("uninstall", "codex", "pi");
  expect(repo.read(`${SKILL}/.hosts`)).toBe("gemini\n");
});

test("a newer project install is left alone, and doctor advises upgrading the command instead", async () => {
  const repo = createRepository();
  await repo.handoff("install", "codex");
  repo.write(`${SKILL}/.gitattributes`, repo.read(`${SKILL}/.gitattributes`).replace(/\d+\.\d+\.\d+/, "0.100.0"));
  repo.write(`${SKILL}/scripts/handoff.mjs`, "// A newer build.");
  repo.edit(".codex/hooks.json", '"SessionStart"', '"NewEvent"');
  const before = repo.snapshot();
  for (const name of ["codex", "claude"])
    expect(await repo.handoff("install", name)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("is version 0.100.0, which is newer"),
    });
  expect(repo.snapshot()).toEqual(before);
  expect((await repo.json("doctor")).agents[0].problems).toMatchObject([
    { id: "command-outdated", remedy: expect.not.stringContaining("handoff install") },
  ]);

  await repo.handoff("uninstall", "codex");
  expect(await repo.handoff("install", "codex")).toMatchObject({ exitCode: 0 });
});

test.for([
  ["C:\\Users\\me\\.config\\opencode\\plugins", "../../../my skills/scripts"],
  ["D:\\config\\opencode\\plugins", "file:///C:/Users/me/my%20skills/scripts"],
])("on Windows, a forwarder in %s imports %s", async ([folder, expected]) => {
  vi.resetModules();
  vi.stubGlobal("VERSION", "0.0.0");
  vi.doMock("node:path", async (original) => (await original()).win32);
  vi.doMock("node:url", async (original) => {
    const url = await original();
    return { ...url, pathToFileURL: (path) => url.pathToFileURL(path, { windows: true }) };
  });
  const { importPath } = await import("../../src/commands/install/skill.js");
  expect(importPath(folder, "C:\\Users\\me\\my skills\\scripts")).toBe(expected);
});
