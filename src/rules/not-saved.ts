import { START } from "../checkpoint/model.js";
import { isSaved } from "../evidence/lock.js";
import type { Rule } from "./rule.js";

export const notSaved: Rule = {
  id: "not-saved",
  severity: "warning",
  summary: "The lock, if there is one, is readable and matches the body.",
  form: true,
  check: ({ checkpoint, lock, lockProblem }) => {
    if (lockProblem) return [{ at: START, message: lockProblem }];
    const isEdited = lock && !isSaved(checkpoint, lock);
    return isEdited ? [{ at: START, message: "The checkpoint was edited after its last save. Run `save`." }] : [];
  },
};
