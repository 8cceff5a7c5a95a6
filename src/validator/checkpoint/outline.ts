import type { Heading as HeadingNode, Root, RootContent } from "mdast";
import { findFence } from "./fence.js";
import { sectionNamed } from "./headings.js";
import { passageOf } from "./passage.js";

/** A heading and the blocks up to the next one. The first chapter has no heading. */
export interface Chapter {
  heading?: HeadingNode;
  name: string;
  isTitle: boolean;
  blocks: RootContent[];
}

/** The text with its front matter reduced to empty lines, so that the body keeps its line numbers. */
export function withoutFrontMatter(text: string): string {
  const end = findFence(text)?.end ?? 0;
  return text.slice(0, end).replace(/[^\n]/g, "") + text.slice(end);
}

export function chaptersOf(tree: Root): Chapter[] {
  const chapters: Chapter[] = [{ name: "", isTitle: false, blocks: [] }];
  for (const node of tree.children) {
    if (node.type === "heading") {
      const name = passageOf(node).text.trim();
      const isTitle = chapters.length === 1 && node.depth === 1;
      chapters.push({ heading: node, name, isTitle, blocks: [] });
    } else chapters.at(-1)?.blocks.push(node);
  }
  // "# Goal" at the top is a section written one level too high, unless the real Goal follows.
  const [, first, second] = chapters;
  if (first && sectionNamed(first.name) === "Goal" && sectionNamed(second?.name ?? "") !== "Goal")
    first.isTitle = false;
  return chapters;
}

/** Gives each chapter the value for its own heading or, if there is none, the value for its nearest parent heading. */
export function inherit<T>(chapters: Chapter[], named: (name: string) => T | undefined): (T | undefined)[] {
  const open: (T | undefined)[] = [];
  return chapters.map(({ heading, name, isTitle }) => {
    if (!heading || isTitle) return undefined;
    open.length = heading.depth;
    open[heading.depth] = named(name) ?? open.findLast((value) => value !== undefined);
    return open[heading.depth];
  });
}
