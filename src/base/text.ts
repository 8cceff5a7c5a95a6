/** One-based, as editors count. */
export interface Position {
  line: number;
  column: number;
}

export function cleanLineEnds(text: string): string {
  return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}

/** Equal for texts that differ only in whitespace, case, markup and sentence punctuation. `1.5` is not `15`. */
export function normalise(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/(?<!\d)[.,:]|[.,:](?!\d)|!(?!=)|(?<=\s)-+(?=\s)/g, "")
    .replace(/[\s\p{Cf};?。、"'“”‘’「」『』()—–*_~`\\]/gu, "");
}

export function oneLine(text: string, length = Number.POSITIVE_INFINITY): string {
  const line = text.replace(/\s+/g, " ").trim();
  // A cut must not split a surrogate pair.
  return line.length > length ? `${line.slice(0, length - 1).replace(/[\uD800-\uDBFF]$/, "")}…` : line;
}

/** Removes colours, control characters, direction overrides and Unicode tags, which a reader cannot see. */
export function printable(text: string): string {
  return text.replace(
    /(?![\n\t])\p{Cc}\[[\d;]*m|(?![\n\t])[\p{Cc}\u202A-\u202E\u2066-\u2069\u{E0000}-\u{E007F}]/gu,
    "",
  );
}

/** One word for a POSIX shell, whatever characters it holds. */
export function quoteForShell(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

/** Where `offset` lies, in a text that begins at `start`. */
export function positionIn(text: string, offset: number, start: Position = { line: 1, column: 1 }): Position {
  const lines = text.slice(0, offset).split("\n");
  const column = (lines.at(-1) ?? "").length + (lines.length === 1 ? start.column : 1);
  return { line: start.line + lines.length - 1, column };
}

/** Removes control characters, and disarms our tags and the hosts' tags. The result is never longer than `text`. */
export function escapeForPrompt(text: string): string {
  return printable(text).replace(/<(?=[\s/]*(?:handoff-briefing|handoff-prompt|system-reminder|hook_context))/gi, "[");
}

/** Drops each text that has at least this `share` of its key words in common with one of `others`. */
export function withoutSimilar(texts: string[], others: string[], share: number): string[] {
  const sets = others.map((other) => new Set(keyWords(other)));
  return texts.filter((text) => {
    const words = keyWords(text);
    return !sets.some((set) => words.filter((word) => set.has(word)).length >= words.length * share);
  });
}

function keyWords(text: string): string[] {
  const words = text.toLowerCase().match(/\p{sc=Han}|[a-z\d_]{3,}/gu) ?? [];
  return words.filter((word) => !/^(?:the|and|also|please|you|that|but|btw|src|[请的了还另外])$/.test(word));
}

/** The number in a pattern's first group. */
export function numberIn(text: string, pattern: RegExp): number | undefined {
  const digits = pattern.exec(text)?.[1];
  return digits === undefined ? undefined : Number(digits);
}
