// Prints the table in docs/measurements.md. Arguments name the groups to run; the default is all.

import { cpus } from "node:os";
import * as cli from "./cli.mjs";
import { hooks, sessions } from "./hooks.mjs";
import { pi } from "./pi.mjs";
import { CHECKPOINT } from "./sample.mjs";

const groups = { hooks, sessions, check: cli.check, large: cli.large, transcript: cli.transcript, pi };
console.log(
  `Node ${process.version}, ${cpus().length} x ${cpus()[0].model}, a checkpoint of ${Buffer.byteLength(CHECKPOINT)} bytes\n`,
);
console.log("| Work | Measured | At most | | Medians |\n|---|---|---|---|---|");
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(groups)) await groups[name]();
