import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { registerBriefing } from "./briefing.js";
import { markGeneratedPrompts } from "./generated.js";
import { registerSwap } from "./swap/register.js";

export default function handoffPack(pi: ExtensionAPI): void {
  registerBriefing(pi);
  registerSwap(pi);
  markGeneratedPrompts(pi);
}
