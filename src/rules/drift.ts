import { citationsOf, START } from "../checkpoint/model.js";
import { describeDrift, shiftedLines } from "../evidence/drift.js";
import { endsWithPath } from "../evidence/paths.js";
import type { Rule } from "./rule.js";

export const drift: Rule = {
  id: "drift",
  severity: "warning",
  summary:
    "The files recorded at the last save of an active checkpoint have not changed, moved or gone, and cited lines have not shifted.",
  check: ({ checkpoint, drift, facts }) => {
    const files = citationsOf(checkpoint).filter((citation) => citation.kind === "file");
    const changes = drift
      .filter(({ own }) => !own)
      .map((entry) => ({
        at: files.find(({ path }) => endsWithPath(entry.path, path.replace(/^(?:\.{1,2}\/)+/, "")))?.at ?? START,
        message: `${describeDrift(entry)} Unless that was you, check that what the checkpoint says of it still holds.`,
        timeBound: true,
      }));
    const shifts = shiftedLines(facts).map(({ at, message }) => ({
      at,
      message: `${message} Mend the citation.`,
      timeBound: true,
    }));
    return [...changes, ...shifts];
  },
};
