import { positionIn } from "../base/text.js";
import type { Rule } from "./rule.js";

const KINDS: [pattern: RegExp, message: string][] = [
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
    KINDS.flatMap(([pattern, message]) =>
      [...prose.matchAll(pattern)].map(({ index }) => ({ at: positionIn(prose, index), message })),
    ),
};
