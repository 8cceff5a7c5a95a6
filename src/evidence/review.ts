import { wording } from "../base/text.js";
import { type Checkpoint, type Constraint, entriesOf, type FileCitation, type Item } from "../checkpoint/model.js";
import type { SessionEvidence } from "../session/evidence.js";
import { droppedConstraints, droppedDecisions, type EarlierVersions } from "./continuity.js";
import { type Drift, driftOf } from "./drift.js";
import type { Facts } from "./facts.js";
import { itemKey, type Lock, type Recorded, spanKey, type Verdict } from "./lock.js";
import { endsWithPath } from "./paths.js";
import { type Evidence, judge } from "./verdicts.js";

export interface DoneItem {
  item: Item;
  key: string;
  isNew: boolean;
  evidence: Evidence[];
}

/** A clear path outside Done that leads nowhere. */
export interface StrayPath {
  citation: FileCitation;
  near?: string;
  /** It may have been right when it was written. */
  isOld: boolean;
}

export interface Inputs extends EarlierVersions {
  checkpoint: Checkpoint;
  facts: Facts;
  session?: SessionEvidence;
  /** Why the lock beside the checkpoint could not be used. */
  lockProblem?: string;
  /** The status that `close` is about to write. */
  closingAs?: "done" | "abandoned";
}

/** Everything that is known about a checkpoint. Rules, the briefing and the next lock are all derived from it. */
export interface Review extends Inputs {
  done: DoneItem[];
  /** The verdicts on the user's words that each constraint quotes. */
  quotes: Map<Constraint, Evidence[]>;
  strayPaths: StrayPath[];
  drift: Drift[];
  droppedConstraints: string[];
  droppedDecisions: string[];
}

export function review(inputs: Inputs): Review {
  const { checkpoint, lock, facts } = inputs;
  const drift = lock && checkpoint.frontMatter.status === "active" ? driftOf(lock, facts) : [];
  return {
    ...inputs,
    done: judgeDone(inputs, drift),
    quotes: new Map(checkpoint.constraints.map((constraint) => [constraint, judgeQuotes(constraint, inputs)])),
    strayPaths: strayPaths(inputs),
    drift,
    droppedConstraints: droppedConstraints(checkpoint, inputs),
    droppedDecisions: droppedDecisions(checkpoint, inputs),
  };
}

export function allEvidence({ done, quotes }: Review): Evidence[] {
  return [...done.flatMap(({ evidence }) => evidence), ...[...quotes.values()].flat()];
}

function baselineOf({ base, committed }: EarlierVersions): Checkpoint | undefined {
  return base ? base.checkpoint : committed;
}

const UNPROVEN: Verdict[] = ["not-found", "unverifiable"];

function judgeDone(inputs: Inputs, drift: Drift[]): DoneItem[] {
  const { checkpoint, lock, facts, session } = inputs;
  const keysOf = (version?: Checkpoint): Set<string> => new Set(version && entriesOf(version, "Done").map(itemKey));
  const [baseline, committed] = [keysOf(baselineOf(inputs)), keysOf(inputs.committed)];
  const isClosed = checkpoint.frontMatter.status !== "active";

  return entriesOf(checkpoint, "Done").map((item) => {
    const key = itemKey(item);
    const saved = lock?.done[key];
    // With --since, recheck items that the lock holds as unproven. Otherwise "commit a lie, then save" would pass CI.
    const isVouchedFor =
      saved && !(inputs.base && Object.values(saved).some(({ verdict }) => UNPROVEN.includes(verdict)));
    const isNew = !isVouchedFor && !baseline.has(key);
    const all = item.citations.flatMap((citation) => {
      // A reworded item keeps what an earlier session saw of the same run or quote.
      const carriesOver = citation.kind === "run" || citation.kind === "user";
      const recorded =
        saved?.[spanKey(citation)] ?? (carriesOver ? observedBefore(lock, spanKey(citation)) : undefined);
      const isAccountedFor = isClosed || drift.some(({ path }) => path === recorded?.path);
      return (
        judge(citation, { facts, session, isNew, isCommitted: committed.has(key), recorded, isAccountedFor }) ?? []
      );
    });
    const firm = all.filter(({ doubtful }) => !doubtful);
    return { item, key, isNew, evidence: firm.length > 0 ? firm : all };
  });
}

function observedBefore(lock: Lock | undefined, span: string): Recorded | undefined {
  return Object.values(lock?.done ?? {}).find((spans) => spans[span]?.verdict === "observed")?.[span];
}

function judgeQuotes({ text, struck, quotes }: Constraint, inputs: Inputs): Evidence[] {
  const { lock, facts, session } = inputs;
  if (quotes.length === 0) return [];
  const isSame = (other: string, reason?: string): boolean =>
    wording(`${other}${reason ?? ""}`) === wording(`${text}${struck?.reason ?? ""}`);
  const verdict = lock?.constraints.find((each) => isSame(each.text, each.retired))?.quote;
  const isNew = !verdict && !baselineOf(inputs)?.constraints.some((each) => isSame(each.text, each.struck?.reason));
  const recorded = verdict && { verdict };
  return quotes.flatMap(
    (quote) => judge(quote, { facts, session, isNew, isCommitted: false, recorded, isAccountedFor: false }) ?? [],
  );
}

function strayPaths(inputs: Inputs): StrayPath[] {
  const { checkpoint, facts, lock } = inputs;
  const recorded = Object.keys(lock?.files ?? {});
  const before = new Set(baselineOf(inputs)?.items.flatMap(({ citations }) => citations.map(({ span }) => span)));
  return checkpoint.items
    .filter(({ section, kind }) => section !== "Next Steps" && !(section === "Done" && kind === "entry"))
    .flatMap(({ citations }) => citations.filter((citation) => citation.kind === "file"))
    .flatMap((citation) => {
      const target = facts.resolved.get(citation);
      if (target?.kind !== "absent" || !target.clear || citation.describedAs) return [];
      if (recorded.some((path) => endsWithPath(path, target.path))) return [];
      return [
        { citation, near: target.near, isOld: before.has(citation.span) || facts.existed.get(target.path) === true },
      ];
    });
}
