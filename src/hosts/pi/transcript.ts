import { resolve } from "node:path";
import type { SessionEvent } from "../../session/evidence.js";
import type { TranscriptReader } from "../host.js";
import type { Json } from "../records.js";
import { linesOf, listOf, parseRecord, textOf, userWords } from "../records.js";

export const piTranscripts: TranscriptReader = {
  recognises: (record) => record.type === "session",
  locate: (env) => (env.PI_SESSION_FILE ? [env.PI_SESSION_FILE] : []),

  async *events(file) {
    const calls = new Map<string, Call>();
    let cwd: string | undefined;
    for await (const entry of currentBranch(file)) {
      if (entry.type === "session") cwd = entry.cwd;
      const message = entry.type === "message" ? entry.message : undefined;
      if (message?.role === "user") {
        yield userWords(textOf(message.content), ["skill", "file"]);
      } else if (message?.role === "bashExecution") {
        const ok = typeof message.exitCode === "number" ? message.exitCode === 0 : undefined;
        yield { type: "ran", command: String(message.command), ok };
      } else if (message?.role === "assistant") {
        for (const part of listOf(message.content)) if (part?.type === "toolCall") calls.set(part.id, callOf(part));
      } else if (message?.role === "toolResult") {
        // A call that was blocked or aborted is an error too, but says nothing about the command.
        const didFail = /Command (?:exited with code|timed out)/.test(textOf(message.content).slice(-200));
        yield* eventsOf(calls.get(message.toolCallId), message.isError ? (didFail ? false : undefined) : true, cwd);
        calls.delete(message.toolCallId);
        for (const nested of listOf(message.nestedCalls?.calls)) {
          yield* eventsOf(callOf(nested), nested?.status === "unfinished" ? undefined : nested?.status === "ok", cwd);
        }
      }
    }
  },
};

interface Call {
  name: unknown;
  command: unknown;
  path: unknown;
}

function callOf(call: Json): Call {
  return { name: call?.name, command: call?.arguments?.command, path: call?.arguments?.path };
}

function* eventsOf(call: Call | undefined, ok: boolean | undefined, cwd: string | undefined): Generator<SessionEvent> {
  const { name, command, path } = call ?? {};
  if ((name === "bash" || name === "powershell") && typeof command === "string") yield { type: "ran", command, ok };
  if (ok && typeof path === "string" && !path.startsWith("~") && ["read", "write", "edit"].includes(String(name))) {
    const file = path.replace(/^@/, "");
    yield { type: name === "read" ? "read" : "changed", path: cwd ? resolve(cwd, file) : file };
  }
}

const LINKS = /^\{"type":"\w+","id":"([^"]+)","parentId":(?:null|"([^"]+)")/;

/**
 * The header, then the entries from the root to the last one written. A session is a tree in one file, so a first
 * pass reads only its links; compactions are entries like any other, and hide nothing here.
 */
async function* currentBranch(file: string): AsyncGenerator<Json> {
  const lineOf = new Map<string, number>();
  const parents: number[] = [];
  let leaf = -1;
  for await (const line of linesOf(file)) {
    const [, quickId, quickParent = null] = LINKS.exec(line.toString("latin1", 0, 160)) ?? [];
    const entry = quickId ? { id: quickId, parentId: quickParent } : parseRecord(line);
    // The oldest format has no links, and a damaged line breaks one: the entry before stands in for the parent.
    parents.push(entry?.parentId === null ? -1 : (lineOf.get(entry?.parentId) ?? leaf));
    if (!entry) continue;
    leaf = parents.length - 1;
    lineOf.set(entry.id ?? "", leaf);
  }
  lineOf.clear();

  const onBranch = new Uint8Array(parents.length);
  for (let index = leaf; index >= 0; index = parents[index] ?? -1) onBranch[index] = 1;
  let index = 0;
  for await (const line of linesOf(file)) {
    const entry = index === 0 || onBranch[index] ? parseRecord(line) : undefined;
    index++;
    if (entry) yield entry;
  }
}

/** The newest compaction or branch summary on the current branch, ending in its lists of files. */
export async function latestSummary(file: string): Promise<string | undefined> {
  let latest: Json;
  for await (const entry of currentBranch(file)) {
    if ((entry.type === "compaction" || entry.type === "branch_summary") && typeof entry.summary === "string")
      latest = entry;
  }
  if (!latest) return undefined;
  const lists = Object.entries({
    "read-files": latest.details?.readFiles,
    "modified-files": latest.details?.modifiedFiles,
  })
    .filter(([tag, files]) => listOf(files).length > 0 && !latest.summary.includes(`<${tag}>`))
    .map(([tag, files]) => `<${tag}>\n${files.join("\n")}\n</${tag}>`);
  return [latest.summary, ...lists].join("\n\n");
}
