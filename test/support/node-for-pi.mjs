import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { resolve } from "node:path";

/** Pi needs Node 22.19: the running Node if it will do, else conda-forge's, in an ignored cache. */
export function nodeForPi() {
  const [major, minor] = process.versions.node.split(".").map(Number);
  if (major > 22 || (major === 22 && minor >= 19)) return process.execPath;

  const node = resolve(".cache/node/bin/node");
  const args = ["create", "-y", "-q", "-p", resolve(".cache/node"), "-c", "conda-forge", "nodejs>=22.19,<23"];
  if (!existsSync(node)) spawnSync("micromamba", args, { stdio: "inherit" });
  if (existsSync(node)) return node;

  const message =
    "Pi needs Node 22.19 or later. Run the tests with it, or install micromamba so that they can fetch it.";
  if (process.env.CI === "true") throw new Error(message);
  console.warn(`Skipping the tests that run Pi. ${message}`);
  return "";
}

export default function setup({ provide }) {
  provide("nodeForPi", nodeForPi());
}
