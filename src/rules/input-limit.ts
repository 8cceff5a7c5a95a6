import { START } from "../checkpoint/model.js";
import type { Rule } from "./rule.js";

export const inputLimit: Rule = {
  id: "input-limit",
  severity: "error",
  summary:
    "A checkpoint is a UTF-8 text file inside the repository, within the limits on size, nesting and parsing time.",
  textOnly: true,
  check: ({ checkpoint: { refusal } }) => (refusal ? [{ at: START, message: refusal }] : []),
};
