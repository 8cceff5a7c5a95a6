// Decides when a session is asked to write a checkpoint.

export interface Threshold {
  thresholdPercent: number;
  thresholdTokens?: number;
}

/** What a host reports about a running session. */
export interface ContextUsage {
  tokens?: number;
  window?: number;
  /** The size of context at which the host compacts by itself. */
  compactsAt?: number;
  quotaPercent?: number;
  /** When that quota is renewed. */
  resetsAt?: number;
  isReadOnly?: boolean;
}

export type Pressure = "context" | "quota";

/** Writing a checkpoint takes a few requests, so we ask for it shortly before a compaction or a usage limit. */
const BEFORE_COMPACTION = 0.9;
const QUOTA_PERCENT = 95;

export function isOverThreshold(
  { thresholdPercent, thresholdTokens = Infinity }: Threshold,
  tokens: number,
  window: number,
): boolean {
  return tokens >= thresholdTokens || tokens * 100 >= window * thresholdPercent;
}

export function pressuresOn(usage: ContextUsage, threshold: Threshold): Pressure[] {
  const { tokens = 0, window = Infinity, compactsAt = Infinity, quotaPercent = 0 } = usage;
  const isFull = isOverThreshold(threshold, tokens, window) || tokens >= compactsAt * BEFORE_COMPACTION;
  return [...(quotaPercent >= QUOTA_PERCENT ? ["quota" as const] : []), ...(isFull ? ["context" as const] : [])];
}
