// What is compared: this build, and a release that is built from history.

import { resolve } from "node:path";
import { buildRelease } from "../../test/support/releases.mjs";
import { CLI, scratchFolder } from "../scratch.mjs";

export const RELEASE = "0.3.0";

function buildAt(cli) {
  return {
    cli,
    extension: resolve(cli, "../../../../dist/handoff-pack.mjs"),
    handoff: (repo, ...args) => repo.run(process.execPath, [cli, ...args]),
  };
}

export const current = buildAt(CLI);
let released;

/** This build comes first. */
export function builds() {
  released ??= buildAt(buildRelease(RELEASE, scratchFolder()));
  return [current, released];
}
