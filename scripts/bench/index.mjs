// Prints the table in docs/measurements.md. Arguments name the groups to run; the default is all.

import { spawnSync } from "node:child_process";
import { cpus } from "node:os";
import { condaNode } from "../../test/support/node-for-pi.mjs";
import { RELEASE } from "./builds.mjs";
import { check, full, large, list, transcript } from "./cli.mjs";
import { crowded, hooks, recent, sessions } from "./hooks.mjs";
import { pi } from "./pi.mjs";
import { CHECKPOINT } from "./sample.mjs";

const GROUPS = { hooks, sessions, recent, crowded, list, check, large, transcript, pi, full };

function fail(message) {
  console.error(message);
  process.exit(2);
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(GROUPS);
const unknown = names.find((name) => !Object.hasOwn(GROUPS, name));
if (unknown) fail(`There is no group "${unknown}". Name any of: ${Object.keys(GROUPS).join(", ")}.`);

if (!process.version.startsWith("v24.")) {
  const node = condaNode("node24", "nodejs>=24,<25");
  if (!node) fail("The benchmark needs Node 24. Run it with that, or install micromamba so that it can fetch it.");
  process.exit(spawnSync(node, process.argv.slice(1), { stdio: "inherit" }).status ?? 1);
}

console.log(
  `Node ${process.version}, ${cpus().length} x ${cpus()[0].model}, a checkpoint of ${Buffer.byteLength(CHECKPOINT)} bytes\n`,
);
console.log(`| Work | This build | ${RELEASE} | This over ${RELEASE} | Baseline |\n|---|---|---|---|---|`);
for (const name of names) await GROUPS[name]();
