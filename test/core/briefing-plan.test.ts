// Whose work a briefing holds, and under which heading. support/history.ts explains the steps.

import { describe, expect, test } from "vitest";
import { planCheckpoint, planCompaction, planNewSession, planResumedSession } from "../../src/briefing/plan.js";
import { privacyOf } from "../../src/checkpoint/privacy.js";
import { historyOf, START, times, wordsIn } from "../support/history.js";

const CUT_OFF = "cut: say Add an export, edit csv.ts, limit";
const idsOf = (sessions) => sessions.map(({ id }) => id).join("+");

/** A plan as "sinceSave a; cutOff b; recent c": each of its parts, with the sessions in that part. */
function outline({ sinceSave, separate, recent }) {
  const listed = recent?.tasks.map(({ segments }) => idsOf(segments.map(({ session }) => session))).join(" ");
  const parts = [
    sinceSave && `sinceSave ${idsOf(sinceSave.sessions)}`,
    ...separate.map(({ reason, work }) => `${reason} ${idsOf(work.sessions)}`),
    listed && `${recent.withQuotes ? "recent" : "unquoted"} ${listed}`,
  ];
  return parts.filter(Boolean).join("; ") || "nothing";
}

function planStart(history, { loaded, settings, ...session } = {}) {
  const situation = history.situation(loaded, settings);
  return planNewSession(situation, { mayTakeOver: true, wantsRecentSessions: true, ...session });
}

test.for([
  ["full", true, { checkpoints: "full", sessions: "quoted", mayQuote: true }],
  ["pointer", true, { checkpoints: "pointer", sessions: "pointer", mayQuote: true }],
  ["off", true, { checkpoints: "off", sessions: "off", mayQuote: true }],
  ["full", false, { checkpoints: "full", sessions: "off", mayQuote: false }],
  ["pointer", false, { checkpoints: "pointer", sessions: "off", mayQuote: false }],
  ["off", false, { checkpoints: "off", sessions: "off", mayQuote: false }],
])("feed %s and recap %s allow %j", ([feed, recap, expected]) => {
  expect(privacyOf({ feed, recap })).toEqual(expected);
});

describe("a new session", () => {
  const stated = "a: loaded A, say go on, edit a.ts";
  const inferred = "a: loaded A, say Fix the typo, edit a.ts";

  test.for([
    ["after a limit", "cutOff cut", [CUT_OFF]],
    ["23 hours after a limit", "cutOff cut", [CUT_OFF, "wait 23h"]],
    ["25 hours after a limit", "recent cut", [CUT_OFF, "wait 25h"]],
    [
      "25 hours after a limit and just after a refused retry",
      "recent cut+b",
      [CUT_OFF, "wait 25h", "b: loaded cut, say go on, limit"],
    ],
    ["eight days after a limit", "nothing", [CUT_OFF, "wait 8d"]],
    ["after an error", "recent cut", ["cut: say Add an export, edit csv.ts, error"]],
    ["after a limit and a question", "cutOff cut; recent q", [CUT_OFF, "q: say What is a CSV?, run ls, reply"]],
    [
      "after a limit and a search",
      "cutOff cut; recent q",
      [CUT_OFF, 'q: say Find it, run grep "a > b.max" a.ts, reply'],
    ],
    ["after a limit and other work", "recent b cut", [CUT_OFF, "b: say Recolour it, edit logo.svg, reply"]],
    ["after a limit and a copied file", "recent b cut", [CUT_OFF, "b: say Copy it, run cp a.ts b.ts, reply"]],
    ["after a limit and an idle successor", "cutOff cut+b", [CUT_OFF, "b: loaded cut, say go on, reply"]],
    ["after a limit and a takeover", "recent cut+b", [CUT_OFF, "b: loaded cut, say go on, edit csv.ts, reply"]],
    ["after a request that a limit refused", "cutOff cut", ["cut: say Add an export, limit"]],
    ["after a bare 'go on' that a limit refused", "nothing", ["cut: say go on, limit"]],
    ["after a limit in a task that was then closed", "nothing", [`${stated}, limit`, "b: closed A"]],
    ["after a limit and a save of another task", "recent a", [`${stated}, limit`, "b: saved B"]],
    [
      "after a limit in A and work on its side task",
      "cutOff a; recent b",
      ["a: saved A, saved N --from A, edit a.ts, limit", "b: say Do the docs, resumed N, edit n.ts, saved N"],
    ],
    ["after a limit, with recap off", "nothing", [CUT_OFF], { settings: { recap: false } }],
    ["after a limit, with a feed of pointers", "unquoted cut", [CUT_OFF], { settings: { feed: "pointer" } }],
    ["after a limit, with a task of its own", "recent cut", [CUT_OFF], { mayTakeOver: false }],
    ["that wants no list", "nothing", ["b: say Recolour it, edit logo.svg"], { wantsRecentSessions: false }],
    ["given A, which a session continued,", "sinceSave a", [stated], { loaded: "A" }],
    ["given A, which a limit cut off,", "sinceSave a", [`${stated}, limit`], { loaded: "A" }],
    ["given A, whose file a session edited,", "inferred a", [inferred], { loaded: "A" }],
    ["given A, whose file a session edited before a limit,", "cutOff a", [`${inferred}, limit`], { loaded: "A" }],
    ["given A, after a limit in other work,", "sinceSave a; cutOff cut", [stated, CUT_OFF], { loaded: "A" }],
    ["given A, with recap off,", "nothing", [stated, CUT_OFF], { loaded: "A", settings: { recap: false } }],
    ["given B, after work on A,", "recent a", [stated], { loaded: "B" }],
  ])("a session %s gets: %s", ([, expected, lines, options]) => {
    expect(outline(planStart(historyOf(lines), options))).toBe(expected);
  });

  test.for([
    [9, "loaded cut, say go on"],
    [90, "loaded cut, say go on"],
    [9, "say go on"],
    [9, "loaded cut, say What is a CSV?"],
    [90, "loaded cut, say What is a CSV?"],
  ])("after %i refused sessions that go %s, it still gets the work that the limit cut off", ([count, steps]) => {
    const { separate, limited } = planStart(
      historyOf(
        CUT_OFF,
        times(count, (n) => `r${n}: ${steps}, limit`),
      ),
    );
    expect(separate.map(({ reason, work }) => `${reason}: ${wordsIn(work)[0]}`)).toEqual(["cutOff: Add an export"]);
    expect(limited.id).toBe("cut");
  });

  test.for([40, 400])("after %i questions, it still gets what the task's session was told", (count) => {
    const questions = times(count, (n) => `q${n}: loaded A, say What is in file ${n}?, reply`);
    const history = historyOf("a: saved A, say Never log addresses., reply", questions);
    expect(wordsIn(planStart(history, { loaded: "A" }).sinceSave)).toEqual(["Never log addresses."]);
  });

  test("is told how many transcripts since the save were not read whole", () => {
    const situation = historyOf(stated).situation("A");
    situation.ledger.incomplete = [START - 1, START + 1, START + 2];
    expect(planCheckpoint(situation).incompleteCount).toBe(2);
  });
});

describe('a first message that only says "continue"', () => {
  const [older, newer] = ["old", "new"].map((id) => `${id}: say Build the ${id} page, edit ${id}.ts`);

  test.for([
    ["after two sessions", "continue new", [older, `${newer}, reply`]],
    ["after a question", "continue old", [`${older}, reply`, "q: say What is a CSV?, reply"]],
    ["after a discussion", "continue d", [older, "d: say Plan the export, reply, say Add a header row, reply"]],
    ["after a script's review", "continue old", [`${older}, reply`, "headless: say Review it, run git diff, reply"]],
    ["after a script's edit", "continue headless", [`${older}, reply`, "headless: say Fix it, edit a.ts, reply"]],
    ["after a task was closed", "continue old", [`${older}, reply`, `${newer}, closed A, reply`]],
    ["after eight days", "nothing", [`${newer}, reply`, "wait 8d"]],
    ["while the newest session is in mid-turn", "nothing", [`${older}, reply`, newer]],
    ["two minutes after a session was killed", "continue new", [newer, "wait 2m"]],
    ["after a limit", "cutOff new", [`${newer}, limit`]],
    ["beside an older checkpoint", "continue new", [`${newer}, reply`], { loaded: "A" }],
    ["beside a newer checkpoint", "nothing", [`${newer}, reply`, "a: saved A"], { loaded: "A" }],
    ["after work on the loaded checkpoint", "sinceSave a", ["a: saved A, edit a.ts, reply"], { loaded: "A" }],
    ["with recap off", "nothing", [`${newer}, reply`], { settings: { recap: false } }],
    ["with a feed of pointers", "nothing", [`${newer}, reply`], { settings: { feed: "pointer" } }],
  ])("%s gets: %s", ([, expected, lines, options]) => {
    const plan = planStart(historyOf(lines), { isContinuing: true, wantsRecentSessions: false, ...options });
    expect(outline(plan)).toBe(expected);
  });

  test("after /clear gets the cleared session, and the newer session of another terminal is only listed", () => {
    const history = historyOf(`${older}, reply`, `${newer}, reply`);
    const plan = planStart(history, { isContinuing: true, cleared: history.session("old") });
    expect(outline(plan)).toBe("continue old; recent new");
  });
});

test.for([
  ["has no checkpoint", "compacted s", "say Recolour it", {}],
  ["was given A for other work", "compacted s", "loaded A, say Recolour it", { loaded: "A" }],
  ["works on A", "sinceSave s", "saved A, say Allow ten attempts", { loaded: "A" }],
  ["has only read files", "nothing", "run ls", {}],
  ["has recap off", "nothing", "say Recolour it", { settings: { recap: false } }],
])("a compacted session that %s gets: %s", ([, expected, steps, { loaded, settings }]) => {
  const history = historyOf(`s: ${steps}`);
  expect(outline(planCompaction(history.situation(loaded, settings), history.session("s")))).toBe(expected);
});

describe("a session that comes back after a limit", () => {
  const successor = "b: loaded cut, say go on, edit header.ts, reply";

  test.for([
    ["a successor worked", { quoted: "b" }, successor],
    ["a successor was refused at once", {}, "b: loaded cut, say go on, limit"],
    ["a refused successor was given a rule", { quoted: "b" }, "b: loaded cut, say Go on but never push, limit"],
    ["another session did other work", {}, "b: loaded cut, say Recolour it, edit logo.svg, reply"],
    ["a session without a briefing edited the same file", { named: "b" }, "b: say Fix it, edit csv.ts, reply"],
    ["a successor worked, and recap is off", {}, successor, { recap: false }],
    ["a successor worked, and the feed is pointers", { named: "b" }, successor, { feed: "pointer" }],
  ])("when %s, hears %j", ([, expected, line, settings]) => {
    const history = historyOf(CUT_OFF, line);
    const { ledger, privacy } = history.situation(undefined, settings);
    const session = history.session("cut");
    const { work, named } = planResumedSession(ledger, privacy, session, session.time);
    expect({ quoted: work && idsOf(work.sessions), named: idsOf(named) || undefined }).toEqual(expected);
  });
});
