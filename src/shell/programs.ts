// Facts about programs: which spellings mean the same command, and which commands cannot have caused a failure.

import { isRunner } from "./runners.js";

/** These prefixes only start the command that follows them, and pass on its exit code. */
const LAUNCHERS = new RegExp(
  `^(?:${[
    "\\w+=\\S*",
    "env(?: -u \\S+| -i)*|time(?: -[pv])?|g?timeout(?: -[sk] \\S+| -\\S+)* \\S+|nice(?: -n \\S+)?|command|exec|corepack",
    "(?:npx|bunx|uvx)(?: -y| --yes| --no-install)*|(?:npm|pnpm|yarn|bundle|mise) exec(?: --)?",
    "(?:uv|poetry|pipenv|pdm|hatch) run(?: --frozen| --locked| --no-sync| -q)*|python -m",
  ].join("|")}) `,
);

const ALIASES: [RegExp, string][] = [
  [/^(?:[a-z]:\S*\/)?(\S+)\.(?:exe|cmd|bat) /i, "$1 "],
  [/^\S*(?:\/\.bin|\/bin|\/Scripts)\//, ""],
  [/^(?:python3[\d.]*|py(?: -3[\d.]*)?) /, "python "],
  [/^(?:cd \/d|Set-Location(?: -(?:Literal)?Path)?) /i, "cd "],
  [/^git (?:--no-pager|-c \S+) /, "git "],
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

/**
 * Normalises a command, so that `CI=1 npx vitest run` equals `vitest`. `folder` comes from an option such as
 * `--prefix`.
 */
export function plainWords(written: string[]): { words: string[]; folder?: string } {
  // NUL stands in for the spaces inside a word, so that patterns can tell words apart.
  const unpack = (word: string): string => word.replaceAll("\0", " ").replaceAll("\x01", "\n");
  const pack = (word: string): string => withSlashes(word).replaceAll("\n", "\x01").replace(/\s/g, "\0");
  let line = written.map((word) => `${pack(word)} `).join("");
  const folder = FOLDER_OPTION.exec(line)?.[2];
  line = line.replace(FOLDER_OPTION, "$1");
  for (let before = ""; before !== line; ) {
    before = line;
    line = ALIASES.reduce((text, [pattern, alias]) => text.replace(pattern, alias), line).replace(LAUNCHERS, "");
  }
  return { words: line.split(" ").filter(Boolean).map(unpack), folder: folder && unpack(folder) };
}

export function withSlashes(word: string): string {
  return word.includes("\\") && /^[\w.:@ \\/()=*-]+$/.test(word) ? word.replaceAll("\\", "/") : word;
}

/** Whether a command that ran is the cited command, or that command with more arguments, such as one test's name. */
export function compareCommands(cited: string[], ran: string[]): "same" | "longer" | undefined {
  const [wanted = [], given = []] = [cited, ran].map((words) =>
    `${words.join(" ")} `
      .replace(HARMLESS, "")
      .replace(/(?<= )\.\/(?=\w)|(?<=\w)\/(?= )/g, "")
      .split(" ")
      .slice(0, -1),
  );
  // Options and their values may come between the cited words.
  let found = 0;
  for (const [index, word] of given.entries()) {
    if (word === wanted[found]) found++;
    else if (found === 0 || ![word, given[index - 1]].some((each) => /^[-+]/.test(each ?? ""))) break;
  }
  return found < wanted.length ? undefined : given.length === found ? "same" : "longer";
}

const SEARCH = "[efz]?grep|rg|ag|ack|Select-String|sls|findstr";

/** These commands change nothing unless their output is redirected, and their arguments are never commands. */
export const READ_ONLY = new RegExp(
  `^(?:${SEARCH}|z?cat|sed|awk|ls|nl|find|fd|head|tail|wc|echo|printf|sort|uniq|cut|tr|jq|diff|cd|pwd|which|where|type|man|ps|pgrep|tree|less|bat|code|open|shellcheck|stat|file|d[uf]|free|uptime|uname|hostname|whoami|top|journalctl|test|\\[|sleep|true|date|Get-\\w+|git (?:status|diff|log|show|grep|blame|add|fetch|rev-\\w+|ls-\\w+|merge-base)|)(?: |$)`,
);

export const INSTALL =
  /^(?:npm|pnpm|yarn|bun|pip[3x]?|uv|uv pip|poetry|cargo|go|gem|bundle|composer|brew|apt|apt-get) (?:-\S+ )*(?:i|ci|(?:un)?install|add|remove|get) /;

export const CHECK_NAMES = "test|lint|(?:type)?check|build|verify|ci\\b|vet|clippy";
const CHECK_SCRIPT = new RegExp(
  `^(?:npm|pnpm|yarn|bun|make|just|mise|task|node|deno|go|cargo) (?:\\S+ ){0,3}?(?:--)?(?:${CHECK_NAMES})\\b`,
);

/** True for a command that tests, builds or lints. */
export function isCheck(words: string[]): boolean {
  const text = `${words.join(" ")} `;
  const isOtherUse = /^mix (?!test|compile|credo|dialyzer|format --check)| --(?:help|version) /.test(text);
  return (isRunner(words) || CHECK_SCRIPT.test(text)) && !INSTALL.test(text) && !isOtherUse;
}

/** What follows one of these words is data, as in `sudo apt install make`. */
const BEFORE_DATA = new RegExp(`^(?:${SEARCH}|git|gh|echo|which|cat|ls|(?:un)?install|add|show|logs)$`);

/**
 * The commands that this command may be starting. There are too many wrappers to list (`rtk`, `dotenv --`, `docker
 * compose exec app`), so any tail of the words may be a command, unless the program is known not to be a wrapper.
 */
export function commandsWrappedBy(words: string[]): string[][] {
  if (!mayWrap(words)) return [];
  const end = words.findIndex((word) => BEFORE_DATA.test(word));
  return words
    .slice(1, end < 0 ? 20 : end + 1)
    .flatMap((word, index) => (/^[\w./][^\s=]*$/.test(word) ? [plainWords(words.slice(index + 1, 100)).words] : []));
}

export function checksWrappedBy(words: string[]): string[][] {
  return isCheck(words) ? [] : commandsWrappedBy(words).filter(isCheck);
}

export function mayWrap(words: string[]): boolean {
  const text = words.slice(0, 2).join(" ");
  return !(READ_ONLY.test(text) || /^(?:git|gh) /.test(text) || isQuiet(words) || isRunner(words));
}

/** A setup command is assumed to succeed, unless the output says otherwise. */
export function isSetup([program = ""]: string[]): boolean {
  return /^(?:|\$env:.*|cd|pushd|popd|export|unset|source|\.|set|echo|printf|true|:|sleep|mkdir|pwd|date|clear|nvm|eval)$/.test(
    program,
  );
}

export const SETUP_FAILED =
  /\b(?:cd|pushd|source|mkdir|\.):.*(?:no such file|not a directory|can't cd|cannot create|denied|not found)|activate: No such file/i;

export const FILTERS = new RegExp(
  `^(?:${SEARCH}|head|tail|tee|cat|sed|awk|cut|sort|uniq|wc|tr|Select-\\w+|Out-String)$`,
);

/** True if the command prints nothing that could be taken for a runner's summary. */
export function isQuiet(words: string[]): boolean {
  const line = `${words.join(" ")} `;
  return (
    /^(?:rm|cp|mv|ls|touch|chmod|ln|wc|which|p?kill|test|\[|\w+fmt|dos2unix|vim?|(?:ba|z)?sh -n|sed -i\S*|git (?:add|status|pull|fetch|stash|checkout|restore)|(?:cargo|go) fmt|mix format) |^cat $/.test(
      line,
    ) ||
    (isSetup(words) && !/\b(?:pass|fail)/i.test(line))
  );
}

const QUESTION = new RegExp(`^(?:${SEARCH}|git grep|git diff|diff|cmp|test|\\[|find) `);

/** True if exit code 1 is an answer and not a failure, as when `grep` finds nothing. */
export function isQuestion(words: string[]): boolean {
  return QUESTION.test(`${words.join(" ")} `);
}
