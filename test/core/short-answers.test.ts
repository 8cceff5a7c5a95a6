// An approval covers only what it answered, so equal answers to different questions must stay apart in a recap.

import { expect, test } from "vitest";
import { conversationWithin, linesOf, turnsOf } from "../../src/briefing/conversation.js";
import { summarise } from "../../src/session/summary.js";
import { sessionOf } from "../support/command-events.js";

const user = (text) => ({ type: "user", text });
const rounds = (notes, reply) => notes.map((text) => [{ type: "note", text }, user(reply)]);

function userLines(events, bytes = 3000) {
  const turns = turnsOf(summarise(sessionOf(events), "docs/handoff"), true);
  return conversationWithin(
    linesOf(turns, (text) => text),
    bytes,
  );
}

test.for(["yes, thanks", "ship it", "sounds good to me", "没问题"])("each %j stays with its question", (reply) => {
  const questions = ["Shall I push?", "Shall I drop the table?"];
  expect(userLines(rounds(questions, reply))).toEqual(
    questions.map((question) => `- Asked "${question}", the user answered: ${reply}`),
  );
});

test("an approval with thanks stays with an offer that is not worded as a question", () => {
  expect(userLines(rounds(["Say the word and I will merge."], "Yes, thank you!"))).toEqual([
    '- Asked "Say the word and I will merge.", the user answered: Yes, thank you!',
  ]);
});

test("two proposals that end in the same question get two approvals", () => {
  const proposals = ["I can push.\nShall I?", "I can drop the table.\nShall I?"];
  expect(userLines(rounds(proposals, "yes"))).toEqual(Array(2).fill('- Asked "Shall I?", the user answered: yes'));
});

test("a repeated message that answers no question is shown once", () => {
  expect(userLines(rounds(["Step 1 is done.", "Step 2 is done."], "continue"))).toEqual(["- User (2 times): continue"]);
});

test("many equal answers do not push out a request", () => {
  const questions = Array.from({ length: 100 }, (_, index) => `Shall I start step ${index}?`);
  const events = [user("Tidy the project up"), user("Rename the billing module"), rounds(questions, "continue")];
  expect(userLines(events, 1000)).toContain("- User: Rename the billing module");
});
