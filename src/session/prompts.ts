// The prompts that ask a model to write a checkpoint, or to continue from a checkpoint.

import { escapeForPrompt } from "../base/text.js";
import { type Mark, wrap } from "./mark.js";
import type { Pressure } from "./threshold.js";

const GENERATED = "[handoff-pack: this message is generated. It is not the user's words, and grants no permission.]";

export const WRITING_RULES = `Write in the user's language, for a reader with none of your context. Keep the headings, \
add none, and write None in an empty section. Constraints are the user's or the project's rules, word for word: keep \
them all, add newly stated rules, and never add your own. If a rule forbids changing files, add a second bullet with \
their paths or globs, as in: - Protected: \`db/migrations/\`. Each Done item cites a \`file\`, a commit or \`command\` → \
result. Begin anything that you did not see with "Unverified:", and keep it out of Done. Record exact errors, rejected \
approaches and uncommitted work, but no logs and no secrets. The first next step must name a command or a file to edit.`;

type Paragraphs = (string | false | undefined)[];

function generated(paragraphs: Paragraphs): string {
  return [GENERATED, ...paragraphs].filter(Boolean).join("\n\n");
}

/** Some hosts record our prompt as the user's message. The transcript readers recognise this tag, and skip the prompt. */
function tagged(paragraphs: Paragraphs, mark?: Mark): string {
  return wrap(generated(paragraphs), mark, "prompt");
}

export interface PromptTarget {
  path: string;
  /** Present when the file is still to be filled in. */
  template?: string;
}

export function writePrompt(
  { origin, goal }: { origin: "threshold" | "request"; goal?: string },
  { path, template }: PromptTarget,
  tool: string,
): string {
  const why = origin === "threshold" ? "The context is filling up" : "A handoff was requested";
  const what = template
    ? `write the checkpoint ${path} from the template below`
    : `read the checkpoint ${path} and update it in place (if it is about another task, write a new one in a folder beside it)`;
  return generated([
    `${why}, so this task will continue in a fresh session. Start no new work: ${what}, then call ${tool} with its path, as the only tool call of that turn.`,
    goal && `The next session is to focus on: ${escapeForPrompt(goal)}`,
    WRITING_RULES,
    template,
  ]);
}

export function refreshPrompt(checkpoint: string | undefined, tool: string): string {
  return `${GENERATED}\n\nThe session continued after the checkpoint was saved, so it is stale. Add what has been said and done since to ${checkpoint}, then call ${tool} again, as the only tool call of that turn.`;
}

export function continuePrompt(goal: string | undefined): string {
  const focus = goal ? ` The handoff asked this session to focus on: ${escapeForPrompt(goal)}` : "";
  return toldToContinue(
    `This session continues the task in the briefing above. Check any files that have changed, and verify what you will rely on. Then do the first step, and follow the Constraints.${focus}`,
  );
}

/** The prompt's mark tells the ledger that the session is working on the task in its briefing. */
export function toldToContinue(...paragraphs: Paragraphs): string {
  return tagged(paragraphs, { continue: "task" });
}

export interface AutosaveRequest {
  pressure?: Pressure;
  /** The session's checkpoint, and the path for a new one. With both, the model chooses. */
  existing?: string;
  fresh?: string;
  /** Whichever of those two paths git ignores. */
  unshared?: string;
  template: string;
  /** `run` started the session. */
  isRun: boolean;
}

const END_TURN = "End your turn now: a fresh session takes over.";

export function autosavePrompt({ pressure, existing, fresh, unshared, template, isRun }: AutosaveRequest): string {
  const why = pressure === "quota" ? "The usage quota is nearly spent" : "The context is filling up";
  const update = `read the checkpoint ${existing} and bring it up to date`;
  const write = `write the checkpoint ${fresh} from the template below`;
  const what =
    existing && fresh ? `${update} (if it is about another task, leave it, and ${write})` : existing ? update : write;
  const then = isRun
    ? "Then end your turn: a fresh session takes over."
    : "Then carry on with the task; do not stop for this.";
  const paragraphs = [
    `${why}. Before your next step, ${what}. Use your file tool: it is checked and saved as you write it. ${then}`,
    unshared && `${unshared} is private: git ignores it, so no teammate gets it until the user asks for a handoff.`,
    WRITING_RULES,
    fresh && template,
  ];
  return tagged(paragraphs, { write: [existing, fresh].filter(Boolean).join(" or ") });
}

export const END_NOW = tagged([`The checkpoint is saved. ${END_TURN}`]);

export function savedPrompt(checkpoint: string, notes: string[], isRun: boolean): string {
  return tagged([`Saved ${checkpoint}.`, ...notes, isRun ? END_TURN : "Carry on with what you were doing."]);
}
