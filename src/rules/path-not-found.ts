import type { Rule } from "./rule.js";

export const pathNotFound: Rule = {
  id: "path-not-found",
  severity: "warning",
  summary:
    "Clear paths outside Done and Next Steps exist, unless the item says that they are gone or still to be created.",
  check: ({ strayPaths }) =>
    strayPaths.map(({ citation: { at, span }, near, isOld }) => ({
      at,
      message: `\`${span}\` does not exist${near ? ` (did you mean \`${near}\`?)` : ""}. Correct the path, or say that it was removed or is planned.`,
      timeBound: isOld,
    })),
};
