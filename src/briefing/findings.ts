// A checkpoint's findings, in words for the model that has just written it.

import { isOutside } from "../base/disk.js";
import { escapeForPrompt } from "../base/text.js";
import type { Project } from "../checkpoint/project.js";
import { type FileFindings, reviewAll } from "../checkpoint/review.js";
import { StoredCheckpoint } from "../checkpoint/stored.js";
import { readWorkTree } from "../git/work-tree.js";
import { evidenceFrom } from "../task/evidence.js";
import { isMarked } from "../validator/checkpoint/fence.js";
import { describeFinding, isError } from "../validator/rules/findings.js";
import { HOOK_BYTES } from "./budgets.js";
import { within } from "./clip.js";

export async function findingsForModel(project: Project, paths: string[], transcript?: string): Promise<string> {
  const { root, settings } = project;
  // Outside the checkpoints' folder, a HANDOFF.md may belong to another tool. Ours has our front matter or headings.
  const isOurs = ({ path, text = "" }: StoredCheckpoint): boolean =>
    path.startsWith(`${settings.directory}/`) || isMarked(text) || /^#+ In Progress/m.test(text);
  const files = paths
    .map((path) => new StoredCheckpoint(root, path))
    .filter((stored) => !isOutside(stored.path) && stored.exists && isOurs(stored));
  if (files.length === 0) return "";

  const reviewed = await reviewAll(project, await readWorkTree(root), files, {
    evidence: evidenceFrom(project, transcript),
  });
  return describeForModel(
    reviewed.map(({ path, findings }) => ({ path, findings: findings.filter(({ rule }) => rule !== "not-saved") })),
  );
}

/** Lists errors first, and fits in a hook's output. */
export function describeForModel(files: FileFindings[], remedy = "Fix the errors, then save."): string {
  const all = files.flatMap(({ path, findings }) => findings.map((finding) => ({ path, finding })));
  if (all.length === 0) return "";
  const ranked = all.toSorted((a, b) => Number(isError(b.finding)) - Number(isError(a.finding)));
  const lines = ranked.map(({ path, finding }) => describeFinding(path, finding));
  const shown = within(lines, HOOK_BYTES - 500);
  const advice = all.some(({ finding }) => isError(finding))
    ? `${remedy} Never invent evidence or delete an item to pass.`
    : "These are only warnings; the checkpoint can be saved.";
  const rest = shown.length < lines.length ? [`${lines.length - shown.length} more: run \`check\`.`] : [];
  return escapeForPrompt(["handoff-pack checked the checkpoint:", ...shown, ...rest, advice].join("\n"));
}
