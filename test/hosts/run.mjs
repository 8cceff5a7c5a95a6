// Installs the pinned agent programs into an ignored cache, then runs their tests. Where the system allows it, the
// tests get a network of their own, with nothing in it but loopback.

import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { nodeForPi } from "../support/node-for-pi.mjs";

const CACHE = ".cache/hosts";
const pins = readFileSync("test/hosts/programs.json", "utf8");
if (!existsSync(`${CACHE}/installed.json`) || readFileSync(`${CACHE}/installed.json`, "utf8") !== pins) {
  mkdirSync(CACHE, { recursive: true });
  writeFileSync(`${CACHE}/package.json`, pins);
  execFileSync("npm", ["install", "--ignore-scripts", "--prefix", CACHE], { stdio: "inherit" });
  writeFileSync(`${CACHE}/installed.json`, pins);
}
nodeForPi();

const isolated = ["unshare", "-n", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
const canIsolate = spawnSync(isolated[0], [...isolated.slice(1), "true"]).status === 0;
const vitest = [
  process.execPath,
  "node_modules/vitest/vitest.mjs",
  "run",
  "--project",
  "hosts",
  ...process.argv.slice(2),
];
const [command, ...args] = canIsolate ? [...isolated, ...vitest] : vitest;
process.exitCode = spawnSync(command, args, { stdio: "inherit" }).status ?? 1;
