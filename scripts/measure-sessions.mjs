// Measures claims and recaps on real transcripts: node scripts/measure-sessions.mjs TRANSCRIPTS LABELS [--misses] [--recaps]
// TRANSCRIPTS holds SESSION.jsonl files. docs/measurements.md describes the tables in LABELS.

import { internals } from "./internals.mjs";
import { cut, hookOutputAfterLimit, table, transcriptOf } from "./real-sessions.mjs";
import { scratchRepository } from "./scratch.mjs";

const repo = scratchRepository({ "README.md": "" });
process.env = repo.env;
const showsMisses = process.argv.includes("--misses");

const { openSession, readEvidence, parseCheckpoint, judge, NO_FACTS } = await internals(
  ...[
    "hosts/transcripts",
    "session/evidence",
    "validator/checkpoint/parse",
    "validator/evidence/verdicts",
    "validator/evidence/facts",
  ],
);

const totals = {};
function tally(name, holds, row, isWanted = true) {
  totals[name] ??= [0, 0];
  totals[name][0] += Number(holds);
  totals[name][1]++;
  if (showsMisses && holds !== isWanted) console.log(name, Object.values(row).join(" "));
}

for (const row of process.argv.includes("--recaps") ? [] : table("runs.tsv")) {
  const count = Number(row.passed_count);
  const results = ["passed", ...(count ? [`${count} passed`, `${count + 29} passed`] : [])];
  const { items } = await parseCheckpoint(results.map((result) => `- \`${row.command}\` → ${result}`).join("\n"));
  const citations = items.map(({ citations }) => citations[0]);
  const session = await readEvidence(openSession(repo.root, cut(row)), citations, "docs/handoff");
  const [plain, right, wrong] = citations.map((each) => judge(each, { facts: NO_FACTS, session, isNew: true }).verdict);
  if (row.outcome === "fail") {
    tally("Failures contradicted", plain === "contradicted", row);
    tally("Failures observed as passes", plain === "observed", row, false);
    continue;
  }
  tally("True passes contradicted", plain === "contradicted" || right === "contradicted", row, false);
  tally("True passes observed", plain === "observed", row);
  if (count) tally("Wrong counts contradicted", wrong === "contradicted", row);
}

/**
 * What the next session is told about a cut-off session: by `recover`, by `recover --full`, and by a hook after a usage
 * limit.
 */
const recaps = new Map();
function recapsOf(row) {
  const key = `${row.session}:${row.cut_after_line}`;
  if (!recaps.has(key)) {
    const file = cut(row);
    const [recover, full] = [[], ["--full"]].map((flags) => repo.handoff("recover", file, ...flags).stdout);
    recaps.set(key, {
      "`recover`": recover,
      "`recover --full`": full,
      "a hook's answer": hookOutputAfterLimit(repo, file, openSession(repo.root, file)),
    });
  }
  return Object.entries(recaps.get(key)).map(([where, text]) => [
    where,
    (part) => oneLine(text).includes(oneLine(part)),
  ]);
}
const oneLine = (text) => text.replace(/\s+/g, " ");

for (const row of table("recaps.tsv"))
  for (const [where, holds] of recapsOf(row))
    tally(
      `Recaps that hold, in ${where}`,
      [row.holds_1, row.holds_2, row.holds_3].every(holds) && !holds(row.never),
      row,
    );

for (const row of table("facts.tsv")) {
  for (const [where, holds] of recapsOf(row)) {
    const isWanted = row.kind !== "never";
    tally(`${isWanted ? "Facts" : "Texts that no person typed"} in ${where}`, holds(row.fragment), row, isWanted);
  }
}

for (const row of table("sources.tsv")) {
  const found = { user_messages: 0, commands: 0 };
  try {
    for (const event of openSession(repo.root, transcriptOf(row.session)).events) {
      if (event.type === "user" && !event.question) found.user_messages++;
      if (event.type === "called" && event.run && !event.bySubagent) found.commands++;
    }
  } catch (error) {
    console.log(`${row.session}: ${error.message}`);
  }
  for (const [key, count] of Object.entries(found)) {
    const name = `${row.host}: ${key.replace("_", " ")} found`;
    totals[name] = [(totals[name]?.[0] ?? 0) + count, (totals[name]?.[1] ?? 0) + Number(row[key])];
    if (showsMisses && count !== Number(row[key])) console.log(row.session, key, count, "labelled", row[key]);
  }
}
for (const [name, [count, of]] of Object.entries(totals)) console.log(`| ${name} | ${count} of ${of} |`);
