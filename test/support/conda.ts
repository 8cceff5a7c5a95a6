import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { resolve } from "node:path";

/** A program from conda-forge, in an ignored cache. Outside CI, the test is skipped if it cannot be had. */
export function condaProgram(name, program, skip) {
  const [folder, file] = [resolve(".cache", name), resolve(".cache", name, "bin", program)];
  if (!existsSync(file)) spawnSync("micromamba", ["create", "-y", "-q", "-p", folder, "-c", "conda-forge", name]);
  skip(!existsSync(file) && process.env.CI !== "true", `${name} comes from conda-forge, through micromamba`);
  return file;
}
