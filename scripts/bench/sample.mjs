import { scratchRepository } from "../scratch.mjs";

const times = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");
const PROSE = "the limiter keeps one sorted set for each account, and trims it on every attempt";

export const SOURCES = Object.fromEntries(
  Array.from({ length: 12 }, (_, index) => [`src/part${index}.ts`, `export const part = ${index};\n`.repeat(40)]),
);

/** About 6 KB. */
export const CHECKPOINT = `# Rate-limit the login route

## Goal

Limit failed logins per account: ${PROSE}.

## Constraints

${times(6, (index) => `- Rule ${index}: never change the public interface of the login module without asking.`)}

## Progress

### Done

${times(12, (index) => `- [x] Part ${index}, in which ${PROSE}: \`src/part${index}.ts:1-30\`, \`npm test\` → 41 passed.`)}

### In Progress

${times(4, (index) => `- [ ] Wiring \`src/part${index}.ts\`, where ${PROSE}.`)}

### Blocked

- Unverified: behaviour when Redis is down.

## Decisions

${times(8, (index) => `- **Choice ${index}**: ${PROSE}, which a fixed window could not.`)}

## Next Steps

${times(5, (index) => `${index + 1}. Call \`limit()\` in \`src/part${index}.ts\`, then run \`npm test\`.`)}

## Context

${times(14, (index) => `- Note ${index} on \`trim()\`: ${PROSE}.`)}
`;

export const PATH = "docs/handoff/20260302-rate-limit/handoff.md";

/** A repository with the sample saved and committed, and `copies` more of it, each with its lock. */
export function sampleRepository({ copies = 0, status = "active", files = {} } = {}) {
  const repo = scratchRepository({ ...SOURCES, ...files });
  repo.write(PATH, CHECKPOINT);
  repo.handoff("save");
  const lock = PATH.replace(".md", ".lock.json");
  for (let index = 0; index < copies; index++) {
    repo.write(
      PATH.replace("rate-limit", `task-${index}`),
      repo.read(PATH).replace("status: active", `status: ${status}`),
    );
    repo.write(lock.replace("rate-limit", `task-${index}`), repo.read(lock));
  }
  repo.commit();
  return repo;
}
