import { count, oneLine, printable } from "../base/text.js";
import type { Checked, FileFindings } from "../checkpoint/review.js";
import type { Retirement } from "../validator/evidence/retirement.js";
import { describeFinding, isError } from "../validator/rules/findings.js";

export function print(text: string): void {
  if (text) process.stdout.write(`${printable(text).trimEnd()}\n`);
}

export function printNotes(notes: string[]): void {
  for (const note of notes) process.stderr.write(`note: ${printable(note)}\n`);
}

export function printFindings(files: FileFindings[]): void {
  const hasColour = process.stdout.isTTY && process.stdout.hasColors();
  for (const { path, findings } of files) {
    for (const finding of findings) {
      const line = printable(describeFinding(oneLine(path), finding));
      const painted = ` \x1b[${isError(finding) ? 31 : 33}m${finding.severity}\x1b[39m [`;
      process.stdout.write(`${hasColour ? line.replace(` ${finding.severity} [`, painted) : line}\n`);
    }
  }
  print(describeRetirements(files).join("\n"));
}

export const QUOTE_NOTES: Partial<Record<Retirement["quote"], string>> = {
  observed: "the quote was observed",
  attested: "the quote is only attested",
  unobserved: "the quote was not in the transcript",
  none: "no quote of the user",
};

export function describeRetirements(files: FileFindings[]): string[] {
  return files.flatMap(({ path, retired = [] }) =>
    retired.map(({ text, reason, quote }) =>
      oneLine(`Retired in ${path}: "${text}" Reason: ${reason} (${QUOTE_NOTES[quote]})`),
    ),
  );
}

/** One line for each checkpoint that a branch changes. */
export function describeSummary({ summary = [] }: Partial<Checked>): string[] {
  return summary.map(({ path, title, status, goal, constraints, openItems, runs }) => {
    const seen = runs.filter((run) => run.seen).length;
    const name = `${oneLine(path)}: "${oneLine(title, 80)}"`;
    const counts = `${count(constraints.length, "constraint")}, ${count(openItems.length, "open item")}`;
    if (status === "deleted") return `Deleted while active: ${name} (${counts})`;
    return `Checkpoint ${name} (${status}; ${counts}; ${count(seen, "run")} seen, ${runs.length - seen} only claimed) Goal: ${oneLine(goal, 120)}`;
  });
}

export function tally(files: FileFindings[]): string {
  const findings = files.flatMap((file) => file.findings);
  const errors = findings.filter(isError).length;
  if (findings.length === 0) return "no findings";
  return `${count(errors, "error")}, ${count(findings.length - errors, "warning")}`;
}

export function summariseCheck({ files }: Checked): string {
  if (files.length === 0) return "No checkpoints to check.";
  return `Checked ${count(files.length, "checkpoint")}: ${tally(files)}.`;
}
