import { readFileSync } from "node:fs";
import { digest } from "../base/digest.js";
import { explain } from "../base/errors.js";
import { SCRIPTS } from "../base/programs.js";
import { parseRecord } from "../base/records.js";
import { cacheCompiledCode, noteStart, readNote, reserve, writeNote } from "../base/state.js";
import { HOOK_BYTES } from "../briefing/budgets.js";
import { readGauge } from "../hosts/gauge.js";
import { type BriefAction, commonReply, type HookAction, type HookEvent } from "../hosts/hooks.js";
import type { Host } from "../hosts/host.js";
import { callerOf, HOSTS } from "../hosts/index.js";
import { onlyAsksToContinue } from "../session/requests.js";
import { clearedBefore, forgetTranscript, type LiveSession, rememberTranscript } from "./clearing.js";
import { briefSession, loadLazyModules } from "./session-start.js";
import type { HookOutput, Start } from "./types.js";
import { watch } from "./watch.js";

/** Whatever happens, the host sees exit code 0 and either its own JSON or nothing. */
export async function runHook(name: string): Promise<void> {
  cacheCompiledCode();
  try {
    const answer = await answerTo(name);
    if (answer) process.stdout.on("error", () => {}).write(`${JSON.stringify(answer)}\n`);
  } catch (error) {
    process.stderr.write(`handoff: ${explain(error)}\n`);
  }
}

async function answerTo(name: string): Promise<object | undefined> {
  const named = HOSTS.find((each) => each.name === name);
  if (!named?.actionFor) throw new Error(`There is no hook for "${name}".`);
  const input = readFileSync(0, "utf8");
  const record = parseRecord(input) ?? {};
  const host = callerOf(named, record);
  const event: HookEvent = host.eventOf?.(record) ?? record;
  if (typeof event.hook_event_name !== "string") throw new Error("The hook's input is not a host's JSON event.");

  // Each install of ours gets this event, and only one may act on it.
  const install = [SCRIPTS, ...process.argv.slice(1), process.env[host.variables?.plugin ?? ""]].join();
  const isMine = (): boolean => reserve(digest(host.name + (event.identity ?? input)), install) !== "taken";
  const action = host.actionFor?.(event);
  const { text = "", warnings = [], notice, ends } = (action && (await carryOut(action, host, event, isMine))) ?? {};
  if ((!text && warnings.length === 0) || !isMine()) return undefined;
  const userMessage = [...warnings, notice].filter(Boolean).join(" ");
  return (host.replyOf ?? commonReply)(
    { text, message: userMessage ? `handoff: ${userMessage}` : undefined, ends },
    event,
  );
}

/** One event of one session. `isMine` tells whether this install, of all that got the event, is the one to act. */
interface Call {
  host: Host;
  event: HookEvent;
  cwd: string;
  /** Names the session in our notes. */
  session: string;
  transcript?: string;
  prompt?: string;
  isMine(): boolean;
}

async function carryOut(
  action: HookAction,
  host: Host,
  event: HookEvent,
  isMine: () => boolean,
): Promise<HookOutput | undefined> {
  const { cwd = process.cwd(), session_id: id } = event;
  const transcript = event.transcript_path || undefined;
  const prompt = typeof event.prompt === "string" ? event.prompt : undefined;
  const call = { host, event, cwd, session: `${host.name}-${id || transcript}`, transcript, prompt, isMine };
  const pid = process.env[host.variables?.pid ?? ""] ?? String(process.ppid);
  const live: LiveSession = { host: host.name, cwd, key: transcript ?? id, transcript, pid };
  if (action.type === "brief") return onStart(call, live, action);
  if (action.type === "watch") return onPromptOrToolCall(call, action);
  if (action.type === "rememberTranscript") rememberTranscript(live);
  else if (host.clearsSilently) forgetTranscript(live);
  return undefined;
}

async function onStart(call: Call, live: LiveSession, action: BriefAction): Promise<HookOutput | undefined> {
  const { host, event, cwd, session, transcript, prompt } = call;
  noteStart(host.name, cwd);
  // The steps below consume state files. If the hook is installed twice, only one copy may run them.
  if (action.after && !call.isMine()) return undefined;
  const cleared = action.after === "clearing" ? clearedBefore(live) : undefined;
  const after = action.mayBePlainStart && !cleared?.length ? undefined : action.after;
  if (host.clearsSilently) rememberTranscript(live);
  // If the first message only says "continue", its hook must know which session was cleared.
  if (after === "clearing" && cleared) writeNote(`cleared-${session}`, cleared);
  const output = await briefSession(cwd, { after, transcript, cleared, prompt, isSubagent: Boolean(event.agent_id) });
  return action.isTooLate?.() ? undefined : output;
}

async function onPromptOrToolCall(call: Call, action: HookAction & { type: "watch" }): Promise<HookOutput> {
  const { host, event, cwd, session, transcript, prompt, isMine } = call;
  const reported = {
    window: event.context_window?.context_window_size,
    compactsAt: event.context_window?.compacts_at,
    isReadOnly: event.permission_mode === "plan" || undefined,
  };
  const usage =
    host.gauge && transcript && !event.agent_id ? readGauge(host.gauge, transcript, reported, cwd) : undefined;
  // The position in the transcript serves as an id, so that each compaction or failed request is handled once.
  const isNew = (position?: number): boolean =>
    Boolean(position) && isMine() && reserve(`${session}-${position}`) === "first";
  const isCompacted = host.compactsSilently && isNew(usage?.compactedAt);
  const after = isCompacted ? "compaction" : isNew(usage?.failedAt) ? "failedTurn" : undefined;
  const watched = await watch({ ...action, cwd, session, transcript, usage, isMine });
  if (after) return withinBudget(watched, (bytes) => briefSession(cwd, { after, transcript }, bytes));

  const mayBeFirstMessage = prompt && !event.agent_id && !usage?.tokens && !usage?.compactedAt;
  if (!mayBeFirstMessage || !onlyAsksToContinue(prompt)) return withinBudget(watched);
  const cleared = readNote<Start["cleared"]>(`cleared-${session}`);
  const start: Start = { after: cleared && "clearing", transcript, cleared, prompt, isBriefed: true };
  return withinBudget(watched, (bytes) => briefSession(cwd, start, bytes));
}

/** One budget covers the whole answer. A briefing gets whatever `watched` leaves, and at least half. */
async function withinBudget(watched: HookOutput, brief?: (bytes: number) => Promise<HookOutput>): Promise<HookOutput> {
  const room = brief ? HOOK_BYTES / 2 : HOOK_BYTES;
  const text =
    Buffer.byteLength(watched.text) > room ? (await loadLazyModules()).clip(watched.text, room, 0.8) : watched.text;
  const briefing = await brief?.(HOOK_BYTES - (text ? Buffer.byteLength(`\n\n${text}`) : 0));
  return briefing?.text
    ? { ...briefing, text: [briefing.text, text].filter(Boolean).join("\n\n") }
    : { ...watched, text };
}
