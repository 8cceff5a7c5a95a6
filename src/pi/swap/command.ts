import type { ExtensionCommandContext, RegisteredCommand } from "@earendil-works/pi-coding-agent";
import { explain, Refusal } from "../../base/errors.js";
import { findUnclosed, slugOf } from "../../checkpoint/catalog.js";
import { openProject } from "../../checkpoint/project.js";
import { tell } from "../session.js";
import { COMMAND_DESCRIPTION, type Driver } from "./driver.js";
import { isBusy, isUnderWay, needsConsent } from "./machine.js";
import { leave } from "./sessions.js";

const SUBCOMMANDS = {
  status: "Context usage, settings, and what is pending",
  list: "The active checkpoints",
  resume: "Start a fresh session from a checkpoint",
  cancel: "Stop the handoff that is under way or pending",
};

export function handoffCommand(current: () => Driver): Omit<RegisteredCommand, "name" | "sourceInfo"> {
  return {
    description: COMMAND_DESCRIPTION,
    async getArgumentCompletions(prefix) {
      const slugs = prefix.startsWith("resume ") ? findUnclosed(await openProject(current().ctx.cwd, () => {})) : [];
      const items = [
        ...Object.entries(SUBCOMMANDS).map(([value, description]) => ({ value, label: value, description })),
        ...slugs.map((path) => ({ value: `resume ${slugOf(path)}`, label: slugOf(path), description: path })),
      ];
      // A completion that is already typed in full would swallow the Enter.
      const matching = items.filter(({ value }) => value.startsWith(prefix) && value !== prefix);
      return matching.length > 0 ? matching : null;
    },
    async handler(line, ctx) {
      const driver = current();
      const words = line.trim();
      const [, checkpoint] = /^resume(?:\s+(.*)|$)/.exec(words) ?? [];
      try {
        if (words === "status") tell(ctx, await status(driver));
        else if (words === "list") tell(ctx, (await listing(ctx.cwd)).join("\n") || "There is no active checkpoint.");
        else if (words === "cancel") await cancel(driver);
        else if (words === "resume" || checkpoint) await resume(driver, ctx, checkpoint);
        else await handOff(driver, words || undefined);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        tell(ctx, explain(error), "warning");
      }
    },
  };
}

async function handOff(driver: Driver, goal: string | undefined): Promise<void> {
  if (isBusy(driver.state)) throw new Refusal("A handoff is already under way.");
  const ended = new Promise<void>((resolve) => {
    driver.onEnd = resolve;
  });
  await driver.send({ type: "asked", goal });
  // Print and JSON modes exit as soon as the command returns.
  if (!driver.ctx.hasUI) await ended;
}

async function resume(driver: Driver, ctx: ExtensionCommandContext, name: string | undefined): Promise<void> {
  const { state } = driver;
  const isPrepared = !name && (state.phase === "ready" || state.phase === "swapping");
  if (!isPrepared && !ctx.isIdle())
    throw new Refusal("The agent is working. Wait for it, or stop it, before you resume a checkpoint.");
  const checkpoint = isPrepared ? undefined : await pickCheckpoint(ctx, name);
  if (!isPrepared && !checkpoint) return;
  if (!isPrepared && isUnderWay(state)) driver.pending.remove(state.attempt.id);

  const wasRecorded = isPrepared && !needsConsent(state.attempt, driver.situation);
  await driver.send({ type: "confirmed", checkpoint });
  try {
    if (driver.attempt) await leave(driver, ctx, driver.attempt, wasRecorded);
  } finally {
    driver.onEnd?.();
  }
}

/** Undefined if the user closes the picker. */
async function pickCheckpoint(ctx: ExtensionCommandContext, name: string | undefined): Promise<string | undefined> {
  const { continuable, describeListed, findActive, latestIn } = await import("./checkpoints.js");
  if (name) return findActive(ctx.cwd, name);
  const active = await continuable(ctx.cwd);
  const onBranch = active.filter((each) => each.onBranch);
  const fitting = onBranch.length > 0 ? onBranch : active;
  if (fitting.length === 0) throw new Refusal("There is no active checkpoint to resume.");
  if (fitting.length === 1) return fitting[0]?.path;
  if (!ctx.hasUI && onBranch.length > 0) return (await latestIn(ctx.cwd))?.path;
  if (!ctx.hasUI) throw new Refusal(`Name one of: ${fitting.map(({ path }) => path).join(", ")}.`);
  const labels = fitting.map(describeListed);
  return fitting[labels.indexOf((await ctx.ui.select("Resume which checkpoint?", labels)) ?? "")]?.path;
}

async function cancel(driver: Driver): Promise<void> {
  const abandoned = driver.pending.abandoned();
  for (const { id } of abandoned) driver.pending.remove(id);
  if (isUnderWay(driver.state)) await driver.send({ type: "cancelled" });
  else if (abandoned.length > 0) tell(driver.ctx, "The pending handoff is cancelled.");
  else tell(driver.ctx, "No handoff is under way or pending.");
}

async function listing(cwd: string): Promise<string[]> {
  const { continuable, describeListed } = await import("./checkpoints.js");
  return (await continuable(cwd)).map(describeListed);
}

async function status({ ctx, settings, state, pending }: Driver): Promise<string> {
  const { describeListed, latestIn } = await import("./checkpoints.js");
  const usage = ctx.getContextUsage();
  const latest = await latestIn(ctx.cwd);
  const waiting = pending.list().map(({ checkpoint }) => checkpoint);
  const tokens = settings.thresholdTokens ? ` or ${settings.thresholdTokens} tokens` : "";
  return [
    `Context: ${usage?.percent == null ? "unknown" : `${Math.round(usage.percent)}% (${usage.tokens} of ${usage.contextWindow} tokens)`}`,
    `Threshold: ${settings.enabled ? `${settings.thresholdPercent}%${tokens}` : "off"}`,
    `Settings: continue ${settings.continue}, timeoutMs ${settings.timeoutMs}, maxChain ${settings.maxChain} (${state.chain?.length ?? 0} so far)`,
    `State: ${state.phase}${"reason" in state ? ` (${state.reason})` : ""}`,
    `Pending: ${waiting.join(", ") || "nothing"}`,
    `Latest: ${latest ? describeListed(latest) : "none"}`,
  ].join("\n");
}
