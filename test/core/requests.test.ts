// What a user's message asks for.

import { expect, test } from "vitest";
import {
  continuesWithoutSubject,
  describesWork,
  isRealRequest,
  onlyAsksToContinue,
  saysToContinue,
} from "../../src/session/requests.js";

const MESSAGES = {
  "only asks to continue": [
    "Go on.",
    "Hi, continue",
    "carry on then",
    "go ahead and do it",
    "Let’s keep going",
    "ok, please continue where Claude left off",
    "continue what you were doing",
    "Continue the last conversation",
    "continue my work",
    "continue where they left off",
    "Continue with the next step",
    "Continue from the handoff",
    "Go ahead and finish it",
    "从上次停下的地方继续",
    "从断点继续",
    "好的，继续吧",
    "我们继续",
    "帮我继续",
    "继续完成",
    "继续执行一下",
    "繼續上次的任務",
    "从上次中断的地方继续",
    "接着 Claude 没做完的继续",
  ],
  "continues, and adds something": ["Continue, but never push", "Go on and add tests", "继续，不要改数据库"],
  "names what to continue": [
    "Continue the export",
    "resume testing the parser",
    "continue until all are done",
    "Go ahead with the migration",
    "从数据库层继续",
    "接着做导出",
  ],
  "is another request": [
    "Continuous deployment is broken",
    "Why does it not continue?",
    "Don't continue",
    "It was working yesterday",
    "Go ahead and delete the old logs",
    "接手机支付的回调",
  ],
  "asks for nothing": ["yes", "Hi", "Thank you!", "你好", "谢谢"],
};

function kindOf(text) {
  if (onlyAsksToContinue(text)) return "only asks to continue";
  if (continuesWithoutSubject(text)) return "continues, and adds something";
  if (saysToContinue(text)) return "names what to continue";
  return isRealRequest(text) ? "is another request" : "asks for nothing";
}

test.for(Object.entries(MESSAGES).flatMap(([kind, texts]) => texts.map((text) => [text, kind])))(
  "%j %s",
  ([text, kind]) => {
    expect(kindOf(text)).toBe(kind);
    expect(saysToContinue(text)).toBe(kind.includes("continue"));
    expect(isRealRequest(text)).toBe(!/only|nothing/.test(kind));
  },
);

test.for([
  ["Add an export", true],
  ["Write a handoff", false],
  ["Please write a handoff so that Codex can pick this up tomorrow morning", false],
  ["Write a handoff, and then add an export of all orders to the reports page", true],
  ["Add an export of all orders to the reports page, and write a handoff at the end.", true],
  ["/compact now", false],
])("%j describes work: %s", ([text, expected]) => {
  expect(describesWork(text)).toBe(expected);
});
