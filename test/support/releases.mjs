// Earlier releases, built from this repository's history with today's node_modules.

import { execFileSync, spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const PACKAGE = fileURLToPath(new URL("../..", import.meta.url));

export const RELEASES = { "0.1.0": "3f758b5", "0.2.0": "e2fc089", "0.3.0": "59b61a8" };

/** A shallow clone lacks their commits. */
export function hasRelease(version) {
  return spawnSync("git", ["cat-file", "-e", RELEASES[version]], { cwd: PACKAGE }).status === 0;
}

/** Builds it in `folder`, which must be empty, and returns the path of its CLI. */
export function buildRelease(version, folder) {
  if (!hasRelease(version))
    throw new Error(`This clone lacks ${RELEASES[version]}, release ${version}. Run \`git fetch --unshallow\`.`);
  const input = execFileSync("git", ["archive", RELEASES[version]], { cwd: PACKAGE, maxBuffer: 2 ** 28 });
  execFileSync("tar", ["-x"], { cwd: folder, input });
  symlinkSync(join(PACKAGE, "node_modules"), join(folder, "node_modules"));
  execFileSync(process.execPath, ["scripts/build.mjs"], { cwd: folder });
  return join(folder, "skills/handoff/scripts/handoff.mjs");
}
