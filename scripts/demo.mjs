// Runs the real CLI on a temporary repository: a false claim, the mended checkpoint, and what the next session is told.

import { scratchRepository } from "./scratch.mjs";

const repo = scratchRepository({
  "src/limit.ts": "export const attempts = 5;\nexport function limit() {}\n",
  "src/login.ts": "export function login() {}\n",
});

const checkpoint = (done) => `# Rate-limit the login route

## Goal
Limit failed logins per account.

## Constraints
- No new dependencies.

## Progress
### Done
${done}
### In Progress
- [ ] \`src/login.ts\` does not call the limiter yet.
### Blocked
None

## Decisions
- **Sliding window**: a fixed window allowed bursts at its edge.

## Next Steps
1. Call \`limit()\` at the top of \`src/login.ts\`.

## Context
None
`;

function show(story, expectedStatus, ...args) {
  const { stdout, stderr, status } = repo.handoff(...args);
  console.log(`\n# ${story}\n$ handoff ${args.join(" ")}\n${stdout}${stderr}`.trimEnd());
  if (status !== expectedStatus) throw new Error(`Expected exit code ${expectedStatus}, and got ${status}.`);
}

const [path] = repo.handoff("new", "rate-limit").stdout.split("\n");
repo.write(path, checkpoint("- [x] Sliding window: `src/limits.ts`."));
show("The model cites a file that does not exist.", 1, "save");

repo.write(path, checkpoint("- [x] Sliding window: `src/limit.ts:1-2`, `npm test` → 4 passed."));
show("It mends the checkpoint.", 0, "save");
repo.commit("Add the checkpoint");

repo.write("src/limit.ts", "export const attempts = 3;\nexport function limit() {}\n");
repo.git("mv", "src/login.ts", "src/sign-in.ts");
repo.commit("Tighten the limit, and rename the route");
show("A teammate commits a change and a rename. The next session is told:", 0, "resume");
