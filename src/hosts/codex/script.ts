// Codex's `exec` tool runs a script that calls other tools. In a thread whose `history_mode` is "legacy", only the
// script's text and its printed output record the commands. The script is read, and never run.

import { type Json, parseRecord } from "../../base/records.js";
import { numberIn } from "../../base/text.js";
import type { Result } from "../calls.js";

const STRING = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\[\s\S])*`/.source;
/** An argument with its value, any other string, a comment, or the start of an object. */
const TOKEN = new RegExp(
  `["']?\\b(cmd|workdir|chars|session_id)["']?\\s*[:=]\\s*(${STRING}|[\\w.]+)|${STRING}|//.*|\\{`,
  "g",
);
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", u0003: "\x03", x03: "\x03" };

/** The arguments of each `exec_command` and `write_stdin` in a script, where they are literals. */
export function callsInScript(script: string): Json[] {
  const objects: Json[] = [{}];
  const listed: Json[] = [];
  const firstCall = script.indexOf("tools.exec_command");
  for (const { 0: token, 1: name, 2: value = token, index } of script.matchAll(TOKEN)) {
    const text = /^["'`]/.test(value) && unquote(value);
    if (token === "{") objects.push({});
    else if (name === "session_id" && script.includes("tools.write_stdin")) objects.at(-1)[name] = value;
    else if (name && text && (firstCall >= 0 || name === "chars")) objects.at(-1)[name] = text;
    // A script may also loop over a list of commands.
    else if (index < firstCall && /^[\w./=-]+ \S/.test(text || "")) listed.push({ cmd: text });
  }
  const named = objects.filter(({ cmd, session_id }) => cmd || session_id);
  const workdir = objects.find((each) => each.workdir && !each.cmd)?.workdir;
  return (named.length > 0 ? named : listed).map((call) => ({ workdir, ...call }));
}

function unquote(literal: string): string {
  return literal.slice(1, -1).replace(/\\(u0003|x03|[\s\S])/g, (_, code) => ESCAPES[code] ?? code);
}

/**
 * The result of each of a script's `count` calls. The results are empty unless the outputs divide evenly among the
 * calls.
 */
export function resultsOfScript(script: string, count: number, printed: string[]): Result[] {
  const each = printed.length % count === 0 ? printed.length / count : 0;
  return Array.from({ length: count }, (_, index) => {
    const texts = printed.slice(index * each, (index + 1) * each);
    const whole = texts.map((text) => parseRecord(text)).findLast((json) => json?.chunk_id);
    const { exit_code: exit, session_id: session, output } = whole ?? labelledValues(script, texts.join("\n"));
    return { exit, output: String(output), background: session?.toString() };
  });
}

/** A script that prints single fields chooses its own labels, such as `exit=1`. */
function labelledValues(script: string, output: string): Json {
  const exits = script.includes(".exit_code") ? [...output.matchAll(/\bexit(?:[_ ]?code)?"?[=: ]+(\d+)/gi)] : [];
  const session = script.includes(".session_id") ? numberIn(output, /\bsession(?:[_ ]?id)?"?[=: ]+(\d+)/i) : undefined;
  return { output, session_id: session, exit_code: exits.length === 1 ? Number(exits[0]?.[1]) : undefined };
}
