import { spawn } from "node:child_process";
import { mkdtempSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const PACKAGE = fileURLToPath(new URL("../..", import.meta.url)).replace(/[/\\]$/, "");
export const CLI = join(PACKAGE, "skills/handoff/scripts/handoff.mjs");

export const scratchFolder = () => mkdtempSync(join(process.env.HANDOFF_TEST_SCRATCH, "t"));

const folders = new Map();

/** A folder that holds only Node and npm, because agents that were installed globally lie beside the real ones. */
function onlyNode(node) {
  if (!folders.has(node)) {
    folders.set(node, scratchFolder());
    for (const name of ["node", "npm", "npx"]) symlinkSync(join(dirname(node), name), join(folders.get(node), name));
  }
  return folders.get(node);
}

/** From scratch: nothing of this machine's settings, credentials or agents is inherited. */
export const cleanEnv = (home, node = process.execPath) => ({
  ...(process.platform === "win32"
    ? { PATH: process.env.PATH, SystemRoot: process.env.SystemRoot, USERPROFILE: home, TEMP: home }
    : { PATH: `${onlyNode(node)}:/usr/bin:/bin`, TMPDIR: home }),
  HOME: home,
  LANG: "C.UTF-8",
  TZ: Intl.DateTimeFormat().resolvedOptions().timeZone,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@example.invalid",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@example.invalid",
});

/** The promise carries the `child`. Stdin gets `input` and is closed, unless `input` is null. */
export function run(command, args, { input = "", ...options }) {
  const child = spawn(command, args, { timeout: 170_000, killSignal: "SIGKILL", ...options });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  child.stdin.on("error", () => {});
  if (input !== null) child.stdin.end(input);
  const done = new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (exitCode, signal) => resolve({ exitCode, signal, ...output }));
  });
  return Object.assign(done, { child, output });
}
