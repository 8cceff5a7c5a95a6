// A forked or reverted thread starts a new file, and its earlier turns stay in the original file.

import { basename, resolve } from "node:path";
import { recordsOf } from "../../base/records.js";
import { codexFolder, everyRollout } from "./store.js";

/** The first `bytes` of a rollout, or all of it. */
interface Part {
  file: string;
  bytes?: number;
}

/** The files that make up a thread, oldest first. If a file is missing, all earlier turns are left out. */
export function historyOf(file: string): Part[] {
  const parts: Part[] = [{ file }];
  const home = resolve(file, /archived_sessions.[^/\\]+$/.test(file) ? "../.." : "../../../../..");
  let stored: string[] | undefined;
  for (;;) {
    const [first] = recordsOf(parts[0]?.file ?? file);
    const { thread_id: id, end_byte_offset: bytes } = first?.payload?.history_base ?? {};
    if (!id) return parts;
    stored ??= [...new Set([home, codexFolder()])].flatMap(everyRollout);
    const base = stored.find((other) => basename(other).includes(`${id}.jsonl`));
    if (!base || parts.some((part) => part.file === base)) return parts;
    parts.unshift({ file: base, bytes });
  }
}
