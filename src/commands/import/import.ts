import { basename, resolve } from "node:path";
import { escapes, fromRoot, readText } from "../../base/disk.js";
import { Refusal } from "../../base/errors.js";
import { count } from "../../base/text.js";
import { OWN_RECAP_BYTES } from "../../briefing/budgets.js";
import { clipAround } from "../../briefing/clip.js";
import { joinBlocks } from "../../briefing/markdown.js";
import { maskedMessage, recapOf } from "../../briefing/recap.js";
import { createCheckpoint, datedPath, slugFrom, toSlug } from "../../checkpoint/create.js";
import type { Project } from "../../checkpoint/project.js";
import { type FileFindings, reviewOne } from "../../checkpoint/review.js";
import { freePath, TEMPLATES } from "../../checkpoint/scaffold.js";
import { StoredCheckpoint } from "../../checkpoint/stored.js";
import { prefersPrivate } from "../../git/git.js";
import { readWorkTree, type WorkTree } from "../../git/work-tree.js";
import { openSession, transcriptAt } from "../../hosts/transcripts.js";
import type { SessionSummary } from "../../session/summary.js";
import { Scan } from "../../task/load.js";
import { LIMITS, SECTIONS } from "../../validator/checkpoint/model.js";
import { MASK, maskSecrets } from "../../validator/checkpoint/secrets.js";
import { headingOf } from "../../validator/rules/rule.js";
import { convert, type Draft } from "./convert.js";

export interface Imported extends FileFindings {
  notes: string[];
}

export async function importFile(project: Project, file: string, slug?: string): Promise<Imported> {
  const { masked, secrets } = await maskSecrets(await readSource(project, file));
  const draft = convert(masked);
  if ("refusal" in draft) throw new Refusal(`${file}: ${draft.refusal}`);

  const name = toSlug(
    slug ?? slugFrom(draft.title ?? draft.sections.Goal[0] ?? basename(file).replace(/\.\w+$/, ""), "imported"),
  );
  const tree = await readWorkTree(project.root);
  const demoted = await placeFinished(project, tree, draft, datedPath(project, name, 1));
  const text = render(draft);
  if (Buffer.byteLength(text) > LIMITS.fileKilobytes * 1024)
    throw new Refusal(`${file} would make a checkpoint of over ${LIMITS.fileKilobytes} KB.`);

  const isPrivate = await prefersPrivate(project.root);
  let path = await freePath(project, name);
  // Another session may take the same path at this moment.
  while (!createCheckpoint(project.root, path, text, isPrivate)) path = await freePath(project, name);
  const created = new StoredCheckpoint(project.root, path, text);
  const { findings } = await reviewOne(project, await readWorkTree(project.root), created);
  const notes = [
    demoted > 0 && `${count(demoted, "completed item")} with no valid evidence went to Blocked as "Unverified:".`,
    draft.sections.Constraints.length === 0 &&
      "No constraints were recognised. Move any rules from Context to Constraints, where they are protected.",
    secrets.length > 0 && `${count(secrets.length, "secret")} became ${MASK}; the source file is unchanged.`,
  ];
  return { path, findings, notes: notes.filter((note) => note !== false) };
}

async function readSource(project: Project, file: string): Promise<string> {
  const { root, cwd } = project;
  const absolute = resolve(cwd, file);
  const path = fromRoot(root, absolute);
  const transcript = escapes(root, path) ? undefined : transcriptAt(absolute);
  let summary: string | undefined;
  for (const event of transcript ? openSession(root, absolute).events : [])
    if (event.type === "compacted") summary = event.summary ?? summary;
  if (transcript && !summary) return draftFrom(new Scan(project).read(absolute).summary);

  const { text, problem } = summary ? { text: summary } : readText(root, path, LIMITS.fileKilobytes);
  if (text === undefined) throw new Refusal(`${file} ${problem}.`);
  if (text.includes("\0")) throw new Refusal(`${file} is binary, or UTF-16: save it as UTF-8 text.`);
  if (text.trim() === "") throw new Refusal(`${file} is empty.`);
  // Pi's summaries end in tagged lists of files, one a line.
  return text.replace(
    /<((?:read|modified)-files)>([^<]*)<\/\1>/g,
    (_, tag, files) => `\n## ${tag}\n\n${files.trim().replace(/^(.+)$/gm, "- `$1`")}\n`,
  );
}

/** A draft from a transcript that has no summary. The author must decide which words are rules, and what is done. */
async function draftFrom(summary: SessionSummary): Promise<string> {
  const goal = clipAround(await maskedMessage(summary, summary.messages[0]), 1500);
  return `## Goal\n\n${goal && `- ${goal}`}\n\n## Context\n\n${(await recapOf(summary))(OWN_RECAP_BYTES)}\n`;
}

/**
 * Checks the finished items as `save` would. Valid items go to Done, and the rest to Blocked. Returns how many failed.
 */
async function placeFinished(
  project: Project,
  tree: WorkTree,
  { finished, sections }: Draft,
  path: string,
): Promise<number> {
  const text = `### Done\n\n${finished.map(({ source }) => source).join("\n\n")}\n`;
  const withDefaultRules = { ...project, settings: { ...project.settings, rules: {} } };
  const { findings } = await reviewOne(withDefaultRules, tree, new StoredCheckpoint(project.root, path, text));
  const failing = findings.filter(({ rule }) => rule === "evidence-missing" || rule === "evidence-not-found");

  let failed = 0;
  let start = 3;
  for (const { source, topic } of finished) {
    const end = start + source.split("\n").length;
    const holds = !failing.some(({ line }) => line >= start && line < end);
    const section = holds ? sections.Done : sections.Blocked;
    if (topic && !section.includes(topic)) section.push(topic);
    section.push(holds ? source : source.replace(/^(\s*\S+\s+)(?:\[[xX]\]\s+)?(?:Unverified: )?/, "$1Unverified: "));
    failed += Number(!holds);
    start = end + 1;
  }
  return failed;
}

function render({ title, sections }: Draft): string {
  // Keep the template's placeholder for the sections that only the author can write.
  const [titlePlaceholder, ...guidance] = TEMPLATES.en.split(/^#{2,3} .*$/m).map((part) => part.trim());
  const blocks = SECTIONS.flatMap((name, index) => {
    const fallback = ["Goal", "Progress", "Next Steps"].includes(name) ? guidance[index] : "None";
    return [headingOf(name), ...(sections[name].length > 0 ? sections[name] : fallback ? [fallback] : [])];
  });
  return `${joinBlocks([title ? `# ${title}` : (titlePlaceholder ?? ""), ...blocks])}\n`;
}
