// Recognises a baseline run: a line sets the work aside, runs a command on other code, and then restores the work.

import type { Step } from "./parse.js";

const STASH = /^git stash (?!pop |apply |list |show |drop |clear |.*(?:-k|--keep-index) )/;
const UNSTASH = /^git stash (?:pop|apply) /;
/** A new branch keeps the code, and a checkout that names only files is a clean-up. */
const SWITCH = /^git (?:switch|checkout) (?!(?:-q )?(?:-[bBcC-]|\S*\.[a-z]*) )/;

export function baselinesIn(line: Step[]): Step[] {
  const texts = line.map(({ words }) => `${words.slice(0, 10).join(" ")} `);
  const lastUnstash = texts.findLastIndex((text) => UNSTASH.test(text));
  const lastSwitch = texts.findLastIndex((text) => SWITCH.test(text));
  const baselines: Step[] = [];
  let [isStashed, isSwitched] = [false, false];
  for (const [index, step] of line.entries()) {
    if ((isStashed && index < lastUnstash) || (isSwitched && index < lastSwitch)) baselines.push(step);
    const text = texts[index] ?? "";
    if (STASH.test(text)) isStashed = true;
    if (UNSTASH.test(text)) isStashed = false;
    if (SWITCH.test(text)) isSwitched = !isSwitched;
  }
  return baselines;
}
