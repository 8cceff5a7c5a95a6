import { oneLine, type Position } from "../../base/text.js";
import { type Checkpoint, type Section, START } from "../checkpoint/model.js";
import type { Review } from "../evidence/review.js";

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
  /** The rule needs only the checkpoint's text, so the remark plugin runs it. */
  textOnly?: true;
  /** The rule is about the checkpoint's form, so it does not apply to an abandoned checkpoint. */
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
