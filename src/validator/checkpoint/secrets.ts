import { cleanLineEnds, positionIn, printable } from "../../base/text.js";
import { findSecrets } from "./find-secrets.js";
import { type Located, type Secret, START } from "./model.js";

export const MASK = "‹secret›";

/** A value is looked up by its first characters, and a long one in pieces, so the work at each character has a bound. */
const [SHORT_HEAD, LONG_HEAD, PIECE] = [3, 12, 64];

/** Masking comes before parsing, so that nothing downstream holds a secret it could repeat. Lines keep their numbers. */
export async function maskSecrets(source: string): Promise<{ masked: string; secrets: Located[] }> {
  // Controls go first: dropping them later could join the halves of a secret that was not recognised.
  const text = printable(cleanLineEnds(source));
  return maskFound(text, await findSecrets(text));
}

export function maskFound(text: string, found: Secret[]): { masked: string; secrets: Located[] } {
  const secrets: Located[] = [];
  const values: string[] = [];
  let [masked, done, previous] = ["", 0, 0];
  for (const { kind, start, end } of found) {
    if (start >= done) {
      secrets.push({ at: positionIn(text.slice(previous), start - previous, secrets.at(-1)?.at ?? START), text: kind });
      masked += text.slice(done, start) + MASK;
      previous = start;
    }
    values.push(text.slice(start, end));
    masked += text.slice(Math.max(start, done), end).replace(/[^\n]+/g, "");
    done = Math.max(done, end);
  }
  // A password is recognised by its label, and may be repeated without one.
  const maskRepeats = maskerOfValues(values.filter((value) => /^(?![a-z]+$).{6,}$/.test(value)));
  return { masked: maskRepeats(masked + text.slice(done)), secrets };
}

/** Masks, in any text, the secrets that `context` holds: a password is named in one message, and used in a later command. */
export async function maskerOf(context: string): Promise<(text: string) => string> {
  const secrets = await findSecrets(context, { isConversation: true });
  return maskerOfValues(secrets.map(({ start, end }) => context.slice(start, Math.max(end, start + SHORT_HEAD))));
}

function maskerOfValues(values: string[]): (text: string) => string {
  const pieces = new Set<string>();
  const lengths = new Map<string, Set<number>>();
  // The mark that ends "It is Winter2026!" may belong to the password, or to the sentence.
  for (const value of values.flatMap((each) => [each, each.replace(/(?<=.{4})[!?]$/, "")])) {
    for (let start = 0; start < value.length; start += PIECE) {
      const piece = value.slice(0, start + PIECE).slice(-PIECE);
      const head = piece.slice(0, piece.length < LONG_HEAD ? SHORT_HEAD : LONG_HEAD);
      pieces.add(piece);
      lengths.set(head, (lengths.get(head) ?? new Set<number>()).add(piece.length));
    }
  }
  const heads = new Set(Array.from(lengths.keys(), ({ length }) => length));
  return (text) => {
    let [masked, done] = ["", 0];
    for (let at = 0; heads.size > 0 && at < text.length; at++) {
      for (const head of heads) {
        for (const length of lengths.get(text.slice(at, at + head)) ?? []) {
          if (at + length <= done || !pieces.has(text.slice(at, at + length))) continue;
          if (at > done || done === 0) masked += text.slice(done, at) + MASK;
          done = at + length;
        }
      }
      // If a whole piece follows at once, no match that begins before it can reach further. So a long value is skipped.
      if (done > at && text.length >= done + PIECE && pieces.has(text.slice(done, done + PIECE))) at = done - 1;
    }
    return masked + text.slice(done);
  };
}
