// Builds the package when it is installed from source: a clone, a git URL, Pi's git install or the GitHub action.

import { execFileSync, execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

function isInstalled(name) {
  try {
    return Boolean(createRequire(import.meta.url).resolve(name));
  } catch {
    return false;
  }
}

// For a global install from git, npm runs this script without installing any dependency.
if (!isInstalled("gray-matter")) {
  console.error("handoff-pack: npm cannot build a global install from git. Add #release to the URL.");
  process.exit(1);
}
// The bundler is a development dependency, so that users of the package never get it. Pi and the action omit those.
if (!isInstalled("esbuild")) {
  const { version } = JSON.parse(readFileSync(here("../package-lock.json"), "utf8")).packages["node_modules/esbuild"];
  const flags = "--prefix . --no-save --no-package-lock --ignore-scripts --no-audit --no-fund --loglevel=error";
  execSync(`npm install ${flags} esbuild@${version}`, { cwd: here("."), stdio: "inherit" });
}
execFileSync(process.execPath, ["scripts/build.mjs"], { cwd: here(".."), stdio: "inherit" });
