/** When a filling context calls for a checkpoint. */
export interface Threshold {
  thresholdPercent: number;
  thresholdTokens?: number;
}

export function isOver(
  { thresholdPercent, thresholdTokens = Infinity }: Threshold,
  tokens: number,
  window: number,
): boolean {
  return tokens >= thresholdTokens || tokens * 100 >= window * thresholdPercent;
}
