import { appendFileSync } from "node:fs";
import { oneLine } from "../base/text.js";
import type { FileFindings } from "../commands/shared/review.js";
import { print } from "./text.js";

/** GitHub drops a summary that passes 1 MiB. */
const MAX_ROWS = 500;

/** Annotations on stdout, and a table in the job's summary. */
export function reportToGitHub(files: FileFindings[], tally: string): void {
  const all = files.flatMap(({ path, findings }) => findings.map((finding) => ({ path, ...finding })));
  for (const { severity, path, line, column, rule, message } of all) {
    print(`::${severity} file=${property(path)},line=${line},col=${column},title=${rule}::${data(message)}`);
  }
  print(tally);

  const summary = process.env.GITHUB_STEP_SUMMARY;
  if (!summary) return;
  const rows = all
    .slice(0, MAX_ROWS)
    .map(
      ({ path, line, severity, rule, message }) =>
        `| ${cell(path)}:${line} | ${severity} | \`${rule}\` | ${cell(message)} |`,
    );
  const table = rows.length > 0 ? ["| Where | Severity | Rule | Finding |", "|---|---|---|---|", ...rows, ""] : [];
  appendFileSync(summary, ["### Handoff checkpoints", "", tally, "", ...table, ""].join("\n"));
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
