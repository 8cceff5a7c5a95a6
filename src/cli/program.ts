import { join } from "node:path";
import { text } from "node:stream/consumers";
import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { fromRoot } from "../base/disk.js";
import { codeOf, explain } from "../base/errors.js";
import type { Checked } from "../commands/check.js";
import { check } from "../commands/check.js";
import { describeDiagnosis, doctor } from "../commands/doctor/doctor.js";
import { importFile } from "../commands/import/import.js";
import { install, uninstall } from "../commands/install/install.js";
import { describeListed, list } from "../commands/list.js";
import { scaffold } from "../commands/new.js";
import { recap } from "../commands/recap.js";
import { listSessions, recover } from "../commands/recover.js";
import { resume } from "../commands/resume.js";
import { type SaveRequest, save } from "../commands/save.js";
import { writeTarget } from "../commands/shared/target.js";
import { runHook } from "../hook/hook.js";
import { HOSTS, namesOf } from "../hosts/index.js";
import { findTranscript } from "../hosts/transcripts.js";
import { describeProblem, ignoredUnasked, publishedBy } from "../project/exposure.js";
import type { Project } from "../project/project.js";
import { findRoot, openProject } from "../project/project.js";
import { reportToGitHub } from "./github.js";
import { describeHosts, offerInstall } from "./installers.js";
import { summariseRelay, watchRelay } from "./relay.js";
import { print, printFindings, printNotes, summariseCheck, summariseSave, tally } from "./text.js";

const EPILOGUE = `
A [checkpoint] is a slug, a folder or a file. Settings are in .handoff.json.
Exit codes: 0 fine, 1 errors found, 2 could not run.`;

const TRY_RECOVER = "To go on from a session that ended without a checkpoint, run `recover`.";

const here = (): Promise<Project> => openProject(process.cwd());
const formats = (...more: string[]): Option =>
  new Option("--format <format>", "output format").choices(["text", "json", ...more]).default("text");
const transcripts = (): Option =>
  new Option("--transcript <file>", "check runs and quotes against this session (default: the calling agent's)");
const stdin = (): Option => new Option("--stdin", "first write stdin as its text; a new slug makes a new checkpoint");
const sessionOf = (given?: string): string | undefined => given ?? findTranscript(findRoot(process.cwd()));

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function wholeNumber(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(value);
}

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

/** Prints a command's result, and exits 1 if it is not `ok`. */
function report(result: Partial<Checked>, format: string, text: string): void {
  printNotes(result.notes ?? []);
  if (format === "json") print(JSON.stringify(result, null, 2));
  else if (format === "github") reportToGitHub(result.files ?? [], text);
  else {
    printFindings(result.files ?? []);
    print(text);
  }
  if (result.ok === false) process.exitCode = 1;
}

async function runSave({
  format,
  stdin,
  ...request
}: SaveRequest & { format: string; stdin?: boolean }): Promise<void> {
  const project = await here();
  if (stdin) request.checkpoint = await writeTarget(project, request.checkpoint, await text(process.stdin));
  const saved = await save(project, { ...request, transcript: sessionOf(request.transcript) });
  report(saved, format, summariseSave(saved));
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
      if (!text) printNotes(["That checkpoint already exists and is active. Read it, and update it in place."]);
    });

  verb("save", "check a checkpoint and, if it has no error, write its front matter and lock")
    .argument("[checkpoint]", "default: this session's, else the one with unsaved edits, else the latest")
    .addOption(stdin())
    .addOption(transcripts())
    .addOption(formats())
    .action((checkpoint, options) => runSave({ checkpoint, ...options }));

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
      const briefing = await resume(await here(), checkpoint, { forPerson: format === "markdown" });
      report(
        briefing,
        format,
        briefing.checkpoint ? briefing.text : `${briefing.text || "There is no active checkpoint."}\n${TRY_RECOVER}`,
      );
    });

  verb("recover", "print what the last session here did, in any agent, after its checkpoint's briefing")
    .argument("[session]", "an agent's name, a session's id or a transcript; default: the newest that did any work")
    .option("--list", "list the recent sessions instead")
    .addOption(formats())
    .action(async (session, { list, format }) => {
      const found = await (list ? listSessions : recover)(await here(), { session, caller: sessionOf() });
      report(found, format, found.text || "No earlier session of any agent was found in this work tree.");
    });

  verb("recap", "print what is needed to write a checkpoint: this session's, the git state, and what happened since")
    .addOption(transcripts())
    .addOption(formats())
    .action(async ({ transcript, format }) => {
      const recapped = await recap(await here(), sessionOf(transcript));
      report(recapped, format, recapped.text);
    });

  verb("list", "list the active checkpoints with title, branch, age and drift")
    .option("--all", "include closed ones")
    .addOption(formats())
    .action(async ({ all, format }) => {
      const listing = await list(await here(), { all });
      const lines = listing.checkpoints.map(describeListed).join("\n");
      report(listing, format, lines || `There is no ${all ? "" : "active "}checkpoint.`);
    });

  verb("close", "save a checkpoint as done, so that it is no longer fed")
    .argument("[checkpoint]", "default: this session's, else the only one for this branch")
    .addOption(stdin())
    .option("--abandoned", "the task was given up; the body need not be valid")
    .addOption(transcripts())
    .addOption(formats())
    .action((checkpoint, { abandoned, ...options }) =>
      runSave({ checkpoint, closingAs: abandoned ? "abandoned" : "done", ...options }),
    );

  verb("import", "make a checkpoint from another tool's handoff, or from any agent's transcript")
    .argument("<file>", "a Markdown file or a transcript; it is only read")
    .option("--slug <slug>", "default: from its title")
    .action(async (file, { slug }) => {
      const imported = await importFile(await here(), file, slug);
      print([imported.path, ...imported.notes].join("\n"));
      printFindings([imported]);
      print(`Imported, with ${tally([imported])}. Read it over, mend it, then run \`save\`.`);
    });

  verb("run", "carry a task through fresh headless sessions, until its checkpoint is closed")
    .argument("[checkpoint]", "default: a new one with --goal, else as for resume")
    .requiredOption("--agent <command>", "an agent with your own arguments; repeat it for others to take over", collect)
    .option("--goal <text>", "what to do, in your words")
    .option("--until <command>", "closing counts only if this shell command exits 0")
    .option("--max-sessions <number>", "stop after this many", wholeNumber, 25)
    .option("--wait", "when every agent is at its usage limit, sleep until one is free")
    .addOption(formats())
    .action(async (checkpoint, { format, ...options }) => {
      const result = await watchRelay(
        await here(),
        { checkpoint, ...options },
        format === "json" ? process.stderr : process.stdout,
      );
      report(result, format, summariseRelay(result));
      if (result.stop === "no-agent" && !result.sessions.some(({ progress }) => progress)) process.exitCode = 2;
    });

  const installers = [
    {
      name: "install",
      act: install,
      unnamed: offerInstall,
      description: "put the skill and hooks where each agent looks",
    },
    { name: "uninstall", act: uninstall, unnamed: describeHosts, description: "remove what install put there" },
  ];
  for (const { name, act, unnamed, description } of installers) {
    verb(name, description)
      .argument("[agents...]", `${namesOf(HOSTS)}; none shows those found`)
      .option("--user", "for all your projects, instead of this one")
      .addOption(new Option("--local", "in this project, unseen by git, with private checkpoints").conflicts("user"))
      .action(async (agents, options) => {
        const scope = { root: findRoot(process.cwd()), ...options };
        print((await (agents.length > 0 ? act(agents, scope) : unnamed(scope))).join("\n"));
      });
  }

  verb("doctor", "say whether each agent's skill and hooks work here, and how to mend them")
    .addOption(formats())
    .action(async ({ format }) => {
      const diagnosis = await doctor(process.cwd());
      report(diagnosis, format, describeDiagnosis(diagnosis));
    });

  verb("hook", "what an agent's hooks run: its event on stdin, its own JSON on stdout")
    .argument("<agent>", namesOf(HOSTS.filter((host) => host.actionFor)))
    .allowExcessArguments()
    .action((agent) => runHook(agent));

  return handoff;
}
