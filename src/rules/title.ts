import { START } from "../checkpoint/model.js";
import type { Rule } from "./rule.js";

export const title: Rule = {
  id: "title",
  severity: "error",
  summary: "The first heading is a `#` title that names the task.",
  textOnly: true,
  form: true,
  check: ({ checkpoint: { title, headings } }) => {
    const message = "There is no title. Begin with a `# ` heading that names the task.";
    return title?.text ? [] : [{ at: (title ?? headings[0])?.at ?? START, message }];
  },
};
