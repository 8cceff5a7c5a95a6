// A temporary git repository in which to run the built CLI. It is removed when the process ends.

import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const CLI = fileURLToPath(new URL("../skills/handoff/scripts/handoff.mjs", import.meta.url));

const scratch = mkdtempSync(join(tmpdir(), "handoff-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export const scratchFolder = (name = "folder") => mkdtempSync(join(scratch, `${name}-`));

export function scratchRepository(files) {
  const root = scratchFolder("repository");
  // A clean environment, so that neither the user's git settings nor a surrounding agent session affects the result.
  const env = {
    PATH: process.env.PATH,
    HOME: scratchFolder("home"),
    TMPDIR: scratch,
    GIT_CONFIG_NOSYSTEM: "1",
  };
  const run = (command, args, options) =>
    spawnSync(command, args, { cwd: root, env, encoding: "utf8", maxBuffer: 2 ** 28, ...options });
  const repo = {
    root,
    env,
    run,
    git: (...args) =>
      run("git", ["-c", "user.name=Demo", "-c", "user.email=demo@example.invalid", "-c", "gc.auto=0", ...args]),
    handoff: (...args) => run(process.execPath, [CLI, ...args]),
    read: (path) => readFileSync(join(root, path), "utf8"),
    write(path, text) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), text);
    },
    commit(message = "Work") {
      repo.git("add", "-A");
      repo.git("commit", "-qm", message);
    },
  };
  for (const [path, text] of Object.entries(files)) repo.write(path, text);
  repo.git("init", "-qb", "main");
  repo.commit();
  return repo;
}
