// What a scan of the transcripts does when they are larger than its limit.

import { readFileSync, statSync } from "node:fs";
import Ajv from "ajv";
import { expect, test, vi } from "vitest";
import { gather } from "../../src/briefing/gather.js";
import { planCheckpoint } from "../../src/briefing/plan.js";
import { renderBriefing } from "../../src/briefing/render.js";
import { relateToBranch } from "../../src/checkpoint/branch-relation.js";
import { privacyOf } from "../../src/checkpoint/privacy.js";
import { openProject } from "../../src/checkpoint/project.js";
import { reviewLeniently } from "../../src/checkpoint/review.js";
import { readWorkTree } from "../../src/git/work-tree.js";
import { wrap } from "../../src/session/mark.js";
import { evidenceFrom } from "../../src/task/evidence.js";
import { Scan } from "../../src/task/load.js";
import { workOf } from "../../src/task/work.js";
import { PATH } from "../support/checkpoint.js";
import {
  answer,
  bash,
  claudeSession,
  edit,
  hookContext,
  limited,
  prompt,
  saved,
} from "../support/claude-transcript.js";
import { wordsIn } from "../support/history.js";
import { savedRepository } from "../support/repository.js";

// The build compiles this module from the schema. Here the sources run unbuilt.
vi.mock("validator:lock", () => ({
  default: new Ajv({ logger: false }).compile(JSON.parse(readFileSync("schemas/lock.schema.json", "utf8"))),
}));

/** A skim reads only the ends of a transcript, so it misses records that lie between two such outputs. */
const buried = (...records) => [
  bash("cat a.log", "a".repeat(300_000)),
  ...records,
  bash("cat b.log", "b".repeat(300_000)),
];
const sizeOf = (file) => statSync(file).size;

/** The scan runs in this process, so the transcripts go under this process's HOME. */
async function setUp() {
  const repo = await savedRepository();
  repo.env.HOME = process.env.HOME;
  const project = await openProject(repo.root);
  return { repo, project, tree: await readWorkTree(repo.root) };
}

async function briefingWithin(limit, { project, tree }) {
  const [checkpoint] = await relateToBranch(project, tree);
  const scan = new Scan(project, [checkpoint], limit);
  const read = await scan.readSinceSave(checkpoint);
  const plan = planCheckpoint({ ...read, privacy: privacyOf(project.settings), now: Date.now() });
  return renderBriefing(await gather(scan, tree, plan, { checkpoint }));
}

test("the task's own session gets the room before older and newer sessions, and the briefing says what was left out", async () => {
  const setting = await setUp();
  const unrelated = (id) => claudeSession(setting.repo, id, prompt("Recolour the logo"), ...buried(), answer("Done."));
  unrelated("older");
  const own = claudeSession(
    setting.repo,
    "own",
    saved(PATH),
    ...buried(prompt("Never log addresses.")),
    answer("Noted."),
  );
  unrelated("newer");
  const limitedBriefing = await briefingWithin(sizeOf(own), setting);
  expect(limitedBriefing).toContain("Never log addresses.");
  expect(limitedBriefing).toContain("2 sessions since the save are too large to read now");
  expect(await briefingWithin(sizeOf(own) * 4, setting)).not.toContain("too large");
});

test("words that a limit leaves unread are missing with a warning, never silently", async () => {
  const setting = await setUp();
  for (const id of ["a", "b", "c"])
    claudeSession(setting.repo, id, saved(PATH), ...buried(prompt(`Never touch ${id}.ts.`)), answer("Noted."));
  const briefing = await briefingWithin(1, setting);
  expect(briefing.match(/Never touch \w\.ts/g)).toHaveLength(1);
  expect(briefing).toContain("2 sessions since the save are too large to read now");
});

test.for([3, 30])("a chain of %i large sessions keeps its first request, however small the limit", async (count) => {
  const { repo, project } = await setUp();
  claudeSession(repo, "s0", prompt("Add a CSV export. Never run the migrations."), ...buried(), limited());
  const files = Array.from({ length: count }, (_, index) => {
    const start = [hookContext(wrap("A recap.", { session: `s${index}` })), prompt("go on")];
    return claudeSession(repo, `s${index + 1}`, ...start, ...buried(edit(repo.path("src/csv.ts"))), limited());
  });
  const scan = new Scan(project, [], 1);
  const { segments } = await scan.taskOf(scan.read(files.at(-1)));
  expect(segments).toHaveLength(count + 1);
  expect(wordsIn(workOf(segments))[0]).toBe("Add a CSV export. Never run the migrations.");
  expect((await scan.ledger()).incomplete).toHaveLength(count - 1);
});

test("a run that passed before a session that was not read is only attested, since that session may have seen it fail", async () => {
  const { repo, project } = await setUp();
  repo.edit(PATH, "### Done\n\n", "### Done\n\n- [x] `npm test` → passed\n");
  const aMinuteAgo = (record) => ({ ...record, timestamp: new Date(Date.now() - 60_000).toISOString() });
  claudeSession(repo, "passed", [...saved(PATH), ...bash("npm test"), answer("It passes.")].map(aMinuteAgo));
  claudeSession(repo, "failed", saved(PATH), ...buried(bash("npm test", "", 1)), answer("It fails."));
  claudeSession(repo, "question", prompt("What is in src?"), answer("Code."));
  const tree = await readWorkTree(repo.root);
  const [stored] = await relateToBranch(project, tree);
  const reviewWithin = async (limit) => {
    const evidence = evidenceFrom(new Scan(project, [], limit));
    const { review, notes } = await reviewLeniently(project, tree, stored, { evidence });
    return { verdict: review.done[0].evidence[0].verdict, notes };
  };
  expect(await reviewWithin(1)).toEqual({
    verdict: "attested",
    notes: ["1 session could not be read whole, so a run that passed before then is only attested."],
  });
  expect(await reviewWithin(2 ** 20)).toEqual({ verdict: "contradicted", notes: [] });
});
