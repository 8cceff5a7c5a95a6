import { positionOf, quote, type Rule } from "./rule.js";

export const decisionDropped: Rule = {
  id: "decision-dropped",
  severity: "warning",
  summary: "The decisions of the previous version are still there.",
  form: true,
  check: ({ checkpoint, droppedDecisions }) =>
    droppedDecisions.map((text) => ({
      at: positionOf(checkpoint, "Decisions"),
      message: `A decision is gone: ${quote(text)}. Keep it, or say what replaced it, so that nobody argues it again.`,
    })),
};
