import { appendFileSync } from "node:fs";
import { oneLine } from "../base/text.js";
import type { FileFindings } from "../checkpoint/review.js";
import { describeFinding } from "../validator/rules/findings.js";
import { describeRetirements, print, QUOTE_NOTES } from "./text.js";

/** GitHub drops a summary that passes 1 MiB. */
const MAX_ROWS = 500;
/** Of each severity, in a step. GitHub drops the rest without a word. */
const MAX_ANNOTATIONS = 10;

/** Annotations on stdout, and tables in the job's summary. */
export function reportToGitHub(files: FileFindings[], tally: string): void {
  const all = files.flatMap(({ path, findings }) => findings.map((finding) => ({ path, ...finding })));
  for (const severity of ["error", "warning"]) {
    const findings = all.filter((finding) => finding.severity === severity);
    const rest = findings.splice(findings.length > MAX_ANNOTATIONS ? MAX_ANNOTATIONS - 1 : MAX_ANNOTATIONS);
    for (const { path, line, column, rule, message } of findings)
      print(`::${severity} file=${property(path)},line=${line},col=${column},title=${rule}::${data(message)}`);
    if (rest.length > 0)
      print(`::${severity} title=handoff-pack::${rest.length} more ${severity}s are in the log and the job's summary.`);
    for (const finding of rest) log(describeFinding(finding.path, finding));
  }
  describeRetirements(files).forEach(log);
  print(tally);

  const summary = process.env.GITHUB_STEP_SUMMARY;
  if (!summary) return;
  const retirements = files.flatMap(({ path, retired = [] }) =>
    retired.map(({ text, reason, quote }) => [path, text, reason, QUOTE_NOTES[quote] ?? quote].map(cell)),
  );
  const findings = all.map(({ path, line, severity, rule, message }) => [
    `${cell(path)}:${line}`,
    severity,
    `\`${rule}\``,
    cell(message),
  ]);
  const tables = [
    ...table(["Checkpoint", "Constraint that this branch retires", "Reason", "The user's words"], retirements),
    ...table(["Where", "Severity", "Rule", "Finding"], findings),
  ];
  appendFileSync(summary, ["### Handoff checkpoints", "", tally, "", ...tables, ""].join("\n"));
}

function table(heading: string[], rows: string[][]): string[] {
  const lines = [heading, heading.map(() => "---"), ...rows.slice(0, MAX_ROWS)].map(
    (cells) => `| ${cells.join(" | ")} |`,
  );
  return rows.length > 0 ? [...lines, ""] : [];
}

/** A line that the runner cannot take for a command. */
function log(text: string): void {
  print(`- ${oneLine(text).replaceAll("##[", "## [")}`);
}

function data(text: string): string {
  return text.replace(/[%\r\n]/g, encodeURIComponent);
}

function property(text: string): string {
  return data(text).replace(/[:,]/g, encodeURIComponent);
}

function cell(text: string): string {
  return oneLine(text, 500).replace(/[&<>|[\]`*_~\\]/g, (character) => `&#${character.charCodeAt(0)};`);
}
