import { SECTIONS } from "../checkpoint/model.js";
import { quote, type Rule } from "./rule.js";

export const sectionOrder: Rule = {
  id: "section-order",
  severity: "error",
  summary: "The sections come in the template's order.",
  textOnly: true,
  form: true,
  check: ({ checkpoint: { headings } }) => {
    const ranked = SECTIONS.flatMap((name) => headings.find(({ section }) => section === name) ?? []);
    const written = headings.filter((heading) => ranked.includes(heading));
    return written.flatMap((heading, index) => {
      const previous = written[index - 1];
      if (!previous || ranked.indexOf(previous) < ranked.indexOf(heading)) return [];
      const message = `${quote(heading.text)} must come before ${quote(previous.text)}. The order is: ${SECTIONS.join(", ")}.`;
      return [{ at: heading.at, message }];
    });
  },
};
