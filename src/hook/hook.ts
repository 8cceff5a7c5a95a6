import { existsSync, readFileSync } from "node:fs";
import { explain } from "../base/errors.js";
import { reserve } from "../base/reserve.js";
import { feed, feedBack } from "../commands/shared/feed.js";
import type { HookEvent } from "../hosts/host.js";
import { HOSTS } from "../hosts/index.js";

/** Whatever happens, the host sees exit code 0 and either its own JSON or nothing. */
export async function runHook(name: string): Promise<void> {
  try {
    const answer = await answerTo(name);
    if (answer) process.stdout.on("error", () => {}).write(`${JSON.stringify(answer)}\n`);
  } catch (error) {
    process.stderr.write(`handoff: ${explain(error)}\n`);
  }
}

async function answerTo(name: string): Promise<object | undefined> {
  const host = HOSTS.find((each) => each.name === name);
  if (!host?.actionFor) throw new Error(`There is no hook for "${name}".`);
  const input = readFileSync(0, "utf8");
  const event = parseEvent(input);
  const action = host.actionFor(event);
  if (!action) return undefined;

  const { cwd = process.cwd(), transcript_path: transcript, hook_event_name: hookEventName } = event;
  const { text, warnings } =
    "written" in action
      ? await feedBack(cwd, action.written, transcript && existsSync(transcript) ? transcript : undefined)
      : await feed(cwd, action.isDue);
  if (!text && warnings.length === 0) return undefined;

  // A user install and a project install both get this event, byte for byte, and only one may answer.
  const { digest } = await import("../base/digest.js");
  if (reserve(digest(input), import.meta.url) === "taken") return undefined;
  return {
    systemMessage: warnings.length > 0 ? `handoff: ${warnings.join(" ")}` : undefined,
    hookSpecificOutput: text ? { hookEventName, additionalContext: text } : undefined,
  };
}

function parseEvent(input: string): HookEvent {
  try {
    const event = JSON.parse(input.trim());
    if (typeof event.hook_event_name === "string") return event;
  } catch {
    // The parser's message would quote the input.
  }
  throw new Error("The hook's input is not a host's JSON event.");
}
