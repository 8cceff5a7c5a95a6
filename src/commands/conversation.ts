// `recover --full`: prints every message, command and MCP call. It prints while it reads, so a long session needs little
// memory.

import { escapeForPrompt } from "../base/text.js";
import { lineOf, type Said, SPEAKERS } from "../briefing/conversation.js";
import { describeSession, RECAP_PREFACE } from "../briefing/recap.js";
import { sanitiserFor } from "../briefing/sanitiser.js";
import type { Project } from "../checkpoint/project.js";
import { openSession } from "../hosts/transcripts.js";
import type { SessionEvent } from "../session/events.js";
import { wrap } from "../session/mark.js";
import type { SessionRecord } from "../session/summary.js";
import { isRemoteTool } from "../shell/side-effects.js";
import type { Work } from "../task/work.js";

const BATCH_CHARACTERS = 1_000_000;

export async function printConversation(
  project: Project,
  { sessions, summary }: Work,
  session: SessionRecord,
  print: (text: string) => void,
): Promise<void> {
  const [opening = "", closing = ""] = wrap("…", { session: session.id }).split("…\n");
  print(`${opening}${RECAP_PREFACE}\n`);
  for (const each of sessions) {
    print(`\n${escapeForPrompt(describeSession(each))}\n`);
    for (const batch of batchesOf(openSession(project.root, each.file).events)) {
      const texts = batch.flatMap(({ question = "", text }) => [question, text]);
      const show = await sanitiserFor([...summary.secretClues, ...texts]);
      print(batch.map((said) => `${lineOf(said, show)}\n`).join(""));
    }
  }
  print(`${closing}\n`);
}

function* batchesOf(events: Iterable<SessionEvent>): Generator<Said[]> {
  let [batch, characters]: [Said[], number] = [[], 0];
  const calls = new Map<string, Said>();
  for (const event of events) {
    const said = saidIn(event);
    if (said) batch.push(said);
    if (event.type === "called") calls.set(event.id, said ?? { speaker: "", text: `${event.tool} ${event.about}` });
    const refused = event.type === "answered" && event.isRefused && calls.get(event.id);
    if (refused) refused.speaker = "Refused, and not run";
    if (refused && !batch.includes(refused)) batch.push(refused);
    const failed = event.type === "answered" && event.isFailed && calls.get(event.id);
    if (failed) failed.speaker = "Failed, or not run";
    if (event.type === "answered") calls.delete(event.id);
    characters += said?.text.length ?? 0;
    if (characters < BATCH_CHARACTERS) continue;
    yield batch;
    [batch, characters] = [[], 0];
  }
  yield batch;
}

function saidIn(event: SessionEvent): Said | undefined {
  if (event.type === "user") return { speaker: SPEAKERS.user, text: event.text, question: event.question };
  if (event.type === "note") return { speaker: SPEAKERS.model, text: event.text };
  if (event.type === "plan") return { speaker: SPEAKERS.plan, text: event.text };
  if (event.type === "compacted" && event.summary) return { speaker: SPEAKERS.summary, text: event.summary };
  if (event.type === "called" && event.run)
    return { speaker: event.bySubagent ? "A subagent ran" : "Ran", text: event.run.command };
  if (event.type === "called" && (event.tool.startsWith("mcp__") || isRemoteTool(event.tool)))
    return { speaker: event.bySubagent ? "A subagent called" : "Called", text: `${event.tool} ${event.about}` };
  if (event.type === "skill") return { speaker: "Skill loaded", text: event.name };
  return undefined;
}
