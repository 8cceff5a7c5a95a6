import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { createFolder, createRepository, folderAt } from "../support/repository.js";
import { unbuiltCopy } from "../support/source.js";
import { succeed } from "./package.js";

test("one line installs from a fresh clone, the install outlives the clone, and one line removes it all", async () => {
  const [clone, repo, prefix] = [unbuiltCopy(), createRepository(), createFolder()];
  const home = folderAt(repo.env.HOME);
  home.write(".claude/settings.json", '{ "theme": "dark" }\n');
  home.write(".gemini/settings.json", '{ "theme": "dark" }\n');
  const before = home.snapshot();
  Object.assign(repo.env, { npm_config_prefix: prefix.root, PATH: `${prefix.path("bin")}:${repo.env.PATH}` });
  const shell = (root, line) => succeed({ root, env: repo.env }, "sh", "-c", line);

  await shell(clone.root, "npm ci && npm install -g --install-links . && handoff install --user --yes");
  expect(clone.git("status", "--short")).toBe("");
  rmSync(clone.root, { recursive: true });
  expect(await shell(repo.root, "handoff doctor")).toMatch(/claude: user install[\s\S]*gemini: user[\s\S]*No problems/);

  await shell(repo.root, "handoff uninstall --user --yes && npm uninstall -g handoff-pack");
  expect(prefix.has("bin/handoff")).toBe(false);
  const left = Object.entries(home.snapshot()).filter(([path]) => !path.startsWith("node-compile-cache"));
  expect(Object.fromEntries(left)).toEqual(before);
});
