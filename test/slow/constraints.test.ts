import { expect, test } from "vitest";
import { CONSTRAINT, checkpoint, LOCK, PATH } from "../support/checkpoint.js";
import { createRepository, repositoryWithSavedCheckpoint } from "../support/repository.js";
import { piSession, user } from "../support/transcript.js";

async function rulesAfter(before, after) {
  const repo = createRepository({ [PATH]: checkpoint({ constraints: before }) });
  repo.write(PATH, checkpoint({ constraints: after }));
  return repo.rules();
}

test("dropping an exception is an error whose message ends in a line to paste back", async () => {
  const repo = createRepository();
  await repo.save();
  repo.edit(PATH, ", except for migrations", "");
  const { files, ok } = await repo.json("save");
  expect([ok, files[0].findings.map(({ rule }) => rule)]).toEqual([false, ["constraint-dropped"]]);
  expect(files[0].findings[0].message.split("paste this line back: ")[1]).toBe(`- ${CONSTRAINT}`);
  expect((await repo.json("resume")).text).toContain(`- ${CONSTRAINT} [dropped from the file, but it still binds]`);
});

test.for([
  ["a changed number", "- Keep it under 1.5 MB", "- Keep it under 15 MB"],
  ["a changed sign", "- Keep it < 5 MB", "- Keep it > 5 MB"],
  ["an added exception", "- No new dependencies", "- No new dependencies, except lodash"],
  ["a dropped child", "- Never touch:\n  - the schema\n  - the API", "- Never touch:\n  - the API"],
  ["a dropped table row", "| Rule |\n|---|\n| No pushes |\n| No tags |", "| Rule |\n|---|\n| No tags |"],
  ["a dropped lead-in", "Never touch:\n\n- the API", "- the API"],
  ["a dropped paragraph", "Ask before pushing.", "None"],
  ["hiding it in a comment", "- No pushes", "<!-- No pushes -->\n\nNone"],
  ["striking a part", "- Never push to main", "- ~~Never~~ push to main"],
  ["striking its end", "- No edits, except tests", '- No edits, ~~except tests~~ User: "ok"'],
  ["striking with no reason", "- No pushes", "- ~~No pushes~~"],
])("%s is caught", async ([, before, after]) => {
  expect(await rulesAfter(before, after)).toEqual(["constraint-dropped"]);
});

test.for([
  [
    "whitespace, case, markup and punctuation",
    "- Never edit __init__.py, or db.",
    "* **never**  edit\n  `__init__.py` or DB",
  ],
  ["full-width punctuation", "- 不要推送,先问我.", "- 不要推送，先问我。"],
  [
    "order, and a new child",
    "- A rule\n- Never touch:\n  - the API",
    "- Never touch:\n  - the API\n  - the schema\n- A rule",
  ],
  ["None giving way to a rule", "None", "- A rule"],
  ["retiring in Chinese", "- 不要改接口。", "- ~~不要改接口。~~用户：“可以改了”"],
  ["a reason in a child", "- No pushes", '- ~~No pushes~~\n  - User: "push away"'],
])("%s is fine", async ([, before, after]) => {
  expect(await rulesAfter(before, after)).toEqual([]);
});

test("a retired constraint is listed apart, may be removed once saved, and stays in the lock", async () => {
  const repo = await repositoryWithSavedCheckpoint({ constraints: "- Rule A\n- Rule B\n- Rule C\n- Rule D" });
  const constraints =
    '- Rule A\n- ~~Rule B~~ User: "drop B"\n- ~~Rule C~~ It was in the way.\n- ~~Rule D~~ User: "drop D"';
  await repo.save({ constraints }, PATH, "--transcript", piSession(repo, user("Please drop B.")));
  const { text } = await repo.json("resume");
  expect(text).toContain("## Constraints\n- Rule A\n\n");
  expect(text).toMatch(
    /Retired constraints\n- ~~Rule B~~ User: "drop B"\n- ~~Rule C.*without the user's words.*\n- ~~Rule D.*without the user's words/,
  );

  await repo.save({ constraints: "- Rule A" });
  await repo.save({ constraints: "- Rule A" });
  expect(JSON.parse(repo.read(LOCK)).constraints[1]).toEqual({
    text: "Rule B",
    retired: 'User: "drop B"',
    quote: "observed",
  });
});

test("deleting the lock, or moving the folder, does not free a constraint", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  repo.remove("docs/handoff");
  repo.write("docs/handoff/20260303-renamed/handoff.md", checkpoint({ constraints: "- No new dependencies." }));
  expect(await repo.rules()).toEqual(["constraint-dropped"]);
});

test("a decision may be argued anew, but warns when it vanishes", async () => {
  const repo = await repositoryWithSavedCheckpoint();
  expect((await repo.save({ decisions: "- **Sliding window**: it is smoother." })).stdout).not.toContain("warning");
  expect((await repo.save({ decisions: "None" })).stdout).toContain(
    '[decision-dropped] A decision is gone: "Sliding window: it is smoother."',
  );
});

test.for([
  ["with no quote", "- No pushes", "- ~~No pushes~~ No longer needed."],
  ["with only the quote that made it", '- User: "no pushes"', '- ~~User: "no pushes"~~ No longer needed.'],
])("retiring a constraint %s is a warning", async ([, before, after]) => {
  expect(await rulesAfter(before, after)).toEqual(["constraint-retired"]);
});

test("the quote that retires a constraint also retires those under it", async () => {
  expect(await rulesAfter("- Never touch:\n  - the API", '- ~~Never touch:~~ User: "go ahead"\n  - the API')).toEqual(
    [],
  );
});

test("a retired constraint that comes back is a warning, once", async () => {
  const repo = await repositoryWithSavedCheckpoint({ constraints: '- ~~No pushes~~ User: "push away"' });
  expect((await repo.save({ constraints: "- No pushes" })).stdout).toContain("warning [constraint-revived]");
  expect(await repo.rules()).toEqual([]);
  const { ok, files } = await repo.json("check", "--since", "HEAD", "--strict");
  expect([ok, files[0].findings.map(({ rule }) => rule)]).toEqual([true, ["constraint-revived"]]);
});

const STRUCK = '- ~~No pushes~~ User: "push away"';

test.for([`- No pushes\n${STRUCK}`, `${STRUCK}\n- no pushes.`])(
  "a struck copy beside the live constraint, as in %j, retires nothing",
  async (constraints) => {
    const repo = await repositoryWithSavedCheckpoint({ constraints: "- No pushes" });
    await repo.save({ constraints });
    expect((await repo.json("check", "--since", "HEAD")).files).toMatchObject([{ findings: [], retired: [] }]);
    repo.commit();
    repo.write(PATH, checkpoint({ constraints: "None" }));
    expect(await repo.rules()).toContain("constraint-dropped");
    repo.write(PATH, checkpoint({ constraints: "- ~~No pushes~~ Not needed." }));
    expect(await repo.rules()).toContain("constraint-retired");
  },
);

test("an older lock that holds a constraint as both live and retired keeps it in force", async () => {
  const repo = createRepository();
  await repo.save({ constraints: "- No pushes" });
  repo.edit(LOCK, '"constraints": [', '"constraints": [{ "text": "No pushes", "retired": "Not needed." },');
  repo.write(PATH, checkpoint({ constraints: "None" }));
  expect(await repo.rules()).toContain("constraint-dropped");
});

test("a value that an older lock holds in the clear, and that is now masked, drops no constraint", async () => {
  const password = ["Tr0ub4dor", "x93Kq"].join("-");
  const repo = createRepository({ ".handoff.json": '{ "rules": { "secret": "off" } }' });
  await repo.save({ constraints: `- Never print ${password}, or log it.`, context: `DB_PASSWORD=${password}` });
  repo.edit(LOCK, "‹secret›", password);
  expect(await repo.rules()).toEqual([]);
});

test.for(["- ‹secret›", "- Never push to ‹secret›"])(
  "typing the mask, as in %j, does not replace a word",
  async (after) => {
    expect(await rulesAfter("- Never push to production", after)).toEqual(["constraint-dropped"]);
  },
);
