import { existsSync } from "node:fs";
import { parse } from "node:path";
import { attempt } from "../base/errors.js";
import { findRoot } from "../checkpoint/project.js";
import { storedFiles } from "./index.js";
import { storedSessions, transcriptAt } from "./transcripts.js";

/** Outside this project, a shorter prefix of an id could match an unrelated session by chance. */
const LEAST_ID_LENGTH = 8;

export interface Match {
  file: string;
  /** The root of the session's project. */
  root: string;
  /** The folder in which it began, if that no longer exists. `root` is then the caller's. */
  removedFolder?: string;
}

/** The sessions whose id begins with `start`. Those of the project at `root` come first. */
export function* sessionsWithId(root: string, start: string): Generator<Match> {
  for (const { id, file } of storedSessions(root, 0, start)) if (String(id).startsWith(start)) yield { file, root };

  const isLikely = ({ file }: { file: string }): number => Number(file.includes(start));
  for (const { file, host } of storedFiles(parse(root).root, 0).sort((a, b) => isLikely(b) - isLikely(a))) {
    const { id = "", folder, isSubagent } = attempt(() => transcriptAt(file, host)) ?? {};
    const isMatch = id === start || (start.length >= LEAST_ID_LENGTH && String(id).startsWith(start));
    if (!isMatch || isSubagent) continue;
    yield folder && existsSync(folder) ? { file, root: findRoot(folder) } : { file, root, removedFolder: folder };
  }
}
