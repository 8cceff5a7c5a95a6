// The words in which `run` reports: before its first session, after each one, and at the end.

import { count, oneLine, printable } from "../base/text.js";
import type { SessionReport } from "../run/machine.js";
import type { Pin } from "../run/pin.js";
import type { RunRequest, RunResult } from "../run/run.js";

const ENDINGS: Record<SessionReport["ending"], string> = {
  finished: "",
  limit: "usage limit",
  outage: "outage",
  budget: "out of budget",
  crash: "crashed",
  login: "not logged in",
  interrupted: "interrupted",
};
const STATES: Record<SessionReport["checkpoint"], string> = {
  active: "",
  "has-errors": "the checkpoint has errors",
  "not-written": "no checkpoint yet",
  "still-open": "closed, but items are still open",
  "until-owed": "closed, but --until is still owed",
  "until-failed": "closed, but --until failed",
  done: "closed as done",
  abandoned: "closed as abandoned",
};
const MOST_LISTED = 10;

export function describeStart(request: RunRequest, { path, goal, until }: Pin, title: string | undefined): string[] {
  const { agent, maxSessions, maxTime, maxCost, idleTimeout, wait } = request;
  const caps = [
    count(maxSessions, "session"),
    maxTime && `${clock(maxTime / 1000)} in all`,
    maxCost && `$${maxCost}`,
    idleTimeout && `${clock(idleTimeout / 1000)} of silence`,
  ];
  return [
    `Task: ${oneLine(title ?? goal ?? "untitled", 100)} (${path})`,
    `Agents: ${agent.map((line) => oneLine(line)).join("; then ")}`,
    ...(until ? [`Until: ${oneLine(until)}`] : []),
    `Caps: ${caps.filter(Boolean).join(", ")}. It ${wait ? "waits" : "stops"} when no agent is free.`,
  ];
}

export function describeSession(report: SessionReport): string {
  const { number, agent, seconds, ending, detail, obstacle, progress, checkpoint } = report;
  const why = detail && ending !== "limit" ? oneLine(detail, 100) : "";
  const how = ENDINGS[ending] && why ? `${ENDINGS[ending]} (${why})` : ENDINGS[ending] || why;
  const refused = ending === "finished" && !progress && obstacle?.cause;
  const state = STATES[checkpoint] || (progress ? "made progress" : !obstacle && "no progress");
  return printable(
    `Session ${number}, ${agent}, ${clock(seconds)}: ${[how, refused, state].filter(Boolean).join("; ")}`,
  );
}

export function describeResult(result: RunResult): string {
  const { ok, checkpoint, reason, next, advice, seconds, costUsd, tokens, commits, changed, lastMessage, logs } =
    result;
  const spent = [
    clock(seconds),
    costUsd && `$${costUsd.toFixed(2)}`,
    tokens && `${tokens.toLocaleString("en")} tokens`,
  ];
  return [
    `${ok ? "Finished" : "Stopped"} ${checkpoint}: ${oneLine(reason, 500).replace(/[^.?。？]$/, "$&.")}`,
    next && `Next step: ${oneLine(next, 200)}`,
    advice,
    `\nSpent: ${spent.filter(Boolean).join(", ")}.`,
    commits.length > 0 && listed(count(commits.length, "commit"), commits),
    changed.length > 0 ? listed(`${count(changed.length, "file")} changed`, changed) : "No file changed in this run.",
    lastMessage && `Last message: ${oneLine(lastMessage, 600)}`,
    `Logs: ${logs}`,
  ]
    .filter(Boolean)
    .join("\n");
}

function listed(heading: string, items: string[]): string {
  const rest = items.length > MOST_LISTED ? [`and ${items.length - MOST_LISTED} more`] : [];
  return [`${heading}:`, ...items.slice(0, MOST_LISTED).map((item) => oneLine(item, 200)), ...rest].join("\n  ");
}

/** 0:07, 12:07 or 3:12:07. */
export function clock(seconds: number): string {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const parts = [...(hours ? [hours] : []), minutes, Math.floor(seconds % 60)];
  return parts.map((part, index) => String(part).padStart(index ? 2 : 1, "0")).join(":");
}
