import { digest } from "../../base/digest.js";
import { type Json, listOf, parseRecord } from "../../base/records.js";
import { numberIn } from "../../base/text.js";
import type { SessionEvent } from "../../session/events.js";
import { endingOf } from "../../session/limits.js";
import { Calls, type ToolKinds } from "../calls.js";
import { contentOf, fromAnswers, fromHook, fromModel, fromUser, ifOurs, injected, promptOf } from "../messages.js";
import type { TranscriptReader } from "../reader.js";
import { type LinkReader, liveRecords, stamped, timeOf } from "../records.js";
import { GENERATED_PROMPT } from "./generated.js";
import { toolPath } from "./host.js";

const TOOLS: ToolKinds = {
  bash: "run",
  powershell: "run",
  read: "read",
  write: "changed",
  edit: "changed",
  subagent: "subagent",
};
const INJECTED = injected("(?<=^<)skill(?= name=)", "(?<=^<)file(?= name=)");
/** Extensions choose their own tool names. A web search tool may also have a `question` and an `answer`. */
const ASKS_USER = /user|human|question|interview|clarif|^ask$/i;

export const piTranscripts: TranscriptReader = {
  headerOf: ({ type, id, cwd }) => (type === "session" ? { id, folder: cwd } : undefined),

  calling: () => (process.env.PI_SESSION_FILE ? [process.env.PI_SESSION_FILE] : []),

  *events(file, { folder }, extent) {
    const calls = new Calls(TOOLS);
    const generated = new Set<string>();
    // A session is a tree in one file. A compaction is an ordinary entry, and the earlier entries stay in the file.
    for (const entry of liveRecords(file, linkOf, extent)) {
      if (entry.customType === GENERATED_PROMPT) generated.add(entry.data?.digest);
      const prompt = entry.message?.role === "user" && generated.size > 0 ? contentOf(entry.message.content) : "";
      const events = prompt && generated.delete(digest(prompt)) ? ifOurs(prompt) : fromEntry(entry, calls, folder);
      yield* stamped(events, timeOf(entry.timestamp));
    }
  },
};

const LINK = /^\{"type":"\w+","id":"([^"]+)","parentId":(?:null|"([^"]+)")/;

function linkOf(line: Buffer): ReturnType<LinkReader> {
  const [, id, parent = null] = LINK.exec(line.toString("latin1", 0, 160)) ?? [];
  const entry = id ? { id, parentId: parent } : parseRecord(line);
  return { id: entry?.id, parent: entry?.parentId };
}

function* fromEntry(entry: Json, calls: Calls, folder: string | undefined): Generator<SessionEvent> {
  const { type, message } = entry;
  if (type === "custom_message") yield* fromHook(contentOf(entry.content));
  if (type === "compaction" || type === "branch_summary") yield { type: "compacted", summary: summaryOf(entry) };
  if (message?.role === "user") {
    const text = promptOf(message.content);
    const skill = /^<skill name="(.+?)"/.exec(text)?.[1];
    if (skill) yield { type: "skill", name: skill };
    yield* fromUser(text, INJECTED);
  }
  if (message?.role === "assistant") yield* fromAssistant(message, calls, folder);
  if (message?.role === "bashExecution") {
    yield* calls.start("!", "bash", message, folder);
    const exit = message.exitCode ?? undefined;
    yield* calls.finish("!", { exit, output: String(message.output ?? ""), isUnfinished: exit === undefined });
  }
  if (message?.role !== "toolResult") return;

  const output = contentOf(message.content).replace(/^\(no output\)/, "");
  const end = output.slice(-200);
  const exit = message.isError ? numberIn(end, /Command exited with code (\d+)/) : 0;
  const isUnfinished = message.isError && /Command (?:timed out|aborted)/.test(end);
  yield* calls.finish(message.toolCallId, {
    exit,
    output,
    isUnfinished,
    didNothing: exit === undefined && !isUnfinished,
    // Pi has no permissions of its own. An extension that blocks a call gives its own reason.
    isDenied: exit === undefined && /^.{0,80}\b(?:blocked|(?:denied|rejected|declined) by)\b/i.test(output),
  });
  const { toolName, details } = message;
  if (details && !details.cancelled && (ASKS_USER.test(toolName) || (details.options && details.question)))
    yield* fromAnswers(details.questions, details.answers ?? details.results ?? (details.question && [details]));
  // Our extension adds a part to a tool's result.
  yield* ifOurs(contentOf(listOf(message.content).slice(1)));
  for (const { name, arguments: input, status } of listOf(message.nestedCalls?.calls).filter(Boolean)) {
    yield* calls.start("nested", name, withToolPath(input, folder), folder);
    const didNothing = status !== "ok" && TOOLS[name] !== "run";
    yield* calls.finish("nested", { exit: status === "ok" ? 0 : 1, isUnfinished: status === "unfinished", didNothing });
  }
}

function* fromAssistant(
  { content, stopReason, errorMessage }: Json,
  calls: Calls,
  folder?: string,
): Generator<SessionEvent> {
  yield* fromModel(contentOf(content));
  // If the user presses Escape during a request, Pi records that as an error of the request.
  if (stopReason === "aborted" || /^(?:(?:This|The) operation|Request)(?: was)? aborted\.?$/i.test(errorMessage))
    yield { type: "ended", how: "interrupted" };
  else if (stopReason === "error") yield { type: "ended", ...endingOf(String(errorMessage)) };
  else if (stopReason === "stop") yield { type: "ended", how: "finished" };
  else
    for (const part of listOf(content))
      if (part?.type === "toolCall")
        yield* calls.start(part.id, part.name, withToolPath(part.arguments, folder), folder);
}

function withToolPath(input: Json, folder = ""): Json {
  return typeof input?.path === "string" ? { ...input, path: toolPath(folder, input.path) } : input;
}

/** A summary, ending in its lists of files. */
function summaryOf({ summary, details }: Json): string | undefined {
  if (typeof summary !== "string") return undefined;
  const lists = Object.entries({ "read-files": details?.readFiles, "modified-files": details?.modifiedFiles })
    .filter(([tag, files]) => listOf(files).length > 0 && !summary.includes(`<${tag}>`))
    .map(([tag, files]) => `<${tag}>\n${files.join("\n")}\n</${tag}>`);
  return [summary, ...lists].join("\n\n");
}
