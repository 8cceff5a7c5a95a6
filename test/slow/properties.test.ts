import fc from "fast-check";
import { expect, test } from "vitest";
import { briefing, check, parse } from "../../dist/index.mjs";
import { checkpoint, LOCK, PATH } from "../support/checkpoint.js";
import { createRepository } from "../support/repository.js";
import { SECRETS } from "../support/secrets.js";
import { SPELLINGS } from "../support/spellings.js";

const holds = (numRuns, ...property) => fc.assert(fc.asyncProperty(...property), { seed: 20260302, numRuns });

const PIECES =
  `# |## Goal\n|## Constraints\n|### Done\n|## Next Steps\n|\n|\n\n|\r|- |  - |1. |[x] |> |~~|**|\`|\`\`\`|---\n|{|}|](|[|<!--|-->|: |a: &a |*a|User: "|"| → |npm test|src/limit.ts|:9|../|%|\\|commit 4f2a9c1|无|\uFEFF`.split(
    "|",
  );
const markdown = fc
  .array(
    fc.oneof(
      { arbitrary: fc.constantFrom(...PIECES), weight: 6 },
      { arbitrary: fc.string({ unit: "binary", maxLength: 4 }), weight: 1 },
    ),
    { size: "large", maxLength: 80 },
  )
  .map((pieces) => pieces.join(""));
const words = (maxLength) =>
  fc
    .array(fc.constantFrom("never", "push", "不要改动", "`code`", "**bold**", "😀", "a__b"), {
      minLength: 1,
      maxLength,
      size: "max",
    })
    .map((list) => list.join(" "));
const spelled = (text, names) => names.reduce((result, name) => SPELLINGS[name](result), text);
const spellings = fc.subarray(Object.keys(SPELLINGS));

test("no text makes the parser throw", () =>
  holds(1000, markdown, async (text) => {
    expect((await parse(text)).status).toBe("active");
  }));

test("no text in any section makes a check or a briefing throw", () => {
  const repo = createRepository();
  return holds(100, markdown, markdown, markdown, async (constraints, done, context) => {
    repo.write(PATH, checkpoint({ constraints, done, context }));
    expect((await check(PATH, { cwd: repo.root })).files).toHaveLength(1);
    expect((await briefing(PATH, { cwd: repo.root })).checkpoint).toBe(PATH);
  });
});

test("save changes no byte of the body, and a second save changes only the time", () =>
  holds(12, spellings, words(30), async (names, context) => {
    const repo = createRepository();
    const original = spelled(checkpoint({ context }), names);
    const withoutFrontMatter = (text) => text.replace(/^(\uFEFF?)---[\s\S]*?\n--- ?\r?\n(?:\r?\n)?/, "$1");
    const save = async () => {
      expect(await repo.handoff("save")).toMatchObject({ exitCode: 0 });
      return [repo.read(PATH).replace(/updated: \S+/, ""), repo.read(LOCK)];
    };
    repo.write(PATH, original);
    const first = await save();
    expect(withoutFrontMatter(repo.read(PATH))).toBe(withoutFrontMatter(original));
    expect(await save()).toEqual(first);
  }));

test("every mix of clean spellings gives the same findings", () => {
  const repo = createRepository();
  const flawed = checkpoint({
    done: "- [x] Trust me.\n- [x] See: `src/ghost.ts`.",
    context: "- Read: `docs/nope.md`.",
  });
  return holds(80, spellings, async (names) => {
    repo.write(PATH, spelled(flawed, names));
    const { files } = await check(PATH, { cwd: repo.root });
    expect(files[0].findings.map(({ rule }) => rule)).toEqual([
      "evidence-missing",
      "evidence-not-found",
      "path-not-found",
    ]);
  });
});

test("a briefing never passes its budget, nor loses a constraint without opening with that", () => {
  const repo = createRepository();
  const items = (maxLength) =>
    fc
      .array(words(80), { minLength: 1, maxLength, size: "max" })
      .map((list) => list.map((text, index) => `- ${index} ${text}.`));
  return holds(60, items(45), items(30), words(2000), async (constraints, context, goal) => {
    repo.write(
      PATH,
      checkpoint({ title: goal, goal, constraints: constraints.join("\n"), context: context.join("\n") }),
    );
    const { text } = await briefing(PATH, { cwd: repo.root });
    const shown = text.split("## Constraints\n")[1].split("\n\n")[0].split("\n");
    const lost = constraints.filter((line) => !shown.includes(line)).length;
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(9000);
    expect(Number(/^<handoff-briefing>\nWarning: (\d+) constraint/.exec(text)?.[1] ?? 0)).toBe(lost);
  });
});

test("no output holds a planted secret", () => {
  const repo = createRepository();
  const section = fc.constantFrom("title", "goal", "constraints", "done", "inProgress", "decisions", "next", "context");
  const frame = fc.constantFrom(
    "%",
    "- %",
    "## %",
    "{a b c % }",
    '- User: "% "',
    "```\n%\n```",
    "- `run % ` → ok",
    "- ~~% ~~ why",
  );
  return holds(120, fc.constantFrom(...SECRETS), section, frame, async ({ line, secret }, name, around) => {
    repo.write(PATH, checkpoint({ [name]: around.replace("%", () => line) }));
    const outputs = [
      await check(PATH, { cwd: repo.root }),
      await briefing(PATH, { cwd: repo.root }),
      await parse(repo.read(PATH)),
    ];
    expect(outputs[0].files[0].findings.map(({ rule }) => rule)).toContain("secret");
    expect(JSON.stringify(outputs)).not.toContain(secret);
  });
});
