import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { printable } from "../base/text.js";

export const TOOL = "handoff_continue";

/** The `customType` of each kind of entry that we add to a session. */
export const ENTRY = {
  briefing: "handoff-briefing",
  prompt: "handoff-prompt",
  state: "handoff-state",
  arrival: "handoff-arrival",
} as const;

export function hasConversation(ctx: ExtensionContext): boolean {
  return ctx.sessionManager
    .getEntries()
    .some((entry) => entry.type === "message" && (entry.message.role === "user" || entry.message.role === "assistant"));
}

/** True if the session's last request failed, for example at a usage limit. */
export function hasJustFailed(ctx: ExtensionContext): boolean {
  const last = ctx.sessionManager
    .getBranch()
    .findLast((entry) => entry.type === "message" && entry.message.role === "assistant");
  return last?.type === "message" && last.message.role === "assistant" && last.message.stopReason === "error";
}

export function isBriefed(ctx: ExtensionContext): boolean {
  return ctx.sessionManager
    .buildContextEntries()
    .some((entry) => entry.type === "custom_message" && entry.customType === ENTRY.briefing);
}

export function lastEntry<T>(ctx: ExtensionContext, customType: string): T | undefined {
  const entry = ctx.sessionManager
    .getBranch()
    .findLast((each) => each.type === "custom" && each.customType === customType);
  return entry?.type === "custom" ? (entry.data as T) : undefined;
}

/**
 * Returns a function that tells whether the agent's loop is running. Pi's `isIdle` is also false during a compaction.
 */
export function watchLoop(pi: ExtensionAPI): () => boolean {
  let isLooping = false;
  pi.on("agent_start", () => {
    isLooping = true;
  });
  pi.on("agent_end", () => {
    isLooping = false;
  });
  return () => isLooping;
}

/** Print and JSON modes have no UI, and drop notifications. */
export function tell(ctx: ExtensionContext, text: string, level: "info" | "warning" = "info"): void {
  if (ctx.hasUI) ctx.ui.notify(printable(text), level);
  else process.stderr.write(`${printable(text)}\n`);
}

export function isFeedOff(): boolean {
  return process.env.HANDOFF_FEED?.trim().toLowerCase() === "off";
}
