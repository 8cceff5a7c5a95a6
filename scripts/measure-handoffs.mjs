// Measures the path rules and `import` on a folder of real handoffs: node scripts/measure-handoffs.mjs FOLDER
// FOLDER holds NAME.md, NAME.tree (the repository's files, one a line) and paths.tsv (file, span, label).

import { readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { scratchRepository } from "./scratch.mjs";

const folder = resolve(process.argv[2]);
const read = (name) => readFileSync(resolve(folder, name), "utf8");
const labels = read("paths.tsv")
  .trim()
  .split("\n")
  .slice(1)
  .map((line) => line.split("\t"));
const wordsOf = (text) =>
  text
    .replace(/^---\n[\s\S]*?\n---\n/, "")
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu);
const STRUCTURE = [
  "section-missing",
  "section-unknown",
  "section-order",
  "checkbox",
  "evidence-missing",
  "evidence-not-found",
  "secret",
];
const totals = { spans: 0, bad: 0, found: 0, wrong: 0, unjudgeable: 0 };

for (const name of readdirSync(folder)
  .filter((each) => each.endsWith(".tree"))
  .map((each) => each.replace(/tree$/, "md"))) {
  const listed = read(name.replace(/md$/, "tree")).trim().split("\n");
  // A listing has no contents, so every file is made long enough for any cited line.
  const repo = scratchRepository(
    Object.fromEntries(
      listed.map((path) => [path, /\.gitignore$|\.gitattributes$/.test(path) ? "" : "\n".repeat(5000)]),
    ),
  );
  repo.write("source.md", read(name));
  const findingsOf = (path) => JSON.parse(repo.handoff("check", path, "--format", "json").stdout).files[0].findings;

  const flagged = new Set(
    findingsOf("source.md")
      .filter(({ rule, message }) => /not-found$/.test(rule) && !message.includes("not a commit"))
      .map(({ message }) => message.split("`")[1]),
  );
  const labelled = new Map(labels.filter(([file]) => file === name).map(([, span, label]) => [span, label]));
  const isBad = (span) => ["wrong", "stale on arrival"].includes(labelled.get(span));
  totals.spans += labelled.size;
  totals.bad += [...labelled.keys()].filter(isBad).length;
  for (const span of flagged) {
    const kind = isBad(span) ? "found" : labelled.get(span) === "ignored/build output" ? "unjudgeable" : "wrong";
    totals[kind]++;
    if (kind === "wrong") console.log(`${name}: wrong finding on ${span}`);
  }

  const [path] = repo.handoff("import", "source.md").stdout.split("\n");
  const kept = wordsOf(repo.read(path));
  const lost = wordsOf(read(name)).filter(
    (word) => word !== "x" && !(kept.includes(word) && kept.splice(kept.indexOf(word), 1)),
  );
  const faults = findingsOf(path).filter(({ rule }) => STRUCTURE.includes(rule));
  console.log(
    `${name}: imported with ${lost.length} words lost and ${faults.length} faults of structure or evidence`,
    ...lost,
  );
}
console.log(totals);
