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
  isTool?: true;
}

export interface CommandRecord {
  /** The shell lines that may hold a check, with the end of their output. */
  checkRuns: RecordedRun[];
  /** The calls that may have a side effect, without their output. */
  sideEffectRuns: RecordedRun[];
  /** The calls that were refused, and not allowed later. */
  refused: { time: number; command: string }[];
  skills: { time: number; name: string }[];
}

/** Only a check's last result is shown, so the output of older runs of the same line is not kept in memory. */
const RUNS_PER_LINE = 5;

export class CommandRecorder {
  private readonly pending = new Map<string, { tool: string; command: string }>();
  private readonly runsOfLine = new Map<string, RecordedRun[]>();

  constructor(
    private readonly record: CommandRecord,
    private readonly home: string,
  ) {}

  see(event: SessionEvent, time: number): void {
    const { record, home, pending } = this;
    if (event.type === "skill") record.skills.push({ time, name: event.name });
    if (event.type === "ran") {
      if (mayHaveSideEffect(event.command)) record.sideEffectRuns.push({ ...event, time, home, output: "" });
      if (mayCheck(event.command)) this.keepCheck({ ...event, time, home, output: event.output.slice(-20_000) });
    }
    if (event.type === "called")
      pending.set(event.id, { tool: event.tool, command: event.run?.command ?? `${event.tool} ${event.about}`.trim() });
    const call = event.type === "answered" && pending.get(event.id);
    if (!call) return;
    const { tool, command } = call;
    pending.delete(event.id);
    record.refused = record.refused.filter((earlier) => earlier.command !== command);
    if (event.isRefused) record.refused.push({ time, command });
    else if (isRemoteTool(tool)) record.sideEffectRuns.push({ time, home, command, output: "", isTool: true });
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

/** The project's files that an event wrote. `directory` holds checkpoints, and writing there is not an edit of the work. */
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
