// The flags of `run`, and its output on a terminal: a line for each finished session, and a live line below them.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { oneLine, printable } from "../base/text.js";
import type { Project } from "../checkpoint/project.js";
import { type RunRequest, type RunResult, type RunWatcher, runTask } from "../run/run.js";
import { maskSecrets } from "../validator/checkpoint/secrets.js";
import { formats, here, report } from "./options.js";
import { clock, describeResult, describeSession, describeStart } from "./run-report.js";
import { printNotes } from "./text.js";

const UNITS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function wholeNumber(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(value);
}

/** In milliseconds. A bare number could mean seconds, minutes or hours, so only 0 goes without a unit. */
function duration(value: string): number {
  const written = value.toLowerCase().replaceAll(" ", "");
  if (!/^(?:0|(?:\d+(?:\.\d+)?[smhd])+)$/.test(written))
    throw new InvalidArgumentError("Give a number with s, m, h or d, such as 45m, 8h or 1h30m.");
  const parts = [...written.matchAll(/([\d.]+)([smhd])/g)];
  return parts.reduce((total, [, amount, unit]) => total + Number(amount) * UNITS[unit as "s"], 0);
}

function dollars(value: string): number {
  if (!/^\$?\d*\.?\d+$/.test(value)) throw new InvalidArgumentError("Give an amount in dollars, such as 20 or 7.50.");
  return Number(value.replace("$", ""));
}

function aboveZero(parse: (value: string) => number): (value: string) => number {
  return (value) => {
    if (parse(value) === 0) throw new InvalidArgumentError("Give more than 0, or leave the flag out for no cap.");
    return parse(value);
  };
}

export function addRun(handoff: Command): void {
  handoff
    .command("run")
    .description("work on a task unattended, in fresh agent sessions, until it is done")
    .argument("[checkpoint]", "default: the task of --goal, the last run's task, or the task that resume opens")
    .requiredOption("--agent <command>", "an agent and its arguments; repeat it to add fallback agents", collect)
    .option("--goal <text>", "what to do, in your words")
    .option("--until <command>", 'finish only if this shell command exits 0; later runs keep it, and "" clears it')
    .option("--protect <glob>", 'files that must not change; repeatable; later runs keep it, and "" clears it', collect)
    .option("--max-sessions <number>", "stop after this many sessions", wholeNumber, 25)
    .option("--max-time <duration>", "stop after this long, such as 8h", aboveZero(duration))
    .option("--max-cost <dollars>", "start no session once this much is spent", aboveZero(dollars))
    .addOption(
      new Option("--idle-timeout <duration>", "end an agent or --until that prints nothing for this long; 0 for never")
        .argParser(duration)
        .default(30 * UNITS.m, "30m"),
    )
    .option("--wait", "when every agent is at its usage limit or has an outage, sleep until one is free")
    .addOption(formats())
    .action(async (checkpoint, { format, ...options }) => {
      const out = format === "json" ? process.stderr : process.stdout;
      const result = await runAndWatch(await here(), { checkpoint, ...options }, out);
      const text = describeResult(result);
      report(result, format, text);
      writeFileSync(join(result.logs, "report.txt"), `${text}\n`, { mode: 0o600 });
      if (result.stop === "no-agent" && !result.sessions.some(({ progress }) => progress)) process.exitCode = 2;
    });
}

async function runAndWatch(project: Project, request: RunRequest, out: NodeJS.WriteStream): Promise<RunResult> {
  let live: { what: string; since: number; action: string } | undefined;
  const clear = (): void => {
    live = undefined;
    if (out.isTTY) out.write("\r\x1b[K");
  };
  const draw = async (): Promise<void> => {
    const shown = live;
    if (!shown || !out.isTTY) return;
    const { masked } = await maskSecrets(`${shown.what}, ${clock((Date.now() - shown.since) / 1000)}: ${shown.action}`);
    // With wrapping off, a line of wide characters cannot spill into a second one.
    if (live) out.write(`\r\x1b[K\x1b[?7l${oneLine(printable(masked), (out.columns || 80) - 1)}\x1b[?7h`);
  };
  const say = (line: string): void => {
    clear();
    out.write(`${line}\n`);
  };
  const watcher: RunWatcher = {
    async starting(record, title, logs, warnings) {
      const lines = [
        ...describeStart(request, record, title),
        `Logs: ${logs}`,
        ...warnings.map((text) => `warning: ${text}`),
      ];
      process.stderr.write(`${printable((await maskSecrets(lines.join("\n"))).masked)}\n`);
    },
    note(text) {
      clear();
      printNotes([text]);
    },
    now(what, since, action = "starting") {
      live = { what, since, action };
    },
    sessionEnded: (report) => say(describeSession(report)),
    waiting: (until) => say(`No agent is free. Waiting until ${new Date(until).toLocaleString()}.`),
  };

  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => stop.abort());
  // Node does not inherit `nohup`'s setting to ignore a hang-up. But under `nohup`, the output is not a terminal.
  const isOnTerminal = process.stdout.isTTY || process.stderr.isTTY;
  process.on("SIGHUP", () => isOnTerminal && stop.abort());
  // The work continues even if the reader of the output has gone.
  process.stderr.on("error", () => {});
  const drawing = setInterval(draw, 250);
  try {
    return await runTask(project, request, watcher, stop.signal);
  } finally {
    clearInterval(drawing);
    clear();
  }
}
