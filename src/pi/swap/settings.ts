import validate from "validator:pi-settings";
import { violationOf } from "../../base/schema.js";
import type { Threshold } from "../../session/threshold.js";

export interface SwapSettings extends Threshold {
  enabled: boolean;
  timeoutMs: number;
  maxChain: number;
  continue: "ask" | "auto";
}

const DEFAULTS: SwapSettings = {
  enabled: true,
  thresholdPercent: 70,
  timeoutMs: 300_000,
  maxChain: 25,
  continue: "ask",
};

/** Pi merges in a project's values only once the project is trusted. */
export function readSwapSettings(piSettings: object): { settings: SwapSettings; warning?: string } {
  const { handoff = {} } = piSettings as { handoff?: Partial<SwapSettings> };
  const violation = violationOf(validate, handoff, "handoff");
  if (violation)
    return { settings: DEFAULTS, warning: `In Pi's settings, ${violation}. All handoff settings are ignored.` };
  return { settings: { ...DEFAULTS, ...handoff } };
}
