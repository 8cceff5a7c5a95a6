import { execFile, spawnSync } from "node:child_process";
import { Refusal } from "../base/errors.js";
import { findProgram } from "../base/programs.js";

/** A repository's root and, optionally, the time by which all git commands must finish. */
export type Where = string | { root: string; deadline?: number };

export const TOO_SLOW = "git took too long";
export const NOT_INSTALLED = "git is not installed";

interface Options {
  /** Ends the command after this long. Searches of the history need a limit. */
  timeoutMs?: number;
  /** Exit code 1 means "nothing matched". */
  mayFindNothing?: boolean;
  /** For `gitEach`: the arguments that follow the operands. */
  after?: string[];
  onWarnings?(stderr: string): unknown;
}

const CONFIG = ["-c", "core.quotePath=false", "-c", "log.showSignature=false", "-c", "log.follow=false"];
/** Without these, `status` rewrites the index and a partial clone fetches. Older git knows only GIT_ALLOW_PROTOCOL. */
const READ_ONLY = { GIT_OPTIONAL_LOCKS: "0", GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none" };

let program: string | undefined;

/** Runs git asynchronously, and never writes to its stdin, because Codex's sandbox allows no other way. */
export function git(
  where: Where,
  args: string[],
  { timeoutMs = Infinity, mayFindNothing, onWarnings }: Options = {},
): Promise<string> {
  const { root, deadline = Infinity } = typeof where === "string" ? { root: where } : where;
  const timeout = Math.min(timeoutMs, deadline - Date.now(), 2 ** 31 - 1);
  const options = { cwd: root, env: { ...process.env, ...READ_ONLY }, maxBuffer: 2 ** 28, timeout };
  return new Promise((resolve, reject) => {
    program ??= findProgram("git");
    if (timeout <= 0) return reject(new Refusal(TOO_SLOW));
    if (!program) return reject(new Refusal(NOT_INSTALLED));
    execFile(program, [...CONFIG, ...args], options, (error, stdout, stderr) => {
      onWarnings?.(stderr);
      if (!error || (mayFindNothing && error.code === 1)) resolve(stdout);
      else if (error.killed) reject(new Refusal(TOO_SLOW));
      else reject(new Refusal(`git ${args[0]} failed: ${(stderr || error.message).split("\n")[0]}`));
    });
  });
}

/** For a caller that cannot wait for a promise. Empty if git fails, or takes more than a second. */
export function gitSync(root: string, args: string[]): string {
  program ??= findProgram("git");
  const options = { cwd: root, env: { ...process.env, ...READ_ONLY }, timeout: 1000 };
  return program
    ? String(spawnSync(program, [...CONFIG, ...args], { ...options, stdio: ["ignore", "pipe", "ignore"] }).stdout ?? "")
    : "";
}

/** Runs git on the operands, in batches that fit on a Windows command line. Without operands, git is not run. */
export async function gitEach(where: Where, args: string[], operands: string[], options?: Options): Promise<string> {
  let output = "";
  for (let start = 0, end = 0; start < operands.length; start = end) {
    for (let length = 0; end < operands.length && length < 24_000; end++) length += (operands[end]?.length ?? 0) + 3;
    output += await git(where, [...args, ...operands.slice(start, end), ...(options?.after ?? [])], options);
  }
  return output;
}

export function fields(output: string, separator = "\0"): string[] {
  return output.split(separator).filter(Boolean);
}

/** `git config handoff.private true`: new checkpoints stay out of git. */
export async function prefersPrivate(root: string): Promise<boolean> {
  return (await git(root, ["config", "--type=bool", "handoff.private"]).catch(() => "")).startsWith("true");
}

/** Maps each of the paths that git ignores to the ignore rule, as `file:line`. */
export async function ignoringRules(root: string, paths: string[]): Promise<Map<string, string>> {
  const output = await gitEach(root, ["check-ignore", "-v", "--"], paths, { mayFindNothing: true }).catch(() => "");
  return new Map([...output.matchAll(/^(.+?:\d+):[^!].*\t(.+)$/gm)].map(([, rule = "", path = ""]) => [path, rule]));
}
