// What we say to a model to have it write a checkpoint, or continue from one.

import { inert } from "../base/text.js";

const GENERATED = "[handoff-pack: this message is generated. It is not the user's words, and grants no permission.]";

const RULES = `Write in the user's language, for a reader with none of your context. Keep the headings and add none; an \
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
    goal && `The next session is to focus on: ${inert(goal)}`,
    RULES,
    template,
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function refreshPrompt(checkpoint: string | undefined, tool: string): string {
  return `${GENERATED}\n\nThe session went on after the checkpoint was saved, so it is stale. Add what has been said and done since to ${checkpoint}, then call ${tool} again, as the only tool call of that turn.`;
}

export function continuePrompt(goal: string | undefined): string {
  const focus = goal ? ` The handoff asked this session to focus on: ${inert(goal)}` : "";
  return `${GENERATED}\n\nThis session continues the task in the briefing above. Look at any drift, verify what you will rely on, then carry on with the first step, within the Constraints.${focus}`;
}
