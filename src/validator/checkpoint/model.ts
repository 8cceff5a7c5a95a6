import type { Position } from "../../base/text.js";

export const LIMITS = {
  fileKilobytes: 128,
  frontMatterKilobytes: 8,
  nesting: 100,
  parseMs: 3000,
} as const;

export interface Located {
  at: Position;
  text: string;
}

export interface Secret {
  kind: string;
  start: number;
  end: number;
}

/** The fixed headings, in their order. */
export const SECTIONS = [
  "Goal",
  "Constraints",
  "Progress",
  "Done",
  "In Progress",
  "Blocked",
  "Decisions",
  "Next Steps",
  "Context",
] as const;

export type Section = (typeof SECTIONS)[number];
export type Status = "active" | "done" | "abandoned";

export interface FrontMatter {
  status: Status;
  branch?: string;
  updated?: string;
  problems: Located[];
}

export interface Heading extends Located {
  /** Absent when the heading is not one of the fixed ones. */
  section?: Section;
}

interface Span {
  at: Position;
  /** The citation as the author wrote it. */
  span: string;
}

export interface FileCitation extends Span {
  kind: "file";
  path: string;
  lines?: { from: number; to: number };
  /** A link is relative to the checkpoint; a code span, to the repository. */
  link: boolean;
  /** Why the file may be absent, according to the words around the citation. */
  describedAs?: "removed" | "planned" | "generated" | "absent";
  /** The names after `::`, as in `tests/test_a.py::test_b`. */
  symbols?: string[];
}

export interface CommitCitation extends Span {
  kind: "commit";
  labelled: boolean;
}

export interface RunCitation extends Span {
  kind: "run";
  result: string;
  reports?: "success" | "failure";
  /** The result says outright that the command failed, and does not merely mention a failure. */
  saysFailed?: boolean;
  counts: { passed?: number; failed?: number };
}

export interface UserCitation extends Span {
  kind: "user";
  /** A constraint that is wholly in quotes, and so may also come from a file of the project's rules. */
  mayBeProjectRule?: true;
}

export interface LinkCitation extends Span {
  kind: "link";
}

export type Citation = FileCitation | CommitCitation | RunCitation | UserCitation | LinkCitation;

/** A top-level list item with its children, a paragraph, or a table row. */
export interface Item extends Located {
  section?: Section;
  /** The author's Markdown, untouched. */
  source: string;
  checked?: boolean;
  /** A `label` only introduces the items under it; `none` is the word None; `placeholder` is template text. */
  kind: "entry" | "label" | "none" | "placeholder";
  citations: Citation[];
}

export interface Constraint extends Located {
  /** Present when the constraint is struck through; the reason may be empty. */
  struck?: { reason: string; quotes: UserCitation[] };
  /** The text with its links, if it has any. */
  markdown?: string;
  /** The user's words that it quotes. For a struck constraint, only the quotes in its reason. */
  quotes: UserCitation[];
  /** It is a bullet under a `Protected:` label. */
  underLabel?: true;
  /** The top-level item that contains it. Each nested bullet is a separate constraint. */
  item: Item;
}

export type RuleText = Pick<Constraint, "text" | "markdown" | "underLabel">;

export interface Checkpoint {
  frontMatter: FrontMatter;
  title?: Located;
  headings: Heading[];
  items: Item[];
  constraints: Constraint[];
  placeholders: Located[];
  /** Where each secret was, and its kind. All other text here is already masked. */
  secrets: Located[];
  /** The file with front matter and code blanked out, line for line. */
  prose: string;
  bodyHash: string;
  bodyBytes: number;
  /** Why the file could not be parsed at all. */
  refusal?: string;
}

export const START: Position = { line: 1, column: 1 };

export function entriesOf(checkpoint: Checkpoint, section: Section): Item[] {
  return checkpoint.items.filter((item) => item.section === section && item.kind === "entry");
}

export function isListItem({ source }: Item): boolean {
  return /^(?:[-*+]|\d+[.)])\s/.test(source);
}

/** The first step that is still to be taken: not an introduction, and neither ticked nor struck through. */
export function firstStepOf(checkpoint: Checkpoint): Item | undefined {
  const open = entriesOf(checkpoint, "Next Steps").filter(
    ({ checked, source }) => !checked && !/^\S+\s+~~/.test(source),
  );
  return open.find(isListItem) ?? open[0];
}

/** The items under Blocked that wait for the user: they say so, or they ask something. */
export function questionsOf(checkpoint: Checkpoint): string[] {
  const open = entriesOf(checkpoint, "Blocked").filter(({ checked, source }) => !checked && !/^\S+\s+~~/.test(source));
  return open
    .map(({ text }) => text)
    .filter((text) =>
      /^(?:needs the user|waiting (?:for|on) the user|需要用户|等待?用户|(?!unverified|未验证).*[?？]\s*$)/is.test(
        text,
      ),
    );
}

/** 0 for a checkpoint that was never saved. */
export function savedAtOf({ updated = "" }: FrontMatter): number {
  return Date.parse(updated) || 0;
}

export function citationsOf(checkpoint: Checkpoint): Citation[] {
  return checkpoint.items.flatMap((item) => item.citations);
}

export function isScaffold({ items, placeholders }: Checkpoint): boolean {
  return placeholders.length > 0 && !items.some((item) => item.section && item.kind === "entry");
}
