// Asks the `opencode` program for the sessions that our plugin did not log, such as those from before our install.

import { spawnSync } from "node:child_process";
import { utimesSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { fromRoot, isOutside, modified, pathsIn } from "../../base/disk.js";
import { findCommand } from "../../base/programs.js";
import { type Json, listOf, parseRecord } from "../../base/records.js";
import { prepareFolder } from "../../base/state.js";
import { recordsOfMessage } from "./convert.js";
import { opencodeLog } from "./host.js";

function outputOf([program = "", ...args]: string[], cwd?: string): string {
  const { stdout } = spawnSync(program, args, {
    cwd,
    stdio: ["ignore", "pipe", "ignore"],
    timeout: 30_000,
    maxBuffer: 2 ** 26,
  });
  return String(stdout ?? "");
}

/** Both major versions are named `opencode`, and each version rejects the other's flags. */
export function isVersion1(command: string[]): boolean {
  return /^\D*[01]\./.test(outputOf([...command, "--version"]));
}

/** Writes the log of the project's newest session, or of the session `id`. This takes seconds. */
export function exportSession(root: string, since: number, id?: string): string[] {
  const data = join(process.env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "opencode");
  const written = Math.max(0, ...pathsIn(data, (name) => /\.db(?:-wal)?$/.test(name)).map(modified));
  const command = written > since && findCommand("opencode");
  if (!command) return [];
  // `--pure` keeps version 1 from loading plugins. `--standalone` keeps version 2 from leaving a service running.
  const [flag, ...exportArgs] = isVersion1(command) ? ["--pure", "export"] : ["--standalone", "session", "export"];
  const ask = (...args: string[]): Json => parseRecord(outputOf([...command, ...args, flag], root));
  const session = id
    ? { id, updated: Date.now() }
    : listOf(ask("session", "list", "--format", "json")).find(
        ({ directory }) => !isOutside(fromRoot(root, String(directory))),
      );
  if (!session || session.updated <= since) return [];
  const file = opencodeLog(session.id);
  if (!id && modified(file) >= session.updated - 1000) return [file];
  const { info, messages } = ask(...exportArgs, session.id) ?? {};
  if (!info) return [];
  const records = [{ info }, ...listOf(messages).flatMap(recordsOfMessage)];
  prepareFolder(dirname(file));
  writeFileSync(file, records.map((record) => `${JSON.stringify(record)}\n`).join(""), { mode: 0o600 });
  utimesSync(file, new Date(), new Date(session.updated));
  return [file];
}
