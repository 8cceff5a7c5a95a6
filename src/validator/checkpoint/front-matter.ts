import matter from "gray-matter";
import { isMap, isScalar, parse, parseDocument, stringify, YAMLParseError } from "yaml";
import { oneLine, positionIn } from "../../base/text.js";
import { type Fence, findFence } from "./fence.js";
import { type FrontMatter, LIMITS, type Located, START, type Status } from "./model.js";

export const FORMAT = 1;
const STATUSES: readonly Status[] = ["active", "done", "abandoned"];

// The failsafe schema keeps every value a string, so that `1234e56` stays a branch or commit name.
const YAML = { schema: "failsafe", logLevel: "error", maxAliasCount: 50 } as const;

function refuseCode(): never {
  throw new Error("only YAML is read, and nothing is run");
}

/** gray-matter runs `---js` blocks unless that engine is replaced, and caches unless it is given options. */
function readKeys(language: string, content: string): unknown {
  const yaml = (source: string): object => parse(source, YAML) ?? {};
  if (!/^(?:ya?ml)?$/i.test(language)) refuseCode();
  return matter(`---\n${content}---\n`, { engines: { yaml, javascript: refuseCode } }).data;
}

export const OVERWEIGHT = `Front matter is larger than ${LIMITS.frontMatterKilobytes} KB. Move the data to another file.`;

export function isOverweight(fence: Fence | undefined): boolean {
  return Buffer.byteLength(fence?.content ?? "") > LIMITS.frontMatterKilobytes * 1024;
}

export function readFrontMatter(text: string): FrontMatter {
  const fence = findFence(text);
  const invalid = (problem: string, at = START): FrontMatter => ({
    status: "active",
    problems: [{ at, text: problem }],
  });
  if (!fence) {
    const opened = /^\s*---[a-z]*[ \t]*\n\s*[\w-]+:/.test(text);
    return opened ? invalid("Front matter has no closing `---` line. Add it.") : { status: "active", problems: [] };
  }
  if (isOverweight(fence)) return invalid(OVERWEIGHT);
  if (/^<{7}/m.test(fence.content))
    return invalid("Front matter has a merge conflict. `save` settles status, branch and updated; resolve the rest.");

  let keys: unknown;
  try {
    keys = readKeys(fence.language, fence.content);
  } catch (error) {
    const at = error instanceof YAMLParseError ? positionIn(text, fence.start + error.pos[0] - 1) : START;
    const reason = (error as Error).message.replace(/ at line \d[\s\S]*/, "");
    return invalid(`Front matter is not valid YAML (${reason}). Fix it, or delete it: \`save\` writes it.`, at);
  }
  if (typeof keys !== "object" || Array.isArray(keys) || /^\s*\{/.test(fence.content)) {
    return invalid("Front matter must be `key: value` lines. Fix it, or delete it: `save` writes it.");
  }
  return interpret(keys as Record<string, unknown>, text);
}

function interpret(keys: Record<string, unknown>, text: string): FrontMatter {
  const problems: Located[] = [];
  const read = (key: string, valid: (value: string) => boolean, remedy: string): string | undefined => {
    const value = keys[key];
    if (value === undefined || value === null || value === "") return undefined;
    if (typeof value === "string" && valid(value)) return value;
    const at = positionIn(text, Math.max(0, text.indexOf(`\n${key}`) + 1));
    problems.push({ at, text: `Front matter \`${key}\` is ${oneLine(JSON.stringify(value), 40)}. ${remedy}` });
    return undefined;
  };

  const newer = Number(keys.handoff) > FORMAT;
  const upgrade = `That format is newer than ${FORMAT}: upgrade handoff-pack.`;
  read("handoff", (value) => Number(value) === FORMAT, newer ? upgrade : `Write \`handoff: ${FORMAT}\`.`);
  const status = read("status", (value) => statusOf(value) !== undefined, "Use active, done or abandoned.");
  return {
    status: statusOf(status) ?? "active",
    branch: read("branch", () => true, "Give a branch name, or delete the line."),
    updated: read("updated", isTime, "Give a time such as 2026-03-02T09:14:00Z, or delete the line."),
    problems,
  };
}

function statusOf(value: string | undefined): Status | undefined {
  return STATUSES.find((status) => status === value?.toLowerCase());
}

function isTime(value: string): boolean {
  return /^\d{4}-\d\d-\d\d/.test(value) && !Number.isNaN(Date.parse(value));
}

/** Sets keys (`undefined` removes one) by splicing: other keys, comments, line ends and the body keep their bytes. */
export function writeFrontMatter(text: string, keys: Record<string, string | number | undefined>): string {
  const eol = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  const fence = findFence(text);
  // Formatters want a blank line below new front matter.
  if (!fence) return writeFrontMatter(text.replace(/^(\uFEFF?)(?:\r?\n)?/, `$1---${eol}---${eol}${eol}`), keys);

  let content = fence.content.replace(/\r\n?/g, "\n");
  const indent = /^ *(?=[^\s#])/m.exec(content)?.[0] ?? "";
  for (const [key, value] of Object.entries(keys)) {
    const line = value === undefined ? "" : stringify({ [key]: value }, { lineWidth: 0 }).trimEnd();
    const range = rangeOf(key, content);
    if (range) content = content.slice(0, range[0]) + line + content.slice(range[1]).replace(line ? /^/ : /^\n/, "");
    else if (line) content += `${indent}${line}\n`;
  }
  return text.slice(0, fence.start) + content.replaceAll("\n", eol) + text.slice(fence.start + fence.content.length);
}

function rangeOf(name: string, content: string): [number, number] | undefined {
  const { contents } = parseDocument(content, YAML);
  const pair = isMap(contents) ? contents.items.find(({ key }) => isScalar(key) && key.value === name) : undefined;
  if (!pair) return undefined;
  return [pair.key.range[0], content.slice(0, (pair.value ?? pair.key).range[1]).trimEnd().length];
}
