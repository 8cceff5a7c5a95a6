// Recognises a baseline run: a line sets the work aside, runs a command on other code, and then restores the work.

import type { Step } from "./parse.js";

const STASH = /^git stash (?!pop |apply |list |show |drop |clear |.*(?:-k|--keep-index) )/;
const UNSTASH = /^git stash (?:pop|apply) /;
/** A new branch keeps the code, and a checkout that names only files is a clean-up. */
const SWITCH = /^git (?:switch|checkout) (?!(?:-q )?(?:-[bBcC-]|\S*\.[a-z]*) )/;

export function isBaseline(step: Step, line: Step[]): boolean {
  const texts = line.map(({ words }) => `${words.slice(0, 10).join(" ")} `);
  const [before, after] = [texts.slice(0, line.indexOf(step)), texts.slice(line.indexOf(step) + 1)];
  const isStashed =
    before.findLastIndex((text) => STASH.test(text)) > before.findLastIndex((text) => UNSTASH.test(text));
  const isSwitched = before.filter((text) => SWITCH.test(text)).length % 2 === 1;
  return after.some((text) => (isStashed && UNSTASH.test(text)) || (isSwitched && SWITCH.test(text)));
}
