import { START } from "../checkpoint/model.js";
import type { Rule } from "./rule.js";

export const tooLong: Rule = {
  id: "too-long",
  severity: "warning",
  summary: "The body is at most 12 KB.",
  textOnly: true,
  form: true,
  check: ({ checkpoint: { bodyBytes } }) => {
    const message = `The body is ${Math.ceil(bodyBytes / 1024)} KB, and past 12 KB much of it misses the briefing. Link to documents, and drop any log of the process.`;
    return bodyBytes > 12 * 1024 ? [{ at: START, message }] : [];
  },
};
