export interface Block {
  name: string;
  /** Each item is shown whole or not at all. */
  items: string[];
}

export interface Fitted extends Block {
  omitted: number;
}

/** Fills `bytes` with the blocks in order. An item that does not fit is skipped, but later items may still fit. */
export function fit(blocks: Block[], bytes: number): Fitted[] {
  let room = bytes;
  return blocks.map(({ name, items }) => {
    const kept: string[] = [];
    for (const item of items) {
      const cost = Buffer.byteLength(kept.length === 0 ? `\n## ${name}\n${item}\n` : `${item}\n`);
      if (cost > room) continue;
      room -= cost;
      kept.push(item);
    }
    return { name, items: kept, omitted: items.length - kept.length };
  });
}

export function renderBlock({ name, items }: Block): string {
  return items.length === 0 ? "" : `\n## ${name}\n${items.join("\n")}\n`;
}
