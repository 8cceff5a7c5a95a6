import { firstStepOf } from "../checkpoint/model.js";
import { quote, type Rule } from "./rule.js";

// A step is vague when nothing is left of it without these words.
const FILLER = new RegExp(
  [
    "\\b(?:continue|resume|proceed|finish|complete|keep|carry|go|going|pick|wrap|do|work|working|implement(?:ing|ation)?",
    "tasks?|feature|job|things?|steps?|items?|rest|remaining|next|above|before|planned|needed|plan|see|tbd|todo",
    "the|this|it|a|on|with|up|of|as|from|here|where|we|i|you|left|off|and)\\b",
    "继续|接着|完成|推进|进行|剩余|剩下|后续|之前|上面|当前|工作|任务|开发|实现|待定|[的做干]|[^\\p{L}\\p{N}]",
  ].join("|"),
  "gu",
);

export const nextStepVague: Rule = {
  id: "next-step-vague",
  severity: "warning",
  summary: 'The first step says more than "continue the work".',
  textOnly: true,
  form: true,
  check: ({ checkpoint }) => {
    const step = firstStepOf(checkpoint);
    if (step?.text.toLowerCase().replace(FILLER, "") !== "") return [];
    const message = `The first step, ${quote(step.text)}, cannot be run as it stands. Name the file to change or the command to run.`;
    return [{ at: step.at, message }];
  },
};
