import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "./process.js";

/**
 * Options for `repo.run` that have the CLI run `code` just before its `nth` call of `fs[name]`, which puts a kill or
 * a rival's edit at an exact point of a write. The code can use `fs` and the call's `args`.
 */
export function justBefore(name, nth, code) {
  const preload = join(scratchFolder(), "preload.cjs");
  writeFileSync(
    preload,
    `const fs = require("node:fs"), real = fs.${name};
     let calls = 0;
     fs.${name} = (...args) => { if (++calls === ${nth}) { ${code} } return real(...args); };`,
  );
  return { env: { NODE_OPTIONS: `--require ${preload}` } };
}
