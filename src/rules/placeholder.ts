import { quote, type Rule } from "./rule.js";

export const placeholder: Rule = {
  id: "placeholder",
  severity: "error",
  summary: "No template text in braces is left in.",
  textOnly: true,
  form: true,
  check: ({ checkpoint }) =>
    checkpoint.placeholders.map(({ at, text }) => ({
      at,
      message: `Template text is left in: ${quote(text)}. Replace it, braces and all; if it is meant literally, put it in backticks.`,
    })),
};
