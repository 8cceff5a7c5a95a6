// What has changed since an earlier version.

import { normalise } from "../../base/text.js";
import { citationsOf, START } from "../checkpoint/model.js";
import { describeDrift, listPaths, shiftedLines } from "../evidence/drift.js";
import { isSaved } from "../evidence/lock.js";
import { endsWithPath } from "../evidence/paths.js";
import { retirementsOf, revivalsOf } from "../evidence/retirement.js";
import { positionOf, quote, type Rule } from "./rule.js";

export const constraintDropped: Rule = {
  id: "constraint-dropped",
  severity: "error",
  summary:
    "Every constraint of the previous version is still there in the same words, or is struck through with a reason.",
  check: ({ checkpoint, droppedConstraints }) =>
    droppedConstraints.map((text) => {
      const struck = checkpoint.constraints.find(
        (constraint) => constraint.struck && normalise(constraint.markdown ?? constraint.text) === normalise(text),
      );
      const problem = struck ? "is struck through without a reason" : "is gone or reworded";
      return {
        at: struck?.at ?? positionOf(checkpoint, "Constraints"),
        message: `A constraint ${problem}. Only if the user lifted it, keep it as: - ~~old text~~ User: "their words". Otherwise paste this line back: - ${text}`,
      };
    }),
};

export const constraintRetired: Rule = {
  id: "constraint-retired",
  severity: "warning",
  summary: "A constraint that is newly retired quotes the user's words that lifted it.",
  check: (review) =>
    retirementsOf(review)
      .filter((retirement) => retirement.quote === "none" || retirement.quote === "unobserved")
      .map(({ text, reason }) => ({
        at:
          review.checkpoint.constraints.find((each) => each.text === text)?.at ??
          positionOf(review.checkpoint, "Constraints"),
        message: `The constraint ${quote(text)} is retired without the user's words: ${quote(reason)}. Put it back or, if they lifted it, quote them exactly: - ~~old text~~ User: "their words".`,
      })),
};

export const constraintRevived: Rule = {
  id: "constraint-revived",
  severity: "warning",
  summary: "No constraint that was retired is back in force.",
  check: (review) =>
    revivalsOf(review).map(({ at, text }) => ({
      at,
      message: `The constraint ${quote(text)} was retired, and is back. Unless the user wants it again, strike it through as it was.`,
      // Merging an older branch is enough to bring a constraint back.
      timeBound: true,
    })),
};

export const protectedPathChanged: Rule = {
  id: "protected-path-changed",
  severity: "warning",
  summary:
    "No file that a `Protected:` constraint names was changed, renamed or deleted. `check` applies this rule only with `--since`.",
  check: ({ checkpoint, protections = [] }) =>
    protections.flatMap(({ pattern, changed }) => {
      const at = checkpoint.constraints.find(({ text, struck }) => !struck && text.includes(pattern))?.at;
      const message = `Protected files were changed or removed: ${listPaths(changed, 10)}. Restore them, unless the user lifted the protection of \`${pattern}\`.`;
      return changed.length > 0 ? [{ at: at ?? positionOf(checkpoint, "Constraints"), message }] : [];
    }),
};

export const decisionDropped: Rule = {
  id: "decision-dropped",
  severity: "warning",
  summary: "The decisions of the previous version are still there, or were struck through.",
  form: true,
  check: ({ checkpoint, droppedDecisions }) =>
    droppedDecisions.map((text) => ({
      at: positionOf(checkpoint, "Decisions"),
      message: `A decision is gone: ${quote(text)}. So that nobody argues it again, keep it, or strike it: - ~~old text~~ what replaced it, and why.`,
    })),
};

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
      }));
    const shifts = shiftedLines(facts).map(({ at, message }) => ({ at, message: `${message} Update the citation.` }));
    return [...changes, ...shifts].map((report) => ({ ...report, timeBound: true }));
  },
};

export const notSaved: Rule = {
  id: "not-saved",
  severity: "warning",
  summary: "The lock, if there is one, is readable and matches the body.",
  form: true,
  check: ({ checkpoint, lock, lockProblem }) => {
    if (lockProblem) return [{ at: START, message: lockProblem }];
    const isEdited = lock && !isSaved(checkpoint, lock);
    return isEdited ? [{ at: START, message: "The checkpoint was edited after its last save. Run `save`." }] : [];
  },
};
