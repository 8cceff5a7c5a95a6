// How sessions are sorted into tasks, and what is read from a task. support/history.ts explains the steps.

import { describe, expect, test } from "vitest";
import { recapOf } from "../../src/briefing/recap.js";
import { commandResultsOf } from "../../src/session/command-results.js";
import { buildTasks, hintsOf, placeOf, taskOfCheckpoint } from "../../src/task/ledger.js";
import { recentTasks, sessionToRecover, takeRecent } from "../../src/task/recent.js";
import { newsSinceSave, workOf } from "../../src/task/work.js";
import { describeTask, historyOf, letterOf, pathOf, START, times, wordsIn } from "../support/history.js";

const CUT_OFF = "cut: say Add an export, edit csv.ts, limit";
const taskOf = (history, id) => placeOf(history.ledger, history.session(id)).task;

describe("the task of one session", () => {
  // "B@3" is a move to B at the step with index 3, "-" is a task without a checkpoint, and "A?" is only inferred.
  test.for([
    ["wrote A", "A"],
    ["read A", "-"],
    ["read A, edit new.ts", "A"],
    ["read A, limit", "A"],
    ["read A, read B, edit a.ts", "A"],
    ["resumed A", "-"],
    ["resumed A, edit new.ts", "A"],
    ["resumed A, limit", "A"],
    ["resumed A, resumed B, edit a.ts", "A"],
    ["loaded A, say go on", "A"],
    ["say 请继续, loaded A", "A"],
    ["loaded A, continued, say Limit logins", "A"],
    ["loaded A, say Recolour it, edit new.ts, say go on, limit", "-"],
    ["loaded A, say Add a column, edit a.ts", "A?"],
    ["say Add a column, edit a.ts", "-"],
    ["loaded B, say Continue the export, read A, limit", "A"],
    ["loaded B, say Continue the export, resumed A, limit", "A"],
    ["loaded A, say go on, read B, edit a.ts", "A"],
    ["loaded A, say go on, resumed B, edit a.ts", "A"],
    ["loaded A, say go on, edit a.ts, resumed B, edit new.ts, limit", "A"],
    ["loaded A, say go on, edit a.ts, say Switch to B, resumed B, edit new.ts", "A B@3"],
    ["saved A, resumed B, edit both.ts, edit new.ts, limit", "A"],
    ["saved A, say Switch to B, resumed B, say yes, edit b.ts", "A B@1"],
    ["saved A, say Now the logo, edit new.ts, say Write a handoff, saved B", "A B@1"],
    ["saved A, closed A", "A"],
    ["saved A, closed A, say Now the logo, edit a.ts", "A -@2"],
    ["saved A, closed A, pick The second option", "A"],
    ["loaded A, say Continue with B, resumed B", "B"],
    ["loaded A+x, say go on", "-?"],
    ["loaded A, say Go ahead and recolour it, edit new.ts", "-"],
    ["loaded A, say Continue button is grey, edit new.ts", "A?"],
    ["loaded A, say Continue the export, edit new.ts", "A?"],
    ["loaded A, say Continue the export, edit new.ts, edit a.ts", "A"],
    ["loaded A, say Go on but never push, edit new.ts", "A"],
    ["loaded A, say hi, reply, say go on", "A"],
    ["loaded A, say hi, reply, say Take up the logo, resumed B", "B"],
    ["loaded A, say go on, reply The export or the logo?, say The logo, resumed B", "B"],
    ["saved A, say Tidy up, closed B, say Add a column, edit new.ts", "A"],
    ["saved A, say Plan phase two, saved N --from A, closed A, say Begin, edit new.ts", "A N@1"],
    ["saved A, say Split off the docs, saved N --from A, edit a.ts, closed A", "A"],
    ["saved A, say Split off the docs, saved N --from A, say Add a step to it, resumed N, saved N", "A"],
    ["loaded A, say Add a column, edit a.ts, resumed A", "A"],
    ["loaded A, say Add a column, edit a.ts, saved A", "A"],
    ["loaded B, saved A, say go on", "A"],
    ["say go on, edit new.ts, loaded A", "-"],
    ["saved A, say Now the logo, refused N", "A"],
    ["saved A, say Now the logo, refused N, saved N", "A N@1"],
    ["saved A, say Split off the docs, saved N --from A, edit new.ts, limit", "A"],
    ["saved A, say Split off the docs, wrote N, saved N --from A, wrote N, saved N", "A"],
    ["saved A, say Split off the docs, saved N --from A, say Do the docs here, resumed N, edit n.ts", "A N@3"],
  ])("a session that goes %s belongs to %s", ([steps, expected]) => {
    const spans = historyOf(`s: ${steps}`)
      .ledger.tasks.flatMap(({ checkpoint, segments }) => segments.map((segment) => ({ checkpoint, ...segment })))
      .sort((a, b) => a.from - b.from)
      .map(({ checkpoint, isInferred, from }) => {
        const step = from ? `@${Math.round((from - START) / 1000) - 1}` : "";
        return `${letterOf(checkpoint) ?? "-"}${isInferred ? "?" : ""}${step}`;
      });
    expect(spans.join(" ")).toBe(expected);
  });

  test.for([
    "loaded A, say go on, edit a.ts, reply",
    "loaded A, say go on, reply",
    "say Take up A, resumed A, edit a.ts, reply",
    "saved A, reply",
  ])("after %s, a rule stays with A when the session looks at B and hits a limit", (opening) => {
    const { ledger } = historyOf(`s: ${opening}, say Never log addresses., reply, resumed B, reply, limit`);
    expect(ledger.tasks.map(describeTask)).toEqual(["A: s"]);
    expect(wordsIn(ledger.tasks[0].segments[0])).toContain("Never log addresses.");
  });

  test("a session that `run` started for a checkpoint belongs to it, though its transcript never names it", () => {
    const session = { ...historyOf("s: say Add an export, edit csv.ts").session("s"), startedFor: pathOf("A") };
    const facts = new Map([[pathOf("A"), { exists: true, isClosed: false, files: [] }]]);
    expect(buildTasks([session], facts).map(describeTask)).toEqual(["A: s"]);
  });

  test.for([
    ["saved A", { own: "A", isInferred: false }],
    ["loaded A, say Recolour it", { loaded: "A", isInferred: false }],
    ["loaded A, say Add a column, edit a.ts", { own: "A", loaded: "A", isInferred: true }],
    ["loaded A, say go on, edit a.ts, resumed B", { own: "A", loaded: "B", isInferred: false }],
    ["loaded A, saved A, closed A, say Now the logo", { isInferred: false }],
  ])("a session that goes %s gives the hints %j", ([steps, expected]) => {
    const history = historyOf(`s: ${steps}`);
    const { own, loaded, isInferred } = hintsOf(history.ledger, history.session("s"));
    expect({ own: letterOf(own), loaded: letterOf(loaded), isInferred }).toEqual(expected);
  });
});

describe("the tasks of several sessions", () => {
  test.for([
    ["one continues another", ["-: cut b"], [CUT_OFF, "b: loaded cut, say go on"]],
    ["one recovers another", ["-: cut b"], [CUT_OFF, "b: say Finish the export, resumed cut"]],
    [
      "one edits a file of the session it was told of",
      ["-: cut b?"],
      [CUT_OFF, "b: loaded cut, say Fix it, edit csv.ts"],
    ],
    ["one does other work", ["-: b", "-: cut"], [CUT_OFF, "b: loaded cut, say Recolour it, edit logo.svg"]],
    [
      "two continue a session whose transcript is gone",
      ["-: b c"],
      ["b: loaded x, say go on", "c: loaded x, say go on"],
    ],
    ["the first is written to last", ["-: cut b"], [CUT_OFF, "b: loaded cut, say go on", "cut: say Where are we?"]],
    [
      "a successor writes the first checkpoint",
      ["N: cut b"],
      [CUT_OFF, "b: loaded cut, say go on, edit csv.ts, saved N"],
    ],
    [
      "the first session is recovered after its task got a checkpoint",
      ["N: cut b c"],
      [CUT_OFF, "b: loaded cut, say go on, saved N", "c: say Finish the export, resumed cut"],
    ],
    [
      "one continues a session whose task is only inferred",
      ["A: a? b?"],
      ["a: loaded A, say Fix the typo, edit a.ts, limit", "b: loaded a, say go on"],
    ],
  ])("when %s, the tasks are %j", ([, expected, lines]) => {
    expect(historyOf(lines).ledger.tasks.map(describeTask)).toEqual(expected);
  });

  test.for([12, 120])("a chain of %i takeovers is one task, and keeps its first request", async (length) => {
    const successors = times(
      length,
      (n) => `s${n}: loaded s${n - 1}, say go on, edit part${n}.ts, reply Part ${n}., limit`,
    );
    const { tasks } = historyOf("s0: say Add an export. Never run the migrations., limit", successors).ledger;
    expect(tasks.map(({ segments }) => segments.length)).toEqual([length + 1]);
    const recap = await recapOf(workOf(tasks[0].segments).summary);
    expect(recap(4000)).toContain("Add an export. Never run the migrations.");
  });

  test("when a session moves on to another task, its todos stay with the first, and its new job does not", async () => {
    const { ledger } = historyOf(
      "s: saved A, say Wire it, todo Wire the route, say Switch to B, resumed B, todo Draw the logo, edit b.ts, job npm run watch",
    );
    const recapFor = async (letter) =>
      (await recapOf(workOf(taskOfCheckpoint(ledger, pathOf(letter)).segments).summary))(4000);
    expect(await recapFor("A")).toContain("Wire the route");
    expect(await recapFor("A")).not.toMatch(/npm run watch|Draw the logo/);
    expect(await recapFor("B")).toMatch(/npm run watch[\s\S]*Draw the logo/);
  });
});

describe("a task that was cut off", () => {
  const successor = (steps) => `b: loaded cut, say go on, ${steps}`;

  test.for([
    ["nobody follows", { cutOff: "cut" }, []],
    ["a retry is refused at once", { cutOff: "cut" }, [successor("limit")]],
    ["a successor only reads", { cutOff: "cut" }, [successor("run ls, reply")]],
    ["a successor edits", { cutOff: "cut", takenOverBy: "b" }, [successor("edit csv.ts, reply")]],
    ["a successor edits, and is cut off too", { cutOff: "b" }, [successor("edit csv.ts, limit")]],
    ["the session itself goes on", {}, ["cut: say go on, edit csv.ts, reply"]],
    ["a successor searches for a comparison", { cutOff: "cut" }, [successor('run grep "a > b.max" csv.ts, reply')]],
    ["a successor asks for a merge base", { cutOff: "cut" }, [successor("run git merge-base main HEAD, reply")]],
    ["a successor copies a file", { cutOff: "cut", takenOverBy: "b" }, [successor("run cp a.ts b.ts, reply")]],
  ])("when %s, it has %j", ([, expected, lines]) => {
    const { cutOff, takenOverBy } = taskOf(historyOf(CUT_OFF, lines), "cut");
    expect({ cutOff: cutOff?.session.id, takenOverBy: takenOverBy?.id }).toEqual(expected);
  });

  test.for(['grep "a > b.max" csv.ts', "git merge-base main HEAD"])("%s is no edit and no side effect", (command) => {
    const { summary } = historyOf(`s: run ${command}`).session("s");
    expect({ edits: summary.edits, ...commandResultsOf(summary) }).toEqual({ edits: [], checks: [], sideEffects: [] });
  });

  test("a limit cuts off only the task that the session had at that moment", () => {
    const { tasks } = historyOf("s: saved A, say Switch to B, resumed B, edit b.ts, limit").ledger;
    expect(tasks.filter(({ cutOff }) => cutOff).map(describeTask)).toEqual(["B: s"]);
  });
});

describe("the news since a save", () => {
  const newsIn = (history, save = history.saveOf("A")) =>
    newsSinceSave(taskOfCheckpoint(history.ledger, save.path).segments, save);

  test.for([
    ["closing words", "reply Saved.", 0],
    ["a commit", "run git commit -m Checkpoint", 0],
    ["a look at a file", "run cat a.ts", 0],
    ["a message", "say Allow ten attempts", 1],
    ["an edit", "edit a.ts", 1],
    ["a plan", "plan Count by account", 1],
    ["a check", "fail npm test", 1],
    ["a push", "run git push", 1],
  ])("after the save, %s (%s) gives %i pieces of news", ([, step, expected]) => {
    expect(newsIn(historyOf(`s: say Limit logins, edit a.ts, saved A, ${step}`))).toHaveLength(expected);
  });

  test("a rule that the saving session never heard is news, until the checkpoint holds its very words", () => {
    const history = historyOf(
      "a: loaded A, say go on",
      "b: loaded A, say go on, say Never edit the views., say Thanks for that",
      "a: saved A",
    );
    history.saveOf("A").items.push("Never edit the schema.");
    expect(newsIn(history).flatMap(wordsIn)).toEqual(["Never edit the views."]);
    history.saveOf("A").items.push("Never edit the views.");
    expect(newsIn(history)).toEqual([]);
  });

  test("a session begins at its briefing, so a rule that was said before its first message is news too", () => {
    const history = historyOf(
      "a: loaded A",
      "b: loaded A, say go on, say Never edit the views.",
      "a: say go on, saved A",
    );
    expect(newsIn(history).flatMap(wordsIn)).toEqual(["Never edit the views."]);
  });

  test("a rule from before the saving session began is no news, because that session was told of it", () => {
    expect(newsIn(historyOf("b: loaded A, say go on, say Never edit the views.", "a: loaded A, saved A"))).toEqual([]);
  });

  test("a later save that is not in the file, as on another branch, does not hide what was said before it", () => {
    const history = historyOf("s: saved A");
    const save = history.saveOf("A");
    history.add("s: say Allow ten attempts", "wait 5m", "s: saved A");
    expect(newsIn(history, save).flatMap(wordsIn)).toEqual(["Allow ten attempts"]);
  });
});

const question = (n) => `q${n}: say What is in file ${n}?, reply`;
const work = (id) => `${id}: say Build the ${id} page, edit ${id}.ts, reply`;

describe("the recent tasks", () => {
  test.for([
    ["four have worked", "z y x", ["w", "x", "y", "z"].map(work)],
    ["forty questions follow the work", "q40 q39 w", [work("w"), ...times(40, question)]],
    [
      "questions follow a discussion",
      "q3 q2 w",
      ["w: say Plan the export, reply, say Add a header row, reply", ...times(3, question)],
    ],
    [
      "three discussions follow the work",
      "d3 d2 w",
      [work("w"), ...times(3, (n) => `d${n}: say What is a CSV?, reply, say And a TSV?, reply`)],
    ],
    ["the newest is headless", "w headless", [work("w"), work("headless")]],
    ["one is eight days old", "x", [work("w"), "wait 8d", work("x")]],
    ["one task is closed", "w", [work("w"), "x: say Finish it, closed A"]],
    ["one session only says to go on", "w", [work("w"), "x: say go on, limit"]],
    ["two sessions share a task", "cut+b", [CUT_OFF, "b: loaded cut, say go on, edit csv.ts"]],
  ])("when %s, they are %s", ([, expected, lines]) => {
    const { ledger, now } = historyOf(lines);
    const listed = recentTasks(ledger.tasks, now).map(({ segments }) =>
      segments.map(({ session }) => session.id).join("+"),
    );
    expect(listed.join(" ")).toBe(expected);
  });

  test.for([
    ["three sessions did separate work", "z y x", ["w", "x", "y", "z"].map(work)],
    ["the newest is headless", "headless z y x", ["w", "x", "y", "z", "headless"].map(work)],
    [
      "the newest work is headless",
      "q3 q2 q1 headless x",
      [...["w", "x", "headless"].map(work), ...times(3, question)],
    ],
    ["questions follow the work", "q4 q3 q2 q1 x", [work("w"), work("x"), ...times(4, question)]],
    [
      "a session may belong to an earlier one",
      "z y x w",
      [...["v", "w", "x", "y"].map(work), "z: say go on, edit y.ts"],
    ],
  ])("when %s, a scan reads %s and stops", ([, expected, lines]) => {
    const { sessions, now } = historyOf(lines);
    const read = [];
    function* onDemand() {
      for (const session of sessions) {
        read.push(session.id);
        yield session;
      }
    }
    takeRecent(onDemand(), now);
    expect(read.join(" ")).toBe(expected);
  });
});

test.for([
  ["questions follow the work", "w", [work("w"), question(1)]],
  ["a question that took a tool call follows the work", "w", [work("w"), "q: say What is in src?, run ls, reply"]],
  ["a question and a thank-you follow the work", "w", [work("w"), `${question(1)}, say Thank you!, reply`]],
  ["there are only questions", "q2", times(2, question)],
  ["a discussion follows the work", "d", [work("w"), "d: say Plan the export, reply, say Add a header row, reply"]],
  ["other work follows a limit", "cut", [CUT_OFF, work("w")]],
  ["other work follows a limit after a day", "w", [CUT_OFF, "wait 25h", work("w")]],
  ["ninety retries are refused", "cut", [CUT_OFF, ...times(90, (n) => `r${n}: loaded cut, say go on, limit`)]],
  [
    "questions are refused by the same limit",
    "cut",
    [CUT_OFF, ...times(9, (n) => `q${n}: say What is file ${n}?, limit`)],
  ],
  ["a successor has taken over", "b", [CUT_OFF, "b: loaded cut, say go on, edit csv.ts, reply"]],
])("when %s, a bare recover takes %s", ([, expected, lines]) => {
  const { ledger, sessions } = historyOf(lines);
  expect(sessionToRecover(ledger, sessions).id).toBe(expected);
});
