// From a citation to its verdict. Everything that decides a verdict is in this file: `judge` takes what the author wrote and
// what git, the disk and the transcript showed. The `evidence-*` rules only print the result.

import { count, oneLine } from "../../base/text.js";
import type { Citation, CommitCitation, FileCitation, RunCitation, UserCitation } from "../checkpoint/model.js";
import { type AbsentPath, type Facts, soleFile } from "./facts.js";
import type { Recorded } from "./lock.js";
import { isFileLike, isImportName, isOutput, isSourceName } from "./paths.js";
import { isQuoted, type LastRun, type SessionEvidence } from "./session.js";

export interface Evidence extends Recorded {
  citation: Citation;
  /** What is wrong, as the end of a sentence about the span. Present only if the verdict needs a finding. */
  problem?: string;
  /** It counts only when the item cites nothing better, as it may never have been meant as evidence. */
  doubtful?: true;
}

/** The circumstances in which one citation is judged. */
export interface CitationContext {
  facts: Facts;
  session?: SessionEvidence;
  /** Only a new claim can be false. An older claim can only drift or become unverifiable. */
  isNew: boolean;
  /** HEAD holds the item, so history may have been rewritten or merged since it was written. */
  isCommitted: boolean;
  /** A lock has the item, with every span that counted as evidence at that save. */
  isRecorded?: boolean;
  /** When the item was committed, if no lock holds it. A run that had failed by then refutes it, though it is not new. */
  committedAt?: number;
  /** With `--since`: the branch adds the item. */
  isBrought?: boolean;
  /** What the last save recorded for this span. */
  recorded?: Recorded;
  /** Whatever has changed is reported as drift, or does not matter because the checkpoint is closed. */
  isAccountedFor: boolean;
}

type Judgement = Omit<Evidence, "citation"> | undefined;

/** Undefined when the span is not evidence at all. */
export function judge(citation: Citation, context: CitationContext): Evidence | undefined {
  const { isBrought, recorded, facts } = context;
  if (isBrought && recorded?.path && facts.neverCommitted?.paths.has(recorded.path)) {
    const verdict = facts.neverCommitted.isRewritten ? "unverifiable" : "not-found";
    const problem = "was uncommitted when the checkpoint was saved, and no commit of this branch has the file";
    return { citation, verdict, problem };
  }
  const judged = verdictOn(citation, context);
  if (judged?.verdict === "unverifiable" && context.recorded) {
    return { citation, ...(context.isAccountedFor ? context.recorded : { ...judged, doubtful: undefined }) };
  }
  return judged && { citation, ...judged };
}

function verdictOn(citation: Citation, context: CitationContext): Judgement {
  switch (citation.kind) {
    case "file":
      return judgeFile(citation, context);
    case "commit":
      return judgeCommit(citation, context);
    case "run":
      return judgeRun(citation, context);
    case "user":
      return judgeQuote(citation, context);
    case "link":
      return { verdict: "attested" };
  }
}

function judgeFile(citation: FileCitation, context: CitationContext): Judgement {
  const target = context.facts.resolved.get(citation) ?? { kind: "absent", path: citation.path, clear: false };
  const verdict = context.isNew ? "not-found" : "unverifiable";
  switch (target.kind) {
    case "folder":
      return { verdict: "found" };
    case "ignored":
      return { verdict: "attested" };
    case "submodule":
      return { verdict: "unverifiable", problem: "is in a submodule that is not checked out" };
    case "escapes":
      return { verdict, problem: "is behind a symlink that leaves the repository" };
    case "absent":
      return judgeAbsent(citation, target, context);
    case "file": {
      const { from, to } = citation.lines ?? { from: 1, to: 1 };
      const path = soleFile(target);
      if (target.lacks) return { verdict, path, problem: `names \`${target.lacks}\`, which is not in that file` };
      if (from < 1 || from > to) return { verdict, path, problem: "is not a range of lines" };
      if (!citation.lines || to <= (target.lines ?? to)) return { verdict: "found", path };
      return { verdict, path, problem: `is past the end of the file, which has ${count(target.lines ?? 0, "line")}` };
    }
  }
}

function judgeAbsent(
  { describedAs }: FileCitation,
  { path, clear, near, isInKnownFolder }: AbsentPath,
  context: CitationContext,
): Judgement {
  const { isNew, isCommitted, isRecorded, recorded, facts } = context;
  if (isRecorded && !recorded) return undefined;
  const existed = facts.existed.get(path);
  const hint = near ? ` (did you mean \`${near}\`?)` : "";
  if (describedAs === "removed" && (existed || recorded?.verdict === "found")) return { verdict: "found" };

  const gone: Judgement = { verdict: "unverifiable", problem: `is not in this checkout${hint}` };
  const mayHaveBeenFile = existed ? isFileLike(path) : !isNew && isSourceName(path);
  if (!clear) return recorded || mayHaveBeenFile ? { ...gone, doubtful: true } : undefined;
  // Beside real evidence, an item may name an import, what a program writes, or a scratch file that was never committed.
  const doubtful =
    describedAs || isImportName({ path, near }) || (!isInKnownFolder && isOutput(path)) ? true : undefined;
  if (!isNew || (isCommitted && existed)) return { ...gone, doubtful };
  if (describedAs === "removed" && existed === undefined) {
    return { verdict: "unverifiable", doubtful, problem: `is said to be gone, and ${withoutHistory(facts)}` };
  }
  return {
    verdict: "not-found",
    doubtful: describedAs === "planned" ? undefined : doubtful,
    problem: `does not exist${describedAs === "removed" ? " and was never committed" : ""}${hint}`,
  };
}

function judgeCommit({ span, labelled }: CommitCitation, { facts, isNew, isCommitted }: CitationContext): Judgement {
  if (facts.commits.has(span)) return { verdict: "found" };
  if (isNew && !isCommitted && facts.history === "full") {
    return labelled ? { verdict: "not-found", problem: "is not a commit of this repository" } : undefined;
  }
  const why = facts.history === "full" ? "a rebase or a squash merge may have erased it" : withoutHistory(facts);
  const judged: Judgement = { verdict: "unverifiable", problem: `is not in this history, and ${why}` };
  if (labelled) return judged;
  return /\d/.test(span) && /[a-f]/.test(span) && span.length <= 40 ? { ...judged, doubtful: true } : undefined;
}

function withoutHistory({ history }: Facts): string {
  if (history === "none") return "git is not available";
  return history === "shallow" ? "the clone is shallow" : "history is too long to search";
}

function judgeRun(citation: RunCitation, context: CitationContext): Judgement {
  const { session, recorded, committedAt = 0 } = context;
  const run = session?.runs.get(citation.span);
  if (!run && context.isBrought && recorded?.verdict === "unobserved")
    return { ...recorded, problem: "was not in the transcript when the item was saved" };
  const conflict = run && conflictBetween(citation, run);
  const isNew = context.isNew || (conflict && (run.since ?? 0) < committedAt);
  if (!isNew && run?.result === "passed" && !run.outdatedBy && !conflict) return { verdict: "observed" };
  // An older claim was true once, so it gets no finding; but the briefing must stop vouching for it.
  const isRefuted = run?.result === "failed" && citation.reports === "success";
  if (!isNew) return isRefuted ? { verdict: "outdated" } : (recorded ?? { verdict: "attested" });
  if (!run) return recorded ?? notInSession(session, "was not run in this session");

  // "Reproduced it: `npm test` → 2 failed" stays true after the fix.
  const mayBeEarlierRun = citation.reports === "failure" && run.failedBefore;
  if (conflict && !mayBeEarlierRun) {
    const summary = run.summaries.findLast(({ counts }) => counts) ?? run.summaries.at(-1);
    const output = summary && `"${oneLine(summary.text, 120)}"`;
    const details = [run.folder && `in \`${run.folder}\``, output].filter(Boolean);
    return { verdict: "contradicted", problem: details.length > 0 ? `${conflict} (${details.join(": ")})` : conflict };
  }
  const edit = run.outdatedBy?.includes("*") ? "a shell command edited files" : `\`${run.outdatedBy}\` was edited`;
  if (run.outdatedBy) return { verdict: "outdated", problem: `last ran before ${edit}` };
  const agrees = run.result === "passed" || (run.result === "failed" && citation.reports === "failure");
  return { verdict: agrees && !conflict ? "observed" : "attested" };
}

function conflictBetween(citation: RunCitation, { result, summaries }: LastRun): string | undefined {
  const { reports, saysFailed, counts } = citation;
  const when = "the last time that it ran in a session of this task";
  if (result === "failed" && reports === "success") return `failed ${when}`;
  if (result === "passed" && saysFailed && summaries.every(({ ok }) => ok)) return `passed ${when}`;

  // A command may print several summaries. The author may mean any one or their sum, with or without skipped tests.
  const tallies = summaries.flatMap((summary) => summary.counts ?? []);
  const fits = (claimed: number | undefined, numbers: number[]): boolean =>
    claimed === undefined || numbers.includes(claimed) || numbers.reduce((sum, each) => sum + each, 0) === claimed;
  const readings = [
    tallies.map(({ passed }) => passed),
    ...(result === "failed" ? [] : [0, 1]).map((index) => tallies.map(({ whole }) => whole[index] ?? 0)),
  ];
  const fitsPassed = readings.some((numbers) => fits(counts.passed, numbers));
  const failures = tallies.map(({ failed }) => failed);
  if (tallies.length === 0 || (fitsPassed && fits(counts.failed, failures))) return undefined;
  return `printed another count ${when}`;
}

function judgeQuote(
  { span, mayBeProjectRule }: UserCitation,
  { facts, session, isNew, recorded }: CitationContext,
): Judgement {
  if (session?.quotes.has(span) || (mayBeProjectRule && isQuoted(span, facts.projectRules)))
    return { verdict: "observed" };
  const problem = `is not in the user's messages in this session${mayBeProjectRule ? ", or in the project's rule files" : ""}`;
  return recorded ?? notInSession(isNew ? session : undefined, problem);
}

function notInSession(session: SessionEvidence | undefined, problem: string): Judgement {
  return session?.own ? { verdict: "unobserved", problem } : { verdict: "attested" };
}
