import type { Rule } from "./rule.js";

const GUESS = /^[^a-z\u4e00-\u9fff]*(?:unverified|未验证|未核实)\s*[:：]/i;

export const evidenceMissing: Rule = {
  id: "evidence-missing",
  severity: "error",
  summary: "Every Done item cites something that the reader can check, and none is marked as a guess.",
  textOnly: true,
  form: true,
  check: ({ done }) =>
    done.flatMap(({ item: { at, text }, evidence }) => {
      if (GUESS.test(text)) return [{ at, message: "An unverified item is in Done. Move it to Blocked." }];
      if (evidence.length > 0) return [];
      const message =
        'Done item cites no evidence. Add a `file` that exists, a commit, `command` → result or User: "words", or move it to Blocked as "Unverified: …".';
      return [{ at, message }];
    }),
};
