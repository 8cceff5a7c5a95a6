// The template's shape.

import { sectionMeant } from "../checkpoint/headings.js";
import { entriesOf, SECTIONS, START } from "../checkpoint/model.js";
import { headingOf, quote, type Rule } from "./rule.js";

export const frontMatter: Rule = {
  id: "front-matter",
  severity: "error",
  summary: "Front matter, if there is any, is valid YAML in a format that this version knows.",
  textOnly: true,
  check: ({ checkpoint }) => checkpoint.frontMatter.problems.map(({ at, text }) => ({ at, message: text })),
};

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

export const sectionUnknown: Rule = {
  id: "section-unknown",
  severity: "error",
  summary: "Only the template's headings are used, each of them once.",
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

export const sectionEmpty: Rule = {
  id: "section-empty",
  severity: "error",
  summary:
    'No section is empty. The word "None" is enough, except in Goal and, until the checkpoint is closed, in Next Steps.',
  textOnly: true,
  form: true,
  check: ({ checkpoint: { headings, items, frontMatter }, closingAs }) =>
    headings.flatMap(({ at, section }) => {
      if (!section || section === "Progress") return [];
      const kinds = items.filter((item) => item.section === section).map(({ kind }) => kind);
      if (kinds.includes("entry") || kinds.includes("placeholder")) return [];
      if (section === "Goal") return [{ at, message: "Goal is empty. Say what the task is to achieve." }];
      if (section === "Next Steps" && (closingAs ?? frontMatter.status) === "active") {
        const remedy = "Give the first action, or `close` the checkpoint if the task is finished.";
        return [{ at, message: `Next Steps has no step. ${remedy}` }];
      }
      return kinds.includes("none") ? [] : [{ at, message: `${section} is empty. Fill it in, or write None.` }];
    }),
};

const MISPLACED = [
  ["Done", false, "An open `[ ]` item is in Done. Move it to In Progress, or tick it if it is finished."],
  ["In Progress", true, "A ticked `[x]` item is in In Progress. Move it to Done with its evidence, or untick it."],
] as const;

export const checkbox: Rule = {
  id: "checkbox",
  severity: "error",
  summary: "Done has no unticked box at its top level, and In Progress has no ticked box.",
  textOnly: true,
  form: true,
  check: ({ checkpoint }) =>
    MISPLACED.flatMap(([section, box, message]) =>
      entriesOf(checkpoint, section).flatMap(({ at, checked }) => (checked === box ? [{ at, message }] : [])),
    ),
};
