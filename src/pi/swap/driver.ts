// Runs one session's swap: sends events to the state machine, and carries out the effects that the machine returns.

import { randomUUID } from "node:crypto";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { explain } from "../../base/errors.js";
import { findRoot } from "../../checkpoint/project.js";
import { NO_CHAIN } from "../../session/chain.js";
import { refreshPrompt, writePrompt } from "../../session/prompts.js";
import { isOverThreshold } from "../../session/threshold.js";
import { ENTRY, isFeedOff, lastEntry, TOOL, tell } from "../session.js";
import type { Destination } from "./checkpoints.js";
import { type Attempt, type Effect, type Situation, type State, type SwapEvent, step } from "./machine.js";
import { type Pending, PendingStore } from "./pending.js";
import { readSwapSettings, type SwapSettings } from "./settings.js";

export const COMMAND_DESCRIPTION = "Checkpoint this task and continue it in a fresh session";

export interface Outcome {
  id?: string;
  status: "swapped" | "ready" | "cancelled" | "failed" | "busy";
  checkpoint?: string;
  reason?: string;
}

export class Driver {
  #state: State;
  destination?: Destination;
  /** Called when the current attempt ends, whether it succeeded or not. */
  onEnd?: () => void;
  readonly pending: PendingStore;
  readonly settings: SwapSettings;

  constructor(
    readonly pi: ExtensionAPI,
    readonly ctx: ExtensionContext,
  ) {
    const { settings, warning } = readSwapSettings(pi.getSettings());
    if (warning) tell(ctx, warning, "warning");
    this.settings = settings;
    this.pending = new PendingStore(findRoot(ctx.cwd));
    this.#state = lastEntry<State>(ctx, ENTRY.state) ?? { phase: "idle" };
  }

  get state(): State {
    return this.#state;
  }

  /** The pending record that this session was started from. */
  get arrival(): Pending | undefined {
    return lastEntry<Pending>(this.ctx, ENTRY.arrival);
  }

  get attempt(): Attempt | undefined {
    return this.state.phase === "idle" ? undefined : this.state.attempt;
  }

  get situation(): Situation {
    const { settings, ctx } = this;
    const usage = ctx.getContextUsage();
    const asks = settings.continue === "ask";
    const isEnabled = settings.enabled && !isFeedOff() && !process.env.HANDOFF_RUN;
    return {
      now: Date.now(),
      newId: randomUUID(),
      isOverThreshold:
        isEnabled && usage?.tokens != null && isOverThreshold(settings, usage.tokens, usage.contextWindow),
      isAutomatic: isEnabled && (!asks || ctx.mode === "tui"),
      asks,
      timeoutMs: settings.timeoutMs,
      maxChain: settings.maxChain,
    };
  }

  /** Resolves to true if the compaction that caused the event must be cancelled. */
  async send(event: SwapEvent): Promise<boolean> {
    const [state, ...effects] = step(this.state, event, this.situation);
    if (JSON.stringify(state) !== JSON.stringify(this.state)) this.pi.appendEntry(ENTRY.state, state);
    this.#state = state;
    try {
      for (const effect of effects) await this.carryOut(effect);
    } catch (error) {
      return this.send({ type: "gaveUp", reason: explain(error) });
    }
    return effects.some((effect) => effect.do === "cancelCompaction");
  }

  /** Puts the swap on disk, so that another session can finish it if this process dies. */
  record({ id, checkpoint = "", goal, requestId, chain = NO_CHAIN }: Attempt): Pending {
    const { model } = this.ctx;
    const record: Pending = {
      version: 1,
      id,
      created: new Date().toISOString(),
      checkpoint,
      goal,
      requestId,
      model: model && { provider: model.provider, id: model.id },
      thinkingLevel: this.pi.getThinkingLevel(),
      chain,
    };
    this.pending.put(record);
    return record;
  }

  report(outcome: Outcome): void {
    this.pi.events.emit("handoff:outcome", outcome);
  }

  /** When two extensions register `/handoff`, Pi numbers them, and the bare name would reach the model as text. */
  private get command(): string {
    return `/${this.pi.getCommands().find(({ description }) => description === COMMAND_DESCRIPTION)?.name ?? "handoff"}`;
  }

  private async carryOut(effect: Effect): Promise<void> {
    const { pi, ctx, attempt } = this;
    if (effect.do === "suggest" && ctx.mode === "tui") {
      const percent = Math.round(ctx.getContextUsage()?.percent ?? 0);
      tell(ctx, `The context is ${percent}% full. ${this.command} continues in a fresh session.`);
    }
    if (!attempt) return;
    const { id, checkpoint, requestId, origin } = attempt;

    switch (effect.do) {
      case "prompt": {
        const { chooseDestination } = await import("./checkpoints.js");
        const privateSlug = origin === "threshold" ? `session-${id.slice(0, 8)}` : undefined;
        const named = checkpoint ?? this.arrival?.checkpoint;
        this.destination = await chooseDestination(ctx.cwd, named, ctx.sessionManager.getSessionFile(), privateSlug);
        const content = effect.isRefresh
          ? refreshPrompt(checkpoint, TOOL)
          : writePrompt(attempt, this.destination, TOOL);
        const message = { customType: ENTRY.prompt, content, display: false };
        pi.sendMessage(message, { triggerTurn: true, deliverAs: "steer" });
        if (ctx.hasUI) tell(ctx, `Asking the model for a checkpoint. ${this.command} cancel stops the handoff.`);
        return;
      }
      case "record":
        return void this.record(attempt);
      case "dispatch":
        // Only a command's context can start a session.
        return pi.sendUserMessage(`${this.command} resume`, { expandPromptTemplates: true });
      case "offer": {
        const line = `${this.command} resume`;
        if (ctx.mode === "tui" && ctx.ui.getEditorText().trim() === "") ctx.ui.setEditorText(line);
        const how = ctx.mode === "tui" && ctx.ui.getEditorText() === line ? "Press Enter" : `Run ${line}`;
        tell(ctx, `Checkpoint saved: ${checkpoint}. ${how} to continue in a fresh session.`);
        this.report({ id: requestId, status: "ready", checkpoint });
        return this.onEnd?.();
      }
      case "end": {
        const { status, reason } = effect;
        this.pending.remove(id);
        this.destination?.tidy();
        const text = `No handoff: ${reason.replace(/\.$/, "")}. This session goes on.`;
        tell(ctx, text, status === "failed" ? "warning" : "info");
        this.report({ id: requestId, status, checkpoint, reason });
        return this.onEnd?.();
      }
    }
  }
}
