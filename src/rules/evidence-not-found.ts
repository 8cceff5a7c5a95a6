import { type Rule, reportVerdict } from "./rule.js";

export const evidenceNotFound: Rule = {
  id: "evidence-not-found",
  severity: "error",
  summary: "The files, lines and commits that a new Done item cites exist.",
  check: (review) =>
    reportVerdict(review, "not-found", 'Correct the citation, or move the item to Blocked as "Unverified: …".'),
};
