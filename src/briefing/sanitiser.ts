import { cleanLineEnds, escapeForPrompt } from "../base/text.js";
import { maskerOf } from "../validator/checkpoint/secrets.js";

/** Text from a transcript, made safe to show. It is masked before it is cut, or half a secret would go unrecognised. */
export type Sanitise = (text: string) => string;

/** `texts` are all that will be shown, and whatever else may name a secret that is in them. */
export async function sanitiserFor(texts: string[]): Promise<Sanitise> {
  const clean = (text: string): string => escapeForPrompt(cleanLineEnds(text));
  const mask = await maskerOf(texts.map(clean).join("\n\n"));
  const shown = new Map<string, string>();
  return (text) => {
    // Indented, a quoted heading or speaker cannot pass for one of ours.
    if (!shown.has(text))
      shown.set(
        text,
        mask(clean(text))
          .trim()
          .replace(/[\n\u2028\u2029]+/g, "\n  "),
      );
    return shown.get(text) as string;
  };
}
