// Whether a step may have run a command in a form that the parser cannot follow. A match proves nothing about the
// command's result, so it errs towards yes.

import type { Step } from "./parse.js";
import { commandsWrappedBy, compareCommands, mayWrap, plainWords } from "./programs.js";

const SHELL = /(?:^|\/)(?:(?:ba|z|da)?sh|ssh|pwsh|powershell|eval)$/;
/** Inside a quoted argument, a command follows a separator, an option, or a call such as `execSync(`. */
const COMMAND_START = /[;&|\n]|^--[\w-]+=| -c |(?:exec|spawn|system|popen|run|call|check_output)\w*\(/i;

/** True if the command's words begin a command somewhere in the step. */
export function mayRun({ words, inner = [], input = "" }: Step, command: string[]): boolean {
  const [wanted, folder] = [looseWords(command), folderOf(command)];
  const isCommand = (each: string[]): boolean =>
    compareCommands(wanted, looseWords(each)) !== undefined &&
    (folder.endsWith(folderOf(each)) || folderOf(each).endsWith(folder)) &&
    !each.some((word) => /^--(?:help|version)$/.test(word));
  return [words, ...inner].some((each) => commandsStartedBy(each, input).some(isCommand));
}

/** A shell's text is all commands. Another program's may be prose, so it is not searched for wrappers. */
function commandsStartedBy(words: string[], input: string): string[][] {
  const quoted = mayWrap(words) || words[0] === "eval" ? words.filter((word) => /[\s(]/.test(word)) : [];
  if (!words.some((word) => SHELL.test(word))) return [...withWrapped(words), ...quoted.flatMap(commandsIn)];
  return [words, ...[...quoted, input].flatMap(commandsIn)].flatMap(withWrapped);
}

/** Ignores quoting, at any depth. Backticks stay, so a command in a Markdown code span is not found. */
function commandsIn(text: string): string[][] {
  return text.split(COMMAND_START).map((part) => part.split(/\\*["']|[\s,()[\]]/).filter(Boolean));
}

function withWrapped(words: string[]): string[][] {
  // Only the start of a wrapper's arguments is searched, and a command may follow many options.
  const ending = words.length > 20 ? commandsWrappedBy([words[0] ?? "", ...words.slice(-19)]) : [];
  return [words, ...(words[0] === "eval" ? [words.slice(1)] : commandsWrappedBy(words)), ...ending];
}

/** The folder in a script's path, without any `./`, `../` or variable at its start. */
function folderOf(words: string[]): string {
  const [path = ""] = scriptRunBy(words) ?? words;
  return path.replace(/^(?:\.+\/)+|^.*\$[^/]*\/|[^/]*$/g, "");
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

/** The script and its arguments, if the words give a script file to a shell. With `-n`, a shell runs nothing. */
export function scriptRunBy([program = "", ...rest]: string[]): string[] | undefined {
  const start = rest.findIndex((word) => !word.startsWith("-"));
  return /^(?:ba|z|da)?sh$/.test(program) && start >= 0 && rest[0] !== "-n" ? rest.slice(start) : undefined;
}
