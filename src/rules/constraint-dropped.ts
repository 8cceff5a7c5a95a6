import { wording } from "../base/text.js";
import { positionOf, type Rule } from "./rule.js";

export const constraintDropped: Rule = {
  id: "constraint-dropped",
  severity: "error",
  summary:
    "Every constraint of the previous version is still there in the same words, or is struck through with a reason.",
  check: ({ checkpoint, droppedConstraints }) =>
    droppedConstraints.map((text) => {
      const struck = checkpoint.constraints.find(
        (constraint) => constraint.struck && wording(constraint.markdown ?? constraint.text) === wording(text),
      );
      const problem = struck ? "is struck through without a reason" : "is gone or reworded";
      return {
        at: struck?.at ?? positionOf(checkpoint, "Constraints"),
        message: `A constraint ${problem}. Only if the user lifted it, keep it as: - ~~old text~~ User: "their words". Otherwise paste this line back: - ${text}`,
      };
    }),
};
