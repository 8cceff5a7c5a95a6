export const LIMITS = {
  fileKilobytes: 128,
  frontMatterKilobytes: 8,
  nesting: 100,
  parseMs: 3000,
} as const;
