import { type Command, Option } from "commander";
import { explain, Refusal } from "../base/errors.js";
import { relateToBranch } from "../checkpoint/branch-relation.js";
import { readNamed } from "../checkpoint/named.js";
import type { Project } from "../checkpoint/project.js";
import type { Saved } from "../checkpoint/save.js";
import { replacementFor } from "../commands/save-stdin.js";
import { readWorkTree } from "../git/work-tree.js";
import { savedLine } from "../session/mark.js";
import { type SaveRequest, save } from "../task/save.js";
import { describeDrift } from "../validator/evidence/drift.js";
import { formats, here, report, sessionOf, transcripts } from "./options.js";
import { tally } from "./text.js";

type Options = SaveRequest & { format: string; stdin?: boolean };

const stdin = (): Option =>
  new Option(
    "--stdin",
    "read the text from stdin, and write it only if it has no errors; a new slug makes a new checkpoint",
  );

export function addSaveAndClose(handoff: Command): void {
  handoff
    .command("save")
    .description("check a checkpoint and, if it has no errors, write its front matter and lock")
    .argument(
      "[checkpoint]",
      "default: this session's checkpoint, else the checkpoint with unsaved edits, else the latest",
    )
    .addOption(stdin())
    .option("--from <checkpoint>", "start a side task, or the next phase, that keeps that checkpoint's constraints")
    .addOption(transcripts())
    .addOption(formats())
    .action((checkpoint, options) => saveOne({ checkpoint, ...options }));

  handoff
    .command("close")
    .description("mark tasks done, so that new sessions stop loading them")
    .argument("[checkpoints...]", "default: this session's, else the only one for this branch")
    .addOption(stdin())
    .addOption(new Option("--merged", "close every task whose branch has been merged").conflicts("stdin"))
    .option("--abandoned", "the task was given up; the checkpoint need not be valid")
    .addOption(transcripts())
    .addOption(formats())
    .action((names: string[], { abandoned, merged, ...flags }) => {
      const options = { ...flags, closingAs: abandoned ? "abandoned" : "done" };
      return names.length > 1 || merged
        ? closeSeveral(names, merged, options)
        : saveOne({ checkpoint: names[0], ...options });
    });
}

async function saveOne({ format, stdin, ...request }: Options): Promise<void> {
  const project = await here();
  if (stdin) request.replacement = await replacementFor(project, request.checkpoint, process.stdin);
  const saved = await save(project, { ...request, transcript: sessionOf(request.transcript) });
  report(saved, format, describeSave(saved, stdin));
}

/** Every name is looked up first, so that a typing error closes nothing. A checkpoint with errors does not stop the others. */
async function closeSeveral(
  names: string[],
  withMerged: boolean,
  { format, stdin, ...request }: Options,
): Promise<void> {
  if (stdin) throw new Refusal("--stdin takes the text of one checkpoint. Name only that one.");
  const project = await here();
  const paths = new Set([
    ...names.map((name) => readNamed(project, name).path),
    ...(withMerged ? await mergedIn(project) : []),
  ]);
  const results: Saved[] = [];
  const refusals: string[] = [];
  for (const checkpoint of paths) {
    try {
      results.push(await save(project, { ...request, checkpoint, transcript: sessionOf(request.transcript) }));
    } catch (error) {
      refusals.push(`${checkpoint} was not closed: ${explain(error)}`);
    }
  }
  const lines = results.map((saved) => (saved.ok ? describeSave(saved) : `${saved.path}: ${describeSave(saved)}`));
  const result = {
    ok: refusals.length === 0 && results.every(({ ok }) => ok),
    closed: results.flatMap(({ ok, path }) => (ok ? path : [])),
    files: results.flatMap(({ files }) => files),
    notes: [...new Set(results.flatMap(({ notes }) => notes)), ...refusals],
  };
  report(result, format, paths.size > 0 ? lines.join("\n") : "No active task has a merged branch.");
}

async function mergedIn(project: Project): Promise<string[]> {
  const active = await relateToBranch(project, await readWorkTree(project.root));
  return active.filter(({ relation }) => relation === "merged").map(({ path }) => path);
}

function describeSave({ ok, path, status, files, drift, sideTaskOf }: Saved, isFromStdin = false): string {
  const remedy = isFromStdin
    ? "Nothing was written. Fix the errors and send the whole text again"
    : "Fix the errors and try again";
  if (!ok) return `Not saved: ${tally(files)}. ${remedy}.`;
  // Drift is reported even when its rule is off, because after this save it can no longer be seen.
  const isReported = files.some(({ findings }) => findings.some(({ rule }) => rule === "drift"));
  const lines = [...(isReported ? [] : drift.filter(({ own }) => !own).map(describeDrift)), savedLine(path, status)];
  if (sideTaskOf)
    lines.push(
      `It is a side task, so new sessions do not load it by themselves, and this session stays on ${sideTaskOf}.`,
      `Tell the other agent: "Use the handoff skill to resume ${path}, and do only that task."`,
    );
  return lines.join("\n");
}
