import type { Nodes } from "mdast";
import { normalise, oneLine } from "../../base/text.js";
import { quotesIn } from "./citations.js";
import { childrenOf, startOf } from "./markdown.js";
import type { Constraint, Item, RuleText } from "./model.js";
import { type Passage, passagesOf } from "./passage.js";
import { afterLabels, continuesList } from "./protected-list.js";
import { MASK } from "./secrets.js";

/** The bullet, or the line such as "Never touch:", that a constraint stands under. */
type Parent = Pick<Constraint, "text" | "struck" | "underLabel">;

/** Each bullet is a constraint, at any depth, so that a bullet can be added or retired without rewording its parent. */
export function constraintsIn(nodes: Nodes[], item: Item, above: Parent): Constraint[] {
  const blocks = nodes.flatMap((node) => (node.type === "listItem" ? node.children : [node]));
  const lists = blocks.filter((block) => block.type === "list");
  const own = blocks.filter((block) => block.type !== "list").flatMap(passagesOf);
  const all = blocks.flatMap(passagesOf);

  const strike = own[0]?.struck[0];
  const isStruck = strike !== undefined && normalise(own[0]?.text.slice(0, strike.start) ?? "") === "";
  const reason = oneLine(all.map(unstruckText).join(" "));
  // A quote inside the struck text shows the user making the rule, so it does not count as lifting the rule.
  const lifting = isStruck ? all.flatMap(quotesIn).filter(({ span }) => reason.includes(oneLine(span))) : [];
  const struck = isStruck && (reason || !above.struck) ? { reason, quotes: lifting } : above.struck;
  const parts = isStruck ? own.flatMap((passage) => passage.struck.map(({ value }) => value)) : own.map(unstruckText);
  const text = oneLine(parts.join(" "));
  const isInList = above.underLabel || afterLabels(above.text).length > 0;
  const underLabel = (isInList && continuesList(above.text, text)) || undefined;

  const children = lists
    .flatMap(childrenOf)
    .flatMap((child) => constraintsIn([child], item, { text, struck, underLabel }));
  const [first] = nodes;
  const isReason = above.struck && !isStruck && own.some((passage) => quotesIn(passage).length > 0);
  if (!first || isReason || normalise(text) === "") return children;
  const at = startOf(first);
  const quotes = struck?.quotes ?? own.flatMap(quotesIn);
  const whole = struck ? undefined : /^["“「]([^"“”「」]+)["”」][.。]?$/.exec(text)?.[1];
  if (whole) quotes.push({ kind: "user", span: whole, at, mayBeProjectRule: true });
  const markdown = own
    .flatMap(({ text: words, links }) =>
      links.map(({ start, end, value }) => [oneLine(words.slice(start, end)), value] as const),
    )
    .filter(([label, url]) => label && !url.endsWith(label))
    .reduce((linked, [label, url]) => linked.replace(label, () => `[${label}](${url})`), text);
  return [
    { at, text, markdown: markdown === text ? undefined : markdown, struck, underLabel, quotes, item },
    ...children,
  ];
}

function unstruckText({ text, struck }: Passage): string {
  return struck.reduce(
    (rest, { start, end }) => rest.slice(0, start) + " ".repeat(end - start) + rest.slice(end),
    text,
  );
}

/** Striking a constraint through retires it only when a reason is given. */
export function isRetired({ struck }: Constraint): boolean {
  return /[\p{L}\p{N}]/u.test(struck?.reason ?? "");
}

/** A rule that is also written in force is not retired, so its struck copies are left out. */
export function withoutStruckCopies<T extends RuleText>(rules: T[], isStruck: (rule: T) => boolean): T[] {
  const live = rules.filter((rule) => !isStruck(rule));
  return rules.filter((rule) => !isStruck(rule) || !live.some((other) => isSameRule(rule, other)));
}

/**
 * Whether two constraints say the same. Case, markup and punctuation may differ, except inside a path, a flag or a link:
 * `./build` is not `/build`. Locks of release 0.1 have no links, and store `__init__.py` in prose as `init.py`.
 */
export function isSameRule(before: RuleText, now: RuleText): boolean {
  if (before.text === now.text && before.markdown === now.markdown) return true;
  if (isMaskedCopy(now.text, before.text) || isMaskedCopy(before.text, now.text)) return true;
  if (normalise(before.text) !== normalise(now.text)) return false;
  const links = ({ markdown = "" }: typeof now): string => markdown.match(/\]\([^\s)]+/g)?.join() ?? "";
  const spellings = [now.text, now.text.replace(/__(\w+)__(?=\.py)/g, "$1")].map(literalsIn);
  return spellings.includes(literalsIn(before.text)) && (!before.markdown || links(before) === links(now));
}

/** Releases differ in which secrets they recognise, so a mask may stand for one value that is not a plain word. */
function isMaskedCopy(masked: string, plain: string): boolean {
  if (!masked.includes(MASK)) return false;
  const [words, others] = [masked.split(" "), plain.split(" ")];
  const fits = (word: string, other = ""): boolean => {
    const [start = "", end = ""] = word.split(MASK);
    const value = other.slice(start.length, other.length - end.length);
    return word === other || (word.replace(MASK, () => value) === other && !/^\p{L}?\p{Ll}*$/u.test(value));
  };
  return words.length === others.length && words.every((word, index) => fits(word, others[index]));
}

function literalsIn(text: string): string {
  const words = text.replace(/(?<![\s./`])\.+(?![\w/])|(?<=\S`)\.+(?![\w/`])/g, " ").match(/[\w.*~\\/-]+/g) ?? [];
  return words
    .filter((word) => /[_*~\\]|^\.|\w\.\w|\.\/|^\/\w|^--?[a-z]/i.test(word) && !/^\.{3,}$/.test(word))
    .join(" ");
}
