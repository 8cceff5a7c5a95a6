import { appendFileSync } from "node:fs";
import { oneLine, printable } from "../base/text.js";
import type { Checked } from "../checkpoint/review.js";
import type { CheckpointSummary } from "../checkpoint/summary.js";
import { describeFinding } from "../validator/rules/findings.js";
import { describeRetirements, describeSummary, print, QUOTE_NOTES } from "./text.js";

/** GitHub drops a summary that passes 1 MiB. */
const MAX_SUMMARY_BYTES = 1_000_000;
/** For each severity in one step. GitHub silently drops the rest. */
const MAX_ANNOTATIONS = 10;

/** Annotations on stdout, and tables in the job's summary. */
export function reportToGitHub(result: Partial<Checked>, tally: string): void {
  const { files = [], notes = [], summary = [] } = result;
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
  [...describeRetirements(files), ...describeSummary(result)].forEach(log);
  print(tally);

  const summaryFile = process.env.GITHUB_STEP_SUMMARY;
  if (!summaryFile) return;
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
    ...table(
      ["Note"],
      notes.map((note) => [cell(note)]),
    ),
    ...summary.flatMap(checkpointTable),
  ];
  let bytes = 0;
  const shown = tables.filter((line) => {
    bytes += Buffer.byteLength(line) + 1;
    return bytes < MAX_SUMMARY_BYTES;
  });
  if (shown.length < tables.length) shown.push("", "The summary is cut here. `--format json` prints all of it.");
  appendFileSync(summaryFile, ["### Handoff checkpoints", "", tally, "", ...shown, ""].join("\n"));
}

function checkpointTable({ path, title, status, goal, constraints, openItems, runs }: CheckpointSummary): string[] {
  const rows = [
    ["Title", title],
    ["Status", status === "deleted" ? "deleted by this branch while it was active" : status],
    ["Goal", goal],
    ...constraints.map((text) => ["Constraint", text]),
    ...openItems.map((text) => ["Open item", text]),
    ...runs.map(({ command, result, seen }) => [seen ? "Run, seen" : "Run, only claimed", `${command} → ${result}`]),
  ].map((row) => row.map(cell));
  return table(["Checkpoint", cell(path)], rows);
}

function table(heading: string[], rows: string[][]): string[] {
  const lines = [heading, heading.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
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

/** GitHub finds addresses, mentions and issue numbers even in escaped text, so a zero-width space breaks them up. */
function cell(text: string): string {
  return oneLine(printable(text), 500)
    .replace(/@|#(?=\d)|:(?=[/\w])|www(?=\.)|GH(?=-\d)/gi, "$&\u200B")
    .replace(/[&<>|[\]`*_~$\\\u200B]/g, (character) => `&#${character.charCodeAt(0)};`);
}
