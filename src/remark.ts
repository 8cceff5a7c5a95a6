import { hasCheckpointName } from "./checkpoint/catalog.js";
import { isMarked } from "./validator/checkpoint/fence.js";
import { parseCheckpoint } from "./validator/checkpoint/parse.js";
import { NO_FACTS } from "./validator/evidence/facts.js";
import { review } from "./validator/evidence/review.js";
import { findingsOf, isError } from "./validator/rules/findings.js";
import { RULES } from "./validator/rules/index.js";

/** The part of a VFile that the plugin uses, so that its types need no other package. */
interface File {
  path?: string;
  toString(): string;
  message(
    reason: string,
    options: { place: { line: number; column: number }; ruleId: string; source: string },
  ): { fatal?: boolean | null };
}

export interface Options {
  /** A severity for each rule id, as in `.handoff.json`. */
  rules?: Record<string, "off" | "warning" | "error">;
}

/** Reports the findings that need no repository. Files that are not checkpoints are left alone. */
export default function remarkHandoff({ rules }: Options = {}): (tree: unknown, file: File) => Promise<undefined> {
  return async (_tree, file) => {
    // The text is parsed again, because the caller's tree depends on which syntax extensions it has.
    const text = String(file);
    if (file.path && !hasCheckpointName(file.path) && !isMarked(text)) return;
    const checkpoint = await parseCheckpoint(text);
    // As its own baseline it has no new claims, so a path that cannot be looked up is given the benefit of the doubt.
    const reviewed = review({ checkpoint, facts: NO_FACTS, committed: checkpoint });
    const textRules = RULES.filter(({ textOnly }) => textOnly);
    for (const finding of findingsOf(reviewed, rules, textRules)) {
      const { line, column, rule, message } = finding;
      file.message(message, { place: { line, column }, ruleId: rule, source: "handoff-pack" }).fatal = isError(finding);
    }
  };
}
