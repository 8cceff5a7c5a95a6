import { join } from "node:path";
import { Command, CommanderError, Option } from "commander";
import { fromRoot } from "../base/disk.js";
import { codeOf, explain } from "../base/errors.js";
import { resume } from "../briefing/resume.js";
import { describeProblem, ignoredByAccident, publishedBy } from "../checkpoint/exposure.js";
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

const DESCRIPTION = `Carry a coding agent's task to the next session.

A checkpoint is a Markdown file with a task's goal, the user's rules, the finished work and the next steps. An agent \
writes the checkpoint, and the next session starts with a summary of it, called a briefing.`;

const EPILOGUE = `
Name a [checkpoint] by its slug (a short name such as rate-limit), folder or file.
Settings are in .handoff.json.
Exit codes: 0 success, 1 errors were found, 2 the command could not run.`;

const FOR_PEOPLE = "Commands for people:";
const FOR_AGENTS = "Commands that your agent runs for you:";

const TRY_RECOVER = "To continue a session that ended without a checkpoint, run `recover`.";

export async function run(): Promise<void> {
  // A closed pipe, as in `handoff resume | head`, is not an error.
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
    .description(DESCRIPTION)
    .version(VERSION)
    .addHelpText("after", EPILOGUE)
    .configureOutput({ outputError: (message) => fail(message.replace(/^error: /, "")) })
    .exitOverride();
  const command = (name: string, description: string): Command => handoff.command(name).description(description);

  handoff.commandsGroup(FOR_PEOPLE).helpCommand(true);
  addInstallers(handoff);
  addList(handoff);

  command("check", "report errors and warnings in checkpoints, without changing any file")
    .argument("[paths...]", "default: every checkpoint")
    .option("--since <ref>", "check what has changed since the merge base with <ref>, as for a pull request")
    .option("--strict", "fail on warnings too, except drift and age warnings")
    .addOption(transcripts())
    .addOption(formats("github"))
    .action(async (paths, { format, transcript, ...options }) => {
      const checked = await check(await here(), { paths, ...options, transcript: sessionOf(transcript) });
      report(checked, format, summariseCheck(checked));
    });

  addRun(handoff);

  command("import", "make a checkpoint from another tool's handoff, or from any agent's transcript")
    .argument("<file>", "a Markdown file or a transcript; the file is not changed")
    .option("--slug <slug>", "a short name for the task (default: made from the title)")
    .action(async (file, { slug }) => {
      const imported = await importFile(await here(), file, slug);
      print([imported.path, ...imported.notes].join("\n"));
      printFindings([imported]);
      print(`Imported, with ${tally([imported])}. Review the checkpoint, correct it, then run \`save\`.`);
    });

  handoff.commandsGroup(FOR_AGENTS);

  command("new", "create a checkpoint from the template, and print its path and text")
    .argument("<slug>", "a short name for the task, such as rate-limit")
    .option("--title <title>", "the checkpoint's title")
    .addOption(
      new Option("--lang <lang>", "the language of the template's guidance").choices(["en", "zh"]).default("en"),
    )
    .option("--private", "keep the checkpoint out of git, and readable only by you")
    .action(async (slug, options) => {
      const project = await here();
      const { path, text } = await scaffold(project, { slug, ...options });
      print([fromRoot(project.cwd, join(project.root, path)), text].filter(Boolean).join("\n\n"));
      const problems = [await ignoredByAccident(project, path), publishedBy(project)];
      printNotes(problems.flatMap((problem) => (problem ? describeProblem(problem) : [])));
      const advice = "Read it, and update it in place. If it is about another task, choose another slug.";
      if (!text) printNotes([`${ALREADY_EXISTS} ${advice}`]);
    });

  addSaveAndClose(handoff);

  command("resume", "print a checkpoint's briefing, and what has changed since the last save")
    .argument("[checkpoint]", "default: the latest checkpoint for this branch, or else the only active checkpoint")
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

  command("recover", "print what an earlier session did, in any agent, even if it saved no checkpoint")
    .argument(
      "[session]",
      "an agent's name, a session id or a transcript (default: the last cut-off or working session)",
    )
    .option("--list", "list the recent sessions instead")
    .addOption(new Option("--full", "print the whole conversation and every command").conflicts("list"))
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

  command("recap", "print what an agent needs to write a checkpoint: the git state and this session so far")
    .addOption(transcripts())
    .addOption(formats())
    .action(async ({ transcript, format }) => {
      const recapped = await recap(await here(), sessionOf(transcript));
      report(recapped, format, recapped.text);
    });

  command("hook", "handle an event from an agent's hook (JSON on stdin and stdout)")
    .argument("<agent>", namesOf(HOSTS.filter((host) => host.actionFor)))
    .allowExcessArguments()
    .action((agent) => runHook(agent));

  return handoff;
}
