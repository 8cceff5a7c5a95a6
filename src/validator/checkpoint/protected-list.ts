// Reads the label and the list of paths in one constraint, as people type them.

// In a raw string, \x60 stands for a backtick.
const KINDS = String.raw`(?: (?:and|or|files?|paths?|folders?|dirs?|director(?:y|ies)|globs?|patterns?)\b)*`;
const NAME = `(?:protect(?:ed)?${KINDS}|受?保[护護]的?(?:文件夹?|路径|目录)?)(?: ?[(（][^()（）]*[)）])*[* ]*`;
/** The colon may be missing if nothing or a path follows, except in an instruction such as "Protect `a.ts` from XSS". */
const COLON = String.raw`[:：=—–]|-+ |$|(?<=(?<!protect) |\p{sc=Han})(?=\x60|[!-~]*[/*])`;
/** An emoji may come first. Markdown leaves the asterisks of bold text in place if a space is misplaced. */
const FIRST_LABEL = new RegExp(String.raw`^[^\p{L}\p{N}\x60]*${NAME}(?:${COLON})(?: ?\*\*(?![\w/.]))?`, "iu");
const LATER_LABEL = /(?<![`\w]|(?:[Nn]ot|longer) )Protected(?: files| paths)?[:：]/;

/** A part of a path that has no backticks. Commas and parentheses end it, except as in `*.{ts,js}` and `(admin)/`. */
const IN_WORD = String.raw`(?:\{[^{}\s,]*,[^{}\s]*\}|\([\w.-]+\)(?=/)|[^\s\x60,;:()'"“”，；、。：（）—–])`;
/** A word with a slash, a wildcard or an extension. */
const BARE_PATH = String.raw`(?<!${IN_WORD}|\{[^{}\s]{0,99},)(?=${IN_WORD}*?(?:[/\\*]|\.\w))${IN_WORD}+`;
/** Any word that is a whole entry of a list, such as `Makefile`. */
const BARE_NAME = String.raw`(?<=^|[,，、] ?| and )\w[\w-]*(?= *(?:[,，、]|$|and ))`;
const PATH = new RegExp(`(\`[^\`]+\`|${BARE_PATH}|${BARE_NAME})`);
/** Words in parentheses, and all that follows a dash, the end of a sentence or an exception, or that quotes the user. */
const REMARK =
  /(`[^`]*`)|(?:\s\(|(?<=`)\(|（)[^()（）]*[)）](?!\/)|(?:\.\s|\.$|[。—–]| -+ |\b(?:except|but|User:)\s|用户[:：]|除了|; `[^`]+` (?!and )\w).*/g;
/** What may stand between two paths of a list. Any other words begin a remark. */
const SEPARATOR =
  /^(?:[\s,;&+|·'"“”，；、和与及]|以及|\b(?:and|or|also|plus|as well as)\b)*(?:(?<=and )(?:the|all|every)[\w ]*)?$/;

/** The text after each `Protected:` label of a constraint. */
export function afterLabels(text: string): string[] {
  const plain = text.replace(/^`(protected[\w ]*:[^`]*)`/i, "$1");
  const [first = "", ...later] = plain.replace(FIRST_LABEL, "").split(LATER_LABEL);
  return (FIRST_LABEL.test(plain) ? [first, ...later] : later).map((rest) => rest.trim());
}

/** Every path in the text, including those in remarks. */
export function pathsIn(text: string): string[] {
  return text.split(PATH).flatMap((part, index) => (index % 2 === 1 ? part.replaceAll("`", "").trim() : []));
}

/** The first list of paths in the text. It stands alone if it is set apart from any other words by punctuation. */
export function listIn(text: string): { paths: string[]; standsAlone: boolean } {
  const withoutRemarks = text.replace(REMARK, "$1").trim();
  const [before, ...gaps] = withoutRemarks.split(PATH).filter((_, index) => index % 2 === 0);
  const last = gaps.findIndex((gap, index) => index === gaps.length - 1 || !SEPARATOR.test(gap));
  const paths = pathsIn(withoutRemarks).slice(0, last + 1);
  return { paths, standsAlone: before === "" && last >= 0 && !/^\s*[\p{L}\p{N}'’]/u.test(gaps[last] ?? "") };
}
