// Rearranges another tool's handoff under our headings. Text is moved as it was written, and never reformatted.

import type { Nodes, Root, RootContent } from "mdast";
import { toMarkdown } from "mdast-util-to-markdown";
import { findFence } from "../../validator/checkpoint/fence.js";
import { sectionMeant } from "../../validator/checkpoint/headings.js";
import { kindOf, labelsIn } from "../../validator/checkpoint/items.js";
import { rangeOf, withTree } from "../../validator/checkpoint/markdown.js";
import { SECTIONS, type Section } from "../../validator/checkpoint/model.js";
import { type Chapter, chaptersOf, inherit, withoutFrontMatter } from "../../validator/checkpoint/outline.js";
import { passagesOf, textOf } from "../../validator/checkpoint/passage.js";
import { sectionGuessed, withHeadings } from "./outline.js";

export interface Draft {
  title?: string;
  /** Each section's blocks of Markdown. */
  sections: Record<Section, string[]>;
  /** The list items that the source calls finished. Only the items with valid evidence go to Done. */
  finished: { source: string; topic?: string }[];
}

export function convert(source: string): Draft | { refusal: string } {
  const text = withHeadings(withoutFrontMatter(source));
  return withTree(text, (tree) => {
    const draft = rearrange(tree, text);
    const metadata = findFence(source)?.content.trim();
    if (metadata) {
      const block = toMarkdown({ type: "code", value: metadata }).trim();
      draft.sections.Context.push(label("Front matter of the source"), block);
    }
    return draft;
  });
}

function rearrange(tree: Root, text: string): Draft {
  const sections = Object.fromEntries(SECTIONS.map((name) => [name, [] as string[]])) as Draft["sections"];
  const draft: Draft = { sections, finished: [] };
  const chapters = chaptersOf(tree);
  // Under a heading that names a section, only an exact name starts another section. For example, "Rules engine" under
  // Done is a finished item, and does not start Constraints.
  const guessed = inherit(chapters, sectionGuessed);
  const exact = inherit(chapters, sectionMeant);
  const meant = exact.map((section, index) =>
    !section || section === "Progress" || section === "Context" ? (guessed[index] ?? section) : section,
  );
  const renamed: string[] = [];

  chapters.forEach((chapter, index) => {
    const { isTitle, name, blocks } = chapter;
    const heading = headingSource(chapter, text);
    const own = sectionMeant(name);
    // Progress has only subsections, and no items.
    const section = meant[index] === "Progress" ? "Context" : (meant[index] ?? "Context");
    // The heading "Do not" is part of each rule in the list below it.
    const isPartOfText = own === "Progress" ? blocks.length > 0 : own === "Constraints" && /\bnot\b|n['’]t/i.test(name);
    const isFolded = !isTitle && heading !== "" && (!own || isPartOfText);
    if (isTitle) draft.title = heading;
    else if (own && !isFolded && name.toLowerCase() !== own.toLowerCase()) renamed.push(`${heading} (${own})`);

    const topic = isFolded ? label(heading) : undefined;
    const isNone = kindOf(textOf(blocks.flatMap(passagesOf)), []) === "none";
    const before = draft.finished.length;
    const rest = takeFinished(blocks, isNone ? undefined : section, topic, draft, text);
    // Anything under Done that is not a finished item goes to Context, where it needs a label even if its heading was
    // known.
    const isDisplaced = section === "Done" && !isNone;
    const home = sections[isDisplaced ? "Context" : section];
    if (topic && (rest.length > 0 || draft.finished.length === before)) home.push(topic);
    else if (isDisplaced && rest.length > 0) home.push(label(heading));
    home.push(...rest);
  });
  if (renamed.length > 0) sections.Context.push(label("Headings in the source"), `${renamed.join("; ")}.`);
  return draft;
}

/** Moves finished items to `draft.finished`, and unticked items under Done to In Progress. Returns the other blocks. */
function takeFinished(
  blocks: RootContent[],
  section: Section | undefined,
  topic: string | undefined,
  draft: Draft,
  text: string,
): string[] {
  const labels = labelsIn(blocks, (node) => sourceOf(text, node));
  const isDone = section === "Done";
  const rest: string[] = [];
  let last: Draft["finished"][number] | undefined;
  const addFinished = (source: string): void => {
    last = { source, topic };
    draft.finished.push(last);
  };

  for (const block of blocks) {
    const source = sourceOf(text, block);
    if (block.type === "list" && (isDone || section === "In Progress")) {
      for (const item of block.children) {
        if (item.checked ?? isDone) addFinished(sourceOf(text, item));
        else (isDone ? draft.sections["In Progress"] : rest).push(sourceOf(text, item));
      }
    } else if (!isDone || labels.includes(block)) rest.push(source);
    else if (block.type === "paragraph") addFinished(`- ${indent(source)}`);
    else if (block.type === "code" && last) last.source += indent(`\n${source}`);
    else if (block.type !== "thematicBreak") rest.push(source);
  }
  return rest;
}

/** A node's source from the start of its first line, so that all its lines keep their relative indentation. */
function sourceOf(text: string, node: Nodes): string {
  const [start, end] = rangeOf(node);
  const source = text.slice(text.lastIndexOf("\n", start) + 1, end).trimEnd();
  // A fence that the source left open would swallow every section after it.
  const fence = node.type === "code" ? /^ {0,3}(`{3,}|~{3,})/.exec(source)?.[1] : undefined;
  return fence && !(source.includes("\n") && source.endsWith(fence)) ? `${source}\n${fence}` : source;
}

function headingSource({ heading }: Chapter, text: string): string {
  const [first, last] = [heading?.children[0], heading?.children.at(-1)];
  return first && last ? text.slice(rangeOf(first)[0], rangeOf(last)[1]).replaceAll("\n", " ") : "";
}

/** An `html` node passes the author's text through as it is. */
function label(source: string): string {
  const value = source.replace(/^\*\*([^*]+)\*\*$/, "$1");
  return toMarkdown({ type: "paragraph", children: [{ type: "strong", children: [{ type: "html", value }] }] }).trim();
}

function indent(text: string): string {
  return text.replaceAll("\n", "\n  ");
}
