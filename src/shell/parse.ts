// Splits a shell line into simple commands (steps), and works out what the line's exit code says about each step.
// Nothing is run, and only the variables that the line itself sets are expanded.

import { posix } from "node:path";
import {
  type Command,
  type CompoundList,
  type PipelineNode,
  parse,
  type Statement,
  type Word,
  type WordPart,
} from "unbash";
import { FILTERS, isSetup, plainWords, withSlashes } from "./programs.js";

export interface Step {
  /** The words in their normalised form: see `plainWords`. */
  words: string[];
  /** The words as they were typed, without their quotes. */
  written: string[];
  /** Undefined after a `cd` to a variable. */
  folder?: string;
  /** The programs that its output is piped through, and the files that it is sent to. */
  filters: string[];
  files: string[];
  /** The step only passes on the output of an earlier step. */
  isFilter: boolean;
  /** The line can exit 0 only if this step ran and passed. */
  decidesExit: boolean;
  /** The step is in a branch, a loop or a function, or follows `||`. */
  isConditional: boolean;
  /** The steps that had to pass before it could begin. */
  after: Step[];
  /** The words of an `echo` that prints its exit code, with `$?` in them. */
  echoesExit?: string;
  /** The words of other commands that it stands for: those in `$(…)`, and its own with each value of a loop. */
  inner?: string[][];
  /** The text that it may read: a here-document, or the arguments of an `echo` that is piped to it. */
  input?: string;
}

type Context = Pick<Step, "decidesExit" | "isConditional" | "after">;

/** What earlier commands have set. A subshell has a copy. */
interface Shell {
  folder?: string;
  errexit?: boolean;
  pipefail?: boolean;
  variables?: Record<string, string>;
}

export function stepsOf(line: string, folder: string): Step[] {
  const context = { decidesExit: true, isConditional: false, after: [] };
  return inLine(line.slice(0, 100_000), context, { folder: folder.replaceAll("\\", "/") });
}

/** The words of one simple command, without their quotes. Undefined for any other line, such as a pipeline. */
export function wordsOfCommand(line: string): string[] | undefined {
  const { commands, errors } = parse(line);
  const only = commands.length === 1 && !commands[0]?.background && !errors?.length ? commands[0]?.command : undefined;
  return only?.type === "Command" && only.prefix.length + only.redirects.length === 0 ? wordsIn(only) : undefined;
}

function inLine(line: string, context: Context, shell: Shell): Step[] {
  // PowerShell's call operator, as in `& npm test`, changes nothing about the command.
  return inList(parse(line.replace(/(^|[;\n]|&&|\|\|)[ \t]*& /g, "$1 ")).commands, context, shell);
}

function inList(statements: readonly Statement[], context: Context, shell: Shell): Step[] {
  const steps: Step[] = [];
  let previous: Step[] = [];
  statements.forEach(({ command, background }, index) => {
    const isLast = index === statements.length - 1;
    // `set -e` does not stop at a failure inside `a && b`.
    const decides = !background && (isLast || (shell.errexit === true && command.type !== "AndOr"));
    const after = shell.errexit ? [...context.after, ...steps] : context.after;
    const own = { ...context, after, decidesExit: context.decidesExit && decides };
    const next =
      command.type === "AndOr" ? inChain(command.commands, command.operators, own, shell) : inNode(command, own, shell);
    noteEchoedExit(previous, next[0], shell);
    steps.push(...next);
    previous = background ? [] : next;
  });
  return steps;
}

/** `npm test; echo "exit $?"`, or `${PIPESTATUS[0]}` after a pipe. */
function noteEchoedExit(previous: Step[], echo: Step | undefined, { pipefail }: Shell): void {
  const [only, another] = previous.filter((step) => !step.isFilter && !isSetup(step.words));
  if (!only || another || echo?.words[0] !== "echo") return;
  const variable = only.filters.length > 0 && !pipefail ? /\$\{PIPESTATUS\[0\]\}/ : /\$\?/;
  const text = echo.words.slice(1).join(" ");
  if (variable.test(text)) only.echoesExit = text.replace(variable, () => "$?");
}

function inChain(nodes: readonly PipelineNode[], operators: readonly string[], context: Context, shell: Shell): Step[] {
  const steps: Step[] = [];
  nodes.forEach((node, index) => {
    const own = {
      decidesExit: context.decidesExit && !operators.slice(Math.max(0, index - 1)).includes("||"),
      isConditional: context.isConditional || operators[index - 1] === "||",
      after: [...context.after, ...steps],
    };
    steps.push(...inNode(node, own, shell));
  });
  return steps;
}

function inNode(node: PipelineNode, context: Context, shell: Shell): Step[] {
  const maybe = { ...context, decidesExit: false, isConditional: true };
  const inLists = (...lists: (CompoundList | undefined)[]): Step[] =>
    inList(
      lists.flatMap((list) => list?.commands ?? []),
      maybe,
      { ...shell },
    );
  switch (node.type) {
    case "Command":
      return inCommand(node, context, shell);
    case "Redirected":
      return inNode(node.command, context, shell);
    case "Subshell":
      return inList(node.body.commands, context, { ...shell });
    case "BraceGroup":
      return inList(node.body.commands, context, shell);
    case "If":
      return inLists(...[node, ...node.elif].flatMap(({ clause, then }) => [clause, then]), node.else);
    case "For": {
      const steps = inLists(node.body);
      for (const { value } of node.wordlist?.slice(0, 20) ?? [])
        for (const { words, inner } of steps.filter(({ words }) => words.includes(`$${node.name.value}`)))
          inner?.push(words.map((word) => (word === `$${node.name.value}` ? value : word)));
      return steps;
    }
    case "While":
      return inLists(node.clause, node.body);
    case "Case":
      return inLists(...node.items.map(({ body }) => body));
    case "Function":
      return node.body.type === "CompoundList" ? [] : inNode(node.body, maybe, { ...shell });
    case "Pipeline":
      return inPipeline(node.commands, node.prefixes.some(({ type }) => type === "Negation") ? maybe : context, shell);
    default:
      return [{ ...context, words: ["test"], written: ["test"], filters: [], files: [], isFilter: false }];
  }
}

function inPipeline(nodes: readonly PipelineNode[], context: Context, shell: Shell): Step[] {
  const stages = nodes.map((node, index) => {
    const decidesExit = context.decidesExit && (shell.pipefail === true || index === nodes.length - 1);
    return inNode(node, { ...context, decidesExit }, { ...shell });
  });
  stages.forEach((stage, index) => {
    const later = stages.slice(index + 1).flat();
    const source = stages[index - 1]?.at(-1);
    for (const step of stage) {
      if (source) step.input = [step.input, source.input, source.words.slice(1).join(" ")].join("\n");
      step.filters.push(...later.map(({ words }) => words[0] ?? ""));
      step.isFilter ||= index > 0 && FILTERS.test(step.words[0] ?? "");
    }
  });
  return stages.flat();
}

function inCommand(command: Command, context: Context, shell: Shell): Step[] {
  const written = wordsIn(command);
  for (const each of command.name ? [] : command.prefix)
    if (each.type === "Assignment" && each.value.type === "Word" && each.text.length < 500)
      shell.variables = { ...shell.variables, [`$${each.name}`]: each.value.value };
  const expand = (word: string): string =>
    word.replace(/\$\{(\w+)\}|\$(\w+)/g, (whole, braced, bare) => shell.variables?.[`$${braced ?? bare}`] ?? whole);
  const { words, folder } = plainWords(written.map(expand));
  const [program = "", first = "", second = ""] = words;
  if (/^(?:ba|z)?sh$/.test(program) && /^-\w*c$/.test(first)) return inLine(second, context, { folder: shell.folder });
  const script = /^(?:cmd|powershell|pwsh) (?:\S+ )*?(?:\/\/?c|-c|-Command) (.+)/is.exec(words.join(" "))?.[1];
  if (script && !/^(?:cmd|powershell|pwsh)\b/i.test(script)) return inLine(script, context, { folder: shell.folder });
  if (program === "cd" || program === "pushd") shell.folder = moved(shell.folder, first || "~");
  if (program === "popd") shell.folder = undefined;
  if (program === "set") {
    if (/^[-+]\w*e/.test(first)) shell.errexit = first.startsWith("-");
    if (words.includes("pipefail")) shell.pipefail = first.startsWith("-");
  }
  const files = command.redirects.flatMap((each) =>
    each.type === "Redirect" && /^&?>[>|]?$/.test(each.operator) && each.target
      ? withSlashes(expand(wordValue(each.target)))
      : [],
  );
  const where = folder ? moved(shell.folder, folder) : shell.folder;
  const substituted = inList(substitutionsIn(command), context, { ...shell });
  const inner = substituted.flatMap((step) => [step.words, ...(step.inner ?? [])]);
  const input = command.redirects
    .map((each) => (each.type === "HereDoc" ? each.body.text : each.target?.value))
    .join("\n");
  return [{ ...context, words, written, folder: where, filters: [], files, isFilter: false, inner, input }];
}

/** Long words are skipped, because each level of nesting reads the whole word again. */
function substitutionsIn({ prefix, args }: Command): Statement[] {
  const inPart = (part: WordPart): readonly Statement[] =>
    part.type === "DoubleQuoted" ? part.parts.flatMap(inPart) : ("script" in part && part.script?.commands) || [];
  return [...prefix, ...args]
    .map((each) => (each.type === "Assignment" ? each.value : each))
    .flatMap((each) => (each.type === "Word" && each.text.length < 2000 && each.parts?.flatMap(inPart)) || []);
}

function wordsIn({ name, args }: Command): string[] {
  return [...(name ? [name] : []), ...args].map((word) => (word.type === "Word" ? wordValue(word) : word.text));
}

/** Backslashes in a Windows path are not escapes, and `$(cat <<EOF … EOF)` stands for its text. */
function wordValue({ text, value }: Word): string {
  if (/^[\w.:@-]+\\[\w.:@\\/*-]*$/.test(text)) return text;
  return /^\$\(cat <<.*\n([\s\S]*)\n[ \t]*\w+\s*\)$/.exec(value)?.[1] ?? value;
}

function moved(from: string | undefined, to: string): string | undefined {
  if (to === "$(git rev-parse --show-toplevel)") return from;
  if (to.startsWith("$(mktemp")) return "/tmp/mktemp";
  const home = /^(?:\/(?:home|Users)\/[^/]+|\/root)/.exec(from ?? "")?.[0];
  const path = to.replace(/^(?:~|\$HOME)(?=\/|$)/, home ?? "~").replaceAll("\\", "/");
  // Git Bash spells `C:/Users` as `/c/Users`.
  if (/^[a-z]:/i.test(from ?? "") && /^\/[a-z]\//i.test(path))
    return posix.join(`${path[1]?.toUpperCase()}:`, path.slice(2));
  if (/[$`*]|^[~-]/.test(path)) return undefined;
  return /^(?:[a-z]:)?\//i.test(path) ? posix.normalize(path) : from && posix.join(from, path);
}
