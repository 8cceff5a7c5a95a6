import { expect, test } from "vitest";
import { parse } from "../../dist/index.mjs";
import { createRepository } from "../support/repository.js";
import { SECRETS } from "../support/secrets.js";
import { piSession, user } from "../support/transcript.js";

const FOREIGN = `---
author: some tool
---
# Handoff: Login limits

Written late on Friday.

## Objective
Limit failed logins.

## Work State
### Completed (tasks 1-4)
- ✅ Sliding window in \`src/limit.ts\`
- [x] Tuned the thresholds
  - by feel
- [x] Wrote \`src/ghost.ts\`
- [ ] Wire src/__init__.py

#### Storage
1. Chose a map

### Pending
- Review
- [x] Read the \`docs/auth.md\`

## Architecture *notes*
| Part | Role |
|---|---|
| limiter | counts |

## Immediate Next Steps
1. Call the limiter.

## Scratch
\`\`\`sh
# not a heading
npm test
`;

async function imported(repo, file, ...flags) {
  const { stdout, exitCode } = await repo.handoff("import", file, ...flags);
  const path = stdout.split("\n")[0];
  const text = repo.read(path);
  const { sections, title } = await parse(text);
  const items = Object.fromEntries(
    Object.entries(sections).map(([name, list]) => [name, list.map(({ markdown }) => markdown)]),
  );
  return { exitCode, stdout, path, text, title, items };
}

test("known headings are mapped, the rest is folded into Context, unproven work is Blocked, and no word is lost", async () => {
  const repo = createRepository({ "old.md": FOREIGN.replaceAll("\n", "\r\n") });
  const { exitCode, stdout, path, text, items } = await imported(repo, "old.md");
  expect([exitCode, path]).toEqual([0, expect.stringMatching(/^docs\/handoff\/\d{8}-login-limits\/handoff.md$/)]);
  expect(items).toMatchObject({
    Goal: ["Limit failed logins."],
    Done: ["- ✅ Sliding window in `src/limit.ts`", "- [x] Read the `docs/auth.md`"],
    "In Progress": ["- [ ] Wire src/__init__.py", "- Review"],
    Blocked: [
      "- Unverified: Tuned the thresholds\n  - by feel",
      "- Unverified: Wrote `src/ghost.ts`",
      "1. Unverified: Chose a map",
    ],
    "Next Steps": ["1. Call the limiter."],
  });
  expect(text).toContain("**Architecture *notes***\n\n| Part | Role |");
  expect(FOREIGN.match(/\w{2,}/g).filter((word) => !text.includes(word))).toEqual([]);
  expect(stdout).toContain("3 completed items with no valid evidence");
  expect([await repo.rules(), repo.git("status", "--porcelain", "old.md")]).toEqual([["path-not-found"], ""]);
});

test("sections that are marked in bold are mapped too", async () => {
  const repo = createRepository({
    "old.md": "**Goal:** Limit logins.\n\n**Do NOT**\n- push\n\n**Next steps:**\n1. Call it.",
  });
  const { items } = await imported(repo, "old.md");
  expect(items).toMatchObject({
    Goal: ["Limit logins."],
    Constraints: ["**Do NOT**", "- push"],
    "Next Steps": ["1. Call it."],
  });
});

test("nothing is invented, and a second import overwrites nothing", async () => {
  const repo = createRepository({ "notes.txt": "Just some notes." });
  const first = await imported(repo, "notes.txt", "--slug", "mine");
  expect(first.stdout.match(/\[placeholder\]/g)).toHaveLength(3);
  expect(first.stdout).toContain("No constraints were recognised");
  expect(first.items).toMatchObject({ Goal: [], "Next Steps": [], Context: ["Just some notes."] });
  expect((await imported(repo, "notes.txt", "--slug", "mine")).path).toBe(first.path.replace("-mine", "-mine-2"));
});

test("a Pi session gives the latest summary of its current branch, with its file lists", async () => {
  const repo = createRepository();
  const summary = (goal) =>
    `## Goal\n${goal}\n\n## Progress\n### Done\n- (none)\n\n## Next Steps\n1. Go on with \`src/login.ts\`\n\n<read-files>\ndocs/auth.md\n</read-files>`;
  const details = { readFiles: ["docs/auth.md"], modifiedFiles: ["src/limit.ts"] };
  const session = piSession(
    repo,
    { type: "compaction", summary: summary("Old") },
    { type: "branch_summary", summary: summary("Current"), details },
    { type: "compaction", summary: summary("Abandoned") },
    { ...user("Back"), parentId: "2" },
  );
  const { items, text } = await imported(repo, session);
  expect(items).toMatchObject({ Goal: ["Current"], Done: [], Blocked: [] });
  expect(text).toContain("**read-files**\n\n- `docs/auth.md`\n\n**modified-files**\n\n- `src/limit.ts`");
  expect((await imported(repo, piSession(repo, user("Hello")))).items.Goal).toEqual(["- Hello"]);
});

test("a colour code does not hide a secret from the import", async () => {
  const repo = createRepository({ "old.md": `Key id \x1b[32m${SECRETS[1].secret}\x1b[0m` });
  expect((await imported(repo, "old.md")).text).not.toContain(SECRETS[1].secret);
});

test("a secret is not copied into the repository", async () => {
  const repo = createRepository({ "old.md": `# ${SECRETS[0].line}` });
  const { text, stdout } = await imported(repo, "old.md");
  expect((text + stdout).toLowerCase()).not.toContain(SECRETS[0].secret.slice(4).toLowerCase());
  expect(stdout).toContain("1 secret became");
});

test.for([
  [" \n", "is empty"],
  [Buffer.from([0x89, 0, 0xff]), "is binary"],
  ["a\0b", "is binary"],
])("%j is refused", async ([content, words]) => {
  const repo = createRepository({ old: content });
  expect(await repo.handoff("import", "old")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(words) });
  expect(repo.has("docs/handoff")).toBe(false);
});

const SUMMARY = `This session is being continued from a previous conversation.

Summary:
1. Primary Request and Intent:
   Limit logins.

2. Key Technical Concepts:
   - Sliding windows

7. Pending Tasks:
   - Call it.

8. Current Work:
   Editing the route.
`;

test.for([
  ["<next_action>\nCall it.\n</next_action>", "Next Steps", "Call it."],
  [
    "<state>\n  <completed_work>\n    - Wrote `src/limit.ts`\n  </completed_work>\n</state>",
    "Done",
    "- Wrote `src/limit.ts`",
  ],
  [
    "<goal>Limit logins.</goal>\n\n```html\n<next>x</next>\n```",
    "Goal",
    "Limit logins.\n\n```html\n<next>x</next>\n```",
  ],
  ["## ✅ Completed This Session\n- Wrote `src/limit.ts`", "Done", "- Wrote `src/limit.ts`"],
  ["## What NOT to do\n- Push", "Constraints", "**What NOT to do**|- Push"],
  ["## Next Session Priorities\n1. Call it.", "Next Steps", "1. Call it."],
  ["## 6. Next Steps / Future Work\n1. Call it.", "Next Steps", "1. Call it."],
  ["## Not yet done\n- Call it.", "Next Steps", "- Call it."],
  ["## 次工程\n- 呼び出す", "Next Steps", "- 呼び出す"],
  ["## 五、后续顺序\n1. 调用它", "Next Steps", "1. 调用它"],
  ["## Next.js setup\n- App router", "Context", "- App router"],
  [SUMMARY, "Goal", "Limit logins."],
  [SUMMARY, "Next Steps", "- Call it."],
  [SUMMARY, "In Progress", "Editing the route."],
])("%j lands in %s", async ([source, section, expected]) => {
  const { items } = await imported(createRepository({ "old.md": source }), "old.md");
  expect(items[section].join("|")).toBe(expected);
});
