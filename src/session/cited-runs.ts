// Finds the last run of a cited command in a task's sessions, and whether a later edit made that run out of date.

import { baselinesIn } from "../shell/baseline.js";
import { type Step, stepsOf } from "../shell/parse.js";
import { checksWrappedBy, commandsWrappedBy, compareCommands, isSetup, mayWrap } from "../shell/programs.js";
import { looseWords, mayRun } from "../shell/resemblance.js";
import { isCode } from "../validator/evidence/paths.js";
import type { LastRun, RunOutcome } from "../validator/evidence/session.js";
import type { FileEdit } from "./commands.js";
import type { Run, Session, SessionEvent } from "./events.js";
import { missingProgram, outcomeOf } from "./outcomes.js";

const CITED_ROOT = "/cited";

/** An edit, a call of the command, or both in that order. A call keeps its place even if its result arrives late. */
interface Entry {
  time: number;
  edited?: string;
  run?: LastRun;
  kind?: RunKind;
}

/**
 * Only an `exact` run can prove a result. A `partial` run had more arguments, or its folder is unknown. A `guess` may
 * have started the command in a way that the parser cannot follow, as `eval` does. A `baseline` ran on other code.
 */
type RunKind = "exact" | "partial" | "guess" | "baseline";

interface Match {
  line: Step[];
  targets: Step[];
  kind: RunKind;
  isWrapped: boolean;
}

/** The commands that a citation claims a result for, without its prompt sign, its set-up and its filters. */
export function citedSteps(span: string, folder: string): Step[] {
  return stepsOf(span.replace(/^\$ /, ""), folder).filter((step) => !step.isFilter && !isSetup(step.words));
}

export class CitedRun {
  private readonly entries: Entry[] = [];
  private readonly calls = new Map<string, { entry: Entry; session: Session; hasRun?: true }>();
  private readonly cited: Step[];
  /** Every spelling of the command has one of these words, so most lines need no parsing. */
  private readonly keywords: string[];

  constructor(span: string) {
    this.cited = citedSteps(span, CITED_ROOT);
    const words = this.cited[0]?.words ?? [];
    this.keywords = formsOf(words).flatMap((form) => {
      const [program = "", script = ""] = looseWords(form);
      return [form[0] ?? "", program === "npm" ? script : program].map(
        (word) => /^py|^[a-z]*/.exec(word.toLowerCase())?.[0] ?? "",
      );
    });
  }

  /** `edits` are the files that the event wrote. */
  see(event: SessionEvent, session: Session, time: number, edits: FileEdit[]): void {
    if (event.type === "called") this.calls.delete(event.id); // Some providers reuse ids.
    if (event.type === "called" && event.run && this.match(event.run, session)) {
      const entry: Entry = { time, run: { result: "unknown", summaries: [], doubt: "unfinished", since: event.time } };
      this.entries.push(entry);
      this.calls.set(event.id, { entry, session });
    }
    const found = "id" in event ? this.calls.get(event.id) : undefined;
    const call = found?.session === session ? found : undefined;
    if (event.type === "answered" && call && !call.hasRun) call.entry.run = undefined;

    let later = edits.filter(({ path }) => path && isCode(path));
    const match = event.type === "ran" && call && this.match(event, session);
    if (match) {
      const { folder } = match.targets[0] as Step;
      const end = match.line.findLastIndex((step) => match.targets.includes(step));
      // The summaries' texts are slices of the output. Copying them lets the output be garbage-collected.
      const outcome = structuredClone(judge(match, event, this.cited));
      call.hasRun = true;
      call.entry.run = { ...outcome, folder: folder && (session.inProject(folder) ?? folder), since: event.time };
      call.entry.kind = match.kind;
      call.entry.edited = later.find(({ step }) => step < end)?.path;
      later = later.filter(({ step }) => step > end && !match.line[step]?.isFilter);
    }
    if (later[0]) this.entries.push({ time, edited: later[0].path });
  }

  last(): LastRun | undefined {
    let last: LastRun | undefined;
    for (const { edited, run, kind = "exact" } of this.entries.sort((a, b) => a.time - b.time)) {
      if (last) last.outdatedBy ??= edited;
      // An item may report a baseline's failure.
      if (last && kind === "baseline") last.failedBefore ||= run?.result === "failed";
      if (!run || run.result === "skipped" || (last && keeps(last, run, kind))) continue;
      const failedBefore = last?.failedBefore || last?.result === "failed";
      const since = run.result === "failed" && last?.result === "failed" ? last.since : run.since;
      const doubt = kind === "guess" ? "wrapped" : "different";
      const outcome: RunOutcome = kind === "exact" ? run : { result: "unknown", summaries: [], doubt };
      last = { ...outcome, failedBefore, since };
    }
    return last;
  }

  private match({ command, folder }: Pick<Run, "command" | "folder">, session: Session): Match | undefined {
    const text = command.toLowerCase();
    if (this.cited.length === 0 || !this.keywords.some((keyword) => text.includes(keyword))) return undefined;
    const typed = stepsOf(command, folder ?? session.folder);
    const line = typed.map((step) => this.unwrapped(step));
    const isSame = (cited: Step, step: Step): boolean =>
      compareCommands(cited.words, step.words) === "same" && isIn(cited.folder, step.folder, session);
    // A wrapper that starts in the root may work in any folder.
    const mayBeIn = (cited: Step, step: Step, mayMove: boolean): boolean =>
      isIn(cited.folder, step.folder, session) || (mayMove && session.inProject(step.folder ?? "") === "");
    const hasWords = (cited: Step, step: Step): boolean =>
      formsOf(cited.words).some((words) => compareCommands(words, step.words));
    const isSimilar = (cited: Step, step: Step): boolean =>
      hasWords(cited, step) && mayBeIn(cited, step, !typed.includes(step));
    const isPossible = (cited: Step, step: Step): boolean =>
      !this.cited.some((each) => hasWords(each, step)) &&
      mayBeIn(cited, step, true) &&
      formsOf(cited.words).some((words) => mayRun(step, words));
    // The last match decides, so baselines go first.
    const baselines = baselinesIn(line);
    const steps = [...new Set([...baselines, ...line])];
    const same = this.cited.map((cited) => steps.findLast((step) => isSame(cited, step)));
    let kind: RunKind = same.every(Boolean) && same[0]?.folder ? "exact" : "partial";
    const targets = this.cited.flatMap((cited, index) => {
      const known = same[index] ?? steps.findLast((step) => isSimilar(cited, step));
      const possible = steps.slice(known ? steps.indexOf(known) : 0).findLast((step) => isPossible(cited, step));
      if (possible) kind = "guess";
      return possible ?? known ?? [];
    });
    if (targets.every((step) => baselines.includes(step))) kind = "baseline";
    const isWrapped = targets.some((step) => !typed.includes(step));
    return targets.length === this.cited.length ? { line, targets, kind, isWrapped } : undefined;
  }

  /**
   * If a wrapper runs the cited command, returns that command as a step. The wrapper's exit code does not apply to it.
   */
  private unwrapped(step: Step): Step {
    const isCited = (words: string[]): boolean => this.cited.some((cited) => compareCommands(cited.words, words));
    if (isCited(step.words) || !mayWrap(step.words)) return step;
    // A wrapper may also take a whole line as one argument, as `ssh` and `nix-shell --run` do.
    const quoted = step.words.flatMap((word) => (/\s/.test(word) ? stepsOf(word, "/") : []));
    const words = [...commandsWrappedBy(step.words), ...quoted.map(({ words }) => words)].find(isCited);
    return words ? { ...step, words, decidesExit: false, echoesExit: undefined } : step;
  }
}

/** Whether the last result still stands after a later run. */
function keeps(last: LastRun, later: RunOutcome, kind: RunKind): boolean {
  const isRepeated = later.result === last.result;
  // Unlike a partial run, a guess may have been a whole run on newer code, so an earlier pass and its counts do not stand.
  if (kind === "guess") return isRepeated && last.result === "failed";
  return kind === "baseline" || (kind === "partial" && isRepeated);
}

/** A run without the citation's wrapper counts too. */
function formsOf(words: string[]): string[][] {
  return [words, ...checksWrappedBy(words)];
}

/** A wrapper may run something else, or somewhere else, so only the runner's own report of a failure is trusted. */
function judge({ targets, line, kind, isWrapped }: Match, run: Run, cited: Step[]): RunOutcome {
  // How a guess ended says nothing about a real run earlier in the same line.
  if (kind === "guess" && line.some((step) => cited.some(({ words }) => compareCommands(words, step.words))))
    return { result: "unknown", summaries: [] };
  const outcome = outcomeOf(targets, line, run);
  // That `python` is missing says nothing about `python3`.
  const missing =
    outcome.result === "failed" && targets.flatMap((step) => missingProgram(step, run.output.slice(-2000)) ?? [])[0];
  if (missing && !cited.some(({ written }) => written.includes(missing))) return { result: "skipped", summaries: [] };
  const isTrusted =
    !isWrapped || outcome.result === "skipped" || (outcome.result === "failed" && outcome.summaries.length > 0);
  return isTrusted ? outcome : { result: "unknown", summaries: [], doubt: "wrapped" };
}

/** A citation that names no folder stands for any folder of the project. */
function isIn(cited: string | undefined, ran: string | undefined, session: Session): boolean {
  if (ran === undefined) return true;
  const inProject = session.inProject(ran);
  if (cited === undefined || cited === CITED_ROOT) return inProject !== undefined;
  const trimmed = (path: string): string => path.replace(/\/$/, "");
  if (!cited.startsWith(`${CITED_ROOT}/`)) return trimmed(ran).endsWith(trimmed(cited));
  return inProject !== undefined && `/${inProject}`.endsWith(trimmed(cited.slice(CITED_ROOT.length)) || "/");
}
