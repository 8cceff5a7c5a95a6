// Records a session's commands and other tool calls as its events go by. command-results.ts says what they did.

import { classify, editsOf, mayCheck, mayHaveSideEffect } from "../shell/classify.js";
import { isRemoteTool } from "../shell/side-effects.js";
import { isRooted } from "../validator/evidence/paths.js";
import type { Run, Session, SessionEvent } from "./events.js";

export interface RecordedRun extends Run {
  time: number;
  /** The folder where the session began. */
  home: string;
  /** `command` is the name and the subject of an MCP tool's call, not a shell line. */
  isTool?: boolean;
  /** The tool reported an error. */
  isFailed?: boolean;
}

export interface CommandRecord {
  /** The shell lines that may hold a check, with the end of their output. */
  checkRuns: RecordedRun[];
  /** The calls that may have a side effect, with a little of their output. */
  sideEffectRuns: RecordedRun[];
  /** The calls that were refused, and not allowed later. */
  refused: { time: number; command: string }[];
  skills: { time: number; name: string }[];
}

/** Only a check's last result is shown, so the output of older runs of the same line is not kept in memory. */
const RUNS_PER_LINE = 5;

export class CommandRecorder {
  private readonly pending = new Map<string, string>();
  /** A side effect is recorded when it is called, because the session may end before the result arrives. */
  private readonly effects = new Map<string, RecordedRun & { hasRun?: true }>();
  private readonly runsOfLine = new Map<string, RecordedRun[]>();

  constructor(
    private readonly record: CommandRecord,
    private readonly home: string,
  ) {}

  see(event: SessionEvent, time: number): void {
    const { record, home, pending, effects } = this;
    if (event.type === "skill") record.skills.push({ time, name: event.name });
    if (event.type === "called") {
      const { id, tool, about, run } = event;
      const command = run?.command ?? `${tool} ${about.replaceAll(`${home}/`, "")}`.trim();
      const effect = { ...run, command, time, home, output: "", isUnfinished: true, isTool: !run };
      pending.set(id, command);
      effects.delete(id); // Some providers reuse ids.
      if (run ? mayHaveSideEffect(command) : isRemoteTool(tool)) {
        effects.set(id, effect);
        record.sideEffectRuns.push(effect);
      }
    } else if (event.type === "ran") {
      const { exit, isUnfinished } = event;
      const effect = effects.get(event.id);
      if (effect) Object.assign(effect, { exit, isUnfinished, output: endsOf(event.output), hasRun: true });
      if (mayCheck(event.command)) this.keepCheck({ ...event, time, home, output: event.output.slice(-20_000) });
    } else if (event.type === "answered") {
      const [command, effect] = [pending.get(event.id), effects.get(event.id)];
      pending.delete(event.id);
      record.refused = record.refused.filter((earlier) => earlier.command !== command);
      if (event.isRefused && command) record.refused.push({ time, command });
      if (effect?.isTool && !event.isRefused) Object.assign(effect, { isUnfinished: false, isFailed: event.isFailed });
      else if (effect && !effect.hasRun)
        record.sideEffectRuns = record.sideEffectRuns.filter((each) => each !== effect);
    }
  }

  private keepCheck(run: RecordedRun): void {
    const { checkRuns } = this.record;
    const key = `${run.folder} ${run.command}`;
    const runs = [...(this.runsOfLine.get(key) ?? []), run];
    checkRuns.push(run);
    if (runs.length > RUNS_PER_LINE) checkRuns.splice(checkRuns.indexOf(runs.shift() as RecordedRun), 1);
    this.runsOfLine.set(key, runs);
  }
}

/** Joining copies the two ends, so that the whole output does not stay in memory. */
function endsOf(output: string): string {
  return output.length > 4000 ? [output.slice(0, 2000), output.slice(-2000)].join("\n") : output;
}

/** True if git brought other commits into the work tree, which changes files that no edit names. */
export function hasMerged({ sideEffectRuns }: CommandRecord): boolean {
  return sideEffectRuns.some(({ command }) => classify(command, "/").some(({ sideEffect }) => sideEffect === "merge"));
}

export interface FileEdit {
  /** Relative to the project's root, and possibly a glob. Absent if the path depends on a variable. */
  path?: string;
  /** The index of the step that wrote the file, if a shell line did. */
  step: number;
}

/** The project's files that an event wrote. Files in `directory`, which holds the checkpoints, do not count. */
export function editsIn(event: SessionEvent, session: Session, directory: string): FileEdit[] {
  const inProject = (file: string, step = 0): FileEdit[] => {
    const path = session.inProject(file);
    return path && !path.startsWith(`${directory}/`) ? [{ path, step }] : [];
  };
  if (event.type !== "ran") return event.type === "changed" ? inProject(event.path) : [];
  return editsOf(event.command, event.folder ?? session.folder).flatMap((files, step) =>
    files.flatMap((file) => (isRooted(file) ? inProject(file, step) : { step })),
  );
}
