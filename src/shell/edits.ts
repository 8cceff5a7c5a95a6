// Which files a shell command writes, as far as its words tell.

import { posix } from "node:path";
import { isOutput, isSourceName } from "../validator/evidence/paths.js";
import type { Step } from "./parse.js";

/** A line without any of these needs no parsing. */
export const MAY_WRITE = /[^\d&=-]>(?!&| ?\/dev\/)|\b(?:g?sed|perl|tee|cp|mv|git|patch)\b|write/i;

const IN_PLACE = /(?:^|\s)(?:g?sed|perl)\s(?:.*\s)?(?:-[Enprsz0-9]*i|--in-place)/s;
const SCRIPT_WRITES = /write_text|writeFile|open\([^()]*, *["'][wa]/;

/** Absolute paths, which may be globs. `*` stands for files that the line does not name. `line` holds any here-document. */
export function filesWrittenBy(step: Step, line: string): string[] {
  const redirected = step.files.filter(isSource);
  return [...redirected, ...operandsWritten(step.words, line)].flatMap((path) => {
    if (/^(?:[a-z]:)?\//i.test(path)) return path;
    return step.folder && !/^[$~]/.test(path) ? posix.join(step.folder, path) : [];
  });
}

function operandsWritten(words: string[], line: string): string[] {
  const [program = "", ...rest] = words;
  const operands = rest.filter((word) => !word.startsWith("-"));
  const text = words.join(" ");
  if (/^(?:xargs|find)$/.test(program)) return IN_PLACE.test(text) && !/\.(?:md|txt|rst)\b/.test(line) ? ["*"] : [];
  if (/^(?:g?sed|perl)$/.test(program)) {
    // The script is the word after each -e, or else the first. BSD's sed takes an empty word after -i.
    const files = rest.filter((word, index) => /^[^-]/.test(word) && !/^-[a-z0-9]*e$/.test(rest[index - 1] ?? ""));
    const named = files.slice(rest.some((word) => /^-[a-z0-9]*e$|^--expression/.test(word)) ? 0 : 1);
    return IN_PLACE.test(text)
      ? named.map((file) => (/^"?\$\w+$/.test(file) && /\bfor\b/.test(line) ? "*" : file))
      : [];
  }
  if (/^(?:git apply|patch)(?: |$)/.test(text)) return /--(?:check|stat|cached|dry-run)/.test(text) ? [] : ["*"];
  if (/^(?:tee|git (?:mv|rm|restore|checkout)) (?!--cached|--staged|-b)/.test(text)) return operands.filter(isSource);
  if (/^(?:cp|mv)$/.test(program)) return operands.slice(-1).filter(isSource);
  if (!/^(?:python|node)/.test(program) || !SCRIPT_WRITES.test(line)) return [];
  // A script that rewrites a file names it first.
  return (line.match(/(?<=["'])[\w./-]+(?=["'])/g) ?? []).filter(isSourceName).slice(0, 1).filter(isSource);
}

/** Commands also write reports and logs, which change no result. */
function isSource(path: string): boolean {
  return (
    isSourceName(path) && !isOutput(path) && !/(?:report|results?|out(?:put)?|coverage)\.(?:json|html)$/.test(path)
  );
}
