import type { Citation, CommitCitation, FileCitation, RunCitation, UserCitation } from "../checkpoint/model.js";
import { count } from "../checkpoint/text.js";
import { type Absent, type Facts, soleFile } from "./facts.js";
import type { Recorded } from "./lock.js";
import { isFileLike } from "./paths.js";
import type { Testimony } from "./testimony.js";

export interface Evidence extends Recorded {
  citation: Citation;
  /** Present when the verdict is news: what is wrong, as the end of a sentence about the span. */
  problem?: string;
  /** It counts only when the item cites nothing better, as it may never have been meant as evidence. */
  doubtful?: true;
}

/** The circumstances in which one citation is judged. */
export interface Hearing {
  facts: Facts;
  testimony?: Testimony;
  /** Only a new claim can be false. An older one can only drift or become unverifiable. */
  isNew: boolean;
  /** HEAD holds the item, so history may have been rewritten or merged since it was written. */
  isCommitted: boolean;
  /** What the last save recorded for this span. */
  recorded?: Recorded;
  /** Whatever has changed is reported as drift, or does not matter because the checkpoint is closed. */
  isAccountedFor: boolean;
}

type Ruling = Omit<Evidence, "citation"> | undefined;

/** Undefined when the span is not evidence at all. */
export function judge(citation: Citation, hearing: Hearing): Evidence | undefined {
  const ruling = rulingOn(citation, hearing);
  if (ruling?.verdict === "unverifiable" && hearing.recorded) {
    return { citation, ...(hearing.isAccountedFor ? hearing.recorded : { ...ruling, doubtful: undefined }) };
  }
  return ruling && { citation, ...ruling };
}

function rulingOn(citation: Citation, hearing: Hearing): Ruling {
  switch (citation.kind) {
    case "file":
      return judgeFile(citation, hearing);
    case "commit":
      return judgeCommit(citation, hearing);
    case "run":
      return judgeRun(citation, hearing);
    case "user":
      return judgeQuote(citation, hearing);
    case "link":
      return { verdict: "attested" };
  }
}

function judgeFile(citation: FileCitation, hearing: Hearing): Ruling {
  const place = hearing.facts.places.get(citation) ?? { kind: "absent", path: citation.path, clear: false };
  const verdict = hearing.isNew ? "not-found" : "unverifiable";
  switch (place.kind) {
    case "folder":
      return { verdict: "found" };
    case "ignored":
      return { verdict: "attested" };
    case "submodule":
      return { verdict: "unverifiable", problem: "is in a submodule that is not checked out" };
    case "escapes":
      return { verdict, problem: "is behind a symlink that leaves the repository" };
    case "absent":
      return judgeAbsent(citation, place, hearing);
    case "file": {
      const { from, to } = citation.lines ?? { from: 1, to: 1 };
      const path = soleFile(place);
      if (from < 1 || from > to) return { verdict, path, problem: "is not a range of lines" };
      if (!citation.lines || to <= (place.lines ?? to)) return { verdict: "found", path };
      return { verdict, path, problem: `is past the end of the file, which has ${count(place.lines ?? 0, "line")}` };
    }
  }
}

function judgeAbsent({ said }: FileCitation, { path, clear, existed, near }: Absent, hearing: Hearing): Ruling {
  const { isNew, isCommitted, recorded, facts } = hearing;
  const hint = near ? ` (did you mean \`${near}\`?)` : "";
  if (said === "removed" && (existed || recorded?.verdict === "found")) return { verdict: "found" };

  const gone: Ruling = { verdict: "unverifiable", problem: `is not in this checkout${hint}` };
  if (!clear) return recorded || ((!isNew || existed) && isFileLike(path)) ? { ...gone, doubtful: true } : undefined;
  if (!isNew || (isCommitted && existed)) return gone;
  if (said === "removed" && existed === undefined) {
    return { verdict: "unverifiable", problem: `is said to be gone, and ${withoutHistory(facts)}` };
  }
  return {
    verdict: "not-found",
    problem: `does not exist${said === "removed" ? " and was never committed" : ""}${hint}`,
  };
}

function judgeCommit({ span, labelled }: CommitCitation, { facts, isNew, isCommitted }: Hearing): Ruling {
  if (facts.commits.has(span)) return { verdict: "found" };
  if (isNew && !isCommitted && facts.history === "full") {
    return labelled ? { verdict: "not-found", problem: "is not a commit of this repository" } : undefined;
  }
  const why = facts.history === "full" ? "a rebase or a squash merge may have erased it" : withoutHistory(facts);
  const ruling: Ruling = { verdict: "unverifiable", problem: `is not in this history, and ${why}` };
  if (labelled) return ruling;
  return /\d/.test(span) && /[a-f]/.test(span) ? { ...ruling, doubtful: true } : undefined;
}

function withoutHistory({ history }: Facts): string {
  if (history === "none") return "git is not available";
  return history === "shallow" ? "the clone is shallow" : "history is too long to search";
}

function judgeRun({ span, claims }: RunCitation, { testimony, isNew, recorded }: Hearing): Ruling {
  const run = testimony?.runs.get(span);
  if (!isNew && run?.outcome === "passed" && !run.outdatedBy) return { verdict: "observed" };
  const isRefuted = run?.outcome === "failed" && claims === "success";
  // An older claim was true once, so it gets no finding; but the briefing must stop vouching for it.
  if (!isNew) return isRefuted ? { verdict: "outdated" } : (recorded ?? { verdict: "attested" });
  if (!run) return unheard(testimony, recorded, "was not run in this session");
  if (isRefuted) return { verdict: "contradicted", problem: "failed the last time that it ran in this session" };
  if (run.outdatedBy) return { verdict: "outdated", problem: `last ran before \`${run.outdatedBy}\` was edited` };
  const agrees = run.outcome === "passed" || (run.outcome === "failed" && claims === "failure");
  return { verdict: agrees ? "observed" : "attested" };
}

function judgeQuote({ span }: UserCitation, { testimony, isNew, recorded }: Hearing): Ruling {
  if (testimony?.quotes.has(span)) return { verdict: "observed" };
  return unheard(isNew ? testimony : undefined, recorded, "is not in the user's messages in this session");
}

function unheard(testimony: Testimony | undefined, recorded: Recorded | undefined, problem: string): Ruling {
  return recorded ?? (testimony ? { verdict: "unobserved", problem } : { verdict: "attested" });
}
