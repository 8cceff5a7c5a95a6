// OpenCode keeps its sessions in a database. Two forms of them are read: the log that our plugin writes during a session
// (opencode/log.ts), and the JSON that OpenCode exports.

import { dirname } from "node:path";
import { pathsIn, startOfFile } from "../../base/disk.js";
import { type Extent, isJsonl, type Json, listOf, recordsOf } from "../../base/records.js";
import type { SessionEvent } from "../../session/events.js";
import { endingOf } from "../../session/limits.js";
import { Calls, type ToolKinds } from "../calls.js";
import { fromAnswers, fromHook, fromModel, fromUser, ifOurs, injected } from "../messages.js";
import type { TranscriptReader } from "../reader.js";
import { stamped } from "../records.js";
import { recordsOfMessage } from "./convert.js";
import { opencodeLog } from "./host.js";
import { exportSession } from "./program.js";

const TOOLS: ToolKinds = {
  bash: "run",
  shell: "run",
  read: "read",
  write: "changed",
  edit: "changed",
  apply_patch: "patch",
  patch: "patch",
  todowrite: "todos",
  task: "subagent",
  subagent: "subagent",
};
const INJECTED = injected();
const DENIED = /^(?:Error: )?The user (?:rejected|declined|has specified a rule)/;
/** The notice that a background command or subagent has ended, with its id and its output. */
const JOB_ENDED = /^<(?:task id|shell id|subagent sessionID)="(\w+)" state="(?!running)[^>]*>([\s\S]*)/;

export const opencodeTranscripts: TranscriptReader = {
  headerOf: ({ info }) =>
    /^ses_/.test(info?.id)
      ? { id: info.id, folder: info.directory ?? info.location?.directory, isSubagent: Boolean(info.parentID) }
      : undefined,
  subagentFiles: (file, { id }) =>
    pathsIn(dirname(file), isJsonl).filter(
      (other) => startOfFile(other).includes(`"parentID":"${id}"`) && other !== file,
    ),

  calling(root) {
    // Only version 2 tells a command its session's id. The other two variables come from our plugins.
    const { OPENCODE, OPENCODE_SESSION_ID: id, HANDOFF_OPENCODE_SESSION, HANDOFF_OPENCODE_LOGGED } = process.env;
    const logged = HANDOFF_OPENCODE_SESSION ?? (HANDOFF_OPENCODE_LOGGED && id);
    return logged ? [opencodeLog(logged)] : OPENCODE ? exportSession(root, 0, id) : [];
  },
  fetchNewest: exportSession,

  *events(file, { folder, isSubagent }, extent) {
    const calls = new Calls(TOOLS);
    const removed = new Set<string>();
    for (const record of recordsOf(file, extent)) if (record.removed) removed.add(record.removed);
    // Every state of a message or part is logged, so the same id appears more than once.
    const messages = new Map<string, Json>();
    const seen = new Set<string>();
    for (const { message, part } of entriesIn(file, extent)) {
      if (message) messages.set(message.id, message);
      const info = message ?? messages.get(part?.messageID);
      if (!info || removed.has(info.id) || seen.has(part?.id)) continue;
      if (part && part.state?.status !== "running") seen.add(part.id);
      const time = part?.state?.time?.end ?? part?.state?.time?.start ?? info.time?.completed ?? info.time?.created;
      yield* stamped(part ? fromPart(part, info, calls, folder) : fromMessage(info), time, isSubagent);
    }
  },
};

function* entriesIn(file: string, extent?: Extent): Generator<Json> {
  for (const record of recordsOf(file, extent)) yield* [record, ...listOf(record.messages).flatMap(recordsOfMessage)];
}

function* fromMessage(message: Json): Generator<SessionEvent> {
  const { error, finish, summary } = message;
  if (error?.name === "MessageAbortedError") yield { type: "ended", how: "interrupted" };
  else if (error)
    yield { type: "ended", ...endingOf(`${error.data?.statusCode ?? error.name} ${error.data?.message ?? ""}`) };
  else if (finish === "stop" && !summary) yield { type: "ended", how: "finished" };
}

function* fromPart(
  part: Json,
  { role, summary }: Json,
  calls: Calls,
  folder: string | undefined,
): Generator<SessionEvent> {
  if (part.type === "text") {
    const text = String(part.text);
    if (role !== "user") yield* summary ? [{ type: "compacted" as const, summary: text }] : fromModel(text);
    else yield* part.synthetic ? fromHook(text) : fromUser(text, INJECTED);
    const [, job, output = ""] = (part.synthetic && JOB_ENDED.exec(text)) || [];
    if (job) yield* calls.resume(job, output, part.exit ?? -1);
  }
  if (part.type !== "tool") return;

  const { status, input, output = "", metadata, error, feedback } = part.state ?? {};
  if (!calls.get(part.id)) yield* calls.start(part.id, part.tool, input, folder);
  if (status !== "completed" && status !== "error") return;
  // An MCP server, whose tools are named `server_tool`, can word its error like a rejection.
  const isOwnTool = part.tool in TOOLS || !/_/.test(part.tool);
  const exit = metadata?.exit ?? undefined;
  const printed = String(output).replace(/^\(no output\)/, "");
  yield* calls.finish(part.id, {
    exit,
    output: printed,
    background:
      metadata?.status === "running"
        ? (metadata.shellID ?? metadata.sessionID)
        : /^<task id="(\w+)" state="running"/.exec(printed)?.[1],
    isUnfinished: exit === undefined,
    didNothing: status === "error",
    isDenied: isOwnTool && DENIED.test(error),
  });
  // Our plugin adds to a tool's output.
  yield* ifOurs(/\n\n(<handoff-(?:briefing|prompt)>\n[\s\S]*)/.exec(printed)?.[1] ?? "");
  if (part.tool === "question") yield* fromAnswers(input?.questions, metadata?.answers);
  const typed = feedback ?? /^(?:Error: )?The user rejected .*? feedback: ([\s\S]+)/.exec(error)?.[1];
  if (isOwnTool && typed) yield* fromUser(typed, INJECTED);
}
