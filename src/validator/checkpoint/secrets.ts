import { cleanLineEnds, positionIn, printable } from "../../base/text.js";
import { findByPattern, findSecrets } from "./find-secrets.js";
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

/** For text that an older release has masked already, when it recognised fewer secrets. */
export function maskAgain(text: string): string {
  return maskFound(text, findByPattern(text)).masked;
}

function maskFound(text: string, found: Secret[]): { masked: string; secrets: Located[] } {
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
  const maskRepeats = maskerOfValues(values.filter((value) => /^(?![a-z]+$)\S{6,}$/.test(value)));
  return { masked: maskRepeats(masked + text.slice(done)), secrets };
}

/** Masks, in any text, the secrets that `context` holds: a password is named in one message, and used in a later command. */
export async function maskerOf(context: string): Promise<(text: string) => string> {
  const secrets = await findSecrets(context, { isConversation: true });
  return maskerOfValues(secrets.map(({ start, end }) => context.slice(start, Math.max(end, start + SHORT_HEAD))));
}

function maskerOfValues(values: string[]): (text: string) => string {
  const pieces = new Set<string>();
  const lengths = new Map<number, Set<number>>();
  const heads = new Set<number>();
  // Most characters begin no value. This table says so many times faster than a large Map does.
  const mayMatch = new Uint8Array(values.length > 100 ? 2 ** 22 : 2 ** 12);
  // The mark that ends "It is Winter2026!" may belong to the password, or to the sentence.
  for (const value of values.flatMap((each) => [each, each.replace(/(?<=.{4})[!?]$/, "")])) {
    for (let start = 0; start < value.length; start += PIECE) {
      const piece = value.slice(0, start + PIECE).slice(-PIECE);
      const head = Math.min(piece.length, piece.length < LONG_HEAD ? SHORT_HEAD : LONG_HEAD);
      const hash = hashOf(piece, 0, head);
      pieces.add(piece);
      heads.add(head);
      mayMatch[hash % mayMatch.length] = 1;
      lengths.set(hash, (lengths.get(hash) ?? new Set<number>()).add(piece.length));
    }
  }
  return (text) => {
    let [masked, done] = ["", 0];
    for (let at = 0; heads.size > 0 && at < text.length; at++) {
      for (const head of heads) {
        const hash = hashOf(text, at, head);
        if (!mayMatch[hash % mayMatch.length]) continue;
        for (const length of lengths.get(hash) ?? []) {
          if (at + length <= done || !pieces.has(text.slice(at, at + length))) continue;
          if (at > done || done === 0) masked += text.slice(done, at) + MASK;
          done = at + length;
        }
      }
    }
    return masked + text.slice(done);
  };
}

function hashOf(text: string, start: number, length: number): number {
  let hash = 0;
  for (let at = start; at < start + length && at < text.length; at++)
    hash = (Math.imul(hash, 131) + text.charCodeAt(at)) & 0x3fffffff;
  return hash;
}
