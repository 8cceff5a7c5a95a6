import type { Rule } from "./rule.js";

export const uncommittedWork: Rule = {
  id: "uncommitted-work",
  severity: "warning",
  summary: "Done items rest on committed files, which travel with the checkpoint.",
  check: ({ done, facts, lock }) => {
    const told = new Set<string>();
    return (facts.isPrivate ? [] : done).flatMap(({ item, isNew, evidence }) => {
      // A file that was committed at the last save and has been edited since is drift.
      const paths = evidence
        .flatMap(({ path }) => path ?? [])
        .filter((path) => facts.files.get(path)?.uncommitted && (isNew || lock?.files[path]?.uncommitted))
        .filter((path) => !told.has(path) && told.add(path));
      const names = paths.map((path) => `\`${path}\``).join(", ");
      const message = `This rests on uncommitted work in ${names}, which another checkout will lack. The text needs no change: tell the user what \`git status\` shows.`;
      return paths.length > 0 ? [{ at: item.at, message }] : [];
    });
  },
};
