// Which turns of a conversation get the room in a recap, and whose words they are.

import { expect, test } from "vitest";
import { clipAround } from "../../src/briefing/clip.js";
import { conversationWithin, linesOf, turnsOf } from "../../src/briefing/conversation.js";
import { fromUser, injected } from "../../src/hosts/messages.js";
import { summarise } from "../../src/session/summary.js";

const user = (text) => ({ type: "user", text });
const model = (text) => ({ type: "note", text });
/** A different word for each number, since messages that differ only in digits count as repeats. */
const word = (index) => String(index).replace(/\d/g, (digit) => "abcdefghij"[digit]);
const many = (count, turn) => Array.from({ length: count }, (_, index) => turn(word(index)));
const findings = many(200, (name) => model(`The module ${name} reads its limit from the shared settings file.`));

function conversation(events, bytes = 3000) {
  const summary = summarise({ events: events.flat(), folder: "/", inProject: () => undefined }, "docs/handoff");
  return conversationWithin(
    linesOf(turnsOf(summary, false), (text) => text),
    bytes,
  ).join("\n");
}

test.each(["do 1 and 2", "Yes"])("the model's message that the short request %j answers is kept", (request) => {
  const options = model("Two options:\n1. Cache the token.\n2. Retry once.\nShall I do both?");
  expect(conversation([user("Why is login slow?"), options, user(request), findings])).toContain("2. Retry once.");
});

test("a long request stands alone, so the message before it gets no special room", () => {
  const request = user("Rewrite the limiter so that it reads its settings once. ".repeat(4));
  expect(
    conversation([
      user("Look"),
      model("The old remark is longer than any room that is left over at the end."),
      request,
      findings,
    ]),
  ).not.toContain("old remark");
});

test.each(["Yes", "ok, let's do that", "2", "好的"])("each %j stays with the question that it answers", (reply) => {
  const questions = ["Shall I push?", "Shall I delete the branches?", "Say the word and I will merge."];
  const rounds = questions.flatMap((question) => [model(`The work is done.\n${question}`), user(reply)]);
  const text = conversation([user("Tidy up"), rounds, findings]);
  for (const question of questions) expect(text).toContain(`- Asked "${question}", the user answered: ${reply}`);
  expect(text).not.toContain("times)");
});

test.each([
  (name) => `Now the tests of ${name}:`,
  (name) => `Adding a regression test for the module ${name}:`,
  (name) => `Good. I'm reading the module ${name} next, and then its tests.`,
])("a conclusion outlasts hundreds of lead-ins (%#)", (leadIn) => {
  const text = conversation([user("Fix it"), model("The key was stale."), many(300, (name) => model(leadIn(name)))]);
  expect(text).toContain("- Model: The key was stale.");
  expect(text.match(/- Model/g)).toHaveLength(2);
});

test("an older message keeps its conclusion and loses its lead-in, unless that gives a reason", () => {
  const reason = "I'm running outside the sandbox because the tests need a port.";
  const older = [model("All 12 tests pass. Now the docs:"), model(reason)];
  const text = conversation([
    user("Fix it"),
    findings,
    older,
    many(3, (name) => model(`The page ${name} is now up to date.`)),
  ]);
  expect(text).toContain(`- Model: All 12 tests pass.\n- Model: ${reason}\n`);
});

test("an early preference outlasts later requests", () => {
  const later = many(200, (name) => user(`Rename the module ${name}`));
  expect(conversation([user("Refactor"), user("i prefer small commits"), later])).toContain("i prefer small commits");
});

test("rules that are kept from the middle of a long message are whole", () => {
  const rules = many(20, (name) => `Never edit the file ${name} without a backup.`);
  const filler = "Some background. ".repeat(30);
  const [, middle] = clipAround(`${filler}${rules.join(" ")} ${filler}`, 400).split(" […] ");
  expect(middle.split(" … ")).toEqual(rules.slice(0, 5));
});

const typedIn = (text) => [...fromUser(text, injected())].flatMap((event) => (event.type === "user" ? event.text : []));

test.each([
  "<system_instruction>\nYou work in an app.\n</system_instruction>\n\nFix it",
  "Fix it\n<system-instruction>Rename the branch.</system-instruction>",
  '<system>Be brief.</system>\n<workspace_context id="1">\nA folder.\n</workspace_context>\nFix it',
  "<LAUNCHER_INSTRUCTIONS>Be brief.</LAUNCHER_INSTRUCTIONS> Fix it",
])("a launcher's wrapper is not the user's words: %j", (text) => {
  expect(typedIn(text)).toEqual(["Fix it"]);
});

test.each([
  "<instructions>Never push.</instructions>\nFix it",
  "<user_instructions>Never push.</user_instructions>\nFix it",
  "<review_prompt>Review the diff.</review_prompt>",
  "Improve this:\n<system_prompt>Be brief.</system_prompt>",
  "Why is <system_instruction> in my log?",
])("the user's own tags stay: %j", (text) => {
  expect(typedIn(text)).toEqual([text]);
});
