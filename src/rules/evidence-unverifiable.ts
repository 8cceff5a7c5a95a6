import { type Rule, reportVerdict } from "./rule.js";

export const evidenceUnverifiable: Rule = {
  id: "evidence-unverifiable",
  severity: "warning",
  summary: "Evidence cannot be checked in this checkout, which does not make it false.",
  check: (review) => reportVerdict(review, "unverifiable", "Verify the claim another way before relying on it."),
};
