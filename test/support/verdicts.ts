import { LOCK, PATH } from "./checkpoint.js";
import { createRepository } from "./repository.js";
import { piSession } from "./transcript.js";

export const verdictsOf = (repo) =>
  Object.values(JSON.parse(repo.read(LOCK)).done).flatMap((spans) =>
    Object.values(spans).map(({ verdict }) => verdict),
  );

/** The verdict on an item's one citation, read from a save that nothing blocks. */
export async function verdictIn(item, transcriptFor) {
  const repo = createRepository({ ".handoff.json": '{ "rules": { "evidence-contradicted": "warning" } }' });
  await repo.save({ done: `- [x] ${item}` }, PATH, "--transcript", transcriptFor(repo));
  return verdictsOf(repo).join();
}

export const verdict = (item, ...entries) => verdictIn(item, (repo) => piSession(repo, ...entries));
