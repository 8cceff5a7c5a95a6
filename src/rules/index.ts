import { checkbox } from "./checkbox.js";
import { constraintDropped } from "./constraint-dropped.js";
import { debris } from "./debris.js";
import { decisionDropped } from "./decision-dropped.js";
import { drift } from "./drift.js";
import { evidenceMissing } from "./evidence-missing.js";
import { frontMatter } from "./front-matter.js";
import { inputLimit } from "./input-limit.js";
import { nextStepVague } from "./next-step-vague.js";
import { notSaved } from "./not-saved.js";
import { pathNotFound } from "./path-not-found.js";
import { placeholder } from "./placeholder.js";
import type { Rule } from "./rule.js";
import { secret } from "./secret.js";
import { sectionEmpty } from "./section-empty.js";
import { sectionMissing } from "./section-missing.js";
import { sectionOrder } from "./section-order.js";
import { sectionUnknown } from "./section-unknown.js";
import { title } from "./title.js";
import { tooLong } from "./too-long.js";
import { uncommittedWork } from "./uncommitted-work.js";
import { FALSE_EVIDENCE, WEAK_EVIDENCE } from "./verdicts.js";

export const RULES: Rule[] = [
  frontMatter,
  title,
  sectionMissing,
  sectionUnknown,
  sectionOrder,
  sectionEmpty,
  placeholder,
  debris,
  checkbox,
  evidenceMissing,
  ...FALSE_EVIDENCE,
  constraintDropped,
  secret,
  inputLimit,
  pathNotFound,
  ...WEAK_EVIDENCE,
  drift,
  notSaved,
  uncommittedWork,
  decisionDropped,
  nextStepVague,
  tooLong,
];
