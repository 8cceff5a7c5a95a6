import { oneLine } from "../../base/text.js";
import type { RunCitation } from "./model.js";
import { CODE, type Mark, type Passage } from "./passage.js";

const RUNNERS = `npm npx pnpm yarn bun bunx deno node tsc tsx vitest jest mocha playwright eslint biome prettier
  python python3 pytest tox nox ruff mypy uv poetry pip cargo go make just cmake ctest bazel ninja zig swift xcodebuild
  mvn mvnw gradle gradlew sbt dotnet java bundle rake rspec ruby php phpunit composer mix flutter dart mise task corepack black pyright golangci-lint rubocop
  git docker kubectl terraform helm curl bash sh cd`.split(/\s+/);

const CLAUSE_END = /[;；。]|\.\s/;
const ARROW = /^[\s:：]*(?:→|⇒|-{1,2}>)\s*/;
/** Mentions of failures that are already fixed, or whose count is zero. */
const PAST =
  /\b(?:was|were|previously|formerly|no longer)\b(?: \w+){0,2} fail\w*|(?:之前|此前|原先?)[^，。）]{0,6}失败/gi;
const NO_FAILURES =
  /\b(?:0|no|zero|without)(?: \w+)? (?:fail\w*|errors?)|\b(?:fail\w*|errors?)[:= ]+0\b|(?:无|没有|零|(?<!\d)0 ?[个项条]?)(?:失败|错误|报错)|失败[:： ]*0/gi;
const FAILURE =
  /\b(?:fail(?:s|ed)?|(?:[1-9]\d*|one|two|still|is|are)(?: \w+)? (?:failing|failures?|errors?)|0 passed|timed out|exit(?:s|ed)?(?: with)?(?: code)? [1-9]\d*|(?:not|never|\w+n['’]t)(?: \w+)? (?:pass|succeed|ok|green|clean)\w*)\b|失败|个错误|[未不没]有?(?:通过|成功)|[❌✗]/i;
const SUCCESS =
  /\b(?:pass(?:es|ed|ing)?|ok|green|good|succe(?:ss|ed)\w*|clean(?:ly)?|works|exit(?:s|ed)?(?: with)?(?: code)? 0)\b|通过|成功|正常|全绿|[✅✓✔]/i;
/** These may only name what was tested, as in "the error cases pass", so a word of success outweighs them. */
const TROUBLE = /(?:\bfail\w+|errors?|\bcrash\w*|\bbroken|\bred)\b|报错|错误/i;

const SAYS_FAILED =
  /^\W*(?:still )?fail(?:s|ed)\b|\b[1-9]\d* (?:tests? )?(?:failed|failing|failures?)\b|^\s*(?:失败|未通过)|[1-9]\d* ?[个项条]?(?:测试|用例)?失败/i;
const PASSED_COUNT =
  /(?<![\w./~+-])(\d+)(?:\/\d+| of \d+)? ?(?:tests? |specs? |[个项条](?:测试|用例)?)?(?:pass(?:ed|ing)?\b|(?:全部)?通过)|^\W*(\d+)\/\d+\W*$|(?<![\w.])(\d+) (?:tests|examples), 0 failures/gi;
const FAILED_COUNT = /(?<![\w./~+-])(\d+) ?(?:tests? |[个项条](?:测试|用例)?)?(?:fail(?:ed|ing|ures?)?\b|失败)/gi;

function outcomeOf(words: string): RunCitation["reports"] {
  const read = words.replace(PAST, " ").replace(NO_FAILURES, " ok ");
  const [, part, whole] = /(?<![\w/])(\d+)\/(\d+)(?![\w/])/.exec(read) ?? [];
  if (FAILURE.test(read) || Number(part) < Number(whole)) return "failure";
  if (SUCCESS.test(read) || (part && part === whole)) return "success";
  return TROUBLE.test(read) ? "failure" : undefined;
}

function startsWithRunner(command: string): boolean {
  const [program = ""] = command.replace(/^(?:\$ )?(?:\w+=\S* )*/, "").split(" ");
  return RUNNERS.includes(program) || /^\.\/[\w/-]+(?:\.(?:sh|ps1|bat))?$/.test(program);
}

/** The run that a code span cites, if it cites one. `itemProse` is read when the nearest words name no outcome. */
export function runAt(
  { value, start, end, at }: Mark,
  { text, prose }: Passage,
  itemProse: string,
): RunCitation | undefined {
  const [command = "", inside] = oneLine(value).split(/ (?:→|->) /);
  const isRunner = startsWithRunner(command);
  const after = prose.slice(end).split(CLAUSE_END, 1)[0] ?? "";
  const hasArrow = inside ? isRunner : ARROW.test(after) && after.replace(ARROW, "") !== "";
  if (!hasArrow && !isRunner) return undefined;

  const answeredByCode = hasArrow && after.replace(ARROW, "").startsWith(CODE);
  // `old` → `new` is a rename, and `src/a.ts` → "adds x" describes a file.
  const namesFile = /\.[a-z]\w*(?::[\d-]+)?$/i.test(command) && !/^\.\/|\.(?:sh|ps1|bat)$/.test(command);
  if (!isRunner && !command.includes(" ") && (answeredByCode || namesFile)) return undefined;

  const nextSpan = answeredByCode ? -1 : after.indexOf(CODE);
  const result = inside ?? text.slice(end, end + (nextSpan < 0 ? after.length : nextSpan)).replace(ARROW, "");
  const before = prose.slice(prose.lastIndexOf(CODE, start - 1) + 1, start);
  const inClause = outcomeOf(result) ?? outcomeOf(before.split(CLAUSE_END).at(-1) ?? "");
  const inItem = outcomeOf(before) ?? outcomeOf(itemProse);
  if (!hasArrow && !inClause && !inItem) return undefined;
  // In "Tests pass; `pnpm check` lists three complaints", the success is not the command's.
  const reports = inClause ?? (/\p{L}/u.test(result) ? undefined : inItem);
  const present = result.replace(PAST, " ").replace(/[(（][^)）]*[)）]/g, " ");
  const saysFailed = reports === "failure" && SAYS_FAILED.test(present);
  return { kind: "run", at, span: command, result: oneLine(result), reports, saysFailed, counts: countsIn(present) };
}

/** A result with several counts of one kind, as in "12 passed in api, 30 passed in web", claims no count. */
function countsIn(result: string): RunCitation["counts"] {
  const only = (pattern: RegExp): number | undefined => {
    const [first, second] = result.replace(/(?<=\d),(?=\d{3}\b)/g, "").matchAll(pattern);
    return first && !second ? Number(first.slice(1).join("")) : undefined;
  };
  return { passed: only(PASSED_COUNT), failed: only(FAILED_COUNT) };
}
