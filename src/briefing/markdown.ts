// Formats a checkpoint for a person to paste into a pull request or a web chat. It includes nothing from a transcript.

import { escapeForPrompt } from "../base/text.js";
import type { Pointer } from "../checkpoint/pointer.js";
import type { Review } from "../validator/evidence/review.js";
import { blocksOf, type FailedCheck } from "./blocks.js";

/** Each heading, with the blocks of a briefing that go under it. */
const LAYOUT = [
  ["Goal"],
  ["Constraints", "Constraints", "Retired constraints"],
  ["Done"],
  ["In Progress"],
  ["Blocked"],
  ["Decisions"],
  ["Next Steps", "First step", "Later steps"],
  ["Context", "Context", "Notes"],
  ["Drift and failed checks"],
];

const ATTESTED = `"Only attested" marks a claim that rests on the author's word, because no transcript confirmed it.`;

export function markdownOf(review: Review, { path, title, branch }: Pointer, failed: FailedCheck[]): string {
  const blocks = blocksOf(review, failed, []);
  const { status, updated } = review.checkpoint.frontMatter;
  const facts = [
    `From \`${path}\``,
    branch && `branch \`${branch}\``,
    updated && `saved ${updated.slice(0, 10)}`,
    status !== "active" && `closed as ${status}`,
  ];
  const sections = LAYOUT.flatMap(([heading, ...names]) => {
    const items = (names.length > 0 ? names : [heading]).flatMap(
      (name) => blocks.find((block) => block.name === name)?.items ?? [],
    );
    return items.length > 0 ? [`## ${heading}`, joinBlocks(items)] : [];
  });
  const legend = sections.some((section) => section.includes("only attested")) ? [ATTESTED] : [];
  return escapeForPrompt([`# ${title}`, `${facts.filter(Boolean).join(", ")}.`, ...sections, ...legend].join("\n\n"));
}

/** List items and table rows follow each other directly; anything else needs a blank line. */
export function joinBlocks(blocks: string[]): string {
  const kindOf = (block = ""): string | undefined =>
    /^(?:(?:[-*+]|\d+[.)]) |\|)/.exec(block)?.[0].replace(/.+ /, "item");
  const separatorBefore = (block: string, index: number): string =>
    kindOf(block) && kindOf(block) === kindOf(blocks[index - 1]) ? "\n" : "\n\n";
  return blocks.map((block, index) => (index === 0 ? block : separatorBefore(block, index) + block)).join("");
}
