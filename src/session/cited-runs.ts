// Follows one cited command through a task's sessions, to the last run that speaks for it.

import { filesWrittenBy, MAY_WRITE } from "../shell/edits.js";
import { type Step, stepsOf } from "../shell/parse.js";
import { compareCommands, isSetup } from "../shell/programs.js";
import { isCode } from "../validator/evidence/paths.js";
import type { LastRun } from "../validator/evidence/session.js";
import type { Run, Session, SessionEvent } from "./events.js";
import { outcomeOf } from "./outcomes.js";

const CITED_ROOT = "/cited";

export class CitedRun {
  last?: LastRun;
  /** The newest call of the command, and what was known before it. A result that arrives late must not outrank it. */
  private call?: Call;
  private readonly cited: Step[];
  /** A word that every spelling of the command has, so that most lines need no parsing. */
  private readonly keyword: string;

  /** `directory` holds checkpoints, whose edits outdate nothing. */
  constructor(
    span: string,
    private readonly directory: string,
  ) {
    this.cited = stepsOf(span.replace(/^\$ /, ""), CITED_ROOT).filter((step) => !step.isFilter && !isSetup(step.words));
    this.keyword = /^[a-z]*/i.exec(this.cited[0]?.words[0] ?? "")?.[0] ?? "";
  }

  see(event: SessionEvent, session: Session): void {
    const call = "id" in event && event.id === this.call?.id && session === this.call.session ? this.call : undefined;
    if (event.type === "called" && call) this.call = undefined; // Some providers reuse ids.
    if (event.type === "called" && event.run && this.match(event.run, session)) {
      this.call = { id: event.id, session, before: this.last };
      this.last = { result: "unknown", summaries: [] };
    } else if (event.type === "ran") {
      const match = call && this.match(event, session);
      if (call && match) {
        call.hasRun = true;
        this.last = this.after(event, match, call);
      }
      this.seeShellEdits(event, session, match);
    } else if (event.type === "answered" && call && !call.hasRun) this.last = call.before;
    else if (event.type === "changed") this.edited(session.inProject(event.path));
  }

  /** On the cited command's own line, only what follows it counts. */
  private seeShellEdits({ command, folder }: Run, session: Session, own?: Match): void {
    if (!this.last || this.last.outdatedBy || !MAY_WRITE.test(command)) return;
    const steps = own
      ? own.line
          .slice(own.line.findLastIndex((step) => own.targets.includes(step)) + 1)
          .filter((step) => !step.isFilter)
      : stepsOf(command, (folder ?? session.folder).replaceAll("\\", "/"));
    for (const path of steps.flatMap((step) => filesWrittenBy(step, command))) this.edited(session.inProject(path));
  }

  private edited(path: string | undefined): void {
    if (!path || !isCode(path) || path.startsWith(`${this.directory}/`)) return;
    for (const each of [this.last, this.call, this.call?.before]) if (each) each.outdatedBy ??= path;
  }

  private after(run: Run & { time?: number }, { line, targets, isSame }: Match, call: Call): LastRun | undefined {
    const { session, before, outdatedBy } = call;
    const outcome = outcomeOf(targets, line, run);
    if (outcome.result === "skipped") return before;
    const failedBefore = before?.failedBefore || before?.result === "failed";
    const since = outcome.result === "failed" && before?.result === "failed" ? before.since : run.time;
    const { folder } = targets[0] as Step;
    if (isSame && folder)
      return { ...outcome, folder: session.inProject(folder) ?? folder, outdatedBy, failedBefore, since };
    // A part of the suite, or a run in an unknown folder, proves nothing. It only puts a different result in doubt.
    return outcome.result === before?.result ? before : { result: "unknown", summaries: [], failedBefore };
  }

  private match({ command, folder }: Pick<Run, "command" | "folder">, session: Session): Match | undefined {
    if (this.cited.length === 0 || !command.includes(this.keyword)) return undefined;
    const line = stepsOf(command, (folder ?? session.folder).replaceAll("\\", "/"));
    const find = (cited: Step, how: string): Step | undefined =>
      line.findLast(
        (step) => compareCommands(cited.words, step.words) === how && isIn(cited.folder, step.folder, session),
      );
    const same = this.cited.map((cited) => find(cited, "same"));
    const targets = this.cited.flatMap((cited, index) => same[index] ?? find(cited, "longer") ?? []);
    return targets.length === this.cited.length ? { line, targets, isSame: same.every(Boolean) } : undefined;
  }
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

interface Call {
  id: string;
  session: Session;
  before?: LastRun;
  outdatedBy?: string;
  hasRun?: boolean;
}

interface Match {
  line: Step[];
  targets: Step[];
  isSame: boolean;
}
