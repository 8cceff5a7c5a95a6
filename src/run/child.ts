import { type SpawnOptions, spawn, spawnSync } from "node:child_process";
import { findProgram } from "../base/programs.js";
import { openLog } from "./log.js";

export interface Exit {
  code: number | null;
  signal: string | null;
  /** The end of what it printed to each stream. */
  output: string;
  errors: string;
  /** It was ended because it printed nothing for too long. */
  isHung: boolean;
  /** It was ended because `mustEnd` said so. */
  isCut: boolean;
}

/** How `run` watches over a program. */
export interface Supervision {
  log: string;
  /** 0 turns the idle timeout off. */
  idleMs: number;
  mustEnd(): boolean;
  onStart(pid: number): void;
}

interface Options extends Supervision, Pick<SpawnOptions, "cwd" | "env" | "shell"> {
  input?: string;
  onLine?(line: string): void;
  /** While this is true, its output does not reset the idle timer. */
  isRetrying?(): boolean;
}

export const GRACE_MS = 3000;
const MAX_LINE = 2 ** 20;
const KEPT = 20_000;

/** Windows has no process groups, so there the whole process tree is ended at once. */
export function signalGroup(pid: number | undefined, signal: NodeJS.Signals): void {
  if (!pid) return;
  const taskkill = process.platform === "win32" && findProgram("taskkill");
  try {
    if (taskkill) spawnSync(taskkill, ["/pid", String(pid), "/T", "/F"], { stdio: "ignore" });
    else process.kill(process.platform === "win32" ? pid : -pid, signal);
  } catch {
    // It has ended already.
  }
}

/** Runs a program in a process group of its own, so that whatever it started ends with it. */
export async function runChild([program = "", ...args]: string[], options: Options): Promise<Exit> {
  const { cwd, env, shell, input = "", idleMs, mustEnd, onStart, onLine, isRetrying } = options;
  const log = openLog(options.log);
  const child = spawn(program, args, { cwd, env, shell, detached: process.platform !== "win32" });
  const exit = { output: "", errors: "", isHung: false, isCut: false };
  if (child.pid) onStart(child.pid);

  // This clock stands still while the machine sleeps, and so does the program.
  let lastOutputAt = performance.now();
  let deadline: NodeJS.Timeout | undefined;
  const watch = setInterval(() => {
    exit.isCut = mustEnd();
    exit.isHung = !exit.isCut && idleMs > 0 && performance.now() - lastOutputAt > idleMs;
    if (!exit.isCut && !exit.isHung) return;
    clearInterval(watch);
    signalGroup(child.pid, "SIGTERM");
    deadline = setTimeout(() => signalGroup(child.pid, "SIGKILL"), GRACE_MS);
  }, 100);

  // The log gets whole lines, so that one stream cannot land inside a JSON line of the other.
  const partial = { output: "", errors: "" };
  const receive = (stream: "output" | "errors", text: string): void => {
    exit[stream] = (exit[stream] + text).slice(-KEPT);
    const pending = partial[stream] + text;
    const end = pending.lastIndexOf("\n") + 1;
    const complete = pending.length - end > MAX_LINE ? pending : pending.slice(0, end);
    partial[stream] = pending.slice(complete.length);
    log.write(complete);
    if (stream === "output") for (const line of complete.split("\n")) if (line) onLine?.(line);
    if (!isRetrying?.()) lastOutputAt = performance.now();
  };
  child.stdin.on("error", () => {}).end(input);
  child.stdout.setEncoding("utf8").on("data", (text: string) => receive("output", text));
  child.stderr.setEncoding("utf8").on("data", (text: string) => receive("errors", text));
  child.on("error", ({ message }) => receive("errors", message));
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
  if (partial.output) onLine?.(partial.output);
  log.write([partial.output, partial.errors].filter(Boolean).join("\n"));
  await log.close();
  return { ...exit, ...ended };
}
