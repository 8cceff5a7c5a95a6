// From a citation to its verdict. Everything that decides one is in this file: `judge` takes what the author wrote and
// what git, the disk and the transcript showed. The `evidence-*` rules only print the result.

import { count } from "../base/text.js";
import type { Citation, CommitCitation, FileCitation, RunCitation, UserCitation } from "../checkpoint/model.js";
import type { SessionEvidence } from "../session/evidence.js";
import { type AbsentPath, type Facts, soleFile } from "./facts.js";
import type { Recorded } from "./lock.js";
import { isFileLike } from "./paths.js";

export interface Evidence extends Recorded {
  citation: Citation;
  /** Present when the verdict is news: what is wrong, as the end of a sentence about the span. */
  problem?: string;
  /** It counts only when the item cites nothing better, as it may never have been meant as evidence. */
  doubtful?: true;
}

/** The circumstances in which one citation is judged. */
export interface CitationContext {
  facts: Facts;
  session?: SessionEvidence;
  /** Only a new claim can be false. An older one can only drift or become unverifiable. */
  isNew: boolean;
  /** HEAD holds the item, so history may have been rewritten or merged since it was written. */
  isCommitted: boolean;
  /** What the last save recorded for this span. */
  recorded?: Recorded;
  /** Whatever has changed is reported as drift, or does not matter because the checkpoint is closed. */
  isAccountedFor: boolean;
}

type Judgement = Omit<Evidence, "citation"> | undefined;

/** Undefined when the span is not evidence at all. */
export function judge(citation: Citation, context: CitationContext): Evidence | undefined {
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
      if (from < 1 || from > to) return { verdict, path, problem: "is not a range of lines" };
      if (!citation.lines || to <= (target.lines ?? to)) return { verdict: "found", path };
      return { verdict, path, problem: `is past the end of the file, which has ${count(target.lines ?? 0, "line")}` };
    }
  }
}

function judgeAbsent(
  { describedAs }: FileCitation,
  { path, clear, near }: AbsentPath,
  context: CitationContext,
): Judgement {
  const { isNew, isCommitted, recorded, facts } = context;
  const existed = facts.existed.get(path);
  const hint = near ? ` (did you mean \`${near}\`?)` : "";
  if (describedAs === "removed" && (existed || recorded?.verdict === "found")) return { verdict: "found" };

  const gone: Judgement = { verdict: "unverifiable", problem: `is not in this checkout${hint}` };
  if (!clear) return recorded || ((!isNew || existed) && isFileLike(path)) ? { ...gone, doubtful: true } : undefined;
  if (!isNew || (isCommitted && existed)) return gone;
  if (describedAs === "removed" && existed === undefined) {
    return { verdict: "unverifiable", problem: `is said to be gone, and ${withoutHistory(facts)}` };
  }
  return {
    verdict: "not-found",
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
  return /\d/.test(span) && /[a-f]/.test(span) ? { ...judged, doubtful: true } : undefined;
}

function withoutHistory({ history }: Facts): string {
  if (history === "none") return "git is not available";
  return history === "shallow" ? "the clone is shallow" : "history is too long to search";
}

function judgeRun({ span, reports }: RunCitation, { session, isNew, recorded }: CitationContext): Judgement {
  const run = session?.runs.get(span);
  if (!isNew && run?.outcome === "passed" && !run.outdatedBy) return { verdict: "observed" };
  const isRefuted = run?.outcome === "failed" && reports === "success";
  // An older claim was true once, so it gets no finding; but the briefing must stop vouching for it.
  if (!isNew) return isRefuted ? { verdict: "outdated" } : (recorded ?? { verdict: "attested" });
  if (!run) return notInSession(session, recorded, "was not run in this session");
  if (isRefuted) return { verdict: "contradicted", problem: "failed the last time that it ran in this session" };
  if (run.outdatedBy) return { verdict: "outdated", problem: `last ran before \`${run.outdatedBy}\` was edited` };
  const agrees = run.outcome === "passed" || (run.outcome === "failed" && reports === "failure");
  return { verdict: agrees ? "observed" : "attested" };
}

function judgeQuote({ span }: UserCitation, { session, isNew, recorded }: CitationContext): Judgement {
  if (session?.quotes.has(span)) return { verdict: "observed" };
  return notInSession(isNew ? session : undefined, recorded, "is not in the user's messages in this session");
}

function notInSession(
  session: SessionEvidence | undefined,
  recorded: Recorded | undefined,
  problem: string,
): Judgement {
  return recorded ?? (session ? { verdict: "unobserved", problem } : { verdict: "attested" });
}
