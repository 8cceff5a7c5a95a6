// What is known about programs: which spellings are one command, and which commands cannot be the one that failed.

/** Each only starts the command that follows it. */
const LAUNCHERS = new RegExp(
  `^(?:${[
    "\\w+=\\S*",
    "env(?: -u \\S+| -i)*|time(?: -[pv])?|g?timeout(?: -[sk] \\S+| -\\S+)* \\S+|nice(?: -n \\S+)?|command|exec|corepack",
    "(?:npx|bunx|uvx)(?: -y| --yes| --no-install)*|(?:npm|pnpm|yarn|bundle|mise) exec(?: --)?",
    "(?:uv|poetry|pipenv|pdm|hatch) run(?: --frozen| --locked| --no-sync| -q)*|python -m",
  ].join("|")}) `,
);

const ALIASES: [RegExp, string][] = [
  [/^\S*(?:\/\.bin|\/bin|\/Scripts)\//, ""],
  [/^python3[\d.]* /, "python "],
  [/^(?:\.\/)?(gradle|mvn)w /, "$1 "],
  [/^npm (?:t|run-script test) /, "npm test "],
  [/^(npm|pnpm|yarn)((?: -s| --silent)?) run /, "$1$2 "],
  // `bun test` is Bun's own runner, and `bun run test` a script.
  [/^bun run (?!test |build )/, "bun "],
  [/^vitest run /, "vitest "],
];

/** Arguments that change what is printed, or how fast, and never what is checked. */
const HARMLESS = new RegExp(
  `(?<= )(?:${[
    "--|\\./\\.\\.\\.|-q+|-v+|-s|-B|-r[a-zA-Z]|-count=1",
    "--(?:quiet|silent|verbose|run|ci|nocapture|no-fail-fast|no-header|no-daemon|batch-mode|runInBand|watch(?:All)?=false)",
    "--(?:no-)?(?:colou?rs?|pretty|progress)(?:=\\S+| false| never)?|--(?:reporter|tb|console|message-format)[= ]\\S+",
  ].join("|")}) `,
  "g",
);

const FOLDER_OPTION =
  /^((?:npm|pnpm|yarn|bun|make|go|git|uv) (?:\S+ )*?)(?:--prefix|--dir|--cwd|--directory|-C)[= ](\S+) /;

/** One spelling for `CI=1 npx vitest run` and `vitest`, and the folder that an option such as `--prefix` names. */
export function plainWords(written: string[]): { words: string[]; folder?: string } {
  // NUL stands in for the spaces inside a word, so that patterns can tell words apart.
  const unpack = (word: string): string => word.replaceAll("\0", " ").replaceAll("\x01", "\n");
  let line = written.map((word) => `${word.replaceAll("\n", "\x01").replace(/\s/g, "\0")} `).join("");
  const folder = FOLDER_OPTION.exec(line)?.[2];
  line = line.replace(FOLDER_OPTION, "$1");
  for (let before = ""; before !== line; ) {
    before = line;
    line = ALIASES.reduce((text, [pattern, alias]) => text.replace(pattern, alias), line).replace(LAUNCHERS, "");
  }
  return { words: line.split(" ").filter(Boolean).map(unpack), folder: folder && unpack(folder) };
}

/** Whether a command that ran is the cited one, or the cited one with more arguments, such as one test's name. */
export function compareCommands(cited: string[], ran: string[]): "same" | "longer" | undefined {
  const [wanted = "", given = ""] = [cited, ran].map((words) => `${words.join(" ")} `.replace(HARMLESS, ""));
  return given === wanted ? "same" : given.startsWith(wanted) ? "longer" : undefined;
}

/** It is taken to succeed, unless the output says that it did not. */
export function isSetup([program = ""]: string[]): boolean {
  return /^(?:|cd|pushd|popd|export|unset|source|\.|set|echo|printf|true|:|sleep|mkdir|pwd|date|clear|nvm|eval)$/.test(
    program,
  );
}

export const SETUP_FAILED =
  /\b(?:cd|pushd|source|mkdir|\.):.*(?:no such file|not a directory|can't cd|cannot create|denied|not found)|activate: No such file/i;

export const FILTERS = /^(?:head|tail|tee|cat|e?grep|rg|sed|awk|cut|sort|uniq|wc|tr|Select-\w+|Out-String)$/;

/** It prints nothing that could be taken for a runner's summary. */
export function isQuiet(words: string[]): boolean {
  const line = `${words.join(" ")} `;
  return (
    /^(?:rm|cp|mv|ls|touch|chmod|ln|wc|which|p?kill|test|\[|gofmt|sed -i\S*|git (?:add|status|pull|fetch|stash|checkout|restore)|(?:cargo|go) fmt|mix format) |^cat $/.test(
      line,
    ) ||
    (isSetup(words) && !/\b(?:pass|fail)/i.test(line))
  );
}

/** Its exit code of 1 is an answer, which may be the very result that is claimed. */
export function isQuestion(words: string[]): boolean {
  return /^(?:git grep|git diff|e?grep|rg|diff|cmp|test|\[|find) /.test(`${words.join(" ")} `);
}
