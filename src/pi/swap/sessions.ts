// The two sides of a swap: leaving the old session, and arriving in the new one.

import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { explain } from "../../base/errors.js";
import { continuePrompt } from "../../session/prompts.js";
import { ENTRY, hasConversation, tell } from "../session.js";
import type { Driver } from "./driver.js";
import type { Attempt } from "./machine.js";
import type { Pending } from "./pending.js";

/** `wasRecorded` means that the attempt has a pending record, which another session may have taken in the meantime. */
export async function leave(
  driver: Driver,
  ctx: ExtensionCommandContext,
  attempt: Attempt,
  wasRecorded: boolean,
): Promise<void> {
  let briefing: { content: string; details: object };
  let record: Pending;
  try {
    if (wasRecorded && !driver.pending.take(attempt.id)) throw new Error("another session has continued it");
    briefing = await (await import("./checkpoints.js")).briefingFor(ctx.cwd, attempt.checkpoint ?? "");
    if (driver.state.phase !== "swapping") return;
    record = driver.record(attempt);
  } catch (error) {
    await driver.send({ type: "gaveUp", reason: explain(error) });
    return;
  }

  // From here on, the old `pi` and `ctx` throw, unless the swap is vetoed.
  const { cancelled } = await ctx.newSession({
    parentSession: ctx.sessionManager.getSessionFile(),
    setup: async (session) => {
      session.appendCustomEntry(ENTRY.arrival, record);
      session.appendCustomMessageEntry(ENTRY.briefing, briefing.content, true, briefing.details);
    },
    withSession: (next) => next.sendMessage(continuation(record), { triggerTurn: true }),
  });
  if (!cancelled) return;
  driver.pending.release(record.id);
  tell(ctx, "Another extension vetoed the fresh session. The handoff stays pending.", "warning");
  await driver.send({ type: "vetoed" });
}

/** Restores the model and the thinking level, because a new session starts with the defaults. */
export async function arrive(driver: Driver, record: Pending): Promise<void> {
  const { pi, ctx } = driver;
  const { model, thinkingLevel, checkpoint, requestId } = record;
  await driver.send({ type: "arrived", chain: record.chain });
  const found = model && ctx.modelRegistry.find(model.provider, model.id);
  if (model && !(found && (await pi.setModel(found)))) {
    tell(ctx, `${model.provider}/${model.id} is not available, so the task continues on ${ctx.model?.id}.`, "warning");
  }
  if (thinkingLevel) pi.setThinkingLevel(thinkingLevel as Parameters<ExtensionAPI["setThinkingLevel"]>[0]);
  driver.report({ id: requestId, status: "swapped", checkpoint });
}

/** Finishes a swap that a crash, a kill or a veto left pending, if the user has not used this session yet. */
export async function recover(driver: Driver, isUntouched: () => boolean): Promise<void> {
  const { pi, ctx, pending } = driver;
  const { briefingFor, statusOfPending } = await import("./checkpoints.js");
  for (const record of pending.abandoned()) {
    const status = await statusOfPending(ctx.cwd, record);
    if (status === "obsolete") pending.remove(record.id);
    if (status !== "current") continue;
    const briefing = await briefingFor(ctx.cwd, record.checkpoint);
    if (!isUntouched() || hasConversation(ctx) || !pending.take(record.id)) return;

    pi.appendEntry(ENTRY.arrival, record);
    await arrive(driver, record);
    tell(ctx, `Continuing an interrupted handoff: ${record.checkpoint}. Escape stops it.`);
    pi.sendMessage({ customType: ENTRY.briefing, ...briefing, display: true });
    pi.sendMessage(continuation(record), { triggerTurn: true });
    return;
  }
}

function continuation({ goal }: Pending): { customType: string; content: string; display: boolean } {
  return { customType: ENTRY.prompt, content: continuePrompt(goal), display: true };
}
