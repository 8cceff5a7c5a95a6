// Another tool's handoff, rearranged under our headings. Text is moved as it was written, never re-serialised.

import type { Nodes, Root } from "mdast";
import { toMarkdown } from "mdast-util-to-markdown";
import { findFence } from "./fence.js";
import { sectionMeant } from "./headings.js";
import { kindOf, labelsIn } from "./items.js";
import { rangeOf, withTree } from "./markdown.js";
import { SECTIONS, type Section } from "./model.js";
import { type Chapter, chaptersOf, inherit, withoutFrontMatter } from "./outline.js";
import { passagesOf, textOf } from "./passage.js";

export interface Draft {
  title?: string;
  /** Each section's blocks of Markdown. In Done, each is one claim. */
  sections: Record<Section, string[]>;
}

export function convert(source: string): Draft | { refusal: string } {
  const text = withoutFrontMatter(source);
  return withTree(text, (tree) => {
    const draft = rearrange(tree, text);
    const metadata = findFence(source)?.content.trim();
    if (metadata)
      draft.sections.Context.push(
        label("Front matter of the source"),
        toMarkdown({ type: "code", value: metadata }).trim(),
      );
    return draft;
  });
}

function rearrange(tree: Root, text: string): Draft {
  const sections = Object.fromEntries(SECTIONS.map((name) => [name, [] as string[]])) as Draft["sections"];
  const sourceOf = (first: Nodes, last = first): string =>
    text.slice(text.lastIndexOf("\n", rangeOf(first)[0]) + 1, rangeOf(last)[1]).trimEnd();
  const chapters = chaptersOf(tree);
  const meant = inherit(chapters, sectionMeant);
  const renamed: string[] = [];
  let title: string | undefined;

  chapters.forEach((chapter, index) => {
    const { isTitle, name, blocks } = chapter;
    const section = destinationOf(chapter, meant[index]);
    const heading = headingSource(chapter, text);
    const [first] = blocks;
    const isNone = kindOf(textOf(blocks.flatMap(passagesOf)), []) === "none";
    if (isTitle) title = heading;
    else if (sectionMeant(name) && (section !== "Context" || !first || sectionMeant(name) === "Context")) {
      if (name.toLowerCase() !== sectionMeant(name)?.toLowerCase()) renamed.push(`${heading} (${sectionMeant(name)})`);
    } else if (heading) sections[section].push(label(heading));
    if (!first) return;

    if (section === "Done" && !isNone) sortClaims(chapter, sections, sourceOf);
    else sections[section].push(closeFence(sourceOf(first, blocks.at(-1))));
  });
  if (renamed.length > 0) sections.Context.push(label("Headings in the source"), `${renamed.join("; ")}.`);
  return { title, sections };
}

/** Progress holds nothing of its own, and a heading below Done or Goal is a topic, not a claim or a goal. */
function destinationOf({ name }: Chapter, meant: Section | undefined): Section {
  if (!meant || meant === "Progress") return "Context";
  return !sectionMeant(name) && meant === "Goal" ? "Context" : meant;
}

/** Open boxes are work in progress; code and tables only illustrate the claim before them. */
function sortClaims({ blocks }: Chapter, sections: Draft["sections"], sourceOf: (node: Nodes) => string): void {
  const labels = labelsIn(blocks, sourceOf);
  for (const block of blocks) {
    if (block.type === "list") {
      for (const item of block.children) sections[item.checked === false ? "In Progress" : "Done"].push(sourceOf(item));
    } else if (block.type === "paragraph" && !labels.includes(block))
      sections.Done.push(`- ${indent(sourceOf(block))}`);
    else if (block.type !== "thematicBreak") sections.Context.push(closeFence(sourceOf(block)));
  }
}

function headingSource({ heading }: Chapter, text: string): string {
  const [first, last] = [heading?.children[0], heading?.children.at(-1)];
  return first && last ? text.slice(rangeOf(first)[0], rangeOf(last)[1]).replaceAll("\n", " ") : "";
}

/** An `html` node passes the author's text through as it is. */
export function label(source: string): string {
  const value = source.replace(/^\*\*([^*]+)\*\*$/, "$1");
  return toMarkdown({ type: "paragraph", children: [{ type: "strong", children: [{ type: "html", value }] }] }).trim();
}

function indent(text: string): string {
  return text.replaceAll("\n", "\n  ");
}

/** A fence that the source left open would swallow every section after it. */
function closeFence(block: string): string {
  let open: string | undefined;
  for (const [, fence = "", rest] of block.matchAll(/^(`{3,}|~{3,})([^`\n]*)$/gm)) {
    if (!open) open = fence;
    else if (fence.startsWith(open) && !rest?.trim()) open = undefined;
  }
  return open ? `${block}\n${open}` : block;
}
