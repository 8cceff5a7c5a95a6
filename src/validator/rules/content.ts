// Content that a checkpoint must not have, and limits on its size.

import { positionIn } from "../../base/text.js";
import { firstStepOf, START } from "../checkpoint/model.js";
import { MASK } from "../checkpoint/secrets.js";
import { quote, type Rule } from "./rule.js";

export const placeholder: Rule = {
  id: "placeholder",
  severity: "error",
  summary: "No template text in braces is left in.",
  textOnly: true,
  form: true,
  check: ({ checkpoint }) =>
    checkpoint.placeholders.map(({ at, text }) => ({
      at,
      message: `Template text is left in: ${quote(text)}. Replace it, braces and all; if it is meant literally, put it in backticks.`,
    })),
};

const DEBRIS: [pattern: RegExp, message: string][] = [
  [
    /^(?:<{7}|>{7}|\|{7})(?: |$)/gm,
    "A merge conflict marker is left in. Resolve the conflict, and keep the constraints of both sides.",
  ],
  [
    /^.*?(?:<\/?(?:\w+:)?(?:tool_(?:calls?|use|code)|function_calls?|invoke|parameter|arg_(?:key|value))[\s>=]|<function=|<[|｜][^>\n]{1,40}[|｜]|\[TOOL_CALLS\]|^ *\{\s*"(?:name|tool|tool_calls)"\s*:)/gm,
    "This is tool-call markup, not checkpoint text. Remove it; the file takes plain Markdown.",
  ],
];

export const debris: Rule = {
  id: "debris",
  severity: "error",
  summary: "There are no conflict markers and no leaked tool-call markup outside code.",
  textOnly: true,
  form: true,
  check: ({ checkpoint: { prose } }) =>
    DEBRIS.flatMap(([pattern, message]) =>
      [...prose.matchAll(pattern)].map(({ index }) => ({ at: positionIn(prose, index), message })),
    ),
};

const SECRET_REMEDY =
  "Remove it and say where it is kept, such as the name of an environment variable. Rotate it if it was committed.";

export const secret: Rule = {
  id: "secret",
  severity: "error",
  summary: `There are no credentials. Whatever its severity, every output shows one as ${MASK}.`,
  textOnly: true,
  check: ({ checkpoint }) =>
    checkpoint.secrets.map(({ at, text }) => ({ at, message: `This looks like a secret (${text}). ${SECRET_REMEDY}` })),
};

export const inputLimit: Rule = {
  id: "input-limit",
  severity: "error",
  summary:
    "A checkpoint is a UTF-8 text file inside the repository, within the limits on size, nesting and parsing time.",
  textOnly: true,
  check: ({ checkpoint: { refusal } }) => (refusal ? [{ at: START, message: refusal }] : []),
};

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

export const tooLong: Rule = {
  id: "too-long",
  severity: "warning",
  summary: "The body is at most 12 KB.",
  textOnly: true,
  form: true,
  check: ({ checkpoint: { bodyBytes } }) => {
    const message = `The body is ${Math.ceil(bodyBytes / 1024)} KB, and above 12 KB much of it does not fit in the briefing. Link to documents, and drop any log of the process.`;
    return bodyBytes > 12 * 1024 ? [{ at: START, message }] : [];
  },
};
