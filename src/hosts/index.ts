import { modified } from "../base/disk.js";
import { attempt } from "../base/errors.js";
import type { Json } from "../base/records.js";
import { claude } from "./claude/host.js";
import { codex } from "./codex/host.js";
import { copilot } from "./copilot/host.js";
import { vscode } from "./copilot/vscode.js";
import { cursor } from "./cursor/host.js";
import { gemini } from "./gemini/host.js";
import type { Host } from "./host.js";
import { opencode } from "./opencode/host.js";
import { pi } from "./pi/host.js";

export const HOSTS: Host[] = [pi, claude, codex, gemini, opencode, cursor, copilot];

/** The host that is really running a hook of `named`. An editor runs other hosts' hooks as well as its own. */
export function callerOf(named: Host, input: Json): Host {
  return [cursor, vscode].find(({ isCaller }) => isCaller?.(input, named.name)) ?? named;
}

export function namesOf(hosts: Host[]): string {
  return hosts.map(({ name }) => name).join(", ");
}

export interface StoredFile {
  host: string;
  file: string;
  /** When it was last written. */
  time: number;
}

/** The files in the hosts' stores that may be sessions of the work tree at `root`, newest first. None is parsed. */
export function storedFiles(root: string, since: number, hosts = HOSTS, isQuickScan = false): StoredFile[] {
  const filesOf = ({ stored }: Host): string[] => orNone(() => stored?.(root, since, isQuickScan));
  return hosts
    .flatMap((host) => filesOf(host).map((file) => ({ host: host.name, file, time: modified(file) })))
    .filter(({ time }) => time >= since)
    .sort((a, b) => b.time - a.time);
}

/** One host's broken store must not hide the sessions of the others. */
export function orNone(list: () => string[] | undefined): string[] {
  return attempt(list) ?? [];
}
