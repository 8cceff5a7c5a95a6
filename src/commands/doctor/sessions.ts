// What an agent's latest sessions show: whether our hooks ran in them, and whether we can read them.

import { startOfFile, statOf } from "../../base/disk.js";
import { causeOf } from "../../base/errors.js";
import { linesOf, parseRecord } from "../../base/records.js";
import { lastStart } from "../../base/state.js";
import { DAY_MS } from "../../base/time.js";
import type { Problem } from "../../checkpoint/exposure.js";
import type { Host } from "../../hosts/host.js";
import { storedFiles } from "../../hosts/index.js";
import { fetchNewest, openSession, transcriptAt } from "../../hosts/transcripts.js";
import { isInProject } from "../../hosts/work-trees.js";

export interface SessionChecks {
  /** Null when there has been no session here since the install, or none at all. */
  hooksRan: boolean | null;
  transcriptReadable: boolean | null;
  problems: Problem[];
}

interface SessionFacts {
  file: string;
  folder: string;
  /** When the file was created, and when the model first answered. A session's start hook runs before that answer. */
  createdAt: number;
  answeredAt: number;
  isBriefed: boolean;
  /** Whether any call of a shell tool had a command that we could read. Absent if there was no such call. */
  hasCommands?: boolean;
  /** Why the transcript cannot be read. */
  error?: unknown;
}

/** A session may wait this long between its start hook and its first prompt. */
const LONGEST_IDLE_MS = DAY_MS;

/** `installedAt` is undefined if the installed hooks may leave no record of having run. */
export function checkSessions(root: string, host: Host, installedAt: number | undefined): SessionChecks {
  // If OpenCode rejects our plugin, only OpenCode itself knows that there was a session.
  if (installedAt) fetchNewest(root, installedAt, host.name);
  const [last, previous] = latestSessions(root, host);
  const hookRanAt = Math.max(...[root, last?.folder ?? root].map((folder) => lastStart(host.name, folder)));
  const hasRun = hookRanAt > (installedAt ?? 0);
  if (!last) return { hooksRan: hasRun || null, transcriptReadable: null, problems: [] };

  const problems = transcriptProblems(last);
  const checks = { hooksRan: hasRun || last.isBriefed || null, transcriptReadable: !last.error, problems };
  if (!installedAt || last.error || last.isBriefed || last.createdAt < installedAt) return checks;
  // One run of the start hook accounts for only one session.
  const isSecondSinceHook =
    previous?.folder === last.folder && Math.min(previous.answeredAt, last.answeredAt) > hookRanAt;
  if (hasRun && !isSecondSinceHook && last.answeredAt < hookRanAt + LONGEST_IDLE_MS) return checks;

  const remedy = host.stepLeft ?? `Start ${host.name} again in the project's root, and let it trust the folder.`;
  problems.push({
    id: hasRun ? "hooks-stopped" : "hooks-never-ran",
    message: hasRun
      ? "The hooks ran in an earlier session, but not in the last session."
      : "The hooks never ran, though there was a session here after the install.",
    remedy: `${remedy} If this began when ${host.name} was updated, upgrade handoff-pack.`,
  });
  return { ...checks, hooksRan: false };
}

function* latestSessions(root: string, host: Host): Generator<SessionFacts> {
  for (const { file, time } of storedFiles(root, 0, [host])) {
    const createdAt = Math.min(statOf("", file)?.birthtimeMs || time, time);
    const facts: SessionFacts = { file, folder: root, createdAt, answeredAt: 0, isBriefed: false };
    try {
      const { folder = root, isSubagent } = transcriptAt(file) ?? {};
      if (isSubagent || !isInProject(root, folder)) continue;
      facts.folder = folder;
      for (const event of openSession(root, file).events) {
        if (event.type === "injected") facts.isBriefed ||= event.text.includes("handoff-briefing");
        else if (event.type !== "user") facts.answeredAt ||= event.time ?? time;
        if (event.type === "called" && event.run) facts.hasCommands ||= event.run.command !== "";
      }
    } catch (error) {
      // A session that was opened but never used has a file without messages.
      if (isBlank(file)) continue;
      facts.error = error;
    }
    yield { ...facts, answeredAt: facts.answeredAt || createdAt };
  }
}

function transcriptProblems({ file, error, hasCommands }: SessionFacts): Problem[] {
  const problem = (id: string, fault: string, effect: string): Problem[] => {
    const message = `The last session's transcript, ${file}, ${fault}.`;
    return [{ id, message, remedy: `Upgrade handoff-pack. Until then, ${effect}.` }];
  };
  const fault = error ? `cannot be read: ${causeOf(error)}` : "has commands in a format that we do not know";
  if (error) return problem("transcript-unreadable", fault, "no claim is checked, and there is no recap");
  if (hasCommands ?? !holdsCommand(file)) return [];
  return problem("commands-unreadable", fault, "claims about them cannot be checked");
}

/** Matches a tool call's arguments that hold a command line, in any agent's format, even as JSON inside a string. */
const COMMAND_ARGUMENT =
  /"(?:input|args|arguments|parameters|action)":"?\{[^{}]{0,500}?"(?:command|cmd|script)\\?":\s?(?:\[|\\?"[\w.][^"\s]* )/;

/** An MCP server's commands may run anywhere, so we never read them. */
function holdsCommand(file: string): boolean {
  for (const line of linesOf(file)) if (COMMAND_ARGUMENT.test(line.toString()) && !line.includes("mcp")) return true;
  return false;
}

function isBlank(file: string): boolean {
  const isBookkeeping = (line: string): boolean =>
    /^(?:session|summary|file-history|queue-|\w+_change|permission-)/.test(
      parseRecord(line)?.type ?? (parseRecord(line) ? "session" : ""),
    );
  return startOfFile(file).split("\n").filter(Boolean).every(isBookkeeping);
}
