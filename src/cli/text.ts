import { count, oneLine, printable } from "../base/text.js";
import type { Checked } from "../commands/check.js";
import type { Saved } from "../commands/save.js";
import type { FileFindings } from "../commands/shared/review.js";
import { describeDrift } from "../evidence/drift.js";
import { describeFinding, isError } from "../rules/findings.js";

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
}

export function tally(files: FileFindings[]): string {
  const findings = files.flatMap((file) => file.findings);
  const errors = findings.filter(isError).length;
  return findings.length === 0
    ? "no findings"
    : `${count(errors, "error")}, ${count(findings.length - errors, "warning")}`;
}

export function summariseCheck({ files }: Checked): string {
  return files.length === 0
    ? "No checkpoints to check."
    : `Checked ${count(files.length, "checkpoint")}: ${tally(files)}.`;
}

export function summariseSave({ ok, path, status, files, drift }: Saved): string {
  if (!ok) return `Not saved: ${tally(files)}. Mend the errors and try again.`;
  // What drifted is told even when the rule is off, because this save makes it the new normal.
  const isTold = files.some(({ findings }) => findings.some(({ rule }) => rule === "drift"));
  return [
    ...(isTold ? [] : drift.filter(({ own }) => !own).map(describeDrift)),
    status === "active" ? `Saved ${path}` : `Closed ${path} as ${status}`,
  ].join("\n");
}
