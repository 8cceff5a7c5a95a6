import { cleanLineEnds, escapeForPrompt } from "../base/text.js";
import { maskerOf } from "../validator/checkpoint/secrets.js";

const LINE_BREAKS = /[\n\u2028\u2029]+/g;

/**
 * Makes text from a transcript safe to show. Call it before cutting the text: half of a secret cannot be recognised.
 */
export type Sanitise = (text: string) => string;

/** `texts` must include every text that will be shown, and any other text that may help to recognise a secret. */
export async function sanitiserFor(texts: string[]): Promise<Sanitise> {
  const clean = (text: string): string => escapeForPrompt(cleanLineEnds(text));
  const mask = await maskerOf(texts.map(clean).join("\n\n"));
  const shown = new Map<string, string>();
  return (text) => {
    // Later lines are indented, so that a quoted heading or speaker cannot be mistaken for one that we wrote.
    const indented = shown.get(text) ?? mask(clean(text)).trim().replace(LINE_BREAKS, "\n  ");
    shown.set(text, indented);
    return indented;
  };
}
