import { positionOf, quote, type Rule } from "./rule.js";

export const decisionDropped: Rule = {
  id: "decision-dropped",
  severity: "warning",
  summary: "The decisions of the previous version are still there, or were struck through.",
  form: true,
  check: ({ checkpoint, droppedDecisions }) =>
    droppedDecisions.map((text) => ({
      at: positionOf(checkpoint, "Decisions"),
      message: `A decision is gone: ${quote(text)}. So that nobody argues it again, keep it, or strike it: - ~~old text~~ what replaced it, and why.`,
    })),
};
