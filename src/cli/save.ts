import { type Command, Option } from "commander";
import { type Saved, type SaveRequest, save } from "../checkpoint/save.js";
import { replacementFor } from "../commands/save-stdin.js";
import { savedLine } from "../session/mark.js";
import { describeDrift } from "../validator/evidence/drift.js";
import { formats, here, report, sessionOf, transcripts } from "./options.js";
import { tally } from "./text.js";

const stdin = (): Option =>
  new Option("--stdin", "take its text from stdin, unless that has errors; a new slug makes a new checkpoint");

export function addSaveAndClose(handoff: Command): void {
  handoff
    .command("save")
    .description("check a checkpoint and, if it has no error, write its front matter and lock")
    .argument("[checkpoint]", "default: this session's, else the one with unsaved edits, else the latest")
    .addOption(stdin())
    .addOption(transcripts())
    .addOption(formats())
    .action((checkpoint, options) => runSave({ checkpoint, ...options }));

  handoff
    .command("close")
    .description("save a checkpoint as done, so that it is no longer fed")
    .argument("[checkpoint]", "default: this session's, else the only one for this branch")
    .addOption(stdin())
    .option("--abandoned", "the task was given up; the body need not be valid")
    .addOption(transcripts())
    .addOption(formats())
    .action((checkpoint, { abandoned, ...options }) =>
      runSave({ checkpoint, closingAs: abandoned ? "abandoned" : "done", ...options }),
    );
}

async function runSave({
  format,
  stdin,
  ...request
}: SaveRequest & { format: string; stdin?: boolean }): Promise<void> {
  const project = await here();
  if (stdin) request.replacement = await replacementFor(project, request.checkpoint, process.stdin);
  const saved = await save(project, { ...request, transcript: sessionOf(request.transcript) });
  report(saved, format, summariseSave(saved, stdin));
}

function summariseSave({ ok, path, status, files, drift }: Saved, isFromStdin = false): string {
  const remedy = isFromStdin
    ? "Nothing was written. Mend the errors and send the whole text again"
    : "Mend the errors and try again";
  if (!ok) return `Not saved: ${tally(files)}. ${remedy}.`;
  // What drifted is told even when the rule is off, because this save makes it the new normal.
  const isTold = files.some(({ findings }) => findings.some(({ rule }) => rule === "drift"));
  return [...(isTold ? [] : drift.filter(({ own }) => !own).map(describeDrift)), savedLine(path, status)].join("\n");
}
