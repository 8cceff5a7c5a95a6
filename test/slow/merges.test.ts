// Two people save one checkpoint. What `save` wrote, it settles; what they wrote stays theirs to settle.

import { expect, test } from "vitest";
import { settleFrontMatter } from "../../src/checkpoint/conflicts.js";
import { CONSTRAINT, checkpoint, daysAgo, LOCK, PATH } from "../support/checkpoint.js";
import { repositoryWithSavedCheckpoint } from "../support/repository.js";

const RULES = `- No new dependencies.\n- ${CONSTRAINT}`;

/** Each branch has saved one edit, and git has stopped at the conflict. */
async function conflicted(edits, command, style = "merge") {
  const repo = await repositoryWithSavedCheckpoint();
  repo.git("config", "merge.conflictStyle", style);
  repo.git("branch", "base");
  for (const [days, [branch, [from, to]]] of Object.entries(edits).entries()) {
    repo.git("checkout", "-qB", branch, "base");
    repo.edit(PATH, from, to);
    expect((await repo.handoff("save")).exitCode).toBe(0);
    repo.edit(PATH, /updated: .*/.exec(repo.read(PATH))[0], `updated: ${daysAgo(days + 1)}`);
    repo.commit(branch);
  }
  expect(() => repo.git(...command)).toThrow();
  expect([repo.read(PATH), repo.read(LOCK)]).toEqual(Array(2).fill(expect.stringContaining("<<<<<<<")));
  return repo;
}

const APART = { other: [CONSTRAINT, `${CONSTRAINT}\n- Their rule.`], main: ["at its edge", "at its edges"] };

test.for([
  [["merge", "other"], "merge", ["commit", "--no-edit"]],
  [["merge", "--squash", "other"], "diff3", ["commit", "--no-edit"]],
  [["rebase", "other"], "zdiff3", ["-c", "core.editor=true", "rebase", "--continue"]],
])("after git %s, a bare save settles its own lines and keeps both sides' edits", async ([command, style, goOn]) => {
  const repo = await conflicted(APART, command, style);
  expect((await repo.handoff("check")).stdout).toMatch(/merge conflict.*`save`/);
  const draft = "docs/handoff/20260303-draft/handoff.md";
  repo.write(draft, checkpoint());
  expect(await repo.handoff("save")).toMatchObject({
    stdout: `Saved ${PATH}\n`,
    stderr: `note: The merge conflict is settled. Now run: git add ${PATH} ${LOCK}\n`,
  });
  repo.remove(draft);
  repo.git("add", PATH, LOCK);
  repo.git(...goOn);
  expect(repo.read(PATH)).toMatch(
    /^---\nhandoff: 1\nstatus: active\nbranch: main\nupdated: \S+\n---\n[\s\S]*Their rule[\s\S]*edges/,
  );
  expect(await repo.clone().rules("--since", "origin/base")).toEqual([]);
  repo.edit(PATH, "- Their rule.\n", "");
  expect(await repo.rules()).toContain("constraint-dropped");
});

test("a conflict in the body is the authors' to settle, and neither side's constraint may go", async () => {
  const edits = { other: APART.other, main: [CONSTRAINT, `${CONSTRAINT}\n- Our rule.`] };
  const repo = await conflicted(edits, ["merge", "other"]);
  const before = repo.snapshot();
  const { findings } = (await repo.json("save")).files[0];
  const lines = repo.read(PATH).split("\n");
  expect(findings.filter(({ rule }) => /debris|front/.test(rule)).map(({ line }) => line)).toEqual(
    ["<<<<<<< HEAD", ">>>>>>> other"].map((marker) => lines.lastIndexOf(marker) + 1),
  );
  expect(repo.snapshot()).toEqual(before);

  const send = (constraints) => repo.run(["save", PATH, "--stdin"], { input: checkpoint({ constraints }) });
  expect((await send(`${RULES}\n- Our rule.`)).stdout).toMatch(/constraint-dropped.*- Their rule\.\nNot saved/);
  expect((await send(`${RULES}\n- Our rule.\n- Their rule.`)).stdout).toBe(`Saved ${PATH}\n`);
  expect(await repo.rules()).toEqual([]);
});

const conflict = (ours, theirs) => `<<<<<<< HEAD\n${ours}=======\n${theirs}>>>>>>> other\n`;
const fenced = (keys) => `---\n${keys}---\n\n# Title\n`;

test.for([
  [
    "one side closed the task",
    fenced(conflict("status: done\nupdated: 1\n", "status: active\nupdated: 2\n")),
    fenced("status: active\nupdated: 1\n"),
  ],
  [
    "one side added a key",
    fenced(conflict("updated: 1\n", "updated: 2\nticket: 7\n")),
    fenced("updated: 2\nticket: 7\n"),
  ],
  [
    "there are two",
    fenced(`${conflict("branch: a\n", "")}id: 1\n${conflict("updated: 1\n", "updated: 2\n")}`),
    fenced("branch: a\nid: 1\nupdated: 1\n"),
  ],
  [
    "both sides added front matter",
    `${conflict("---\nupdated: 1\n---\n\n", "---\nupdated: 2\n---\n\n")}# Title\n`,
    fenced("updated: 1\n"),
  ],
])("a conflict in front matter is settled if %s, whatever the line ends", ([, text, settled]) => {
  for (const end of ["\n", "\r\n"])
    expect(settleFrontMatter(text.replaceAll("\n", end))).toBe(settled.replaceAll("\n", end));
});

test.for([
  ["over a person's own key", fenced(conflict("updated: 1\nticket: 6\n", "updated: 2\nticket: 7\n"))],
  ["with a newer format", fenced(conflict("handoff: 1\nupdated: 1\n", "handoff: 2\nupdated: 2\n"))],
  ["that reaches the title", `---\n${conflict("updated: 1\n---\n# A\n", "updated: 2\n---\n# B\n")}`],
  ["in the body", fenced("updated: 1\n") + conflict("- A line.\n", "")],
])("a conflict %s is left as it is", ([, text]) => {
  expect(settleFrontMatter(text)).toBe(text);
});
