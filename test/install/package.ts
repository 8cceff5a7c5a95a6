import { execFileSync } from "node:child_process";
import { expect } from "vitest";
import { run } from "../support/process.js";

const npmSetting = (name) => execFileSync("npm", ["config", "get", name], { encoding: "utf8" }).trim();

/** All that a from-scratch environment needs to reach the user's registry. */
export const NPM_ENV = Object.fromEntries(
  ["registry", "cafile", "cache"]
    .map((name) => [`npm_config_${name}`, npmSetting(name)])
    .filter(([, value]) => value !== "null"),
);

export async function succeed(folder, command, ...args) {
  const result = await run(command, args, { cwd: folder.root, env: { ...folder.env, ...NPM_ENV } });
  expect(result, result.stdout + result.stderr).toMatchObject({ exitCode: 0 });
  return result.stdout;
}
