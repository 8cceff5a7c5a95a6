import { entriesOf } from "../checkpoint/model.js";
import type { Rule } from "./rule.js";

const MISPLACED = [
  ["Done", false, "An open `[ ]` item is in Done. Move it to In Progress, or tick it if it is finished."],
  ["In Progress", true, "A ticked `[x]` item is in In Progress. Move it to Done with its evidence, or untick it."],
] as const;

export const checkbox: Rule = {
  id: "checkbox",
  severity: "error",
  summary: "Done has no open box at its top level, and In Progress no ticked one.",
  textOnly: true,
  form: true,
  check: ({ checkpoint }) =>
    MISPLACED.flatMap(([section, box, message]) =>
      entriesOf(checkpoint, section).flatMap(({ at, checked }) => (checked === box ? [{ at, message }] : [])),
    ),
};
