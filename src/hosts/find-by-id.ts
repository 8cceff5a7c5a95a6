import { existsSync } from "node:fs";
import { parse } from "node:path";
import { attempt } from "../base/errors.js";
import { findRoot } from "../checkpoint/project.js";
import { storedFiles } from "./index.js";
import { storedSessions, transcriptAt } from "./transcripts.js";

/** Outside this project, a shorter prefix of an id could match an unrelated session by chance. */
const LEAST_ID_LENGTH = 8;

/** The sessions whose id begins with `start`, each with its project's root. Those of the project at `root` come first. */
export function* sessionsWithId(root: string, start: string): Generator<{ file: string; root: string }> {
  for (const { id, file } of storedSessions(root, 0, start)) if (String(id).startsWith(start)) yield { file, root };

  const isLikely = ({ file }: { file: string }): number => Number(file.includes(start));
  for (const { file, host } of storedFiles(parse(root).root, 0).sort((a, b) => isLikely(b) - isLikely(a))) {
    const { id = "", folder, isSubagent } = attempt(() => transcriptAt(file, host)) ?? {};
    const isMatch = id === start || (start.length >= LEAST_ID_LENGTH && String(id).startsWith(start));
    if (isMatch && !isSubagent) yield { file, root: folder && existsSync(folder) ? findRoot(folder) : root };
  }
}
