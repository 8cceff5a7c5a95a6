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
const CALL = /\btools\.(?:exec_command|write_stdin)\(/g;
const PRINT = /(?<![\w.])text\(/g;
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

/** The result of each of a script's `count` calls. A result is empty unless a printed text is certainly that call's. */
export function resultsOfScript(script: string, count: number, printed: string[]): Result[] {
  const owners = ownersOfTexts(codeOf(script), count, printed.length);
  return Array.from({ length: count }, (_, call) => {
    const texts = printed.filter((_, index) => owners[index] === call);
    const whole = texts.map((text) => parseRecord(text)).findLast((json) => json?.chunk_id);
    const { exit_code: exit, session_id: session, output } = whole ?? labelledValues(script, texts.join("\n"));
    return { exit, output: String(output), background: session?.toString() };
  });
}

/** The script without its comments and the text of its strings. */
function codeOf(script: string): string {
  const expressionsIn = (text: string): string => (text.startsWith("`") && text.match(/\$\{[^}]*\}/g)?.join(" ")) || "";
  return script.replace(new RegExp(`${STRING}|//.*|/\\*[^]*?\\*/`, "g"), expressionsIn);
}

/** For each of `printed` texts, the index of the call that it came from, where the code leaves no doubt. */
function ownersOfTexts(code: string, count: number, printed: number): (number | undefined)[] {
  const [calls, prints] = [code.match(CALL)?.length ?? 0, code.match(PRINT)?.length ?? 0];
  const [, ...loops] = code.split(/\bfor\b|\.(?:map|forEach)\(/);
  if (count === 1 && calls === 1 && loops.length === 0) return Array(printed).fill(0);
  if (/\b(?:while|async|function|then|sort|reverse|to(?:Sorted|Reversed))\b|--/.test(code)) return [];
  // Without a loop, as many texts as `text` calls means that each of them ran once.
  if (loops.length === 0)
    return calls === count && prints === printed && !code.includes("=>") ? ownersByName(code) : [];

  // One loop prints the same number of texts for each entry of a list, whose results have no names of their own.
  const isOneList = calls === 1 || (calls === count && !/\bawait\s+tools\./.test(code) && !/\]\s*=/.test(code));
  const isEven = loops.at(-1)?.match(PRINT)?.length === prints && printed === prints * count;
  return isOneList && isEven ? Array.from({ length: printed }, (_, index) => Math.floor(index / prints)) : [];
}

/** For each `text(…)`, the one call that it holds or whose variable it names. */
function ownersByName(code: string): (number | undefined)[] {
  const variables = new Map<string, number | undefined>();
  let next = 0;
  return code.split(/;|(?=(?<![\w.])text\(|(?:\b\w+|\[[\w\s,]+\])\s*=(?!=))/).flatMap((statement) => {
    const calls = Array.from(statement.match(CALL) ?? [], () => next++);
    const names = /^(\w+|\[[\w\s,]+\])\s*=/.exec(statement)?.[1]?.match(/\w+/g) ?? [];
    for (const [index, name] of names.entries())
      variables.set(name, names.length === calls.length ? calls[index] : undefined);
    const named = (statement.split(CALL)[0]?.match(/(?<![\w.])\w+/g) ?? []).filter((name) => variables.has(name));
    const owners = new Set([...calls, ...named.map((name) => variables.get(name))]);
    return statement.startsWith("text(") ? [owners.size === 1 ? [...owners][0] : undefined] : [];
  });
}

/** A script that prints single fields chooses its own labels, such as `exit=1`. */
function labelledValues(script: string, output: string): Json {
  const exits = script.includes(".exit_code") ? [...output.matchAll(/\bexit(?:[_ ]?code)?"?[=: ]+(\d+)/gi)] : [];
  const session = script.includes(".session_id") ? numberIn(output, /\bsession(?:[_ ]?id)?"?[=: ]+(\d+)/i) : undefined;
  return { output, session_id: session, exit_code: exits.length === 1 ? Number(exits[0]?.[1]) : undefined };
}
