import { fit } from "../briefing/budget.js";
import { BUDGET, inert } from "../briefing/wrapper.js";
import { isMarked } from "../checkpoint/fence.js";
import { readCheckpoint, type Stored } from "../repository/catalog.js";
import { entryAt, isOutside } from "../repository/disk.js";
import type { Project } from "../repository/project.js";
import { readWorkTree } from "../repository/work-tree.js";
import { describeFinding, isError } from "../rules/findings.js";
import { examine, type FileFindings } from "./examine.js";

export async function findingsForModel(project: Project, paths: string[], transcript?: string): Promise<string> {
  const { root, settings } = project;
  // Elsewhere, a HANDOFF.md may be another tool's, unless it has our front matter or our headings.
  const isOurs = ({ path, text = "" }: Stored): boolean =>
    path.startsWith(`${settings.directory}/`) || isMarked(text) || /^#+ In Progress/m.test(text);
  const files = paths
    .filter((path) => !isOutside(path) && entryAt(root, path))
    .map((path) => readCheckpoint(root, path))
    .filter(isOurs);
  if (files.length === 0) return "";

  const examined = await examine(project, await readWorkTree(root), files, { transcript });
  return describeForModel(
    examined.map(({ path, findings }) => ({ path, findings: findings.filter(({ rule }) => rule !== "not-saved") })),
  );
}

/** Errors first, within the budget that hosts allow. */
export function describeForModel(files: FileFindings[]): string {
  const all = files.flatMap(({ path, findings }) => findings.map((finding) => ({ path, finding })));
  if (all.length === 0) return "";
  const ranked = all.toSorted((a, b) => Number(isError(b.finding)) - Number(isError(a.finding)));
  const [shown] = fit(
    [{ name: "", items: ranked.map(({ path, finding }) => describeFinding(path, finding)) }],
    BUDGET - 500,
  );
  const advice = all.some(({ finding }) => isError(finding))
    ? "Mend the errors, then save. Never invent evidence or delete an item to pass."
    : "These are only warnings; the checkpoint can be saved.";
  const rest = shown?.omitted ? [`${shown.omitted} more: run \`check\`.`] : [];
  return inert(["handoff-pack checked the checkpoint:", ...(shown?.items ?? []), ...rest, advice].join("\n"));
}
