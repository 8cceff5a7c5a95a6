import { SECTIONS, START } from "../checkpoint/model.js";
import { headingOf, type Rule } from "./rule.js";

export const sectionMissing: Rule = {
  id: "section-missing",
  severity: "error",
  summary: "Every section of the template is present.",
  textOnly: true,
  form: true,
  check: ({ checkpoint: { headings, bodyBytes } }) => {
    const missing = SECTIONS.filter((name) => !headings.some(({ section }) => section === name));
    if (missing.length === SECTIONS.length) {
      const cause = bodyBytes === 0 ? "The checkpoint is empty, or only whitespace" : "None of the sections is here";
      return [{ at: START, message: `${cause}. Fill in the template: ${missing.map(headingOf).join(", ")}.` }];
    }
    return missing.map((name) => {
      const next = headings.find(({ section }) => section && SECTIONS.indexOf(section) > SECTIONS.indexOf(name));
      const where = next ? `before "${next.text}"` : "at the end";
      const none = ["Goal", "Progress", "Next Steps"].includes(name) ? "" : "; write None if there is nothing to say";
      return {
        at: (next ?? headings.at(-1))?.at ?? START,
        message: `\`${headingOf(name)}\` is missing. Add it ${where}${none}.`,
      };
    });
  },
};
