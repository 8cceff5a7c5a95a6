// What `run` prints: before its first session, after each one, and at the end.

import { count, oneLine, printable } from "../base/text.js";
import type { Attention } from "../run/attention.js";
import type { SessionReport } from "../run/machine.js";
import type { RunRecord } from "../run/record.js";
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
  "rule-broken": "a rule is broken, or a claim is unproven",
  "not-written": "no checkpoint yet",
  "still-open": "closed, but items are still open",
  "until-owed": "closed, but --until has not run yet",
  "until-failed": "closed, but --until failed",
  done: "closed as done",
  abandoned: "closed as abandoned",
};
const MAX_LISTED = 10;

export function describeStart(request: RunRequest, record: RunRecord, title: string | undefined): string[] {
  const { path, goal, until, protect = [] } = record;
  const kept = (given: unknown): string => (given === undefined ? " (kept from an earlier run)" : "");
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
    ...(until ? [`Until: ${oneLine(until)}${kept(request.until)}`] : []),
    ...(protect.length > 0 ? [`Protected: ${protect.join(", ")}${kept(request.protect)}`] : []),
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
  const { attention, unchecked, refused, backup, laterBackups = [], notCopied } = result;
  const spent = [
    clock(seconds),
    costUsd && `$${costUsd.toFixed(2)}`,
    tokens && `${tokens.toLocaleString("en")} tokens`,
  ];
  const lines = [
    attention.length > 0 && `Needs your attention:\n${describeAttention(attention).join("\n")}\n`,
    `${ok ? "Finished" : "Stopped"} ${checkpoint}: ${oneLine(reason, 500).replace(/[^.?。？]$/, "$&.")}`,
    next && `Next step: ${oneLine(next, 200)}`,
    advice,
    ...unchecked,
    refused.length > 0 && listed("The agent was not allowed to run", refused),
    `\nSpent: ${spent.filter(Boolean).join(", ")}.`,
    commits.length > 0 && listed(count(commits.length, "commit"), commits),
    changed.length > 0 ? listed(`${count(changed.length, "file")} changed`, changed) : "No file changed in this run.",
    lastMessage && `Last message: ${oneLine(lastMessage, 600)}`,
    backup &&
      `Your uncommitted work (${count(backup.files, "file")}) was copied at the start. To restore it, overwriting those files:\n  ${backup.restore}`,
    ...laterBackups.map(
      ({ files, restore }) => `To restore the ${count(files, "file")} that a restart copied:\n  ${restore}`,
    ),
    notCopied,
    `Logs: ${logs}`,
  ];
  return printable(lines.filter(Boolean).join("\n"));
}

/** The limit applies to each kind, so that many items of one kind hide no other kind. */
function describeAttention(attention: Attention[]): string[] {
  return [...new Set(attention.map(({ kind }) => kind))].flatMap((kind) =>
    firstOf(attention.filter((each) => each.kind === kind).map(({ message }) => message)).map((text) => `- ${text}`),
  );
}

function firstOf(items: string[]): string[] {
  return items.length > MAX_LISTED ? [...items.slice(0, MAX_LISTED), `and ${items.length - MAX_LISTED} more`] : items;
}

function listed(heading: string, items: string[]): string {
  return [`${heading}:`, ...firstOf(items).map((item) => oneLine(item, 200))].join("\n  ");
}

/** 0:07, 12:07 or 3:12:07. */
export function clock(seconds: number): string {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const parts = [...(hours ? [hours] : []), minutes, Math.floor(seconds % 60)];
  return parts.map((part, index) => String(part).padStart(index ? 2 : 1, "0")).join(":");
}
