// The events that every host's transcript is converted to.

/** A shell command that was started. */
export interface Run {
  command: string;
  /** Absolute, where the transcript names one. */
  folder?: string;
  /** Absent when the host recorded none. */
  exit?: number;
  output: string;
  /** It timed out, was cancelled, or is still running in the background. */
  isUnfinished?: boolean;
}

export interface Ending {
  how: "finished" | "interrupted" | "limit" | "error";
  detail?: string;
  /** When a usage limit is lifted, where the host records that. */
  resetsAt?: number;
}

export type SessionEvent = EventBody & { time?: number; bySubagent?: true };

type EventBody =
  /** `question` is the model's question, if the user's message answers one. */
  | { type: "user"; text: string; question?: string }
  /** A message from the model. */
  | { type: "note"; text: string }
  /** A tool call begins. `about` is its main argument, such as a command or a path. */
  | { type: "called"; id: string; tool: string; about: string; run?: Pick<Run, "command" | "folder"> }
  /**
   * A call has its result. `isFailed` is for a tool's own error, and not for a command's exit code. A command that never
   * started has no `ran`. A background command gets a second `ran` when it ends.
   */
  | { type: "answered"; id: string; isRefused?: true /* by the user or by the agent's permissions */; isFailed?: true }
  | { type: "skill"; name: string }
  | ({ type: "ran"; id: string } & Run)
  | { type: "read" | "changed"; path: string }
  | { type: "todos"; open: string[] }
  /** An approved plan. `madeIn` is the id of the earlier session that handed it over. */
  | { type: "plan"; text: string; madeIn?: string }
  /** A command in the background, or a subagent, has started or has ended. */
  | { type: "job"; id: string; about: string; isRunning: boolean }
  /** Text that a host or a hook added to the conversation. */
  | { type: "injected"; text: string }
  | { type: "compacted"; summary?: string }
  /** A turn has ended. The last such event is the session's ending, unless more work follows it. */
  | ({ type: "ended" } & Ending);

/** A session's events, and how its paths relate to the project. */
export interface Session {
  events: Iterable<SessionEvent>;
  /** The folder where the session began. */
  folder: string;
  /** The path relative to the project's root, or undefined if the path is outside the project. */
  inProject(path: string): string | undefined;
}
