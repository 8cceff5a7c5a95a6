// The one place that decides whether a shell command edits a file, runs a check, or has a side effect. Parsing every
// command of a long session is slow, so the tests at the end rule most lines out by their spelling.

import { filesWrittenBy } from "./edits.js";
import { type Step, stepsOf } from "./parse.js";
import { CHECK_NAMES, commandsWrappedBy, isCheck, READ_ONLY } from "./programs.js";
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
    const commands = [step.words, ...commandsWrappedBy(step.words)];
    const sideEffect = isCheck(step.words) ? undefined : commands.map(sideEffectOf).find(Boolean);
    return sideEffect ? { step, sideEffect } : { step, check: commands.find(isCheck) };
  });
}

/** For each step of a line, the files that it writes. */
export function editsOf(line: string, folder: string): string[][] {
  return MAY_WRITE.test(line) ? stepsOf(line, folder).map((step) => filesWrittenBy(step, line)) : [];
}

const MAY_WRITE =
  /[^\d&=-]> *["']?(?!\/(?:dev|tmp)\/)\S*(?:\.\w|file\b)|\b(?:g?sed|perl) (?:[^|;&\n]* )?-(?:[Enprsz0-9]*i|-in-place)|\b(?:tee|cp|mv|(?:rm|restore|checkout) .*\.\w+|git .*apply)\b|(?:\bp|_p)atch(?: [-<]|$)|write(?:_text|File)|open\(.*["'][wa]|-(?:[Cc]ontent|[Ff]ile|Item) [^/]/m;
const MAY_CHECK = new RegExp(`\\b(?:${CHECK_NAMES}|npm t\\b|${RUNNER_NAMES})`);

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
