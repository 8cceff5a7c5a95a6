// Measures the checking of claims on real transcripts: node scripts/measure-sessions.mjs TRANSCRIPTS LABELS [--misses]
// TRANSCRIPTS holds SESSION.jsonl files. docs/measurements.md describes the tables in LABELS.

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { cut, table, transcriptOf } from "./real-sessions.mjs";
import { scratchRepository } from "./scratch.mjs";

const repo = scratchRepository({ "README.md": "" });
process.env = repo.env;
const showsMisses = process.argv.includes("--misses");

// Verdicts and events are not public, so the parts of the source that give them are bundled here.
const outfile = join(repo.root, ".git/internals.mjs");
const contents = ["hosts/transcripts", "session/evidence", "checkpoint/parse", "evidence/verdicts", "evidence/facts"]
  .map((path) => `export * from "./src/${path}.ts";`)
  .join("");
const banner = { js: 'import { createRequire as from } from "node:module"; const require = from(import.meta.url);' };
await build({ stdin: { contents, resolveDir: "." }, outfile, bundle: true, format: "esm", platform: "node", banner });
const { openSession, readEvidence, parseCheckpoint, judge, NO_FACTS } = await import(pathToFileURL(outfile));

const totals = {};
function tally(name, holds, row, isWanted = true) {
  totals[name] ??= [0, 0];
  totals[name][0] += Number(holds);
  totals[name][1]++;
  if (showsMisses && holds !== isWanted) console.log(name, Object.values(row).join(" "));
}

for (const row of table("runs.tsv")) {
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
