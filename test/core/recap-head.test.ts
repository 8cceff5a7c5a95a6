import { expect, test } from "vitest";
import { headWithin } from "../../src/briefing/head.js";
import { commandResultsOf } from "../../src/session/command-results.js";
import { summarise } from "../../src/session/summary.js";
import { called, changed, ran, sessionOf } from "../support/command-events.js";

const GREEN = "      Tests  12 passed (12)";
const RED = "      Tests  2 failed | 10 passed (12)";

function headOf(events, bytes = 3000) {
  const summary = summarise(sessionOf(events), "docs/handoff");
  return headWithin(summary, commandResultsOf(summary), (text) => text, bytes).join("\n");
}
const linesUnder = (heading, head) =>
  head
    .split("\n\n")
    .find((part) => part.trim().startsWith(heading))
    ?.trim()
    .split("\n")
    .slice(1) ?? [];
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const commit = (index) => ran(`git commit -m "$(cat <<'EOF'\nStep ${index}\n\nThe body.\nEOF\n)"`);

test("effects outside this machine open the head, and commits take one line", () => {
  const head = headOf([
    ran("gh pr merge 43"),
    called("mcp__linear__create_issue", "Flaky login"),
    ran("ssh web 'systemctl restart shop'"),
    ran("npm run db:migrate"),
    times(40, commit),
  ]);
  expect(head.trim().split("\n").slice(0, 7)).toEqual([
    "Side effects (do not repeat them):",
    "- ssh web 'systemctl restart shop'",
    "- mcp__linear__create_issue Flaky login",
    "- gh pr merge 43",
    "- npm run db:migrate",
    '- Commits: "Step 39", "Step 38" and 38 earlier',
    "",
  ]);
  expect(head).not.toContain("$(cat");
});

test("many pushes do not hide a merge, and the head counts what it leaves out", () => {
  const head = headOf([ran("gh pr merge 43"), times(20, (index) => ran(`git push origin b${index}`))]);
  expect(linesUnder("Side effects", head)).toEqual(expect.arrayContaining(["- gh pr merge 43", "- and 16 more"]));
});

test("every effect outside this machine is shown while there is room, and the rest are counted", () => {
  const merges = times(12, (index) => ran(`gh pr merge ${index}`));
  const events = [merges, ran("npm ci"), times(3, commit)];
  const all = times(12, (index) => `- gh pr merge ${11 - index}`);
  const local = ["- npm ci", '- Commits: "Step 2", "Step 1" and 1 earlier'];
  expect(linesUnder("Side effects", headOf(events))).toEqual([...all, ...local]);
  expect(linesUnder("Side effects", headOf(events, 400))).toEqual([...all.slice(0, 6), "- npm ci", "- and 7 more"]);
});

test.for([
  ["failed", [ran("git push", "", 1)], "- git push [not seen to succeed]"],
  ["has no result", [ran("git push").slice(0, 1)], "- git push [not seen to succeed]"],
  ["failed and then worked", [ran("git push", "", 1), ran("git push")], "- git push"],
])("a push that %s is listed once", ([, events, line]) => {
  expect(linesUnder("Side effects", headOf(events))).toEqual([line]);
});

test("a check with an unknown outcome shows the end of the output", () => {
  const head = headOf([ran("python3 fix.py; npm test | tail", `${"noise\n".repeat(99)}3 specs broke`)]);
  expect(linesUnder("Last checks", head)).toEqual([expect.stringMatching(/outcome unknown .* 3 specs broke\)$/)]);
});

test.for([
  ["npm test", "rtk npm test"],
  ["npm test -- a.test.ts", "npm test"],
  ["npx vitest run a.test.ts", "npm test"],
])("a failure of `%s` is not shown after `%s` passed", ([failing, passing]) => {
  expect(headOf([ran(failing, RED, 1), changed("a.ts"), ran(passing, GREEN)])).not.toMatch(/fail/);
});

test.for([
  ["npm test", "npm test -- a.test.ts"],
  ["npx vitest run", "npx vitest run login"],
  ["npx vitest run a.test.ts", "npx vitest run b.test.ts"],
  ["cd api && npm test", "cd web && npm test"],
  ["pytest", "npm test"],
])("a failure of `%s` is still shown after `%s` passed", ([failing, passing]) => {
  expect(headOf([ran(failing, RED, 1), ran(passing, GREEN)])).toContain(": failed");
});

test("later checks do not push out an open failure", () => {
  const head = headOf([ran("npm test", "boom", 1), times(9, (index) => ran(`npx eslint src/${index}.ts`))]);
  expect(linesUnder("Last checks", head)).toEqual(
    expect.arrayContaining(["- `npm test`: failed", "- and 6 more", "- The newest failure ends: boom"]),
  );
});

test("a refused command is marked, until it is allowed", () => {
  const refusal = called("Bash", "git push --force", { isRefused: true });
  expect(linesUnder("Last calls", headOf([refusal]))).toEqual(["- Bash git push --force [refused]"]);
  expect(linesUnder("Refused", headOf([refusal, times(9, () => ran("ls"))]))).toEqual(["- git push --force"]);
  expect(linesUnder("Refused", headOf([refusal, ran("git push --force")]))).toEqual([]);
});

test("the skills that were used are named", () => {
  const skills = ["pdf", "review", "pdf"].map((name) => ({ type: "skill", name }));
  expect(linesUnder("Skills used", headOf(skills))).toEqual(["- pdf, review"]);
});

test.for([100, 400, 1100, 2000])("a busy session's head fits in %i bytes", (bytes) => {
  const busy = times(30, (index) => [commit(index), ran(`git push origin b${index} && pytest t${index}.py`, RED, 1)]);
  expect(Buffer.byteLength(headOf(busy, bytes))).toBeLessThanOrEqual(bytes);
});
