import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { digest } from "../base/digest.js";
import { GENERATED_PROMPT } from "../hosts/pi/generated.js";

/** Only this event says who wrote a prompt, and a recap must not present an extension's words as the user's. */
export function markGeneratedPrompts(pi: ExtensionAPI): void {
  pi.on("input", ({ source, text }) => {
    if (source === "extension") pi.appendEntry(GENERATED_PROMPT, { digest: digest(text) });
  });
}
