import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import { TOOL } from "../session.js";
import type { Driver } from "./driver.js";

interface Arguments {
  checkpoint?: string;
  goal?: string;
}

export function continueTool(driver: () => Driver): ToolDefinition {
  return {
    name: TOOL,
    label: "Handoff",
    description:
      "Saves the handoff checkpoint that you have written, then continues the task in a fresh session. Call it only when " +
      "the user or a handoff-pack message asks to continue in a fresh session, and not when the user only asks for a handoff document.",
    // Plain JSON Schema: importing TypeBox would slow Pi's start.
    parameters: {
      type: "object",
      properties: {
        checkpoint: {
          type: "string",
          description: "The checkpoint's path or slug. Default: the checkpoint with unsaved edits, or else the latest.",
        },
        goal: { type: "string", description: "What the next session should focus on." },
      },
    } as ToolDefinition["parameters"],
    // A write in the same batch must land before the save.
    executionMode: "sequential",
    async execute(_id, parameters) {
      const { ok, text } = await saveAndScheduleSwap(driver(), parameters as Arguments);
      if (!ok) throw new Error(text);
      return { content: [{ type: "text", text }], details: undefined, terminate: true };
    },
  };
}

/** Saves the checkpoint and, if allowed, schedules the swap for the end of the run. `text` is for the model. */
export async function saveAndScheduleSwap(
  driver: Driver,
  { checkpoint, goal }: Arguments,
): Promise<{ ok: boolean; text: string; reason?: string }> {
  const { ctx, state } = driver;
  const stay = (why: string) => ({
    ok: false,
    text: `${why}\nThere will be no fresh session. Carry on with the task here, and tell the user why.`,
  });
  if (state.phase === "dismissed" && state.refusesTool) return stay("The user cancelled the handoff.");

  const { saveForSwap } = await import("./checkpoints.js");
  const name = checkpoint?.replace(/^@/, "") || undefined;
  const saved = await saveForSwap(ctx.cwd, name, ctx.sessionManager.getSessionFile());
  if (!saved.ok) {
    await driver.send({ type: "saveFailed", reason: saved.reason });
    const isLastTry = state.phase === "writing" && driver.state.phase === "failed";
    return isLastTry
      ? stay(saved.findings)
      : { ok: false, text: `Not saved, and no swap.\n${saved.findings}`, reason: saved.reason };
  }

  await driver.send({ type: "saved", checkpoint: saved.checkpoint, progress: saved.progress, goal });
  driver.destination?.tidy();
  if (driver.state.phase === "failed") return stay(`Saved ${saved.checkpoint}, but ${driver.state.reason}.`);
  return {
    ok: true,
    text: `Saved ${saved.checkpoint}. A fresh session takes over when this turn ends; do nothing more.`,
  };
}
