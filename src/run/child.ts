import { type SpawnOptions, spawn } from "node:child_process";
import { openLog } from "./log.js";

export interface Exit {
  code: number | null;
  signal: string | null;
  /** The end of what it printed to each stream. */
  output: string;
  errors: string;
  /** It was ended for its silence. */
  isHung: boolean;
  /** It was ended because `mustEnd` said so. */
  isCut: boolean;
}

/** How `run` watches over a program. */
export interface Supervision {
  log: string;
  /** 0 lets it be silent for any time. */
  idleMs: number;
  mustEnd(): boolean;
  onStart(pid: number): void;
}

interface Options extends Supervision, Pick<SpawnOptions, "cwd" | "env" | "shell"> {
  input?: string;
  onLine?(line: string): void;
  /** While this holds, what it prints is no sign of life. */
  isRetrying?(): boolean;
}

export const GRACE_MS = 3000;
const MAX_LINE = 2 ** 20;
const KEPT = 20_000;
const HAS_GROUPS = process.platform !== "win32";

export function signalGroup(pid: number | undefined, signal: NodeJS.Signals): void {
  try {
    if (pid) process.kill(HAS_GROUPS ? -pid : pid, signal);
  } catch {
    // It has ended already.
  }
}

/** Runs a program in a process group of its own, so that whatever it started ends with it. */
export async function runChild([program = "", ...args]: string[], options: Options): Promise<Exit> {
  const { cwd, env, shell, input = "", idleMs, mustEnd, onStart, onLine, isRetrying } = options;
  const log = openLog(options.log);
  const child = spawn(program, args, { cwd, env, shell, detached: HAS_GROUPS });
  const exit = { output: "", errors: "", isHung: false, isCut: false };
  if (child.pid) onStart(child.pid);

  // This clock stands still while the machine sleeps, and so does the program.
  let heard = performance.now();
  let deadline: NodeJS.Timeout | undefined;
  const watch = setInterval(() => {
    exit.isCut = mustEnd();
    exit.isHung = !exit.isCut && idleMs > 0 && performance.now() - heard > idleMs;
    if (!exit.isCut && !exit.isHung) return;
    clearInterval(watch);
    signalGroup(child.pid, "SIGTERM");
    deadline = setTimeout(() => signalGroup(child.pid, "SIGKILL"), GRACE_MS);
  }, 100);

  let partial = "";
  const hear = (stream: "output" | "errors", text: string): void => {
    exit[stream] = (exit[stream] + text).slice(-KEPT);
    log.write(text);
    if (!isRetrying?.()) heard = performance.now();
  };
  child.stdin.on("error", () => {}).end(input);
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    const lines = text.split("\n");
    lines[0] = partial.length > MAX_LINE ? partial : partial + lines[0];
    partial = lines.pop() ?? "";
    for (const line of lines) onLine?.(line);
    hear("output", text);
  });
  child.stderr.setEncoding("utf8").on("data", (text: string) => hear("errors", text));
  child.on("error", ({ message }) => hear("errors", message));
  child.on("exit", () => {
    signalGroup(child.pid, "SIGKILL");
    clearInterval(watch);
    clearTimeout(deadline);
    // A process that left the group may hold the pipes open.
    deadline = setTimeout(() => [child.stdout.destroy(), child.stderr.destroy()], 1000);
  });

  const ended = await new Promise<Pick<Exit, "code" | "signal">>((resolve) =>
    child.on("close", (code, signal) => resolve({ code, signal })),
  );
  clearInterval(watch);
  clearTimeout(deadline);
  if (partial) onLine?.(partial);
  await log.close();
  return { ...exit, ...ended };
}
