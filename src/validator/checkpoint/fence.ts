// The extent of the front matter, with no YAML parser: this file is on the path of every session start.

const FENCED = /^(\uFEFF?\s*---([a-z]*)[ \t]*(?:\r\n?|\n))([\s\S]*?)(?<=[\r\n])---[ \t]*(?:\r\n?|\n|$)/i;

export interface Fence {
  /** As in `---js`. */
  language: string;
  /** The text between the two `---` lines, and its offset. */
  content: string;
  start: number;
  /** The offset of the body. */
  end: number;
}

export function findFence(text: string): Fence | undefined {
  const [whole, opening = "", language = "", content = ""] = FENCED.exec(text) ?? [];
  return whole === undefined ? undefined : { language, content, start: opening.length, end: whole.length };
}

/** True for front matter as `close` writes it. Other spellings of a closed status need the YAML parser. */
export function isPlainlyClosed(text: string): boolean {
  return /^status: (?:done|abandoned)$/m.test(findFence(text)?.content ?? "");
}

/** Whether the front matter says that the file is a checkpoint, whatever it is called. */
export function isMarked(text: string): boolean {
  return /^handoff:/m.test(findFence(text)?.content ?? "");
}
