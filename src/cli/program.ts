import { join } from "node:path";
import { Command, CommanderError, Option } from "commander";
import { fromRoot } from "../base/disk.js";
import { codeOf, explain } from "../base/errors.js";
import { resume } from "../briefing/resume.js";
import { describeProblem, ignoredUnasked, publishedBy } from "../checkpoint/exposure.js";
import { scaffold } from "../checkpoint/scaffold.js";
import { check } from "../commands/check.js";
import { importFile } from "../commands/import/import.js";
import { listSessions } from "../commands/list-sessions.js";
import { recap } from "../commands/recap.js";
import { recover } from "../commands/recover.js";
import { runHook } from "../hook/hook.js";
import { HOSTS, namesOf } from "../hosts/index.js";
import { ALREADY_EXISTS } from "../session/mark.js";
import { addInstallers } from "./installers.js";
import { addList } from "./list.js";
import { formats, here, report, sessionOf, transcripts } from "./options.js";
import { addRun } from "./run.js";
import { addSaveAndClose } from "./save.js";
import { print, printFindings, printNotes, summariseCheck, tally } from "./text.js";

const EPILOGUE = `
A [checkpoint] is a slug, a folder or a file. Settings are in .handoff.json.
Exit codes: 0 fine, 1 errors found, 2 could not run.`;

const TRY_RECOVER = "To go on from a session that ended without a checkpoint, run `recover`.";

export async function run(): Promise<void> {
  // `handoff resume | head` is no fault.
  process.stdout.on("error", (error) => codeOf(error) === "EPIPE" || fail(error));
  try {
    await program().parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
    else fail(error);
  }
}

function fail(error: unknown): void {
  process.stderr.write(`handoff: ${explain(error)}\n`);
  process.exitCode = 2;
}

function program(): Command {
  const handoff = new Command("handoff")
    .description("Write, check and resume the checkpoints that carry a coding agent's task to the next session.")
    .version(VERSION)
    .addHelpText("after", EPILOGUE)
    .configureOutput({ outputError: (message) => fail(message.replace(/^error: /, "")) })
    .exitOverride();
  const verb = (name: string, description: string): Command => handoff.command(name).description(description);

  verb("new", "scaffold a checkpoint; print its path, then the template")
    .argument("<slug>", "a short name for the task, such as rate-limit")
    .option("--title <title>", "the checkpoint's title")
    .addOption(
      new Option("--lang <lang>", "the language of the template's guidance").choices(["en", "zh"]).default("en"),
    )
    .option("--private", "keep it out of git, and readable only by you")
    .action(async (slug, options) => {
      const project = await here();
      const { path, text } = await scaffold(project, { slug, ...options });
      print([fromRoot(project.cwd, join(project.root, path)), text].filter(Boolean).join("\n\n"));
      printNotes(
        [await ignoredUnasked(project, path), publishedBy(project)].flatMap((problem) =>
          problem ? describeProblem(problem) : [],
        ),
      );
      if (!text)
        printNotes([
          `${ALREADY_EXISTS} Read it, and update it in place. If it is about another task, choose another slug.`,
        ]);
    });

  addSaveAndClose(handoff);

  verb("check", "report findings, and change nothing")
    .argument("[paths...]", "default: every checkpoint")
    .option("--since <ref>", "judge what has changed since the merge base with <ref>")
    .option("--strict", "fail on warnings too, except those that time alone can cause")
    .addOption(transcripts())
    .addOption(formats("github"))
    .action(async (paths, { format, transcript, ...options }) => {
      const checked = await check(await here(), { paths, ...options, transcript: sessionOf(transcript) });
      report(checked, format, summariseCheck(checked));
    });

  verb("resume", "print a checkpoint's briefing, with what has drifted since it was saved")
    .argument("[checkpoint]", "default: the latest for this branch, else the only active one")
    .addOption(formats("markdown"))
    .action(async (checkpoint, { format }) => {
      const briefing = await resume(await here(), checkpoint, {
        forPerson: format === "markdown",
        transcript: sessionOf(),
      });
      report(
        briefing,
        format,
        briefing.checkpoint ? briefing.text : `${briefing.text || "There is no active checkpoint."}\n${TRY_RECOVER}`,
      );
    });

  verb("recover", "print what the last session here did, in any agent, after its checkpoint's briefing")
    .argument(
      "[session]",
      "an agent's name, a session's id or a transcript; default: the last that was cut off or at work",
    )
    .option("--list", "list the recent sessions instead")
    .addOption(new Option("--full", "print its whole conversation and every command line").conflicts("list"))
    .addOption(formats())
    .action(async (session, { list, full, format }) => {
      const pieces: string[] = [];
      const take = (text: string): unknown => (format === "json" ? pieces.push(text) : process.stdout.write(text));
      const found = await (list ? listSessions : recover)(await here(), {
        session,
        caller: sessionOf(),
        full: full && take,
      });
      const isPrinted = full && "session" in found && found.session;
      const text = isPrinted ? "" : found.text || "No earlier session of any agent was found in this work tree.";
      report({ ...found, ...(isPrinted && { text: pieces.join("") }) }, format, text);
    });

  verb("recap", "print what is needed to write a checkpoint: this session's, the git state, and what happened since")
    .addOption(transcripts())
    .addOption(formats())
    .action(async ({ transcript, format }) => {
      const recapped = await recap(await here(), sessionOf(transcript));
      report(recapped, format, recapped.text);
    });

  addList(handoff);

  verb("import", "make a checkpoint from another tool's handoff, or from any agent's transcript")
    .argument("<file>", "a Markdown file or a transcript; it is only read")
    .option("--slug <slug>", "default: from its title")
    .action(async (file, { slug }) => {
      const imported = await importFile(await here(), file, slug);
      print([imported.path, ...imported.notes].join("\n"));
      printFindings([imported]);
      print(`Imported, with ${tally([imported])}. Read it over, mend it, then run \`save\`.`);
    });

  addRun(handoff);
  addInstallers(handoff);

  verb("hook", "what an agent's hooks run: its event on stdin, its own JSON on stdout")
    .argument("<agent>", namesOf(HOSTS.filter((host) => host.actionFor)))
    .allowExcessArguments()
    .action((agent) => runHook(agent));

  return handoff;
}
