import { execFileSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { run, scratchFolder } from "../support/process.js";
import { folderAt } from "../support/repository.js";

const npmSetting = (name) => execFileSync("npm", ["config", "get", name], { encoding: "utf8" }).trim();

/** All that a from-scratch environment needs to reach the user's registry. */
export const NPM_ENV = Object.fromEntries(
  ["registry", "cafile", "cache"]
    .map((name) => [`npm_config_${name}`, npmSetting(name)])
    .filter(([, value]) => value !== "null"),
);

/** This project as a fresh clone would have it: no dependencies, and no build. */
export function unbuiltCopy() {
  const copy = folderAt(join(scratchFolder(), "handoff-pack"));
  const files = execFileSync("git", ["ls-files", "-z", "-co", "--exclude-standard"], { encoding: "utf8" }).split("\0");
  for (const file of files.filter(existsSync)) cpSync(file, copy.path(file));
  copy.git("init", "-qb", "main");
  copy.commit();
  return copy;
}

export async function succeed(folder, command, ...args) {
  const result = await run(command, args, { cwd: folder.root, env: { ...folder.env, ...NPM_ENV } });
  expect(result, result.stdout + result.stderr).toMatchObject({ exitCode: 0 });
  return result.stdout;
}
