// One headless session of an agent, and how it ended.

import { parseRecord } from "../base/records.js";
import { oneLine } from "../base/text.js";
import type { Project } from "../checkpoint/project.js";
import { readGauge } from "../hosts/gauge.js";
import type { Printed } from "../hosts/launch.js";
import { fetchNewest, storedSessions } from "../hosts/transcripts.js";
import { endingOf, isOutage, needsLogin, resetTimeIn } from "../session/limits.js";
import type { SessionRecord } from "../session/summary.js";
import { Scan } from "../task/load.js";
import { maskSecrets } from "../validator/checkpoint/secrets.js";
import type { Agent } from "./agents.js";
import { type Exit, runChild, type Supervision } from "./child.js";
import type { SessionEnd } from "./machine.js";

/** What is needed to find a session's transcript. */
export interface StartedSession {
  host: string;
  began: number;
  id?: string;
}

interface SessionRequest extends Supervision {
  checkpoint: string;
  prompt: string;
  /** Called before the session starts, and again once it has said its id. */
  onKnown(started: StartedSession): void;
  onAction(action: string): void;
}

// Each host prints JSON lines of its own, but they name a session, a command and a file alike.
const ID = /"(?:session_?id|thread_id)":"([\w-]+)"|^\{"type":"session",.*?"id":"([\w-]+)"/i;
const SHELL_WRAPPER = /^\S*sh -l?c (["']?)(.*)\1$/s;
const ACTION = /"(?:command|file_?path|path)":("(?:[^"\\]|\\.){1,2000}")/i;

/** How long an agent may keep running after it has printed its result. */
const EXIT_WITHIN_MS = 10_000;

export const SILENT = "was silent for longer than --idle-timeout";

export async function runSession(
  project: Project,
  agent: Agent,
  { checkpoint, prompt, onKnown, onAction, ...supervision }: SessionRequest,
): Promise<{ end: SessionEnd; session?: SessionRecord }> {
  const started: StartedSession = { host: agent.host.name, began: Date.now() };
  const printed: Printed = { costUsd: 0, tokens: 0 };
  let resultAt: number | undefined;
  const isOverdue = (): boolean => resultAt !== undefined && performance.now() - resultAt > EXIT_WITHIN_MS;
  onKnown(started);
  const exit = await runChild(agent.command, {
    ...supervision,
    cwd: project.root,
    env: { ...agent.env, ...process.env, PWD: project.root, HANDOFF_RUN: checkpoint },
    input: prompt,
    mustEnd: () => supervision.mustEnd() || printed.isWaiting === true || isOverdue(),
    // With no network, Codex says that it is reconnecting forever.
    isRetrying: () => printed.error !== undefined,
    onLine(line) {
      const record = line.startsWith("{") && parseRecord(line);
      if (!record) return;
      agent.headless.read(record, printed);
      resultAt = printed.hasEnded ? (resultAt ?? performance.now()) : undefined;
      const id = !started.id && ID.exec(line)?.slice(1).find(Boolean);
      if (id) onKnown(Object.assign(started, { id }));
      const action = /tool|"item\./i.test(line) && ACTION.exec(line)?.[1];
      if (action) onAction(JSON.parse(action).replace(SHELL_WRAPPER, "$2").replaceAll(`${project.root}/`, ""));
    },
  });

  const session = findSession(project, started);
  // An agent that had to be ended after it printed its result has not crashed.
  const hasLingered = printed.hasEnded && (exit.isCut || exit.isHung);
  const effective = hasLingered ? { ...exit, code: 0, signal: null, isCut: false, isHung: false } : exit;
  const { detail, obstacle, ...ending } = endOf(agent, effective, printed, session);
  const masked = async (text: string): Promise<string> => oneLine((await maskSecrets(text)).masked, 200);
  const end = {
    ...ending,
    detail: detail && (await masked(detail)),
    obstacle: obstacle && { cause: await masked(obstacle.cause), remedy: await masked(obstacle.remedy) },
    costUsd: printed.costUsd || undefined,
    tokens: printed.tokens || undefined,
    log: supervision.log,
  };
  return { end, session };
}

function endOf({ host }: Agent, exit: Exit, printed: Printed, session: SessionRecord | undefined): SessionEnd {
  const { code, signal, errors, isHung, isCut } = exit;
  const { error, budget, refusal, isWaiting } = printed;
  const { ending, hasWorked } = session?.summary ?? {};
  const failure = ending?.how === "limit" || ending?.how === "error" ? ending : undefined;
  if (isCut && !isWaiting) return { how: "interrupted" };
  if (budget) return { how: "budget", detail: budget.cause, obstacle: budget };
  // Pi exits with 0 after an error, and an agent may do so when it is told to end.
  if (code === 0 && !isHung && !failure && !error) return { how: "finished", obstacle: refusal };

  // A tool's output may be on stderr too, so stderr counts only if the agent exited with no error of its own.
  const lastWords = isHung || signal ? "" : errors.trim().split("\n").slice(-3).join(" ");
  const detail = failure?.detail || error || lastWords;
  const words = `${error ?? ""} ${detail}`.trim();
  if (failure?.how === "limit" || endingOf(words).how === "limit") {
    const quota = session && host.gauge && readGauge(host.gauge, session.file);
    const byQuota = (quota?.quotaPercent ?? 0) >= 99 ? quota?.resetsAt : undefined;
    return { how: "limit", detail, resetsAt: printed.resetsAt || resetTimeIn(words, Date.now()) || byQuota };
  }
  if (isOutage(words)) return { how: "outage", detail };
  if (isHung) return { how: "crash", detail: `it ${SILENT}` };
  if (signal) return { how: "crash", detail: `killed by ${signal}` };
  return { how: !hasWorked && needsLogin(words) ? "login" : "crash", detail: detail || `exit code ${code}` };
}

/** The user may have the same agent open in this folder, so the id that the session printed decides. */
export function findSession(project: Project, { host, began, id }: StartedSession): SessionRecord | undefined {
  // File times are coarser than the clock.
  const find = (): string | undefined =>
    [...storedSessions(project.root, began - 20)].find((each) => each.host === host && (!id || each.id === id))?.file;
  return new Scan(project).tryRead(find() ?? (fetchNewest(project.root, began, host) ? find() : undefined));
}
