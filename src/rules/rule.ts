import { type Checkpoint, type Position, type Section, START } from "../checkpoint/model.js";
import { oneLine } from "../checkpoint/text.js";
import type { Verdict } from "../evidence/lock.js";
import { allEvidence, type Review } from "../evidence/review.js";

export type Severity = "error" | "warning";

export interface Report {
  at: Position;
  message: string;
  /** The passing of time could have caused this, so `--strict` lets it through. */
  timeBound?: boolean;
}

export interface Rule {
  id: string;
  severity: Severity;
  summary: string;
  /** The checkpoint's text is all that it needs, so the remark plugin runs it. */
  textOnly?: true;
  /** It is about the checkpoint's form, which an abandoned one need not keep. */
  form?: true;
  check(review: Review): Report[];
}

export function quote(text: string): string {
  return `"${oneLine(text, 80)}"`;
}

export function headingOf(section: Section): string {
  return `${["Done", "In Progress", "Blocked"].includes(section) ? "###" : "##"} ${section}`;
}

export function positionOf({ headings }: Checkpoint, section: Section): Position {
  return headings.find((heading) => heading.section === section)?.at ?? START;
}

/** One report for each piece of evidence that has just been given this verdict. */
export function reportVerdict(review: Review, verdict: Verdict, remedy: string): Report[] {
  return allEvidence(review)
    .filter((evidence) => evidence.verdict === verdict && evidence.problem)
    .map(({ citation: { kind, span, at }, problem }) => ({
      at,
      message: `${kind === "user" ? `The quote ${quote(span)}` : `\`${oneLine(span, 200)}\``} ${problem}. ${remedy}`,
      timeBound: verdict === "unverifiable",
    }));
}
