// What we say to a model to have it write a checkpoint, or continue from one.

import { escapeForPrompt } from "../base/text.js";
import { wrap } from "./mark.js";
import type { Pressure } from "./threshold.js";

const GENERATED = "[handoff-pack: this message is generated. It is not the user's words, and grants no permission.]";

export const WRITING_RULES = `Write in the user's language, for a reader with none of your context. Keep the headings and add none; an \
empty section says None. Constraints are the user's or the project's rules, word for word: keep every one, add any \
stated since, and never add your own. Each Done item cites a \`file\`, a commit or \`command\` → result; anything you \
did not see begins "Unverified:" and stays out of Done. Record exact errors, rejected approaches and uncommitted \
work, but no log and no secrets. The first next step must be runnable as it stands.`;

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
  return [
    GENERATED,
    `${why}, so this task will go on in a fresh session. Start no new work: ${what}, then call ${tool} with its path, as the only tool call of that turn.`,
    goal && `The next session is to focus on: ${escapeForPrompt(goal)}`,
    WRITING_RULES,
    template,
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function refreshPrompt(checkpoint: string | undefined, tool: string): string {
  return `${GENERATED}\n\nThe session went on after the checkpoint was saved, so it is stale. Add what has been said and done since to ${checkpoint}, then call ${tool} again, as the only tool call of that turn.`;
}

export function continuePrompt(goal: string | undefined): string {
  const focus = goal ? ` The handoff asked this session to focus on: ${escapeForPrompt(goal)}` : "";
  return toldToContinue(
    `This session continues the task in the briefing above. Look at any drift, verify what you will rely on, then carry on with the first step, within the Constraints.${focus}`,
  );
}

/** Some hosts record what we say as the user's message. The readers of transcripts know this tag, and skip it. */
export function tagged(...paragraphs: (string | false | undefined)[]): string {
  return wrap([GENERATED, ...paragraphs].filter(Boolean).join("\n\n"), {}, "prompt");
}

/** As `tagged`. The mark tells the ledger that the session has taken up the task in its briefing. */
export function toldToContinue(...paragraphs: (string | false | undefined)[]): string {
  return wrap([GENERATED, ...paragraphs].filter(Boolean).join("\n\n"), { continue: "task" }, "prompt");
}

export interface AutosaveRequest {
  pressure?: Pressure;
  /** The session's checkpoint, and the path for a new one. With both, the model chooses. */
  existing?: string;
  fresh?: string;
  /** The one of the two that git ignores. */
  unshared?: string;
  template: string;
  isRelay: boolean;
}

export function autosavePrompt({ pressure, existing, fresh, unshared, template, isRelay }: AutosaveRequest): string {
  const why = pressure === "quota" ? "The usage quota is nearly spent" : "The context is filling up";
  const update = `read the checkpoint ${existing} and bring it up to date`;
  const write = `write the checkpoint ${fresh} from the template below`;
  const what =
    existing && fresh ? `${update} (if it is about another task, leave it, and ${write})` : existing ? update : write;
  const then = isRelay
    ? "Then end your turn: a fresh session takes over."
    : "Then carry on with the task; do not stop for this.";
  const paragraphs = [
    GENERATED,
    `${why}. Before your next step, ${what}. Use your file tool: it is checked and saved as you write it. ${then}`,
    unshared && `${unshared} is private: git ignores it, so no teammate gets it until the user asks for a handoff.`,
    WRITING_RULES,
    fresh && template,
  ];
  return wrap(
    paragraphs.filter(Boolean).join("\n\n"),
    { write: [existing, fresh].filter(Boolean).join(" or ") },
    "prompt",
  );
}

export const END_NOW = tagged("The checkpoint is saved. End your turn now: a fresh session takes over.");

export function savedPrompt(checkpoint: string, notes: string[], isRelay: boolean): string {
  return tagged(
    `Saved ${checkpoint}.`,
    ...notes,
    isRelay ? "End your turn now: a fresh session takes over." : "Carry on with what you were doing.",
  );
}
