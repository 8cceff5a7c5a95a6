// Reads JSON Lines files without loading them into memory.

import { closeSync, openSync, readFileSync, readSync, statSync } from "node:fs";
import { startOfFile, statOf } from "./disk.js";
import { attempt, Refusal } from "./errors.js";

/** A value in another program's internal format, which may have any shape. */
// biome-ignore lint/suspicious/noExplicitAny: read with optional chaining, and coerced where it is used
export type Json = any;

const MAX_LINE_BYTES = 16 * 2 ** 20;

/** The part of a file to read. The default is all of the file. */
export interface Extent {
  /** Treat the file as if it ended after this many bytes. */
  bytes?: number;
  /** Read only the lines that reach into this many bytes at each end. A compressed file is always read whole. */
  endsOnly?: number;
}

/** The empty line that `linesOf` yields in place of the middle of a file, when it reads only the ends. */
export const SKIPPED_MIDDLE = Buffer.alloc(0);

export function* linesOf(file: string, { bytes = Infinity, endsOnly }: Extent = {}): Generator<Buffer> {
  if (file.endsWith(".zst")) return void (yield* splitLines([decompressed(file).subarray(0, bytes)]));
  const headEnd = yield* splitLines(chunksOf(file, 0, bytes), endsOnly);
  if (!endsOnly || headEnd === undefined) return;
  const tailStart = startOfLine(file, Math.min(bytes, statSync(file).size) - endsOnly);
  if (tailStart > headEnd) yield SKIPPED_MIDDLE;
  yield* splitLines(chunksOf(file, Math.max(headEnd, tailStart), bytes));
}

/**
 * Splits only at LF, because `readline` may also split at U+2028, which JSON leaves unescaped. A line that is too long
 * is yielded as empty. After `enough` bytes, this stops at the next line break and returns the next line's offset.
 */
function* splitLines(chunks: Iterable<Buffer>, enough = Infinity): Generator<Buffer, number | undefined> {
  let parts: Buffer[] = [];
  let [length, offset] = [0, 0];
  for (const chunk of chunks) {
    let start = 0;
    for (let end = chunk.indexOf(10); end >= 0; start = end + 1, end = chunk.indexOf(10, start)) {
      const tail = chunk.subarray(start, end);
      yield length === 0 ? tail : Buffer.concat(length > MAX_LINE_BYTES ? [] : [...parts, tail]);
      offset += length + tail.length + 1;
      if (offset >= enough) return offset;
      [parts, length] = [[], 0];
    }
    length += chunk.length - start;
    if (length > MAX_LINE_BYTES) parts = [];
    else parts.push(chunk.subarray(start));
  }
  yield Buffer.concat(parts);
}

/** The offset of the start of the line that contains `offset`. */
function startOfLine(file: string, offset: number): number {
  for (let end = offset; end > 0; end -= 2 ** 14) {
    const start = Math.max(0, end - 2 ** 14);
    const lineBreak = Buffer.concat([...chunksOf(file, start, end)]).lastIndexOf(10);
    if (lineBreak >= 0) return start + lineBreak + 1;
  }
  return 0;
}

function* chunksOf(file: string, start: number, end: number): Generator<Buffer> {
  const descriptor = openSync(file, "r");
  try {
    // Often only the top of a file is wanted, so the first chunks are small.
    for (let size = 2 ** 14, offset = start; offset < end; size = Math.min(size * 4, 2 ** 20)) {
      const buffer = Buffer.allocUnsafe(Math.min(size, end - offset));
      const length = readSync(descriptor, buffer, { position: offset });
      if (length === 0) break;
      offset += length;
      yield buffer.subarray(0, length);
    }
  } finally {
    closeSync(descriptor);
  }
}

/** zlib is loaded only here, since every hook loads this module. */
function decompressed(file: string): Buffer {
  const zlib: Json = process.getBuiltinModule?.("node:zlib");
  if (!zlib?.zstdDecompressSync) throw new Refusal(`${file} is compressed. Reading it needs Node.js 22.15 or later.`);
  return zlib.zstdDecompressSync(readFileSync(file), { maxOutputLength: 2 ** 28 });
}

/** Undefined for a damaged line, such as the last one of a session that is still being written. */
export function parseRecord(line: Buffer | string): Json {
  const value = attempt(() => JSON.parse(line.toString().trim()));
  return (typeof value === "object" && value) || undefined;
}

/** The value of a JSON string, given with its quotes. */
export function parseString(quoted = ""): string | undefined {
  return parseRecord(`[${quoted}]`)?.[0];
}

/** The records of a JSON Lines file. A file that holds one indented JSON object counts as one record. */
export function* recordsOf(file: string, extent?: Extent): Generator<Json> {
  const isIndented = /^\s*\{\r?\n/.test(startOfFile(file, 8)) && statSync(file).size <= 4 * MAX_LINE_BYTES;
  for (const line of isIndented ? [readFileSync(file)] : linesOf(file, extent)) {
    const record = parseRecord(line);
    if (record) yield record;
  }
}

export function listOf(value: Json): Json[] {
  return Array.isArray(value) ? value : [];
}

/** The last `bytes` of a file, and where they begin. Empty if there is no such file. */
export function tailOf(file: string, bytes: number): { tail: Buffer; offset: number } {
  const stats = statOf("", file);
  if (!stats?.isFile()) return { tail: Buffer.alloc(0), offset: 0 };
  const descriptor = openSync(file, "r");
  try {
    const offset = Math.max(0, stats.size - bytes);
    const buffer = Buffer.allocUnsafe(stats.size - offset);
    return { tail: buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, offset)), offset };
  } finally {
    closeSync(descriptor);
  }
}

export function isJsonl(name: string): boolean {
  return name.endsWith(".jsonl");
}
