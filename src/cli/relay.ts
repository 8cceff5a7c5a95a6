// What `run` shows: a line for each finished session and, on a terminal, a live one below them.

import { oneLine, printable } from "../base/text.js";
import type { RunRequest, RunResult, SessionReport, Watcher } from "../commands/run/run.js";
import { runRelay } from "../commands/run/run.js";
import type { Project } from "../project/project.js";

const ENDINGS: Record<SessionReport["ending"], string> = {
  finished: "",
  limit: "usage limit",
  crash: "crashed",
  login: "not logged in",
  interrupted: "interrupted",
};
const STATES: Record<SessionReport["checkpoint"], string> = {
  active: "",
  "has-errors": "the checkpoint has errors",
  "not-written": "no checkpoint yet",
  "until-failed": "closed, but --until failed",
  done: "closed as done",
  abandoned: "closed as abandoned",
};

export async function watchRelay(project: Project, request: RunRequest, out: NodeJS.WriteStream): Promise<RunResult> {
  let live: (() => string) | undefined;
  const draw = (above = ""): void => {
    // With wrapping off, a line of wide characters cannot spill into a second one.
    const line = live ? `\x1b[?7l${oneLine(printable(live()), (out.columns || 80) - 1)}\x1b[?7h` : "";
    if (out.isTTY) out.write(`\r\x1b[K${above}${line}`);
    else if (above) out.write(above);
  };
  const watcher: Watcher = {
    now(what, since, action = "starting") {
      live = () => `${what}, ${duration((Date.now() - since) / 1000)}: ${action}`;
      draw();
    },
    sessionEnded(report) {
      live = undefined;
      draw(`${describeReport(report)}\n`);
    },
    waiting: (until) => draw(`Every agent is at its usage limit. Waiting until ${new Date(until).toLocaleString()}.\n`),
  };

  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stop.abort());
  const clock = setInterval(draw, 1000);
  try {
    return await runRelay(project, request, watcher, stop.signal);
  } finally {
    clearInterval(clock);
    live = undefined;
    draw();
  }
}

function describeReport({ number, agent, seconds, ending, detail, progress, checkpoint }: SessionReport): string {
  const how = ENDINGS[ending] + (detail && ending !== "limit" ? ` (${detail})` : "");
  const facts = [how, STATES[checkpoint] || (progress ? "made progress" : "no progress")].filter(Boolean);
  return printable(`Session ${number}, ${agent}, ${duration(seconds)}: ${facts.join("; ")}`);
}

export function summariseRelay({ ok, checkpoint, reason, next }: RunResult): string {
  if (ok) return `Finished ${checkpoint}: ${reason}.`;
  return [
    `Stopped ${checkpoint}: ${oneLine(reason, 400).replace(/[^.?。？]$/, "$&.")}`,
    next && `Next step: ${oneLine(next, 200)}`,
    "To go on, give the same command again.",
  ]
    .filter(Boolean)
    .join("\n");
}

function duration(seconds: number): string {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}
