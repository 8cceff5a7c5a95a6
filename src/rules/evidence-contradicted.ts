import { type Rule, reportVerdict } from "./rule.js";

export const evidenceContradicted: Rule = {
  id: "evidence-contradicted",
  severity: "error",
  summary: "A new Done item does not claim success for a command whose last run failed.",
  check: (review) =>
    reportVerdict(
      review,
      "contradicted",
      "Move the item to In Progress or Blocked with the exact error, or run the command again once it is fixed.",
    ),
};
