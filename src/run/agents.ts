// The agents that the user named.

import { basename } from "node:path";
import { Refusal } from "../base/errors.js";
import { findCommand, SCRIPTS } from "../base/programs.js";
import { HEADLESS } from "../hosts/headless.js";
import type { Host } from "../hosts/host.js";
import { HOSTS, namesOf } from "../hosts/index.js";
import type { HeadlessHost } from "../hosts/launch.js";
import { wordsOfCommand } from "../shell/parse.js";

export interface Agent {
  host: Host;
  headless: HeadlessHost;
  /** The program and all of its arguments. */
  command: string[];
  env?: Record<string, string>;
  warnings: string[];
}

/** On Windows, a backslash separates folders and escapes only a double quote. So it is hidden from the shell parser. */
export function splitCommand(line: string): string[] {
  const hidden = process.platform === "win32" ? line.replace(/\\(?!")/g, "\uE000") : line;
  return (wordsOfCommand(hidden) ?? []).map((word) => word.replaceAll("\uE000", "\\"));
}

/** `line` is split as a shell would split it, and never given to one. */
export function parseAgent(line: string, isCostCapped: boolean): Agent {
  const [name, ...own] = splitCommand(line);
  if (!name) throw new Refusal(`--agent takes one program and its arguments, with no shell syntax: "${line}".`);
  const supported = HOSTS.filter((each) => HEADLESS[each.name]);
  const host = supported.find((each) => each.name === basename(name).replace(/\.\w+$/, ""));
  if (!host) throw new Refusal(`"${name}" is not a known agent. Name any of: ${namesOf(supported)}.`);
  const program = findCommand(name);
  if (!program) throw new Refusal(`${name} is not installed, or not on the PATH.`);

  const headless = HEADLESS[host.name] as HeadlessHost;
  const { editing, reportsCost } = headless;
  const warnings = [];
  if (editing && !editing.allowedBy.test(own.join(" ")))
    warnings.push(
      `${host.name}'s arguments do not let it edit files. Unless its settings do, add \`${editing.flag}\`.`,
    );
  if (isCostCapped && !reportsCost)
    warnings.push(`${host.name} reports no cost, so --max-cost does not count its sessions.`);
  const { args, env } = headless.start(own, SCRIPTS, program);
  return { host, headless, command: [...program, ...args], env, warnings };
}
