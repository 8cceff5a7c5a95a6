// Converts Pi's events to the events of the state machine.

import type { ExtensionAPI, TurnEndEvent } from "@earendil-works/pi-coding-agent";
import { explain } from "../../base/errors.js";
import { isOverThreshold } from "../../session/threshold.js";
import { hasConversation, isFeedOff, TOOL, tell, watchLoop } from "../session.js";
import { handoffCommand } from "./command.js";
import { Driver } from "./driver.js";
import { isBusy } from "./machine.js";
import { arrive, recover } from "./sessions.js";
import { continueTool, saveAndScheduleSwap } from "./tool.js";

const HARMLESS_TOOLS = [TOOL, "read", "grep", "find", "ls"];

/** Pi does not tell an extension whether it was started with a prompt. If it was, the prompt arrives within this time. */
const RECOVERY_DELAY_MS = 750;

export function registerSwap(pi: ExtensionAPI): void {
  const isLooping = watchLoop(pi);
  let driver: Driver;
  let isUntouched = true;
  let isFirstTurn = false;
  let recovery: NodeJS.Timeout | undefined;

  const current = (): Driver => driver;
  pi.registerTool(continueTool(current));
  pi.registerCommand("handoff", handoffCommand(current));
  const unsubscribe = pi.events.on("handoff:request", (request) => {
    const { id, goal } = (request ?? {}) as Record<string, unknown>;
    const [requestId, focus] = [id, goal].map((value) => (typeof value === "string" ? value : undefined));
    if (!driver || isBusy(driver.state)) pi.events.emit("handoff:outcome", { id: requestId, status: "busy" });
    else void driver.send({ type: "asked", goal: focus, requestId });
  });

  pi.on("session_start", async (_, ctx) => {
    driver = new Driver(pi, ctx);
    isFirstTurn = !hasConversation(ctx);
    if (driver.arrival && isFirstTurn) await arrive(driver, driver.arrival);
    if (driver.attempt) await driver.send({ type: "restored", isPending: driver.pending.has(driver.attempt.id) });
  });

  // This event follows every extension's `session_start`, any of which may have kept the user waiting.
  pi.on("resources_discover", (_, ctx) => {
    const mayRecover = ctx.mode === "tui" && isFirstTurn && !driver.arrival && !driver.attempt && !isFeedOff();
    if (!mayRecover || driver.pending.abandoned().length === 0) return;
    const isStillUntouched = (): boolean => isUntouched && ctx.isIdle() && ctx.ui.getEditorText() === "";
    const warn = (error: unknown): unknown =>
      isUntouched && tell(ctx, `A pending handoff cannot be continued: ${explain(error)}`, "warning");
    recovery = setTimeout(() => recover(driver, isStillUntouched).catch(warn), RECOVERY_DELAY_MS);
  });

  pi.on("session_shutdown", ({ reason }) => {
    // A timer or listener that touched this instance after a swap would crash Pi.
    isUntouched = false;
    clearTimeout(recovery);
    unsubscribe();
    driver?.destination?.tidy();
    // The user left this session before the swap was complete, and the process keeps running, so release the record.
    if (reason !== "reload" && driver?.arrival) driver.pending.release(driver.arrival.id);
  });

  pi.on("input", () => {
    isUntouched = false;
  });

  pi.on("message_start", async ({ message }) => {
    if (message.role === "user") await driver.send({ type: "userSpoke" });
  });

  // By the first tool call or the end of the first turn, the session file holds the model's answer to the briefing.
  const confirmDelivery = (): unknown => isFirstTurn && driver.arrival && driver.pending.remove(driver.arrival.id);

  pi.on("tool_execution_start", async ({ toolName }) => {
    confirmDelivery();
    if (!HARMLESS_TOOLS.includes(toolName)) await driver.send({ type: "worked" });
  });

  pi.on("turn_end", async (event) => {
    if (event.outcome === "error") return;
    confirmDelivery();
    const beganFull = isFirstTurn && driver.arrival && beganOverThreshold(driver, event);
    isFirstTurn = false;
    if (event.outcome === "completed")
      await driver.send({ type: "turnEnded", isGoingOn: event.toolResults.length > 0, beganFull });
  });

  // A model may write the checkpoint and stop, as the skill teaches, without calling the tool.
  pi.on("agent_end", async ({ messages }) => {
    const last = messages.at(-1);
    if (driver.state.phase !== "writing" || last?.role !== "assistant" || last.stopReason !== "stop") return;
    const checkpoint = driver.destination?.written();
    const { reason = "the model stopped without writing a checkpoint" } = checkpoint
      ? await saveAndScheduleSwap(driver, { checkpoint })
      : {};
    if (driver.state.phase === "writing") await driver.send({ type: "gaveUp", reason });
  });

  pi.on("agent_settled", async ({ aborted }) => {
    await driver.send({ type: "settled", aborted });
  });

  // A compaction after an overflow is never cancelled, because the run would end without an answer.
  pi.on("session_before_compact", async ({ reason }) =>
    reason === "threshold" && (await driver.send({ type: "compacting", isGoingOn: isLooping() }))
      ? { cancel: true }
      : undefined,
  );

  pi.on("session_compact", async () => {
    await driver.send({ type: "compacted" });
  });
}

function beganOverThreshold({ settings, ctx }: Driver, { message }: TurnEndEvent): boolean {
  if (message.role !== "assistant" || !ctx.model) return false;
  const { input, cacheRead, cacheWrite } = message.usage;
  return isOverThreshold(settings, input + cacheRead + cacheWrite, ctx.model.contextWindow);
}
