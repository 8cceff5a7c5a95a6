// How a briefing divides its bytes.

import { expect, test } from "vitest";
import { recapOf } from "../../src/briefing/recap.js";
import { renderBriefing, renderNews, renderTakeover } from "../../src/briefing/render.js";
import { markIn } from "../../src/session/mark.js";
import { parseCheckpoint } from "../../src/validator/checkpoint/parse.js";
import { NO_FACTS } from "../../src/validator/evidence/facts.js";
import { review } from "../../src/validator/evidence/review.js";
import { CONSTRAINT, checkpoint, FIRST_STEP, PATH } from "../support/checkpoint.js";
import { historyOf, times } from "../support/history.js";

const LONG_CONTEXT = times(300, (n) => `- Note ${n}: ${"背景 ".repeat(9)}`).join("\n");
const RECENT = times(3, (n) => `- recent-${n}:${" An entry.".repeat(45)}`).join("\n");

async function reportOn(sections) {
  const parsed = await parseCheckpoint(checkpoint(sections));
  return {
    pointer: { path: PATH, title: "Limits" },
    review: review({ checkpoint: parsed, facts: NO_FACTS }),
    failed: [],
    cautions: [],
    commits: [],
    uncommitted: [],
  };
}

/** The recap of a session that is far too long for any budget. Its last request is "Request 200 of <name>". */
function longRecap(name) {
  const turns = times(
    200,
    (n) => `s: say Request ${n} of ${name}: ${"再加一列。".repeat(8)}, reply ${"好了。".repeat(30)}`,
  );
  return recapOf(historyOf(turns).session("s").summary);
}

const section = async (name) => ({ heading: name, preface: `About ${name}.`, recap: await longRecap(name) });
const partsOf = (parts) => ({ separate: [], otherCheckpoints: [], mark: { checkpoint: PATH }, ...parts });

function expectWithin(bytes, text, parts) {
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(bytes);
  for (const part of parts) expect(text).toContain(part);
}

test("an item that is too long for a briefing does not take the short ones after it along", async () => {
  const long = `- Keep to the style guide: ${"one more clause, ".repeat(600)}and so on.`;
  const report = await reportOn({ constraints: `${long}\n- ${CONSTRAINT}`, context: `${long}\n- Staging is down.` });
  const text = renderBriefing(partsOf({ report }));
  expectWithin(9000, text, ["1 constraint could not be shown", CONSTRAINT, FIRST_STEP, "Staging is down."]);
});

test("a long checkpoint, three long recaps and the recent sessions share one budget, and each gets its part", async () => {
  const parts = partsOf({
    report: await reportOn({ context: LONG_CONTEXT }),
    sinceSave: await longRecap("the task"),
    separate: [await section("one"), await section("two")],
    recentSessions: RECENT,
  });
  const text = renderBriefing(parts);
  const newest = ["the task", "one", "two"].map((name) => `Request 200 of ${name}`);
  expectWithin(9000, text, [CONSTRAINT, FIRST_STEP, ...newest, RECENT, "Left out for lack of room: Context"]);
  expect(text.match(/^## .*/gm).at(-1)).toBe("## Recent sessions");
});

test.for([2000, 3000, 4500, 6000, 9000])(
  "a briefing of %i bytes keeps the constraints, the first step and its mark, and says what it leaves out",
  async (bytes) => {
    const report = await reportOn({ context: LONG_CONTEXT });
    const text = renderBriefing(partsOf({ report, sinceSave: await longRecap("the task") }), bytes);
    expectWithin(bytes, text, [CONSTRAINT, FIRST_STEP, "Left out for lack of room"]);
    expect(markIn(text)).toEqual({ checkpoint: PATH });
  },
);

test("constraints get their room before any recap, and a recap that is left out is named", async () => {
  const constraints = times(190, (n) => `- Never touch the module numbered ${n}.`).join("\n");
  const text = renderBriefing(partsOf({ report: await reportOn({ constraints }), separate: [await section("one")] }));
  expectWithin(9000, text, [constraints]);
  expect(text).toMatch(/Left out for lack of room: .*one \(1 item\)/);
});

test.for([4500, 9000])("without a checkpoint, two recaps and the lists share %i bytes", async (bytes) => {
  const separate = [await section("one"), await section("two")];
  const text = renderBriefing(
    partsOf({ separate, otherCheckpoints: ["- Another task"], recentSessions: RECENT }),
    bytes,
  );
  expectWithin(bytes, text, ["Request 200 of one", "Request 200 of two", "- Another task", RECENT]);
});

test("with nothing to say, a briefing is empty", () => {
  expect(renderBriefing(partsOf({}))).toBe("");
});

test("the news for a session that comes back fits the room that it is given", async () => {
  const text = renderNews(["Its checkpoint has changed."], await longRecap("the task"), 4500);
  expectWithin(4500, text, ["Its checkpoint has changed.", "Request 200 of the task"]);
});

test("a takeover uses more room than a hook has, within its own budget", async () => {
  const report = await reportOn({ context: LONG_CONTEXT });
  const text = renderTakeover(partsOf({ report, sinceSave: await longRecap("the task") }), []);
  expectWithin(24_000, text, [CONSTRAINT, "Request 200 of the task"]);
  expect(Buffer.byteLength(text)).toBeGreaterThan(18_000);
});
