// Whether the checkpoint's claims are true. To see why an `evidence-*` rule fired, read ../evidence/verdicts.ts.

import { oneLine } from "../../base/text.js";
import type { Verdict } from "../evidence/lock.js";
import { allEvidence } from "../evidence/review.js";
import { quote, type Rule, type Severity } from "./rule.js";

export const UNVERIFIED = /^[^a-z\u4e00-\u9fff]*(?:unverified|未验证|未核实)\s*[:：]/i;

export const evidenceMissing: Rule = {
  id: "evidence-missing",
  severity: "error",
  summary: "Every Done item cites something that the reader can check, and none is marked as a guess.",
  textOnly: true,
  form: true,
  check: ({ done }) =>
    done.flatMap(({ item: { at, text }, evidence }) => {
      if (UNVERIFIED.test(text)) return [{ at, message: "An unverified item is in Done. Move it to Blocked." }];
      if (evidence.length > 0) return [];
      const message =
        'Done item cites no evidence. Add a `file` that exists, a commit, `command` → result or User: "words", or move it to Blocked as "Unverified: …".';
      return [{ at, message }];
    }),
};

function reporting(verdict: Verdict, severity: Severity, summary: string, remedy: string): Rule {
  const check: Rule["check"] = (review) =>
    allEvidence(review)
      .filter((evidence) => evidence.verdict === verdict && evidence.problem)
      .map(({ citation: { kind, span, at }, problem }) => ({
        at,
        message: `${kind === "user" ? `The quote ${quote(span)}` : `\`${oneLine(span, 200)}\``} ${problem}. ${remedy}`,
        timeBound: verdict === "unverifiable",
      }));
  return { id: `evidence-${verdict}`, severity, summary, check };
}

export const FALSE_EVIDENCE = [
  reporting(
    "not-found",
    "error",
    "The files, lines and commits that a new Done item cites exist. With `--since`, so does a cited file that was uncommitted at the save.",
    'Correct the citation, or move the item to Blocked as "Unverified: …".',
  ),
  reporting(
    "contradicted",
    "error",
    "The result that a new Done item reports for a command matches the command's last run, including the counts.",
    "Report that result (a failure belongs in In Progress or Blocked), or fix it and run it again. To cite another run, give its folder and arguments: `cd api && npm test -- a.test.ts`.",
  ),
];

export const WEAK_EVIDENCE = [
  reporting(
    "unverifiable",
    "warning",
    "Evidence cannot be checked in this checkout, which does not make it false.",
    "Verify the claim another way before relying on it.",
  ),
  reporting(
    "unobserved",
    "warning",
    "A new run or quote appears in the task's transcripts, if the calling session's transcript is available. With `--since`, no run that the branch adds was saved as unobserved.",
    'Cite it exactly as it was run or said, or mark the item "Unverified: …".',
  ),
  reporting(
    "outdated",
    "warning",
    "No code was edited after a newly cited run.",
    "Run it again and cite the new result.",
  ),
];

export const pathNotFound: Rule = {
  id: "path-not-found",
  severity: "warning",
  summary:
    "Clear paths outside Done and Next Steps exist, unless the item says that they are gone, generated or still to be created. A path that is described as missing is really missing.",
  check: ({ strayPaths }) =>
    strayPaths.map(({ citation: { at, span }, near, exists, isOld }) => ({
      at,
      message: exists
        ? `\`${span}\` is said not to exist, but it does. Look at it, and correct the text.`
        : `\`${span}\` does not exist${near ? ` (did you mean \`${near}\`?)` : ""}. Correct the path, or say that it was removed or is planned.`,
      timeBound: isOld,
    })),
};

const MENTIONS_UNCOMMITTED =
  /(?<!\b(?:no|nothing|none)\b[\w ]{0,12})\b(?:uncommitted|not (?:yet )?committed)\b(?!\W*(?:files\W*)?none)|nothing is committed|(?<![无有])(?:未|没有?)提交(?![^，。]{0,5}[:：] *无)/i;

export const uncommittedWork: Rule = {
  id: "uncommitted-work",
  severity: "warning",
  summary: "The files that Done items cite are committed, or the checkpoint says that the work is uncommitted.",
  check: ({ checkpoint, done, facts, lock }) => {
    const isMentioned = checkpoint.items.some(({ text }) => MENTIONS_UNCOMMITTED.test(text));
    const reported = new Set<string>();
    return (facts.isPrivate || isMentioned ? [] : done).flatMap(({ item, isNew, evidence }) => {
      // A file that was committed at the last save and has been edited since is drift.
      const paths = evidence
        .flatMap(({ path }) => path ?? [])
        .filter((path) => facts.files.get(path)?.uncommitted && (isNew || lock?.files[path]?.uncommitted))
        .filter((path) => !reported.has(path) && reported.add(path));
      const names = paths.map((path) => `\`${path}\``).join(", ");
      const message = `This rests on uncommitted work in ${names}, which another checkout will lack. Say under Context that it is uncommitted, and tell the user.`;
      return paths.length > 0 ? [{ at: item.at, message }] : [];
    });
  },
};
