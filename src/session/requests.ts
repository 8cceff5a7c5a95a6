// Classifies the user's messages. An idle hook loads this file.

const CONTINUE =
  /\b(?:continue|go on|go ahead|carry on|keep (?:going|working)|proceed|resume|take over|pick (?:it |this )?up)\b|继续|繼續|接着|接著|接手(?![机機])/iu;

/** Courtesy and agreement, which ask for nothing. */
const FILLER =
  /\b(?:hi|hello|hey|please|pls|thanks?|you|ok(?:ay)?|y(?:es|ep)?|sure|right|good|great|now|so|and|then|just|let['’]?s|can|could|go|do|it|with|on|the|this|that)\b|[好的吧嗯啊了谢謝请請那就你做干]|麻烦|[\s\p{P}]/giu;
/** Ways of saying "the earlier work", which add nothing to "continue". */
const EARLIER_WORK = new RegExp(
  [
    "\\bwhere \\w+(?: \\w+)? (?:left off|stopped|was|were)\\b",
    "\\b(?:i|we|my|our|your|from|what|was|were|doing|finish|last|previous|time|yesterday|next|remaining|rest)\\b",
    "\\b(?:task|work(?:ing)?|session|conversation|steps?|plan|hand-?off|checkpoint)\\b",
    "\\b(?:claude(?: code)?|codex|gemini|copilot|opencode|cursor|pi)\\b",
    "[我们們帮幫从從]|一下|上次|[刚剛]才|之前|昨天|[没沒未]做?完成?|完成|[执執]行|中[断斷]处?|停[下止]来?|剩下|[这這那][里裡]",
    "工作|任[务務]|地方|[断斷][点點]|检查点|下一步|计划",
  ].join("|"),
  "giu",
);

const CLAUSE_END = /[,.;:!?，。；：！？\n]| (?:but|and) |但/i;
const SHORT_TEXT = 200;

function addsNothingToContinue(text: string): boolean {
  return text.split(CONTINUE).every((part) => part.replace(EARLIER_WORK, "").replace(FILLER, "") === "");
}

/** What follows "continue", if the text begins with that word or a synonym. */
function afterContinue(text: string): string | undefined {
  const start = text.slice(0, SHORT_TEXT);
  const match = CONTINUE.exec(start);
  if (!match) return undefined;
  // Chinese names the place to continue from before the verb.
  const [, before = "", place = ""] = /^(.*?)([从從].{1,20})?$/s.exec(start.slice(0, match.index)) ?? [];
  if (!addsNothingToContinue(before)) return undefined;
  const rest = place + start.slice(match.index + match[0].length);
  // "Go ahead and delete the logs" gives an order of its own.
  return /ahead$/i.test(match[0]) && /^ and /i.test(rest) && !addsNothingToContinue(rest) ? undefined : rest;
}

/** "Continue" and "Go on, but never push" do not name what to continue, so they mean the task at hand. */
export function continuesWithoutSubject(text: string): boolean {
  const clause = afterContinue(text)?.split(CLAUSE_END)[0];
  return clause !== undefined && addsNothingToContinue(clause);
}

/** This is only a hint: it holds for "Continue the export", and also for "Continue button is grey". */
export function saysToContinue(text: string): boolean {
  return afterContinue(text) !== undefined;
}

/** "Go on", "yes", "thank you" and "continue where Claude left off" ask for nothing new. */
export function isRealRequest(text: string): boolean {
  return text.length > SHORT_TEXT || (text.replace(FILLER, "") !== "" && !onlyAsksToContinue(text));
}

export function onlyAsksToContinue(text: string): boolean {
  return text.length <= SHORT_TEXT && CONTINUE.test(text) && addsNothingToContinue(text);
}

/** "Checkpoint" and "handoff" are also subjects of ordinary work, so the noun counts only where it ends its phrase. */
const PHRASE_END =
  "(?: (?:doc\\w*|notes?|file))?(?=\\s*(?:$|[.,;:!?]|(?:for|and|so|now|first|please|before|then|with)\\b))";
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

/** A longer message is mainly about a handoff if it opens with that request, and names nothing to do afterwards. */
function mainlyAsksForHandoff(text: string): boolean {
  const position = text.trim().search(ASKS_FOR_HANDOFF);
  return position >= 0 && (text.length < 60 || (position < 20 && !/\bthen\b|然后/i.test(text)));
}

/** A message that says what to work on. "Go on", "write a handoff" and a slash command with few words do not. */
export function describesWork(text: string): boolean {
  const isShortCommand = /^[/$][\w:-]+(?:\s+\S{1,12}){0,2}\s*$/.test(text);
  return isRealRequest(text) && !isShortCommand && !mainlyAsksForHandoff(text);
}
