import { createContext, Script } from "node:vm";
import type { Nodes, Root } from "mdast";
import { gfmStrikethroughFromMarkdown } from "mdast-util-gfm-strikethrough";
import { gfmTableFromMarkdown } from "mdast-util-gfm-table";
import { gfmTaskListItemFromMarkdown } from "mdast-util-gfm-task-list-item";
import { gfmTable } from "micromark-extension-gfm-table";
import { gfmTaskListItem } from "micromark-extension-gfm-task-list-item";
import cjkEmphasis from "remark-cjk-friendly/parseOnly";
import cjkStrikethrough from "remark-cjk-friendly-gfm-strikethrough/parseOnly";
import remarkParse from "remark-parse";
import { unified } from "unified";
import { codeOf } from "../../base/errors.js";
import type { Position } from "../../base/text.js";
import { LIMITS } from "./model.js";

function createParser(hasTables: boolean): { parse(text: string): Root } {
  return (
    unified()
      .data("micromarkExtensions", [gfmTaskListItem(), ...(hasTables ? [gfmTable()] : [])])
      .data("fromMarkdownExtensions", [
        gfmTableFromMarkdown(),
        gfmTaskListItemFromMarkdown(),
        gfmStrikethroughFromMarkdown(),
      ])
      .use(remarkParse)
      .use(cjkEmphasis)
      // A single `~` begins a home path.
      .use(cjkStrikethrough, { singleTilde: false })
  );
}

// Looking for tables reads every line twice, and most checkpoints have no delimiter row.
const [withTables, withoutTables] = [createParser(true), createParser(false)];
const DELIMITER_ROW = /-[ \t]*[|:]|[|:][ \t]*-/;

const TOO_DEEP = `The Markdown is nested more than ${LIMITS.nesting} levels deep. Flatten it.`;
const TOO_SLOW = "The Markdown takes too long to parse. Remove long runs of list markers, brackets or emphasis marks.";

const sandbox = createContext();
const invoke = new Script("work()");

/**
 * Hands the tree of `text` to `read`, or says why it cannot. A few kilobytes of list markers can keep a Markdown
 * parser busy for minutes, and only a `vm` timeout interrupts synchronous code.
 */
export function withTree<T>(text: string, read: (tree: Root) => T): T | { refusal: string } {
  const work = (): T | { refusal: string } => {
    // Thousands of `>` take seconds to parse, and the first few hundred show whether they are quotes or lie in a code block.
    const cut = text.replace(/^([> ]{500})[> ]+/gm, "$1");
    if (cut !== text && depthOf(withoutTables.parse(cut)) > LIMITS.nesting) return { refusal: TOO_DEEP };
    // A no-break or ideographic space after `#` or `-` looks like any other, but Markdown would not take it for one.
    const tree = (DELIMITER_ROW.test(text) ? withTables : withoutTables).parse(text.replace(/[\u00A0\u3000]/g, " "));
    return depthOf(tree) > LIMITS.nesting ? { refusal: TOO_DEEP } : read(tree);
  };
  sandbox.work = work;
  // The timeout is wall-clock time. On a busy machine most of that time goes to other processes, so try again.
  for (let timeout: number = LIMITS.parseMs; ; timeout *= 3) {
    const before = process.cpuUsage();
    try {
      return invoke.runInContext(sandbox, { timeout });
    } catch (error) {
      if (error instanceof RangeError) return { refusal: TOO_DEEP };
      if (codeOf(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      // A parse that takes much memory spends most of its time in the kernel.
      const { user, system } = process.cpuUsage(before);
      if ((user + system) / 1000 > LIMITS.parseMs / 2) return { refusal: TOO_SLOW };
    }
  }
}

function depthOf(node: Nodes): number {
  const own = ["list", "blockquote", "emphasis", "strong", "delete"].includes(node.type) ? 1 : 0;
  return own + childrenOf(node).reduce((deepest, child) => Math.max(deepest, depthOf(child)), 0);
}

export function childrenOf(node: Nodes): Nodes[] {
  return "children" in node ? node.children : [];
}

export function startOf(node: Nodes): Position {
  const { line = 1, column = 1 } = node.position?.start ?? {};
  return { line, column };
}

export function rangeOf(node: Nodes): [start: number, end: number] {
  return [node.position?.start.offset ?? 0, node.position?.end.offset ?? 0];
}

export function isComment(node: Nodes): boolean {
  return node.type === "html" && node.value.replace(/<!--[\s\S]*?-->/g, "").trim() === "";
}
