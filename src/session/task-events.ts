// What a session did with tasks, as its transcript shows: which it was given, opened, wrote, saved or closed.

import type { Run, Session, SessionEvent } from "./events.js";
import { ALREADY_EXISTS, type Mark, markIn, savesIn } from "./mark.js";

/** An event identifies a task by its checkpoint or, if the task has no checkpoint, by one of its sessions. */
export interface TaskEvent {
  /**
   * - `loaded`: a hook or a generated prompt gave the session the task.
   * - `continued`: a generated prompt told it to continue the task that was loaded. This event names no task.
   * - `resumed`: it ran `resume` or `recover`.
   * - `read`: it read the checkpoint's file.
   * - `named`: it ran `new` with the slug of an existing checkpoint.
   * - `prompted`: autosave asked it to write the checkpoint.
   */
  how: "loaded" | "continued" | "resumed" | "read" | "named" | "prompted" | "wrote" | "saved" | "closed";
  checkpoint?: string;
  session?: string;
  /** The save had `--from`. */
  isFork?: boolean;
  /** The model had already finished its answer to the user's last message. */
  isAfterTurn?: boolean;
}

const VERB = /handoff(?:\.mjs|-pack)?["']? (new|import|save|close|resume|recover)\b(.*)/g;
/** The path that `new` prints, or the path in a finding. */
const PRINTED_PATH = /^(\S[^\n"]*?handoff\.md)(?:\r?$|:\d+:\d+)|^ {2}"path": "(.+?\.md)"/m;
/** A shell command that writes a checkpoint (the first group) or prints it. */
const FILE_IN_SHELL =
  /(?:(>|\btee|\bsed -i.*)|\b(?:cat|sed|head|nl|Get-Content)\b[^\n|;&>]*?) *["']?((?<![^\s"'>])[^\s"'*]+\/handoff\.md)/;

export function taskEventsIn(event: SessionEvent, session: Session): TaskEvent[] {
  if (event.type === "injected") {
    const mark = markIn(event.text);
    const prompted = (mark.write?.split(" or ") ?? []).flatMap((checkpoint) => eventsFor("prompted", { checkpoint }));
    return [...eventsFor("loaded", mark), ...prompted, ...(mark.continue ? [{ how: "continued" } as const] : [])];
  }
  if (event.type === "plan" && event.madeIn) return [{ how: "loaded", session: event.madeIn }, { how: "continued" }];
  if ((event.type === "changed" || event.type === "read") && /[/\\]handoff\.md$/.test(event.path))
    return eventsFor(event.type === "read" ? "read" : "wrote", { checkpoint: session.inProject(event.path) });
  return event.type === "ran" && /handoff|\b(?:save|close)\b/.test(event.command) ? eventsOfRun(event, session) : [];
}

function eventsOfRun({ command, output, folder }: Run, session: Session): TaskEvent[] {
  const [, verb, args = ""] = [...command.matchAll(VERB)].at(-1) ?? [];
  const isFork = /\s--from\b/.test(args);
  // Another program may print "Saved" too, so the line counts only after our command, or if it names a handoff.md.
  const saves = (/\b(?:save|close)\b/.test(command) ? savesIn(output) : []).filter(
    ({ path }) => verb || path.endsWith("/handoff.md"),
  );
  if (saves.length > 0)
    return saves.map(({ word, path }) => {
      const isClose = word ? word === "Closed" : verb === "close";
      return { how: isClose ? "closed" : "saved", checkpoint: path, isFork };
    });
  if (verb === "resume" || verb === "recover") {
    const text = output.replace(/^ {2}"text": "(.*)/m, (_, inJson) => inJson.replaceAll("\\n", "\n"));
    return eventsFor("resumed", markIn(text));
  }

  // A finding names a file from the project's root. `new` and the shell name it from the folder in which they ran.
  const fromHere = (path: string): string | undefined =>
    session.inProject(path.startsWith("/") ? path : `${folder ?? session.folder}/${path}`);
  if (verb) {
    const path = PRINTED_PATH.exec(output)?.slice(1).join("");
    const checkpoint = path && verb === "new" && path.startsWith("../") ? fromHere(path) : path;
    return eventsFor(output.includes(ALREADY_EXISTS) ? "named" : "wrote", { checkpoint });
  }
  const [, writer, path] = FILE_IN_SHELL.exec(command) ?? [];
  return eventsFor(writer ? "wrote" : "read", { checkpoint: path && fromHere(path) });
}

function eventsFor(how: TaskEvent["how"], { checkpoint, session }: Mark): TaskEvent[] {
  return [...(checkpoint ? [{ how, checkpoint }] : []), ...(session ? [{ how, session }] : [])];
}

export function isWrite({ how }: Pick<TaskEvent, "how">): boolean {
  return how === "wrote" || how === "saved" || how === "closed";
}
