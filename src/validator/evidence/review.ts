import { normalise } from "../../base/text.js";
import {
  type Checkpoint,
  type Constraint,
  citationsOf,
  entriesOf,
  type FileCitation,
  type Item,
  savedAtOf,
} from "../checkpoint/model.js";
import { droppedConstraints, droppedDecisions, type EarlierVersions } from "./continuity.js";
import { type Drift, driftOf } from "./drift.js";
import { type Facts, soleFile } from "./facts.js";
import { type Baseline, isSaved, itemKey, type Lock, type Recorded, spanKey, type Verdict } from "./lock.js";
import { endsWithPath, isCode, isImportName } from "./paths.js";
import { hasEdited, type SessionEvidence } from "./session.js";
import { type Evidence, judge } from "./verdicts.js";

export interface DoneItem {
  item: Item;
  key: string;
  isNew: boolean;
  evidence: Evidence[];
}

/** A path outside Done that does not exist, or that `exists` although the text says it does not. */
export interface StrayPath {
  citation: FileCitation;
  near?: string;
  exists?: true;
  /** It may have been right when it was written. */
  isOld: boolean;
}

/** What became of the files of one `Protected:` pattern. */
export interface Protection {
  pattern: string;
  baseline?: Baseline;
  changed: string[];
  /** Why files may have gone unchecked, as the end of a sentence about the pattern. */
  problem?: string;
}

export interface Inputs extends EarlierVersions {
  checkpoint: Checkpoint;
  facts: Facts;
  session?: SessionEvidence;
  protections?: Protection[];
  /** When the checkpoint was last committed. Git is asked for this only if it may decide a verdict. */
  committedAt?: number;
  /** The uncommitted files that belong to another active checkpoint. */
  filesOfOthers?: Set<string>;
  /** Why the lock beside the checkpoint could not be used. */
  lockProblem?: string;
  /** The status that `close` is about to write. */
  closingAs?: "done" | "abandoned";
}

/** Everything that is known about a checkpoint. Rules, the briefing and the next lock are all derived from it. */
export interface Review extends Inputs {
  done: DoneItem[];
  /** The verdicts on the user's words that are quoted outside Done. */
  quotes: Evidence[];
  strayPaths: StrayPath[];
  drift: Drift[];
  droppedConstraints: string[];
  droppedDecisions: string[];
}

export function review(inputs: Inputs): Review {
  const { checkpoint, lock, facts, session } = inputs;
  const drifted = lock && checkpoint.frontMatter.status === "active" ? driftOf(lock, facts) : [];
  const savedAt = savedAtOf(checkpoint.frontMatter);
  const drift = drifted
    .filter(({ path }) => !lock?.files[path]?.unrelated)
    .map((entry): Drift => (session && hasEdited(session, entry.path, savedAt) ? { ...entry, own: true } : entry));
  return {
    ...inputs,
    done: judgeDone(inputs, drifted),
    quotes: judgeQuotes(inputs),
    strayPaths: strayPaths(inputs),
    drift,
    droppedConstraints: droppedConstraints(checkpoint, inputs),
    droppedDecisions: droppedDecisions(checkpoint, inputs),
  };
}

export function allEvidence({ done, quotes }: Review): Evidence[] {
  return [...done.flatMap(({ evidence }) => evidence), ...quotes];
}

function baselineOf({ base, committed }: EarlierVersions): Checkpoint | undefined {
  return base ? base.checkpoint : committed;
}

const UNPROVEN: Verdict[] = ["not-found", "unverifiable"];

function judgeDone(inputs: Inputs, drift: Drift[]): DoneItem[] {
  const { checkpoint, lock, facts, session } = inputs;
  const keysOf = (version?: Checkpoint): Set<string> => new Set(version && entriesOf(version, "Done").map(itemKey));
  const [baseline, committed] = [keysOf(baselineOf(inputs)), keysOf(inputs.committed)];
  const edited = [
    ...(session?.own?.changed.keys() ?? []),
    ...[...facts.files].flatMap(([path, { uncommitted }]) => (uncommitted ? [path] : [])),
  ];
  const hasCodeChanged =
    drift.some(({ path }) => isCode(path)) || edited.some((path) => !lock?.files[path] && isCode(path));
  const isClosed = checkpoint.frontMatter.status !== "active";

  return entriesOf(checkpoint, "Done").map((item) => {
    const key = itemKey(item);
    const saved = [lock, ...(inputs.otherLocks ?? [])].find((each) => each?.done[key])?.done[key];
    // With --since, recheck items that the lock holds as unproven. Otherwise "commit a lie, then save" would pass CI.
    const isVouchedFor =
      saved && !(inputs.base && Object.values(saved).some(({ verdict }) => UNPROVEN.includes(verdict)));
    const isNew = !isVouchedFor && !baseline.has(key);
    const all = item.citations.flatMap((citation) => {
      // A reworded item keeps the earlier verdict on the same quote and, until the code changes, on the same run.
      const carriesOver = citation.kind === "user" || (citation.kind === "run" && !hasCodeChanged);
      const recorded =
        saved?.[spanKey(citation)] ?? (carriesOver ? observedBefore(inputs, spanKey(citation)) : undefined);
      // The lock has no path for a folder or a glob, so it is known by the path that the item gives.
      const path =
        citation.kind === "file" && facts.neverCommitted?.paths.has(citation.path) ? citation.path : undefined;
      const isAccountedFor = isClosed || drift.some((entry) => entry.path === recorded?.path);
      return (
        judge(citation, {
          facts,
          session,
          isNew,
          isCommitted: committed.has(key),
          isRecorded: Boolean(isVouchedFor),
          committedAt: saved ? undefined : inputs.committedAt,
          isBrought: inputs.base && !baseline.has(key),
          recorded: recorded && path ? { path, ...recorded } : recorded,
          isAccountedFor,
        }) ?? []
      );
    });
    const firm = all.filter(({ doubtful }) => !doubtful);
    return { item, key, isNew, evidence: firm.some(({ verdict }) => verdict !== "not-found") ? firm : all };
  });
}

/** The lock of the last save or, during a merge conflict in the lock, the locks of both sides. */
function lastLocks({ lock, otherLocks = [] }: EarlierVersions): Lock[] {
  return lock ? [lock] : otherLocks;
}

function observedBefore(earlier: EarlierVersions, span: string): Recorded | undefined {
  const locks = lastLocks(earlier);
  if (locks.some(({ quotes }) => quotes?.[span] === "observed")) return { verdict: "observed" };
  return locks.flatMap(({ done }) => Object.values(done)).find((spans) => spans[span]?.verdict === "observed")?.[span];
}

function judgeQuotes(inputs: Inputs): Evidence[] {
  const { checkpoint, lock, facts, session } = inputs;
  const baseline = baselineOf(inputs);
  const before = new Set(baseline && citationsOf(baseline).map(({ span }) => span));
  // Locks of the first release hold a verdict only on the quotes of constraints.
  const inConstraint = (span: string): Verdict | undefined =>
    lock?.constraints.find(
      ({ text, retired = "", quote }) => quote && normalise(text + retired).includes(normalise(span)),
    )?.quote;
  return checkpoint.items
    .filter(({ section, kind }) => !(section === "Done" && kind === "entry"))
    .flatMap(({ citations }) => citations.filter(({ kind }) => kind === "user"))
    .flatMap((quote) => {
      const key = spanKey(quote);
      const saved = lastLocks(inputs).map(({ quotes }) => (quotes ? quotes[key] : inConstraint(quote.span)));
      const verdict = observedBefore(inputs, key)?.verdict ?? saved.find(Boolean);
      const isNew = !verdict && !before.has(quote.span);
      const recorded = verdict && { verdict };
      return judge(quote, { facts, session, isNew, isCommitted: false, recorded, isAccountedFor: false }) ?? [];
    });
}

/** The verdicts on the quotes that a constraint holds. */
export function verdictsOnQuotes(constraint: Constraint, { quotes }: Review): Verdict[] {
  return constraint.quotes.flatMap(({ span }) => quotes.find(({ citation }) => citation.span === span)?.verdict ?? []);
}

function strayPaths(inputs: Inputs): StrayPath[] {
  const { checkpoint, facts, lock } = inputs;
  const recorded = Object.keys(lock?.files ?? {});
  const before = new Set(baselineOf(inputs)?.items.flatMap(({ citations }) => citations.map(({ span }) => span)));
  return checkpoint.items
    .filter(({ section, kind }) => !(section === "Done" && kind === "entry"))
    .flatMap(({ section, citations }) =>
      citations
        .filter((citation) => citation.kind === "file")
        .filter(({ describedAs }) => section !== "Next Steps" || describedAs === "absent"),
    )
    .flatMap((citation): StrayPath[] => {
      const target = facts.resolved.get(citation);
      const isOld = before.has(citation.span);
      if (citation.describedAs === "absent" && soleFile(target) === citation.path)
        return [{ citation, exists: true, isOld: isOld || isSaved(checkpoint, lock) }];
      if (target?.kind !== "absent" || !target.clear || citation.describedAs || isImportName(target)) return [];
      if (recorded.some((path) => endsWithPath(path, target.path))) return [];
      return [{ citation, near: target.near, isOld: isOld || facts.existed.get(target.path) === true }];
    });
}
