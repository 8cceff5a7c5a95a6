import { type Rule, reportVerdict } from "./rule.js";

export const evidenceOutdated: Rule = {
  id: "evidence-outdated",
  severity: "warning",
  summary: "No code was edited after a newly cited run.",
  check: (review) => reportVerdict(review, "outdated", "Run it again and cite the new result."),
};
