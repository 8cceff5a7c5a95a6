import { MASK } from "../checkpoint/secrets.js";
import type { Rule } from "./rule.js";

const REMEDY =
  "Remove it and say where it is kept, such as the name of an environment variable. Rotate it if it was committed.";

export const secret: Rule = {
  id: "secret",
  severity: "error",
  summary: `There are no credentials. Whatever its severity, every output shows one as ${MASK}.`,
  textOnly: true,
  check: ({ checkpoint }) =>
    checkpoint.secrets.map(({ at, text }) => ({ at, message: `This looks like a secret (${text}). ${REMEDY}` })),
};
