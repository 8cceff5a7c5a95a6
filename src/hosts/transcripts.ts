// Finding and opening the transcripts of any host.

import { existsSync, statSync } from "node:fs";
import { sep } from "node:path";
import { follow, fromRoot, isOutside, modified, statOf } from "../base/disk.js";
import { attempt, Refusal } from "../base/errors.js";
import { type Extent, recordsOf } from "../base/records.js";
import type { Session, SessionEvent } from "../session/events.js";
import { claudeTranscripts } from "./claude/transcript.js";
import { codexTranscripts } from "./codex/transcript.js";
import { copilotTranscripts } from "./copilot/transcript.js";
import { geminiTranscripts } from "./gemini/transcript.js";
import { foldedPath } from "./host.js";
import { orNone, type StoredFile, storedFiles } from "./index.js";
import { opencodeTranscripts } from "./opencode/transcript.js";
import { piTranscripts } from "./pi/transcript.js";
import type { Header, TranscriptReader } from "./reader.js";
import { isInNestedTree, isInProject, treesAddedBy } from "./work-trees.js";

export interface Transcript extends Header {
  host: string;
  file: string;
  reader: TranscriptReader;
}

const READER_OF: Record<string, TranscriptReader> = {
  pi: piTranscripts,
  claude: claudeTranscripts,
  codex: codexTranscripts,
  gemini: geminiTranscripts,
  opencode: opencodeTranscripts,
  copilot: copilotTranscripts,
};
const READERS = Object.entries(READER_OF).map(([host, reader]) => ({ host, reader }));

/** Undefined unless the file is a transcript of a known host, or of the host `ofHost`. Only its top is read. */
export function transcriptAt(file: string, ofHost?: string): Transcript | undefined {
  const readers = READERS.filter(({ host }) => !ofHost || host === ofHost);
  if (!statSync(file).isFile()) return undefined;
  let count = 0;
  for (const record of recordsOf(file)) {
    for (const { host, reader } of readers) {
      const header = reader.headerOf(record, file);
      if (header)
        return { ...header, folder: typeof header.folder === "string" ? header.folder : undefined, host, file, reader };
    }
    if (++count > 200) break;
  }
  return undefined;
}

/**
 * The calling session's transcript. A host inside another host inherits its variables, so the newest transcript wins.
 */
export function findTranscript(root: string): string | undefined {
  const files = READERS.flatMap(({ reader }) => orNone(() => reader.calling(root))).filter(modified);
  return files.sort((a, b) => modified(b) - modified(a))[0];
}

/** The host that is calling, according to its transcript or, if there is no transcript yet, to the environment. */
export function callingHost(root: string, transcript: string | undefined): string | undefined {
  const written = transcript && attempt(() => transcriptAt(transcript))?.host;
  return written || READERS.find(({ reader }) => orNone(() => reader.calling(root)).length > 0)?.host;
}

/**
 * Throws, at once or while the events are read, if the file is not a transcript or nothing in it can be understood.
 * With `endsOnly`, subagents are left out, and a call or a job near the start may lack its end.
 */
export function openSession(root: string, file: string, extent: Pick<Extent, "endsOnly"> = {}): Session & Transcript {
  const transcript = transcriptAt(file);
  if (!transcript) throw new Error("it is not a transcript of a known host");
  const folder = spelledLike(root, transcript.folder);
  // A transcript from another machine names a folder that does not exist here. Treat that folder as the root.
  const isForeign = !existsSync(folder) && isOutside(follow(root, folder));
  const trees = new Set(existsSync(folder) || isForeign || isInProject(root, folder) ? [] : [follow(root, folder)]);
  const known = new Map<string, string | undefined>();
  const inProject = (path: string): string | undefined => {
    if (!known.has(path)) {
      const relative = [follow(root, spelledLike(root, path)), ...(isForeign ? [fromRoot(folder, path)] : [])];
      const isInTree = (each: string): boolean => !isOutside(each) && !isInNestedTree(root, each, trees);
      known.set(path, relative.find(isInTree));
    }
    return known.get(path);
  };
  function* events(all: Iterable<SessionEvent>): Generator<SessionEvent> {
    for (const event of all) {
      if (event.type === "called" && event.run) for (const tree of treesAddedBy(root, event.run)) trees.add(tree);
      yield event;
    }
  }
  return { ...transcript, folder, inProject, events: events(withSubagents(transcript, extent)) };
}

/** A host may record the root in another letter case or Unicode form. This gives `path` the root's own spelling. */
function spelledLike(root: string, path = root): string {
  const start = path.split(sep, root.split(sep).length).join(sep);
  if (start === root || foldedPath(start) !== foldedPath(root)) return path;
  const other = statOf("", start);
  return other && other.ino !== statOf("", root)?.ino ? path : root + path.slice(start.length);
}

/** Merges the subagents' commands and edits into the session's events, by time. */
function* withSubagents({ file, reader, ...header }: Transcript, extent: Extent): Generator<SessionEvent> {
  const subagentFiles = extent.endsOnly ? [] : (reader.subagentFiles?.(file, header) ?? []);
  const others = subagentFiles
    .flatMap((other) => [...reader.events(other, { ...header, ...transcriptAt(other), isSubagent: true })])
    .sort((a, b) => (a.time ?? 0) - (b.time ?? 0))
    .reverse();
  let isEmpty = true;
  for (const event of reader.events(file, header, extent)) {
    while (others.length > 0 && (others.at(-1)?.time ?? 0) < (event.time ?? 0)) yield others.pop() as SessionEvent;
    isEmpty = false;
    yield event;
  }
  yield* others.reverse();
  if (isEmpty && !header.isSubagent) throw new Error("nothing in it is in a format that this version knows");
}

/**
 * The sessions of the project at `root`, newest first. Each file is opened lazily, and only its header is read.
 * Archived sessions come last, and only if their id begins with `named`.
 */
export function storedSessions(root: string, since: number, named?: string): Generator<Transcript & { time: number }> {
  const files = storedFiles(root, since);
  for (const { host, reader } of named ? READERS : [])
    for (const file of orNone(() => reader.findArchived?.(named ?? "")))
      if (!files.some((each) => each.file === file)) files.push({ host, file, time: modified(file) });
  return sessionsAmong(root, files);
}

export function* sessionsAmong(root: string, files: StoredFile[]): Generator<Transcript & { time: number }> {
  for (const { host, file, time } of files) {
    let transcript: Transcript | undefined;
    try {
      transcript = transcriptAt(file, host);
    } catch (error) {
      // Skip a file that has vanished or cannot be read. A refusal is passed on, since it says what the user can do.
      if (error instanceof Refusal) throw error;
    }
    if (transcript && !transcript.isSubagent && isInProject(root, spelledLike(root, transcript.folder)))
      yield { ...transcript, time };
  }
}

/** Exports the newest session of a host whose store we cannot read, so that `storedSessions` finds it. */
export function fetchNewest(root: string, since: number, ofHost?: string): boolean {
  const readers = READERS.filter(({ host }) => !ofHost || host === ofHost);
  return readers.flatMap(({ reader }) => orNone(() => reader.fetchNewest?.(root, since))).length > 0;
}
