import type { Rule } from "./rule.js";

const SAYS_SO =
  /(?<!\b(?:no|nothing|none)\b[\w ]{0,12})\b(?:uncommitted|not (?:yet )?committed)\b(?!\W*(?:files\W*)?none)|nothing is committed|(?<![无有])(?:未|没有?)提交(?![^，。]{0,5}[:：] *无)/i;

export const uncommittedWork: Rule = {
  id: "uncommitted-work",
  severity: "warning",
  summary: "Done items rest on committed files, which travel with the checkpoint, or it says that work is uncommitted.",
  check: ({ checkpoint, done, facts, lock }) => {
    const isTold = checkpoint.items.some(({ text }) => SAYS_SO.test(text));
    const told = new Set<string>();
    return (facts.isPrivate || isTold ? [] : done).flatMap(({ item, isNew, evidence }) => {
      // A file that was committed at the last save and has been edited since is drift.
      const paths = evidence
        .flatMap(({ path }) => path ?? [])
        .filter((path) => facts.files.get(path)?.uncommitted && (isNew || lock?.files[path]?.uncommitted))
        .filter((path) => !told.has(path) && told.add(path));
      const names = paths.map((path) => `\`${path}\``).join(", ");
      const message = `This rests on uncommitted work in ${names}, which another checkout will lack. Say under In Progress that it is uncommitted, and tell the user.`;
      return paths.length > 0 ? [{ at: item.at, message }] : [];
    });
  },
};
