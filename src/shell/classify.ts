// The one place that decides whether a shell command edits a file, runs a check, or has a side effect. Parsing every
// command of a long session is slow, so the tests at the end rule most lines out by their spelling.

import { filesWrittenBy } from "./edits.js";
import { type Step, stepsOf } from "./parse.js";
import { CHECK_NAMES, checksWrappedBy, isCheck, READ_ONLY } from "./programs.js";
import { scriptRunBy } from "./resemblance.js";
import { RUNNER_NAMES } from "./runners.js";
import { SIDE_EFFECT_WORD, type SideEffectKind, sideEffectOf } from "./side-effects.js";

export interface ClassifiedStep {
  step: Step;
  /** The words of the test, build or lint command that the step runs, without any wrapper. */
  check?: string[];
  sideEffect?: SideEffectKind;
}

export function classify(line: string, folder: string): ClassifiedStep[] {
  return stepsOf(line, folder).map((step) => {
    if (READ_ONLY.test(step.words.slice(0, 2).join(" "))) return { step };
    const sideEffect = sideEffectOf(step.words);
    if (sideEffect) return { step, sideEffect };
    return {
      step,
      check: isCheck(step.words) ? step.words : (checkScriptIn(step.words) ?? checksWrappedBy(step.words)[0]),
    };
  });
}

const CHECK_FILE = new RegExp(`(?:^|[/_-])(?:${CHECK_NAMES})s?(?:[._-][^/]*)?$`);

/** A project's own script counts if it is named like a check. So do nox and tox, which run such scripts. */
function checkScriptIn(words: string[]): string[] | undefined {
  const [file = "", ...rest] = scriptRunBy(words) ?? words;
  const isScript = file.includes("/") || file !== words[0];
  const isNamed = /^[nt]ox$/.test(file) || (isScript && CHECK_FILE.test(file));
  return isNamed ? [file.replace(/^\.\//, ""), ...rest] : undefined;
}

/** For each step of a line, the files that it writes. */
export function editsOf(line: string, folder: string): string[][] {
  return MAY_WRITE.test(line) ? stepsOf(line, folder).map((step) => filesWrittenBy(step, line)) : [];
}

const MAY_WRITE =
  /[^\d&=-]> *["']?(?!\/(?:dev|tmp)\/)[^\s>]{0,300}(?:\.\w|file\b)|\b(?:g?sed|perl) (?:[^|;&\n]{0,200} )?-(?:[Enprsz0-9]*i|-in-place)|\b(?:tee|cp|mv|(?:rm|restore|checkout) .{0,200}\.\w+|git .{0,200}apply)\b|(?:\bp|_p)atch(?: [-<]|$)|write(?:_text|File)|open\(.{0,200}["'][wa]|-(?:[Cc]ontent|[Ff]ile|Item) [^/]/m;
const MAY_CHECK = new RegExp(`(?:\\b|_)(?:${CHECK_NAMES}|(?:npm t|[nt]ox)\\b|${RUNNER_NAMES})`);

export function mayCheck(line: string): boolean {
  return MAY_CHECK.test(line) && !isReadOnly(line);
}

export function mayHaveSideEffect(line: string): boolean {
  return SIDE_EFFECT_WORD.test(line) && !isReadOnly(line);
}

function isReadOnly(line: string): boolean {
  const unquoted = line.slice(0, 100_000).replace(/"[^"]*"|'[^']*'|>&\d/g, "");
  return unquoted.split(/[|;&\n]+/).every((command) => READ_ONLY.test(command.trim()));
}
