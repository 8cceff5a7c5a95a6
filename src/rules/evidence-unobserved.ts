import { type Rule, reportVerdict } from "./rule.js";

export const evidenceUnobserved: Rule = {
  id: "evidence-unobserved",
  severity: "warning",
  summary: "A new run or quote is in the session's transcript, when one is at hand.",
  check: (review) =>
    reportVerdict(review, "unobserved", 'Cite it exactly as it was run or said, or mark the item "Unverified: …".'),
};
