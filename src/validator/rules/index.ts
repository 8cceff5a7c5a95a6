import * as claims from "./claims.js";
import * as content from "./content.js";
import * as history from "./history.js";
import type { Rule } from "./rule.js";
import * as structure from "./structure.js";

export const RULES: Rule[] = [
  structure.frontMatter,
  structure.title,
  structure.sectionMissing,
  structure.sectionUnknown,
  structure.sectionOrder,
  structure.sectionEmpty,
  content.placeholder,
  content.debris,
  structure.checkbox,
  claims.evidenceMissing,
  ...claims.FALSE_EVIDENCE,
  history.constraintDropped,
  content.secret,
  content.inputLimit,
  claims.pathNotFound,
  ...claims.WEAK_EVIDENCE,
  history.drift,
  history.notSaved,
  claims.uncommittedWork,
  history.constraintRetired,
  history.constraintRevived,
  history.protectedPathChanged,
  history.decisionDropped,
  content.nextStepVague,
  content.tooLong,
];
