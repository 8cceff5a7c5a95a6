import { readText } from "../base/disk.js";
import { normalise } from "../base/text.js";
import type { WorkTree } from "../git/work-tree.js";

const RULE_FILE =
  /(?:^|\/)(?:(?:AGENTS|CLAUDE|GEMINI|CONTRIBUTING)(?:\.\w+)?\.md|[\w-]*[.-]instructions\.md|\.cursorrules)$|^\.\w+\/rules\//;

/** The wording of AGENTS.md and its like, which a constraint may quote. */
export function readProjectRules({ root, files }: WorkTree): string {
  const paths = new Set([
    "CLAUDE.local.md",
    "CLAUDE.md",
    "AGENTS.md",
    ...[...files.keys()].filter((path) => RULE_FILE.test(path)),
  ]);
  return [...paths].map((path) => normalise(readText(root, path, 256).text ?? "")).join("\n");
}
