import { readText } from "../base/disk.js";
import { normalise } from "../base/text.js";
import type { WorkTree } from "../git/work-tree.js";

const RULE_FILE =
  /(?:^|\/)(?:(?:AGENTS|CLAUDE|GEMINI|CONTRIBUTING)(?:\.\w+)?\.md|[\w-]*[.-]instructions\.md|\.cursorrules)$|^\.\w+\/rules\//;

/** The normalised text of AGENTS.md and similar files, which a constraint may quote. */
export function readProjectRules({ root, files }: WorkTree): string {
  const listed = [...files.keys()].filter((path) => RULE_FILE.test(path));
  const paths = new Set(["CLAUDE.local.md", "CLAUDE.md", "AGENTS.md", ...listed]);
  return [...paths].map((path) => normalise(readText(root, path, 256).text ?? "")).join("\n");
}
