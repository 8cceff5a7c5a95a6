// How other tools mark the sections of a handoff, and what they call them.

import { sectionMeant } from "../../validator/checkpoint/headings.js";
import type { Section } from "../../validator/checkpoint/model.js";

/** The first match decides, so "Not done" and "What NOT to do" come before "done" and "to do". */
const KEY_WORDS: [Section, RegExp][] = [
  ["Context", /\b(?:user messages|(?:out of|non)[ -](?:scope|goals?)|how to|definition of done)\b/],
  [
    "Constraints",
    /\b(?:not to (?:do|touch|change)|do not|don['’]?ts?|never|must not|constraints?|(?<!business |game |\w-)rules|guardrails?|invariants?|non-negotiables?)\b|约束|禁止|不要|红线|铁律|硬性|原则|制約|ルール|注意事項/,
  ],
  [
    "Next Steps",
    /\b(?:next(?!\.js)|remaining|to[ -]?dos?|what['’]?s left|left to do|not (?:yet )?(?:done|started)|follow[ -]?ups?|future work|action items|priorit(?:y|ies)|pick up|resume here|pending tasks)\b|下一|下步|后续|接下来|待办|待做|待完成|剩余|次工程|次回|次[のに]|今後|残(?:り|作業|タスク|課題)/,
  ],
  [
    "Blocked",
    /\b(?:block(?:ed|ers?|ing)|(?:open|known|outstanding|unresolved) (?:questions?|issues?|bugs?|problems?|items?|decisions?))\b|阻塞|受阻|已知问题|遗留|待确认|未解决|ブロッカー|既知の|未解決/,
  ],
  [
    "In Progress",
    /\b(?:in[ -](?:progress|flight)|wip|unfinished|incomplete|current (?:work|state|status|task)|left off|where (?:we are|things stand))\b|进行中|未完成|当前(?:状态|工作)|现状|進行中|作業中|未完了|現在の状[態況]|現状/,
  ],
  [
    "Decisions",
    /\b(?:decisions?|decided|(?:failed|rejected) (?:approaches|attempts)|dead ends|did(?: not|n['’]?t) work)\b|决策|决定|取舍|決定|判断|方針/,
  ],
  [
    "Done",
    /\b(?:completed?|done|finished|accomplish\w+|shipped|delivered|what (?:we|i) (?:did|built)|what (?:was built|changed))\b|完成|已实现|已做|完了|実施|やったこと/,
  ],
  ["Goal", /\b(?:goals?|objectives?|mission|purpose|original (?:task|request)|intent)\b|目标|目的|目標|ゴール/],
];

/** Guesses more freely than `sectionMeant`, because the author reviews an import and can correct a wrong guess. */
export function sectionGuessed(heading: string): Section | undefined {
  const words = heading
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\([^()]*\)|(?<=\p{L}{2}) *(?::|\s[—–-]\s).*/gu, "")
    .replaceAll("_", " ");
  // A long heading is a statement, and names no section.
  return (
    sectionMeant(heading) ??
    (words.split(" ").length > 8 ? undefined : KEY_WORDS.find(([, pattern]) => pattern.test(words))?.[0])
  );
}

const HTML =
  /^(?:details|summary|div|table|tr|td|th|thead|tbody|p|ul|ol|li|pre|code|center|b|i|a|script|style|sub|picture)$/;
const SUMMARY_HEADING = /^\d\. \**([A-Z][A-Za-z ]{5,40}?)\**:\**[ \t]*(.*(?:\n(?: .*)?$)*)/gm;

/** Turns tags, bold labels and the numbered parts of Claude Code's summary into headings. Code blocks are left alone. */
export function withHeadings(source: string): string {
  const blocks: string[] = [];
  let text = source.replace(/^ *(`{3,}|~{3,}).*\n[\s\S]*?\n *\1$/gm, (block) =>
    block.replace(/\S[\s\S]*/, (code) => `\0${blocks.push(code) - 1}\0`),
  );
  const dedent = (body: string, most: number): string => body.replace(new RegExp(`^ {1,${most}}`, "gm"), "");

  for (let before = ""; before !== text; ) {
    before = text;
    text = text.replace(/^ {0,4}<([a-z][\w-]*)>([\s\S]*?)<\/\1>[ \t]*$/gm, (whole, tag: string, body: string) => {
      if (HTML.test(tag) && !(tag === "summary" && body.includes("Primary Request"))) return whole;
      const indent = /\n( *)\S/.exec(body)?.[1]?.length ?? 0;
      const inner = (indent > 0 ? dedent(body, indent) : body).replace(/^#{1,2} /gm, "### ").trim();
      return `\n## ${tag.replaceAll("_", " ")}\n\n${inner}\n`;
    });
  }
  if (/^1\. \**Primary Request/m.test(text))
    text = text.replace(SUMMARY_HEADING, (_, name, body) => `\n## ${name}\n\n${dedent(body, 3)}`);
  if (!/^##/m.test(text)) {
    text = text.replace(
      /^(?:\*\*([^*\n]+?)[:：]?\*\*[:：]?[ \t]*|(\p{L}[\p{L} ]{1,30})[:：]$)/gmu,
      (line, bold, plain) => (sectionGuessed(bold ?? plain) ? `\n## ${bold ?? plain}\n\n` : line),
    );
  }
  return text.replace(/\0(\d+)\0/g, (_, index) => blocks[index] ?? "");
}
