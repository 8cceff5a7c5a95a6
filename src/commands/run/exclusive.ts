import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../../base/digest.js";
import { startOfFile } from "../../base/disk.js";
import { codeOf, Refusal } from "../../base/errors.js";
import { isAlive } from "../../base/programs.js";
import { prepareFolder, stateFolder } from "../../base/state.js";

export interface Exclusive {
  /** An agent that outlives a killed `run` keeps the next one out too. */
  share(pid: number): void;
  release(): void;
}

/** One `run` a checkpoint, by a file of process ids. */
export function holdExclusive(root: string, checkpoint: string): Exclusive {
  const file = join(prepareFolder(stateFolder("runs")), digest(join(root, checkpoint)));
  const release = (): void => rmSync(file, { force: true });
  try {
    writeFileSync(file, `${process.pid}`, { flag: "wx" });
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
    const holder = startOfFile(file).split(" ").map(Number).find(isAlive);
    if (holder) throw new Refusal(`Another \`run\` is carrying ${checkpoint} (process ${holder}).`);
    release();
    return holdExclusive(root, checkpoint);
  }
  return { share: (pid) => writeFileSync(file, `${process.pid} ${pid}`), release };
}
