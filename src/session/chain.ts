/** The swaps to a fresh session that were made in a row since the user last spoke. */
export interface Chain {
  length: number;
  /** How many of the latest swaps were followed by no progress. */
  stalls: number;
  /** A digest of where the work stood at the latest swap. */
  progress?: string;
}

export const NO_CHAIN: Chain = { length: 0, stalls: 0 };

/** The chain after one more swap, or why there must be none. */
export function extend(chain: Chain, progress: string, maxChain: number): Chain | string {
  const stalls = progress === chain.progress ? chain.stalls + 1 : 0;
  if (chain.length >= maxChain) return `the chain has reached maxChain (${maxChain}) swaps`;
  if (stalls >= 2) return "two swaps in a row made no progress";
  return { length: chain.length + 1, stalls, progress };
}
