/** The automatic swaps to a new session that were made since the user's last message. */
export interface Chain {
  length: number;
  /** How many of the latest swaps were followed by no progress. */
  stalls: number;
  /** A digest of the state of the work at the latest swap. */
  progress?: string;
}

export const NO_CHAIN: Chain = { length: 0, stalls: 0 };

/** The chain after one more swap, or the reason why no more swaps are allowed. */
export function extend(chain: Chain, progress: string, maxChain: number): Chain | string {
  const stalls = progress === chain.progress ? chain.stalls + 1 : 0;
  if (chain.length >= maxChain) return `the chain has reached maxChain (${maxChain}) swaps`;
  if (stalls >= 2) return "two swaps in a row made no progress";
  return { length: chain.length + 1, stalls, progress };
}
