import type { Rule } from "./rule.js";

export const pathNotFound: Rule = {
  id: "path-not-found",
  severity: "warning",
  summary:
    "Clear paths outside Done and Next Steps exist, unless the item says that they are gone, generated or still to be created. One that is said not to exist does not.",
  check: ({ strayPaths }) =>
    strayPaths.map(({ citation: { at, span }, near, exists, isOld }) => ({
      at,
      message: exists
        ? `\`${span}\` is said not to exist, but it does. Look at it, and correct the text.`
        : `\`${span}\` does not exist${near ? ` (did you mean \`${near}\`?)` : ""}. Correct the path, or say that it was removed or is planned.`,
      timeBound: isOld,
    })),
};
