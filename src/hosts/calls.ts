// Pairs a transcript's tool calls with their results. Hosts have different names for tools, but similar names for
// arguments.

import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { type Json, listOf } from "../base/records.js";
import type { Run, SessionEvent } from "../session/events.js";
import { patchedFiles } from "../shell/prefilter.js";

export type ToolKinds = Record<string, "run" | "read" | "changed" | "patch" | "todos" | "subagent">;

interface Call {
  tool: string;
  about: string;
  kind?: ToolKinds[string];
  input: Json;
  run?: Pick<Run, "command" | "folder">;
  paths: string[];
}

export interface Result extends Partial<Omit<Run, "command" | "folder">> {
  /** The tool did nothing, for whatever reason. This is false for a command that ran and failed. */
  didNothing?: boolean;
  /** The tool did nothing because the user or the agent's permissions did not allow the call. */
  isDenied?: boolean;
  /** The host's name for a command or a subagent that continues in the background. */
  background?: string;
}

export class Calls {
  private readonly open = new Map<string, Call>();
  private readonly background = new Map<string, { id: string } & Run>();
  /** The commands and subagents that are running in the background, by the host's name for each. */
  private readonly jobs = new Map<string, { id: string; about: string }>();
  /** A host may record that a job has ended before it records that the job went to the background. */
  private readonly endedEarly = new Map<string, Result>();

  constructor(private readonly kinds: ToolKinds) {}

  /** A call that has no result yet. */
  get(id: string): Call | undefined {
    return this.open.get(id);
  }

  isInBackground(name: string): boolean {
    return this.background.has(name);
  }

  *start(id: string, tool: string, input: Json, cwd: string | undefined): Generator<SessionEvent> {
    const kind = Object.hasOwn(this.kinds, tool) ? this.kinds[tool] : undefined;
    const folder = resolveIn(
      cwd,
      input?.workdir ?? (kind === "run" ? (input?.dir_path ?? input?.directory) : undefined),
    );
    const run = kind === "run" ? { command: commandOf(input?.command ?? input?.cmd), folder } : undefined;
    const paths = pathsOfCall(kind, input, folder);
    const words = input?.description ?? input?.pattern ?? input?.query ?? input?.title ?? input?.skill ?? input?.name;
    const task = kind === "subagent" ? (input?.task_name ?? input?.task ?? input?.message ?? input?.prompt) : undefined;
    const about = String(run?.command ?? (paths.join(", ") || (words ?? task ?? "")));
    this.endedEarly.clear();
    this.open.set(id, { tool, about, kind, input, run, paths });
    yield { type: "called", id, tool: String(tool), about, run };
    if (kind === "subagent") yield { type: "job", id, about: about || tool, isRunning: true };
  }

  *finish(id: string, recorded: Result): Generator<SessionEvent> {
    const end = recorded.background ? this.endedEarly.get(recorded.background) : undefined;
    const { didNothing, isDenied, background, output = "", ...result } = end ?? recorded;
    const call = this.open.get(id);
    this.open.delete(id);
    const { kind, input, run, paths } = (!didNothing && !isDenied && call) || ({} as Call);
    const skill = call && input && skillOf(call);
    if (typeof skill === "string") yield { type: "skill", name: skill };
    if (run) yield { type: "ran", id, ...run, output, ...result, ...(background && { isUnfinished: true }) };
    if (run && background) this.background.set(background, { id, ...run, output });
    if (kind === "read" || kind === "changed" || kind === "patch")
      for (const path of paths) yield { type: kind === "read" ? kind : "changed", path };
    if (kind === "todos") yield { type: "todos", open: openTodos(listOf(input?.todos ?? input?.plan)) };

    const job = { id, about: call?.about || String(call?.tool) };
    const isInBackground = background && (run || kind === "subagent");
    if (isInBackground) this.jobs.set(background, job);
    if (isInBackground && run) yield { type: "job", ...job, isRunning: true };
    if (!isInBackground && call?.kind === "subagent") yield { type: "job", ...job, isRunning: false };
    yield { type: "answered", id, ...(isDenied ? { isRefused: true } : didNothing && { isFailed: true }) };
  }

  /**
   * Records more output of a background command, and its exit code if it has ended. A killed command has a negative
   * code.
   */
  *resume(name: string, output: string, exit: number | undefined): Generator<SessionEvent> {
    const run = this.background.get(name);
    if (run) run.output = (run.output + output).slice(-100_000);
    if (exit === undefined) return;
    if (!run) this.endedEarly.set(name, { exit, output, isUnfinished: exit < 0 });
    if (run && exit >= 0) yield { type: "ran", ...run, exit };
    yield* this.end(name);
  }

  /** A command or a subagent in the background has ended, or was stopped. */
  *end(name: string): Generator<SessionEvent> {
    const job = this.jobs.get(name);
    this.jobs.delete(name);
    if (job) yield { type: "job", ...job, isRunning: false };
    else if (!this.endedEarly.has(name)) this.endedEarly.set(name, { isUnfinished: true });
  }
}

export function openTodos(todos: Json[]): string[] {
  return todos
    .filter((todo) => !/^(?:completed|cancelled|deleted|done)$/.test(todo?.status))
    .map((todo) => {
      const text = todo?.content ?? todo?.subject ?? todo?.step ?? todo?.description;
      return todo?.status === "in_progress" ? `${text} (in progress)` : String(text);
    });
}

/** Some hosts have a tool that loads a skill. In the others, the model reads the installed SKILL.md. */
function skillOf({ tool, kind, input, about }: Call): Json {
  if (/^(?:activate_)?skill$/i.test(tool)) return input.skill ?? input.name ?? input.id;
  const isRead = kind === "read" || (kind === "run" && /^(?:cat|sed -n|Get-Content) /.test(about));
  return isRead && /(?:^|[\s"'/\\])\.\w+[/\\]/.test(about) && /([\w-]+)[/\\]SKILL\.md/.exec(about.slice(0, 500))?.[1];
}

/** A command line, from a string or from an array such as `["bash", "-lc", "npm test"]`. */
function commandOf(command: Json): string {
  if (!Array.isArray(command)) return String(command ?? "");
  return /^-(?:l?c|Command)$/.test(command.at(-2)) ? String(command.at(-1)) : command.join(" ");
}

function pathsOfCall(kind: Call["kind"], input: Json, folder: string | undefined): string[] {
  const path = input?.file_path ?? input?.filePath ?? input?.path ?? input?.notebook_path ?? input?.absolute_path;
  const paths = kind === "patch" ? patchedFiles(String(input?.patchText ?? input?.input ?? input)) : [path];
  return paths.flatMap((each) => (typeof each === "string" ? (resolveIn(folder, each) ?? []) : []));
}

function resolveIn(folder: string | undefined, path: Json): string | undefined {
  if (typeof path !== "string") return folder;
  const full = path.replace(/^~(?=\/)/, homedir);
  return typeof folder === "string" && !isAbsolute(full) ? join(folder, full) : full;
}
