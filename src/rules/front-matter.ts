import type { Rule } from "./rule.js";

export const frontMatter: Rule = {
  id: "front-matter",
  severity: "error",
  summary: "Front matter, if there is any, is valid YAML in a format that this version knows.",
  textOnly: true,
  check: ({ checkpoint }) => checkpoint.frontMatter.problems.map(({ at, text }) => ({ at, message: text })),
};
