import type { Json } from "../base/records.js";

/** How `run` starts one session, which reads its prompt from stdin and prints JSON lines. */
export interface Headless {
  args: string[];
  env?: Record<string, string>;
}

/** Something in the agent's own configuration that stopped the model, and what the user can do about it. */
export interface Obstacle {
  cause: string;
  remedy: string;
}

/** What a session's JSON lines have reported so far. */
export interface Printed {
  costUsd: number;
  tokens: number;
  /** The host's own error, until a retry succeeds. */
  error?: string;
  resetsAt?: number;
  /** The host would silently wait for a usage limit to reset. */
  isWaiting?: boolean;
  /** The host has printed its result, so it should now exit. */
  hasEnded?: boolean;
  /** The tool calls or background tasks that have not ended, by id. */
  running?: Map<string, string>;
  refusal?: Obstacle;
  budget?: Obstacle;
}

export interface HeadlessHost {
  /** Adds to the user's own arguments for `program`. `scripts` is the skill's folder, for hooks that last one run. */
  start(args: string[], scripts: string, program?: string[]): Headless;
  read(line: Json, printed: Printed): void;
  reportsCost?: true;
  /** For a host that edits no file unless it is told that it may: the flag for that, and all the arguments that do it. */
  editing?: { flag: string; allowedBy: RegExp };
}

export function refusalOf(tool: string, flag: string): Obstacle {
  return { cause: `${tool} was refused`, remedy: `add \`${flag}\` to its --agent` };
}

/** A field that is missing counts as 0. */
export function sumOf(...numbers: unknown[]): number {
  return numbers.reduce<number>((sum, each) => sum + (Number(each) || 0), 0);
}
