// Codex's `exec` tool runs a script that calls other tools. In a thread whose `history_mode` is "legacy", nothing but
// the script's text and its printed output records the commands. The script is only read, never run.

import { type Json, parseRecord } from "../../base/records.js";
import { numberIn } from "../../base/text.js";
import type { Result } from "../calls.js";

const STRING = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\[\s\S])*`/.source;
/** A string with the name that it is given, if any; or the start of a call that types into a running command. */
const TOKEN = new RegExp(
  `(?:["']?\\b(?<name>cmd|workdir|chars)["']?\\s*[:=]\\s*)?(?<literal>${STRING})|//.*|\\bsession_id["']?\\s*:\\s*(?<session>[\\w.]+)`,
  "g",
);
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", u0003: "\x03", x03: "\x03" };

/** The arguments of each `exec_command` and `write_stdin` in a script, as far as they are written out. */
export function callsInScript(script: string): Json[] {
  const named: Json[] = [];
  const listed: Json[] = [];
  let workdir: string | undefined;
  const firstCall = script.indexOf("tools.exec_command");
  for (const { groups: { name, literal = "", session } = {}, index } of script.matchAll(TOKEN)) {
    const text = literal.slice(1, -1).replace(/\\(u0003|x03|[\s\S])/g, (_, code) => ESCAPES[code] ?? code);
    if (name === "cmd") named.push({ cmd: text });
    else if (session && script.includes("tools.write_stdin")) named.push({ session_id: session });
    else if (name && named.length > 0) named.at(-1)[name] ??= text;
    else if (name === "workdir") workdir = text;
    // A script may also loop over a list of commands.
    else if (index < firstCall && /^[\w./=-]+ \S/.test(text)) listed.push({ cmd: text });
  }
  const calls = named.length > 0 ? named : listed;
  return calls.filter(({ cmd }) => !cmd || firstCall >= 0).map((call) => ({ workdir, ...call }));
}

/** The result of each of a script's `count` calls. A result is empty if the printed texts cannot be matched to the calls. */
export function resultsOfScript(script: string, count: number, printed: string[]): Result[] {
  const texts = count === 1 ? [printed.join("\n")] : printed.length === count ? printed : Array(count).fill("");
  return texts.map((text) => {
    const whole = /\{\s*"chunk_id":[\s\S]*\}/.exec(text)?.[0];
    const { exit_code: exit, session_id: session, output } = parseRecord(whole ?? "") ?? labelledValues(script, text);
    return { exit, output: String(output), background: session?.toString() };
  });
}

/** A script that prints single fields chooses its own labels, such as `exit=1`. */
function labelledValues(script: string, output: string): Json {
  const exits = script.includes(".exit_code") ? [...output.matchAll(/\bexit(?:[_ ]?code)?"?[=: ]+(\d+)/gi)] : [];
  const session = script.includes(".session_id") ? numberIn(output, /\bsession(?:[_ ]?id)?"?[=: ]+(\d+)/i) : undefined;
  return { output, session_id: session, exit_code: exits.length === 1 ? Number(exits[0]?.[1]) : undefined };
}
