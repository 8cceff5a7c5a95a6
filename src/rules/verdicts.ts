// The rules that report a verdict. To see why one fired, read evidence/verdicts.ts.

import { oneLine } from "../base/text.js";
import type { Verdict } from "../evidence/lock.js";
import { allEvidence } from "../evidence/review.js";
import type { Rule, Severity } from "./rule.js";
import { quote } from "./rule.js";

function reporting(verdict: Verdict, severity: Severity, summary: string, remedy: string): Rule {
  const check: Rule["check"] = (review) =>
    allEvidence(review)
      .filter((evidence) => evidence.verdict === verdict && evidence.problem)
      .map(({ citation: { kind, span, at }, problem }) => ({
        at,
        message: `${kind === "user" ? `The quote ${quote(span)}` : `\`${oneLine(span, 200)}\``} ${problem}. ${remedy}`,
        timeBound: verdict === "unverifiable",
      }));
  return { id: `evidence-${verdict}`, severity, summary, check };
}

export const FALSE_EVIDENCE = [
  reporting(
    "not-found",
    "error",
    "The files, lines and commits that a new Done item cites exist.",
    'Correct the citation, or move the item to Blocked as "Unverified: …".',
  ),
  reporting(
    "contradicted",
    "error",
    "What a new Done item says of a command agrees with its last run: passed or failed, and how many.",
    "Report that result (a failure belongs in In Progress or Blocked), or fix it and run it again. To cite another run, give its folder and arguments: `cd api && npm test -- a.test.ts`.",
  ),
];

export const WEAK_EVIDENCE = [
  reporting(
    "unverifiable",
    "warning",
    "Evidence cannot be checked in this checkout, which does not make it false.",
    "Verify the claim another way before relying on it.",
  ),
  reporting(
    "unobserved",
    "warning",
    "A new run or quote is in the session's transcript, when one is at hand.",
    'Cite it exactly as it was run or said, or mark the item "Unverified: …".',
  ),
  reporting(
    "outdated",
    "warning",
    "No code was edited after a newly cited run.",
    "Run it again and cite the new result.",
  ),
];
