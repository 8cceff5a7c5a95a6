import { sectionMeant } from "../checkpoint/headings.js";
import { headingOf, quote, type Rule } from "./rule.js";

export const sectionUnknown: Rule = {
  id: "section-unknown",
  severity: "error",
  summary: "There are no headings but the template's, and none is repeated.",
  textOnly: true,
  form: true,
  check: ({ checkpoint: { headings } }) =>
    headings.flatMap((heading) => {
      const { at, text, section } = heading;
      if (section) {
        const first = headings.find((other) => other.section === section) ?? heading;
        return first === heading
          ? []
          : [{ at, message: `${quote(text)} repeats the heading on line ${first.at.line}. Merge the two.` }];
      }
      const meant = sectionMeant(text);
      const remedy = meant
        ? `Its content belongs under \`${headingOf(meant)}\`.`
        : "Make it a **bold label**, in Context if no other section fits.";
      return [{ at, message: `${quote(text)} is not a heading of the template. ${remedy}` }];
    }),
};
