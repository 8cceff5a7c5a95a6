import type { Nodes, Root } from "mdast";
import { digest } from "../../base/digest.js";
import { cleanLineEnds } from "../../base/text.js";
import { citationsIn } from "./citations.js";
import { constraintsIn, withoutStruckCopies } from "./constraints.js";
import { findFence } from "./fence.js";
import { isOverweight, OVERWEIGHT, readFrontMatter } from "./front-matter.js";
import { sectionMeant, sectionNamed } from "./headings.js";
import { kindOf, labelsIn, placeholdersIn, splitItems } from "./items.js";
import { childrenOf, rangeOf, startOf, withTree } from "./markdown.js";
import { type Checkpoint, type Item, LIMITS } from "./model.js";
import { chaptersOf, inherit, withoutFrontMatter } from "./outline.js";
import { passageOf, passagesOf, textOf } from "./passage.js";
import { maskSecrets } from "./secrets.js";

type Body = Pick<Checkpoint, "title" | "headings" | "items" | "constraints" | "placeholders" | "prose">;

/** Never throws: text that cannot be parsed gives a checkpoint with a `refusal`. */
export async function parseCheckpoint(source: string): Promise<Checkpoint> {
  if (Buffer.byteLength(source) > LIMITS.fileKilobytes * 1024)
    return refused(`The file is larger than ${LIMITS.fileKilobytes} KB.`);
  if (source.includes("\0"))
    return refused("The file holds a NUL byte, so it is binary or UTF-16. Save it as UTF-8 text.");
  if (isOverweight(findFence(source))) return refused(OVERWEIGHT);
  const { masked, secrets } = await maskSecrets(source);
  const body = withoutFrontMatter(masked);
  const read = { ...emptyBody(), ...withTree(body, (tree) => readBody(tree, body)) };
  return {
    ...read,
    constraints: withoutStruckCopies(read.constraints, ({ struck }) => struck !== undefined),
    frontMatter: readFrontMatter(masked),
    secrets,
    bodyHash: hashBody(source),
    bodyBytes: Buffer.byteLength(body.trim()),
  };
}

export function refused(refusal: string): Checkpoint {
  const frontMatter = readFrontMatter("");
  return { ...emptyBody(), frontMatter, secrets: [], bodyHash: "", bodyBytes: 0, refusal };
}

export function hashBody(source: string): string {
  return digest(cleanLineEnds(source.slice(findFence(source)?.end)).trim());
}

function emptyBody(): Body {
  return { headings: [], items: [], constraints: [], placeholders: [], prose: "" };
}

function readBody(tree: Root, text: string): Body {
  const body: Body = { ...emptyBody(), prose: withoutCode(tree, text) };
  const sourceOf = (first: Nodes, last = first): string => text.slice(rangeOf(first)[0], rangeOf(last)[1]).trimEnd();
  const chapters = chaptersOf(tree);
  // Text under a wrong heading still counts for the section that was meant, so that no rule loses sight of it.
  const sections = inherit(chapters, sectionMeant);

  chapters.forEach(({ heading, name, isTitle, blocks }, index) => {
    if (heading) {
      const located = { at: startOf(heading), text: name };
      if (isTitle) body.title = located;
      else body.headings.push({ ...located, section: sectionNamed(name) });
      body.placeholders.push(...placeholdersIn(passageOf(heading)));
    }
    const section = sections[index];
    // "Never touch:" above a list is part of the rules, and is protected like them.
    const introductions = labelsIn(blocks, sourceOf);
    const labels = introductions.filter(({ type }) => section !== "Constraints" || type === "tableRow");
    let label = isTitle || sectionMeant(name) ? "" : name;
    for (const nodes of splitItems(blocks)) {
      const [first] = nodes;
      const passages = nodes.flatMap(passagesOf);
      const placeholders = passages.flatMap(placeholdersIn);
      const plain = textOf(passages);
      const item: Item = {
        section,
        at: startOf(first),
        source: sourceOf(first, nodes.at(-1)),
        text: plain,
        checked: (first.type === "listItem" ? first.checked : undefined) ?? undefined,
        kind: labels.includes(first) ? "label" : kindOf(plain, placeholders),
        citations: [],
      };
      if (first.type === "paragraph") label = introductions.includes(first) ? plain : "";
      if (item.kind !== "placeholder") item.citations = citationsIn(passages, section === "Constraints" ? "" : label);
      body.items.push(item);
      body.placeholders.push(...placeholders);
      const above = { text: first.type === "paragraph" ? "" : label };
      const constraints = section === "Constraints" && item.kind === "entry" ? constraintsIn(nodes, item, above) : [];
      body.constraints.push(...constraints);
      item.citations.push(...constraints.flatMap(({ quotes }) => quotes.filter((quote) => quote.mayBeProjectRule)));
    }
  });
  return body;
}

function withoutCode(tree: Root, text: string): string {
  let prose = "";
  const visit = (node: Nodes): void => {
    if (node.type === "code" || node.type === "inlineCode") {
      const [start, end] = rangeOf(node);
      prose += text.slice(prose.length, start) + text.slice(start, end).replace(/[^\n]/g, "`");
    } else childrenOf(node).forEach(visit);
  };
  visit(tree);
  return prose + text.slice(prose.length);
}
