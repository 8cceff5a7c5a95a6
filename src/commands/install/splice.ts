// Edits JSON with comments, and leaves every other byte unchanged. jsonc-parser's own `modify` reformats the lines
// around an edit, and drops the comments next to a removed value.

import { createScanner, findNodeAtLocation, type JSONPath, type Node, parseTree } from "jsonc-parser";

export function nodeAt(text: string, path: JSONPath): Node | undefined {
  const root = parseTree(text, [], { allowTrailingComma: true });
  return root && findNodeAtLocation(root, path);
}

/** Adds `value` at the end of an array or, with a key, of an object. */
export function append(text: string, container: Node, value: unknown, key?: string): string {
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const outer = /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", container.offset) + 1))?.[0] ?? "";
  const entry = `\n${key ? `"${key}": ` : ""}${JSON.stringify(value, null, unit)}`.replaceAll("\n", eol + outer + unit);

  const close = endOf(container) - 1;
  const at = text.slice(0, close).trimEnd().length;
  const last = container.children?.at(-1);
  if (!last)
    return text.slice(0, at) + entry + (text.slice(at, close).includes("\n") ? "" : eol + outer) + text.slice(at);
  if (commaAfter(text, last)) return `${text.slice(0, at)}${entry},${text.slice(at)}`;
  return `${text.slice(0, endOf(last))},${text.slice(endOf(last), at)}${entry}${text.slice(at)}`;
}

/** Removes an element, or the property that a value belongs to. */
export function remove(text: string, value: Node): string {
  const node = value.parent?.type === "property" ? value.parent : value;
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const comma = commaAfter(text, node) ?? (previous && commaAfter(text, previous));
  const spaced = comma ? `${text.slice(0, comma)}\0${text.slice(comma + 1)}` : text;
  const [before, after] = [spaced.slice(0, node.offset), spaced.slice(endOf(node))];
  // A line comment before the node needs the line break that ends it.
  const needsBreak = /\/\/[^\n"]*\s*$/.test(before) && !/^\0?[ \t]*\r?\n/.test(after);
  return ((needsBreak ? before : before.trimEnd()) + after).replace("\0", "");
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}
