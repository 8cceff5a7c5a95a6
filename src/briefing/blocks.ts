import { oneLine } from "../base/text.js";
import { type Constraint, firstStepOf, type Item, isListItem, type Section } from "../validator/checkpoint/model.js";
import { describeDrift, shiftedLines } from "../validator/evidence/drift.js";
import { type DoneItem, type Review, verdictsOnQuotes } from "../validator/evidence/review.js";
import type { Evidence } from "../validator/evidence/verdicts.js";
import { type Finding, findingsOf } from "../validator/rules/findings.js";
import { protectedPathChanged } from "../validator/rules/history.js";
import type { Block } from "./fit.js";

export const CONSTRAINTS = "Constraints";
const MAX_WARNING_LINES = 10;

export type FailedCheck = Omit<Finding, "severity">;

/** What a briefing can hold, most important first. */
export function blocksOf(review: Review, failed: FailedCheck[], others: string[]): Block[] {
  const { checkpoint, lock } = review;
  const itemsOf = (section: Section | undefined): Item[] =>
    checkpoint.items.filter((item) => item.section === section && (item.kind === "entry" || item.kind === "label"));
  const shown = (item: Item): string => withQuotesMarked(item, review);
  const block = (section: Section): Block => ({ name: section, items: itemsOf(section).map(shown) });

  const steps = itemsOf("Next Steps");
  const first = firstStepOf(checkpoint);
  const opening = steps.filter((step) => step === first || (!isListItem(step) && step.at.line < (first?.at.line ?? 0)));
  const struck = checkpoint.constraints.filter((constraint) => constraint.struck);
  const binding = itemsOf("Constraints").filter((item) => {
    const own = checkpoint.constraints.filter((constraint) => constraint.item === item);
    return own.length === 0 || own.some((constraint) => !constraint.struck);
  });
  const dropped = review.droppedConstraints.map((text) => `- ${text} [dropped from the file, but it still binds]`);
  const files = (verb: string, paths: string[] = []): string[] =>
    paths.length > 0
      ? [`${verb}: ${paths.slice(0, 40).join(", ")}${paths.length > 40 ? ", and more in the lock" : ""}`]
      : [];

  return [
    { name: CONSTRAINTS, items: [...binding.map(shown), ...dropped] },
    { name: "First step", items: opening.map(shown) },
    block("Goal"),
    { name: "Drift and failed checks", items: warnings(review, failed) },
    { name: "Retired constraints", items: struck.map((constraint) => describeRetired(constraint, review)) },
    { name: "Other active checkpoints", items: others },
    block("In Progress"),
    block("Blocked"),
    { name: "Later steps", items: steps.filter((step) => !opening.includes(step)).map(shown) },
    block("Decisions"),
    { name: "Done", items: itemsOf("Done").map((item) => item.source + caveats(item, review)) },
    block("Context"),
    { name: "Notes", items: [...itemsOf(undefined), ...itemsOf("Progress")].map(shown) },
    { name: "Files touched so far", items: [...files("Changed", lock?.changed), ...files("Read", lock?.read)] },
  ];
}

/** A squash merge erases commits. That needs no warning while the item's files still exist. */
function isExcused({ citation, verdict }: Evidence, { evidence }: DoneItem): boolean {
  const hasFile = evidence.some((other) => other.citation.kind === "file" && other.verdict === "found");
  return citation.kind === "commit" && verdict === "unverifiable" && hasFile;
}

function warnings(review: Review, failed: FailedCheck[]): string[] {
  const { drift, done, facts } = review;
  const excused = done.flatMap((item) =>
    item.evidence.filter((each) => isExcused(each, item)).map(({ citation }) => citation.at),
  );
  const others = failed.filter(({ rule }) => rule !== protectedPathChanged.id);
  const checks = [...findingsOf(review, {}, [protectedPathChanged]), ...others]
    .filter(({ line, column }) => !excused.some((at) => at.line === line && at.column === column))
    .map(({ rule, line, message }) => `- Line ${line} [${rule}]: ${oneLine(message, 200)}`);
  const shifts = shiftedLines(facts).map(({ message }) => message);
  const drifts = [...drift.map(describeDrift), ...shifts].map((line) => `- ${line}`);
  if (checks.length + drifts.length <= MAX_WARNING_LINES) return [...checks, ...drifts];
  // Neither kind may crowd the other out.
  const room = MAX_WARNING_LINES - 1;
  const shown = [...checks.slice(0, Math.max(4, room - drifts.length)), ...drifts].slice(0, room);
  return [...shown, `- ${checks.length + drifts.length - room} more: the handoff skill's \`check\` shows all.`];
}

/** A quote that no transcript showed is marked at the end of its line, so that it cannot pass for the user's consent. */
function withQuotesMarked({ source, at, citations }: Item, { quotes }: Review): string {
  const lines = source.split("\n");
  for (const { citation, verdict } of quotes.filter((quote) => citations.includes(quote.citation))) {
    const line = Math.min(citation.at.line - at.line + citation.span.split("\n").length, lines.length) - 1;
    if (verdict === "unobserved") lines[line] += " [unobserved quote: the user may not have said this]";
  }
  return lines.join("\n");
}

function describeRetired(constraint: Constraint, review: Review): string {
  const verdicts = verdictsOnQuotes(constraint, review);
  const line = `- ~~${constraint.text}~~ ${constraint.struck?.reason}`.trimEnd();
  if (verdicts.length === 0 || verdicts.includes("unobserved")) {
    return `${line} [retired without the user's words: ask before acting against it]`;
  }
  return verdicts.includes("attested") ? `${line} [quote only attested]` : line;
}

function caveats(item: Item, { done }: Review): string {
  const judged = done.find((each) => each.item === item);
  if (!judged) return "";
  if (judged.evidence.length === 0) return " [no evidence]";
  const weak = judged.evidence.filter(
    (each) => each.verdict !== "found" && each.verdict !== "observed" && !isExcused(each, judged),
  );
  const notes = weak.map(
    ({ verdict, citation }) => `${verdict === "attested" ? "only attested" : verdict}: ${oneLine(citation.span, 40)}`,
  );
  return notes.length > 0 ? `${item.source.endsWith("```") ? "\n" : " "}[${[...new Set(notes)].join("; ")}]` : "";
}
