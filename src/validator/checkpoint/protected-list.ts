// Reads the label and the list of paths in one constraint, as people type them.

// In a raw string, \x60 stands for a backtick.
const KINDS = String.raw`(?: (?:and|or|files?|paths?|folders?|dirs?|director(?:y|ies)|globs?|patterns?)\b)*`;
const NAME = `(?:protect(?:ed)?${KINDS}|受?保[护護]的?(?:文件夹?|路径|目录)?)(?: ?[(（][^()（）]*[)）])*[* ]*`;
/** The colon may be missing if nothing or a path follows, except in an instruction such as "Protect `a.ts` from XSS". */
const COLON = String.raw`[:：=—–]|-+ |$|(?<=(?<!protect) |\p{sc=Han})(?=\x60|[!-~]*[/*])`;
/** An emoji may come first. Markdown leaves the asterisks of bold text in place if a space is misplaced. */
const FIRST_LABEL = new RegExp(String.raw`^[^\p{L}\p{N}\x60]*${NAME}(?:${COLON})(?: ?\*\*(?![\w/.]))?`, "iu");
const EXACT_LABEL = /^\P{L}*(?:protected|保[护護])[* ]*[:：]/iu;
const LATER_LABEL = /(?<![`\w]|(?:[Nn]ot|longer) )Protected(?: files| paths)?[:：]/;

/** A part of a path that has no backticks. Commas and parentheses end it, except as in `*.{ts,js}` and `(admin)/`. */
const IN_WORD = String.raw`(?:\{[^{}\s,]*,[^{}\s]*\}|\([\w.-]+\)(?=/)|[^\s\x60,;:()'"“”，；、。：（）—–])`;
/** A word with a slash, a wildcard or an extension, other than a lone slash or an abbreviation such as CI/CD. */
const BARE_PATH = String.raw`(?<!${IN_WORD}|\{[^{}\s]{0,99},)(?!(?:/|[A-Z]+/[A-Z]+) )(?=${IN_WORD}*?(?:[/\\*]|\.\w))${IN_WORD}+`;
/** Any word that is a whole entry of a list, such as `Makefile`. */
const BARE_NAME = String.raw`(?<=^|[,，、] ?| and )\w[\w-]*(?= *(?:[,，、]|$|and ))`;
const PATH = new RegExp(`(\`[^\`]+\`|${BARE_PATH}|${BARE_NAME})`);
/** Words in parentheses, and all that follows a dash, the end of a sentence or an exception, or that quotes the user. */
const REMARK =
  /(`[^`]*`)|(?:\s\(|(?<=`)\(|（)[^()（）]*[)）](?!\/)|(?:\.\s|\.$|[。—–]| -+ |\b(?:except|but|User:)\s|用户[:：]|除了|; `[^`]+` (?!and )\w).*/g;
/** A dash does not end a list that goes on after the remark, as in "`db/` - generated, `api/` - public". */
const INNER_REMARK = /(?<=`) ?(?:[—–]|-+ )[^`.。]+(?=[,;，；、] ?`[^`]+` ?(?:[—–-]|\.?$))/g;

const JOINER = String.raw`(?:[\s,;&+|/·'"“”，；、和与及]|以及|\b(?:and|or|also|plus|as well as)\b)`;
const SEPARATOR = new RegExp(`^${JOINER}*$`);
/** A word or two that describe the path before them, such as "folder". More words begin a remark. */
const DESCRIPTION = String.raw`[:： ]*(?:[a-z]+(?: [a-z]+)?\b|\p{sc=Han}{1,4})?`;
const INTRODUCTION = String.raw`(?:the |(?<=and )(?:the|all|every|\w+s in )[\w ]*)`;
const WORDY_SEPARATOR = new RegExp(`^${DESCRIPTION} ?(?! )${JOINER}+${INTRODUCTION}?$`, "u");
const END_OF_ENTRY = new RegExp(`^(?! ?(?:is |are |可|是))${DESCRIPTION} ?(?:$|(?! )${JOINER})`, "u");

/** The text after each `Protected:` label of a constraint. */
export function afterLabels(text: string): string[] {
  const plain = text.replace(/^`(protected[\w ]*:[^`]*)`/i, "$1");
  const [first = "", ...later] = plain.replace(FIRST_LABEL, "").split(LATER_LABEL);
  const rests = (FIRST_LABEL.test(plain) ? [first, ...later] : later).map((rest) => rest.trim());
  // Any other label may be part of a sentence, such as "Protected `src/admin/` routes need a login".
  return EXACT_LABEL.test(plain) ? rests : rests.filter((rest) => !rest || listIn(rest).standsAlone);
}

/** Whether a nested bullet may add to a list. Below a path, a bullet with a remark explains that path instead. */
export function continuesList(parent: string, bullet: string): boolean {
  const rest = afterLabels(parent).at(-1);
  const hasPaths = rest === undefined ? listIn(parent).standsAlone : listIn(rest).paths.length > 0;
  return !hasPaths || gapsIn(bullet.replace(/[.。]$/, "")).every((gap) => SEPARATOR.test(gap));
}

/** Every path in the text, including those in remarks. */
export function pathsIn(text: string): string[] {
  return text.split(PATH).flatMap((part, index) => (index % 2 === 1 ? part.replaceAll("`", "").trim() : []));
}

/** The text before, between and after the paths. */
function gapsIn(text: string): string[] {
  return text.split(PATH).filter((_, index) => index % 2 === 0);
}

/**
 * The first list of paths in the text. `standsAlone` means that the text begins with the list, and that no sentence runs
 * on from it. That is true of "`a/`: generated", and false of "`a/` needs a login".
 */
export function listIn(text: string): { paths: string[]; standsAlone: boolean } {
  const list = text.replace(INNER_REMARK, "").replace(REMARK, "$1").trim();
  const [before, ...gaps] = gapsIn(list);
  const joins = (gap: string, next: string): boolean =>
    SEPARATOR.test(gap) || (WORDY_SEPARATOR.test(gap) && END_OF_ENTRY.test(next));
  const last = gaps.findIndex((gap, index) => index === gaps.length - 1 || !joins(gap, gaps[index + 1] ?? ""));
  const paths = pathsIn(list).slice(0, last + 1);
  // In "Do not edit, rename, or delete `db/`", the word between the commas is not a file's name.
  const start = list.indexOf("`");
  const areWords = start > 0 && paths.every((path) => /^[\w-]+$/.test(path) && !list.includes(`\`${path}\``));
  if (areWords) return { paths: listIn(list.slice(start)).paths, standsAlone: false };
  return { paths, standsAlone: before === "" && last >= 0 && !/^\s*[\p{L}\p{N}'’]/u.test(gaps[last] ?? "") };
}
