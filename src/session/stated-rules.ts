// Finds the user's sentences that sound like rules. Fewer than half of them are rules, so the result is only a hint.

import { oneLine, withoutSimilar } from "../base/text.js";

const RULE =
  /\b(?:never|always|don['’]?t|do not|must(?:n['’]t)?|should(?:n['’]t| not)|no (?:new|more)|only (?:use|touch|change|edit|run)|avoid|make sure|from now on|not allowed|ask (?:me )?(?:first|before)|without (?:asking|my)|leave \S+(?: \S+){0,3} (?:alone|as is|untouched))\b|不要|不许|不准|不得|不能|不可以|禁止|严禁|必须|务必|一定要|只能|只许|只用|千万|始终|一律|先问|(?<![特区分类级识告性差])别(?![人的处])/i;
const NO_RULE = /[?？]$|\b(?:I|they|it|that) (?:(?:still|really|just) )?(?:don['’]?t|do not|never) (?!want|like)/i;

export function statedRules(message: string): string[] {
  return message
    .replace(/```[\s\S]*?(?:```|$)/g, "\n")
    .split(/\n|(?<=[.!?])\s+|(?<=[。！？；])/)
    .map((sentence) => oneLine(sentence))
    .filter((sentence) => sentence.length <= 400 && RULE.test(sentence) && !NO_RULE.test(sentence));
}

/** The stated rules that are missing from `items`. Authors shorten sentences, so a match of most words is enough. */
export function omittedRules(messages: string[], items: string[]): string[] {
  return withoutSimilar([...new Set(messages.flatMap(statedRules))], items, 0.7);
}
