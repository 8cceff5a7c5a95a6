import { printable } from "../checkpoint/text.js";

/** Two hosts silently cut what a hook feeds them at 10,000 bytes. */
export const BUDGET = 9000;

export function wrap(text: string): string {
  return `<handoff-briefing>\n${inert(text).trim()}\n\n</handoff-briefing>`;
}

/** Text that can neither steer a terminal nor close our wrapper or a host's. It never grows. */
export function inert(text: string): string {
  return printable(text).replace(/<(?=[\s/]*(?:handoff-briefing|system-reminder|hook_context))/gi, "[");
}
