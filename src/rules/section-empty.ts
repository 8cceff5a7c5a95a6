import type { Rule } from "./rule.js";

export const sectionEmpty: Rule = {
  id: "section-empty",
  severity: "error",
  summary:
    "Every section says something. None will do, except for Goal and, until the checkpoint is closed, Next Steps.",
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
