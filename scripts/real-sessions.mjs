// What the measures on real transcripts share: the tables of a folder of labels, and a transcript cut after a line.

import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const [transcripts, labels] = process.argv.slice(2).map((folder) => resolve(folder));
const scratch = mkdtempSync(join(tmpdir(), "handoff-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export function table(name) {
  const [keys, ...rows] = readFileSync(join(labels, name), "utf8")
    .split(/\r?\n/)
    .filter(Boolean)
    .map((line) => line.split("\t"));
  const unquoted = (cell = "") => (/^".*"$/.test(cell) ? cell.slice(1, -1).replaceAll('""', '"') : cell);
  return rows.map((row) => Object.fromEntries(keys.map((key, index) => [key, unquoted(row[index])])));
}

export const transcriptOf = (session) => join(transcripts, `${session}.jsonl`);

export function cut({ session, cut_after_line }) {
  const file = join(scratch, "cut.jsonl");
  writeFileSync(
    file,
    readFileSync(transcriptOf(session), "utf8").split("\n").slice(0, Number(cut_after_line)).join("\n"),
  );
  return file;
}
