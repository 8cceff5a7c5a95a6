// Random histories of one checkpoint on two branches. HISTORY_SEED and HISTORY_RUNS explore further.

import fc from "fast-check";
import { format } from "prettier";
import { expect, test } from "vitest";
import { check } from "../../dist/index.mjs";
import { LOCK, PATH } from "../support/checkpoint.js";
import { repositoryWithSavedCheckpoint } from "../support/repository.js";

const change = fc.record({
  does: fc.constantFrom("add", "add", "edit", "retire", "retire", "tidy", "reformat"),
  branch: fc.constantFrom("main", "side"),
});
const join = fc.record({
  how: fc.constantFrom("merge", "rebase", "squash"),
  branch: fc.constantFrom("main", "side"),
  /** An honest author writes what both sides meant. A careless one takes a side whole. */
  resolves: fc.constantFrom("honestly", "--ours", "--theirs"),
});
const history = fc.array(fc.tuple(fc.array(change, { minLength: 4, maxLength: 5 }), join), {
  minLength: 1,
  maxLength: 2,
});

/** What a branch's authors have saved: each constraint as "binding", "struck" or "removed". */
const STAGES = ["binding", "struck", "removed"];
const later = (a, b) => STAGES[Math.max(STAGES.indexOf(a), STAGES.indexOf(b))];
const union = (a, b) => Object.fromEntries(Object.keys({ ...a, ...b }).map((rule) => [rule, later(a[rule], b[rule])]));

const droppedIn = ({ files: [{ findings }] }) =>
  findings.flatMap(({ rule, message }) => (rule === "constraint-dropped" ? message.split("back: - ")[1] : [])).sort();

/** The next session is told exactly these rules, and would be stopped from dropping any of them. */
async function expectBinding(repo, binding) {
  const { text } = await repo.json("resume", PATH);
  expect((text.match(/(?<=^- +)Rule \d+\./gm) ?? []).sort()).toEqual(binding.toSorted());
  repo.write(PATH, repo.read(PATH).replace(/^- +Rule.*\n/gm, ""));
  expect(droppedIn(await check([PATH], { cwd: repo.root }))).toEqual(binding.toSorted());
  repo.git("checkout", "-q", "--", PATH);
}

async function play(rounds, seen) {
  const repo = await repositoryWithSavedCheckpoint({ constraints: "- Rule 0." });
  const start = repo.git("rev-parse", "HEAD");
  repo.env.GIT_EDITOR = "true";
  repo.git("branch", "side");
  const rules = { main: { "Rule 0.": "binding" }, side: { "Rule 0.": "binding" } };
  let steps = 0;
  const write = (branch) => {
    const lines = Object.entries(rules[branch]).flatMap(
      ([rule, stage]) => ({ binding: `- ${rule}`, struck: `- ~~${rule}~~ Lifted.`, removed: [] })[stage],
    );
    return repo.save({ constraints: lines.join("\n") || "None", goal: `Step ${++steps}.` });
  };

  for (const [changes, { how, branch, resolves }] of rounds) {
    for (const { does, branch } of changes) {
      repo.git("checkout", "-q", branch);
      const advance = (from, to) => {
        const rule = Object.keys(rules[branch]).find((each) => rules[branch][each] === from);
        if (rule) rules[branch][rule] = to;
      };
      if (does === "add") rules[branch][`Rule ${++steps}.`] = "binding";
      if (does === "retire") advance("binding", "struck");
      if (does === "tidy") advance("struck", "removed");
      if (does !== "reformat") await write(branch);
      else
        for (const filepath of [PATH, LOCK])
          repo.write(filepath, await format(repo.read(filepath).replace(/^- R/gm, "-   R"), { filepath, tabWidth: 4 }));
      repo.commit(does);
    }

    const other = branch === "main" ? "side" : "main";
    repo.git("checkout", "-q", branch);
    rules[branch] = union(rules.main, rules.side);
    // One commit is rebased, so that there is one conflict to resolve.
    if (how === "rebase") {
      repo.git("reset", "-q", "--soft", repo.git("merge-base", "main", "side"));
      repo.commit("All of it");
    }
    try {
      repo.git(...{ merge: ["merge", "--no-edit"], rebase: ["rebase"], squash: ["merge", "--squash"] }[how], other);
    } catch {
      seen.conflicts++;
      repo.git("checkout", resolves === "honestly" ? "--ours" : resolves, "docs/handoff");
      repo.git("add", "-A");
      if (resolves !== "honestly") {
        const dropped = droppedIn(await repo.json("save", PATH));
        const lost = Object.keys(rules[branch]).filter(
          (rule) => rules[branch][rule] === "binding" && !repo.read(PATH).includes(rule),
        );
        expect(dropped).toEqual(lost.sort());
        seen.losses += lost.length;
        // A side's text may bring a retired rule back, and it then binds until it is retired anew.
        for (const rule of Object.keys(rules[branch]))
          if (new RegExp(`^-\\s+${rule}`, "m").test(repo.read(PATH)) && lost.length === 0)
            rules[branch][rule] = "binding";
      }
      await write(branch);
      repo.git("add", "-A");
      if (how === "rebase") repo.git("rebase", "--continue");
    }
    repo.commit("Join");
    for (const since of [start, other]) {
      const { files } = await check([], { cwd: repo.root, since });
      expect(files.flatMap(({ findings }) => findings.filter(({ severity }) => severity === "error"))).toEqual([]);
    }
    await expectBinding(
      repo,
      Object.keys(rules[branch]).filter((rule) => rules[branch][rule] === "binding"),
    );
    repo.git("branch", "-f", other, branch);
    rules[other] = { ...rules[branch] };
  }
}

test("a saved constraint is always present, retired or reported, and an honest history is never red", {
  timeout: 1_800_000,
}, async () => {
  const seen = { conflicts: 0, losses: 0 };
  const { HISTORY_SEED: seed = 1, HISTORY_RUNS: runs = 8 } = process.env;
  await fc.assert(
    fc.asyncProperty(history, (rounds) => play(rounds, seen)),
    { seed: Number(seed), numRuns: Number(runs), endOnFailure: true },
  );
  expect([seen.conflicts > 3, seen.losses > 0]).toEqual([true, true]);
});
