// Classifies the user's messages. An idle hook loads this file.

const POLITE =
  "(?:(?:ok(?:ay)?|yes|right|good|now|so|and|please|pls|just|let['’]?s|(?:can|could) you|好的?|嗯|请|那就?|你|麻烦)[\\s\\p{P}]*)*";
const CONTINUE =
  "(?:(?:continue|go on|go ahead|carry on|keep (?:going|working)|proceed|resume|take over|pick (?:it |this )?up)\\b|继续|繼續|接着|接著|接手)";
const BEGINS_WITH_CONTINUE = new RegExp(`^[\\s\\p{P}]*${POLITE}(?:(?:从|從).{1,20}?)?${CONTINUE}`, "iu");
const FILLER =
  /\b(?:please|pls|thanks?|ok(?:ay)?|y(?:es|ep)?|sure|go|do|it|now|with|on|the|this|that|our|your|task|work(?:ing)?|from|last|previous|time|session|yesterday|(?:where \w+(?: \w+)? )(?:left off|stopped|were))\b|[好的吧嗯做干啊谢]|工作|任务|上次|刚才|之前|昨天|[\s\p{P}]/giu;

export function saysToContinue(text: string): boolean {
  return BEGINS_WITH_CONTINUE.test(text.slice(0, 200));
}

/** "Go on", "yes" and "continue where Claude left off" ask for nothing new. */
export function isRealRequest(text: string): boolean {
  return text.length > 200 || text.replace(BEGINS_WITH_CONTINUE, "").replace(FILLER, "") !== "";
}

export function onlyAsksToContinue(text: string): boolean {
  return saysToContinue(text) && !isRealRequest(text);
}

/** "Checkpoint" and "handoff" are also subjects of ordinary work, so the noun counts only where it ends its phrase. */
const PHRASE_END = "(?=\\s*(?:$|[.,;:!?]|(?:for|and|so|now|first|please|before|then|with|doc\\w*|notes?|file)\\b))";
const ASKS_FOR_HANDOFF = new RegExp(
  [
    "^[/$](?:[\\w-]+:)?handoff\\b",
    `(?:^|\\b(?:write|make|create|do|save|update|prepare|need|want) (?:up |me )?(?:a |an |the |your |our )?(?:new |quick |short )?)(?:hand-?o(?:ff|ver)|checkpoint)${PHRASE_END}`,
    "(?:^|[.,;] |\\b(?:please|now|and|then|you|let['’]s) )hand (?:it |this |that |the \\w+ )?o(?:ff|ver)\\b",
    `\\bsave (?:the |your |our |my )?(?:progress|work)${PHRASE_END}`,
    "交接(?:文档|一下|给|吧|[，。！]|$)|(?:保存|存)(?:一下|下)?(?:当前的?)?进度|^存个?档",
  ].join("|"),
  "i",
);

export function asksForHandoff(text: string): boolean {
  return ASKS_FOR_HANDOFF.test(text.trim());
}

/** A message that says what to work on. "Go on", "write a handoff" and a slash command with few words do not. */
export function describesWork(text: string): boolean {
  const isShortCommand = /^[/$][\w:-]+(?:\s+\S{1,12}){0,2}\s*$/.test(text);
  return isRealRequest(text) && !isShortCommand && !(text.length < 60 && asksForHandoff(text));
}
