import { expect, test } from "vitest";
import { PATH } from "../support/checkpoint.js";
import { createRepository } from "../support/repository.js";
import { piSession, user } from "../support/transcript.js";

const QUOTE = 'User: "yes, go ahead and push"';
const MARK = "[unobserved quote: the user may not have said this]";

test.for(["goal", "constraints", "inProgress", "decisions", "next", "context"])(
  "an invented quote in %s is a warning, and is marked on its line in the briefing",
  async (section) => {
    const repo = createRepository();
    const sections = { [section]: `- Push it. ${QUOTE}\n  - A detail.` };
    const save = (words) => repo.save(sections, PATH, "--transcript", piSession(repo, user(words)));
    expect((await save("Do not push")).stdout).toContain("[evidence-unobserved]");
    expect(await repo.briefing()).toContain(`${QUOTE} ${MARK}\n  - A detail.`);

    await save("Yes, go ahead and push.");
    expect((await save("Another session")).stdout).toBe(`Saved ${PATH}\n`);
    expect(await repo.briefing()).not.toContain(MARK);
  },
);

test("a constraint that is wholly in quotes must come from the user or from the project's rules", async () => {
  const repo = createRepository({ "packages/api/AGENTS.md": "Use **tabs**, always." });
  const constraints = '- "Use tabs, always."\n- “不要推送”\n- "Force-pushing is fine."\n- No "clever" code.';
  const { stdout } = await repo.save({ constraints }, PATH, "--transcript", piSession(repo, user("不要推送。")));
  expect(stdout.match(/(?<=The quote ")[^"]+/g)).toEqual(["Force-pushing is fine."]);
  expect((await repo.briefing()).split("\n").filter((line) => line.includes(MARK))).toEqual([
    `- "Force-pushing is fine." ${MARK}`,
  ]);
});
