// Works out which files a shell command writes, from its words alone.

import { posix } from "node:path";
import { isOutput, isRooted, isSourceName } from "../validator/evidence/paths.js";
import type { Step } from "./parse.js";
import { patchedFiles } from "./prefilter.js";

const IN_PLACE = /(?:^|\s)(?:g?sed|perl)\s(?:.*\s)?(?:-[Enprsz0-9]*i|--in-place)/s;
const SCRIPT_WRITES = /write_text|writeFile|open\([^()]*, *["'][wa]/;
const SCRIPT_PATH = /(?:(?:open|Path|File\w*)\(|^[ \t]*(?:\w+ )?\w+ ?= ?)["']([\w./-]+)["']/gm;

/**
 * Absolute paths, which may be globs. `*` stands for files that the line does not name. A path that depends on a variable
 * is left as it was written. `line` holds any here-document.
 */
export function filesWrittenBy({ words, files, folder }: Step, line: string): string[] {
  const isLiteralText = /^(?:cat|echo|printf)$/.test(words[0] ?? "");
  return [...files.filter(isLiteralText ? isProjectFile : isSource), ...operandsWritten(words, line)]
    .filter((path) => !/^~|\$\{?\w*te?mp/i.test(path))
    .map((path) => (folder && !isRooted(path) && !path.startsWith("$") ? posix.join(folder, path) : path));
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
    return IN_PLACE.test(text) ? named.flatMap((file) => loopValues(file, line)) : [];
  }
  if (program === "apply_patch") return patchedFiles(line);
  if (/^(?:git apply|patch)(?: |$)/.test(text)) return /--(?:check|stat|cached|dry-run)/.test(text) ? [] : ["*"];
  if (/^(?:tee|git (?:mv|rm|restore|checkout)) (?!--cached|--staged|-b)/.test(text)) return operands.filter(isSource);
  if (/^(?:(?:Set|Add)-Content|Out-File)$/i.test(program)) {
    const isPath = (word: string): boolean => /^-(?:Literal|File)?Path$/i.test(word);
    const isPositional = (word: string, index: number): boolean => !`${rest[index - 1]} ${word}`.match(/^-[VE]| -/i);
    return [(rest.some(isPath) ? rest[rest.findIndex(isPath) + 1] : rest.find(isPositional)) ?? ""].filter(
      isProjectFile,
    );
  }
  if (/^(?:cp|mv|Copy-Item|Move-Item)$/.test(program)) {
    const [target = "", ...sources] = operands.toReversed();
    const copies = /\.\w+$/.test(target) ? [target] : sources.map((file) => posix.join(target, posix.basename(file)));
    return [...(/^m/i.test(program) ? sources : []), ...copies].filter(isSource);
  }
  if (!/^(?:python|node)(?: -\S*(?: |$)|$)/.test(text) || !SCRIPT_WRITES.test(line)) return [];
  const opened = [...line.matchAll(SCRIPT_PATH)].map(([, path = ""]) => path).filter((path) => /\w\.\w+$/.test(path));
  // If no path was found, guess the first source file that the script names.
  const first = line.match(/(?<=["'])[\w./-]+(?=["'])/g)?.find(isSourceName) ?? "$unknown.sh";
  return [...new Set(opened.length > 0 ? opened : [first])].filter(isSource);
}

/** The files that `$f` stands for in `for f in a.ts b.ts`. Any other word stands for itself. */
function loopValues(word: string, line: string): string[] {
  const name = /^\$\{?(\w+)\}?$/.exec(word)?.[1];
  const list = name && new RegExp(`\\bfor ${name} in ([^;\\n]+)`).exec(line)?.[1];
  return list ? (/[$`"'\\]/.test(list) ? ["*"] : list.trim().split(/\s+/)) : [word];
}

/** False for reports, logs and temporary files, which cannot change the result of a check. */
function isProjectFile(path: string): boolean {
  const isScratch = /^\/dev\/|\.(?:pid|out|tmp|bak)$|(?:report|results?|out(?:put)?|coverage)\.(?:json|html|txt)$/;
  return /\.\w+$|[A-Z]\w+file$/.test(path) && !isOutput(path) && !isScratch.test(path);
}

function isSource(path: string): boolean {
  return isSourceName(path) && isProjectFile(path);
}
