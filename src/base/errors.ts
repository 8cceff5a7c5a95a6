import { oneLine, printable } from "./text.js";

/** The command could not run, for a reason that the user can fix. */
export class Refusal extends Error {
  override name = "Refusal";
}

const CAUSES: Record<string, string> = {
  EACCES: "permission denied",
  EPERM: "permission denied",
  EBUSY: "another program has it open",
  EROFS: "the file system is read-only",
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  EFBIG: "the file size limit is reached",
  ENOENT: "it does not exist",
  EISDIR: "it is a folder",
  ENOTDIR: "a file is in the place of one of its folders",
  ELOOP: "its symlinks form a loop",
  ENAMETOOLONG: "the name is too long",
};

/** Returns undefined if `work` throws. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export function codeOf(error: unknown): string {
  return String((error as NodeJS.ErrnoException | undefined)?.code);
}

export function causeOf(error: unknown): string {
  return CAUSES[codeOf(error)] ?? (error instanceof Error ? error.message : String(error));
}

/** Describes any error in one line. */
export function explain(error: unknown): string {
  const { path } = error as NodeJS.ErrnoException;
  return oneLine(printable(path ? `Cannot use ${path}: ${causeOf(error)}.` : causeOf(error)));
}
