import type { Rule } from "./rule.js";

export const uncommittedWork: Rule = {
  id: "uncommitted-work",
  severity: "warning",
  summary: "Done items rest on committed files, which travel with the checkpoint.",
  check: ({ done, facts, lock }) =>
    done.flatMap(({ item, isNew, evidence }) => {
      // A file that was committed at the last save and has been edited since is drift.
      const paths = evidence
        .flatMap(({ path }) => path ?? [])
        .filter((path) => facts.files.get(path)?.uncommitted && (isNew || lock?.files[path]?.uncommitted));
      if (paths.length === 0 || facts.isPrivate) return [];
      const names = [...new Set(paths)].map((path) => `\`${path}\``).join(", ");
      const message = `This rests on uncommitted work in ${names}, which another checkout will lack. The text needs no change: tell the user what \`git status\` shows.`;
      return [{ at: item.at, message }];
    }),
};
