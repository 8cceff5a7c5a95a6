import { entriesOf } from "../checkpoint/model.js";
import type { Rule } from "./rule.js";

export const checkbox: Rule = {
  id: "checkbox",
  severity: "error",
  summary: "Done has no open box at its top level, and In Progress no ticked one.",
  textOnly: true,
  form: true,
  check: ({ checkpoint }) => [
    ...entriesOf(checkpoint, "Done")
      .filter(({ checked }) => checked === false)
      .map(({ at }) => ({
        at,
        message: "An open `[ ]` item is in Done. Move it to In Progress, or tick it if it is finished.",
      })),
    ...entriesOf(checkpoint, "In Progress")
      .filter(({ checked }) => checked === true)
      .map(({ at }) => ({
        at,
        message: "A ticked `[x]` item is in In Progress. Move it to Done with its evidence, or untick it.",
      })),
  ],
};
