// Whether a step may have run a command in a form that the parser cannot follow. A match proves nothing about the
// command's result, so it errs towards yes.

import type { Step } from "./parse.js";
import { commandsWrappedBy, compareCommands, mayWrap, plainWords } from "./programs.js";

const SHELL = /(?:^|\/)(?:(?:ba|z|da)?sh|ssh|pwsh|powershell)$/;

/** True if the command's words appear in a part of the step that is not known to be data. */
export function mayRun({ words, inner = [], input = "" }: Step, command: string[]): boolean {
  const texts = [words, ...inner].map((each) => (mayWrap(each) || each[0] === "eval" ? each.join(" ") : ""));
  if (words.some((word) => SHELL.test(word))) texts.push(input);
  const wanted = looseWords(command);
  const candidates = [words, ...inner, ...texts.flatMap(commandsIn)];
  return candidates.some((each) => compareCommands(wanted, looseWords(each)));
}

/** Ignores quoting, at any depth. Backticks stay, so a command in a Markdown code span is not found. */
function commandsIn(text: string): string[][] {
  return text.split(/[;&|\n]|\beval /).flatMap((part) => {
    const words = part.split(/\\*["']|[\s=,()[\]]/).filter(Boolean);
    // Only the start of a wrapper's arguments is searched, and a command may follow many options.
    const ending = words.length > 20 ? commandsWrappedBy([words[0] ?? "", ...words.slice(-19)]) : [];
    return [words, ...commandsWrappedBy(words), ...ending];
  });
}

/** Drops more than `plainWords` does: the program's case, a script's folder and shell, and the package manager. */
export function looseWords(words: string[]): string[] {
  const [program = "", ...rest] = scriptRunBy(words) ?? words;
  const name = program
    .toLowerCase()
    .replace(/\.ps1$/, ".cmd")
    .replace(/^py\.test/, "pytest");
  return plainWords([name, ...rest.slice(0, 100)])
    .words.join(" ")
    .replace(/^\S*\/(?=[^\s/]+\.\w+(?: |$))|^\.\/(?=\S*\/)/, "")
    .replace(/^(\w+)-compose\b/, "$1 compose")
    .replace(/^(?:pnpm|yarn|node --run|bun run|bun(?! test| build)) /, "npm ")
    .split(" ");
}

/** The script and its arguments, if the words give a script file to a shell. */
export function scriptRunBy([program = "", ...rest]: string[]): string[] | undefined {
  const start = rest.findIndex((word) => !word.startsWith("-"));
  return /^(?:ba|z|da)?sh$/.test(program) && start >= 0 ? rest.slice(start) : undefined;
}
