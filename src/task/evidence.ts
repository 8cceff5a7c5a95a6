// What the sessions of a task, in any agent, show about the claims in its checkpoint.

import { resolve } from "node:path";
import { modified, statOf } from "../base/disk.js";
import { causeOf } from "../base/errors.js";
import { count } from "../base/text.js";
import { DAY_MS } from "../base/time.js";
import { folderTime } from "../checkpoint/catalog.js";
import type { Project } from "../checkpoint/project.js";
import type { EvidenceRequest, EvidenceSource, FoundEvidence } from "../checkpoint/review.js";
import { lastCommittedAt } from "../git/revisions.js";
import type { WorkTree } from "../git/work-tree.js";
import { openSession } from "../hosts/transcripts.js";
import { readEvidence } from "../session/evidence.js";
import { filesEdited } from "../session/summary.js";
import { citationsOf, savedAtOf } from "../validator/checkpoint/model.js";
import { isCode } from "../validator/evidence/paths.js";
import type { SessionEvidence } from "../validator/evidence/session.js";
import { type Ledger, placeOf, type Segment, taskOfCheckpoint } from "./ledger.js";
import { READ_LIMITS, Scan } from "./load.js";

/** `transcript` is that of the calling session. Pass a scan if you have one, so that no transcript is summarised twice. */
export function evidenceFrom(source: Project | Scan, transcript?: string): EvidenceSource {
  const scan = source instanceof Scan ? source : new Scan(source, [], READ_LIMITS.command);
  return (request) => findEvidence(scan, request, transcript);
}

async function findEvidence(scan: Scan, request: EvidenceRequest, transcript?: string): Promise<FoundEvidence> {
  const { root, cwd, settings } = scan.project;
  const { stored, tree, notes, withOtherSessions } = request;
  const {
    segments = [],
    filesOfOthers,
    incomplete = [],
  } = withOtherSessions ? await findOtherSessions(scan, request, transcript) : {};
  if (!transcript && segments.length === 0) return { filesOfOthers };
  try {
    const caller = transcript ? openSession(root, resolve(cwd, transcript)) : undefined;
    const others = segments.map(({ session, from, to }) => ({ session: openSession(root, session.file), from, to }));
    const session = await readEvidence(caller, citationsOf(await stored.parse()), settings.directory, others);
    if (!caller && session.runs.size > 0 && isEditedByHand(scan.project, tree, segments)) session.runs.clear();
    notes.push(...doubtEarlierPasses(session, incomplete));
    const committedAt =
      request.isCommitted && session.runs.size > 0 ? await lastCommittedAt(tree, stored.path) : undefined;
    return { session, committedAt, filesOfOthers };
  } catch (error) {
    const what = transcript ? `The transcript ${transcript}` : "A transcript of this task";
    notes.push(`${what} cannot be read (${causeOf(error)}), so its runs and quotes are only attested.`);
    // A claim that another session refuted must not pass because this session's transcript is damaged.
    return transcript ? findEvidence(scan, request) : {};
  }
}

/** The task's other sessions since the last save. Before the first save, they include the caller's predecessors. */
async function findOtherSessions(
  scan: Scan,
  { stored, tree }: EvidenceRequest,
  transcript: string | undefined,
): Promise<{ segments: Segment[]; filesOfOthers: Set<string>; incomplete: Ledger["incomplete"] }> {
  const { root, path, frontMatter } = stored;
  scan.addDraft(stored);
  const caller = scan.tryRead(transcript);
  if (transcript && !caller) scan.leaveOut(transcript);
  const savedAt = savedAtOf(frontMatter);
  const since = Math.min(
    savedAt || startOfFirstSave(tree, path),
    modified(resolve(root, path)) || Infinity,
    Date.now(),
  );
  const ledger = await scan.readSince(since, (partial) => taskOfCheckpoint(partial, path));

  const callersTask = caller && placeOf(ledger, caller).task;
  const isOwn = (task: Ledger["tasks"][number]): boolean =>
    task.checkpoint === path || (task === callersTask && !task.checkpoint && !savedAt);
  const segmentsOf = (tasks: Ledger["tasks"]): Segment[] =>
    tasks.flatMap(({ segments }) => segments).filter(({ session }) => session !== caller);
  const ofOthers = segmentsOf(ledger.tasks.filter((task) => !isOwn(task) && task !== callersTask));
  return {
    segments: segmentsOf(ledger.tasks.filter(isOwn)).sort((a, b) => a.session.time - b.session.time),
    // Without a transcript, a person may be saving the very work that those sessions did.
    filesOfOthers: new Set(caller ? ofOthers.flatMap(({ summary }) => filesEdited(summary)) : []),
    incomplete: ledger.incomplete,
  };
}

/** The day in the folder's name or, if uncommitted work is older, when that was written, within a week. */
function startOfFirstSave({ root, dirty }: WorkTree, path: string): number {
  const written = [...dirty.keys()].slice(0, 1000).map((file) => modified(resolve(root, file)));
  return Math.min(folderTime(path) ?? 0, ...written.filter((time) => time > Date.now() - 7 * DAY_MS));
}

/** A transcript that was not read whole may hold a later run that failed, so no earlier pass counts as seen. */
function doubtEarlierPasses({ runs }: SessionEvidence, incomplete: number[]): string[] {
  const newest = Math.max(...incomplete);
  const doubted = [...runs.values()].filter(({ result, since = 0 }) => result === "passed" && since < newest);
  for (const run of doubted) Object.assign(run, { result: "unknown", summaries: [] });
  if (incomplete.length === 0) return [];
  return [
    `${count(incomplete.length, "session")} could not be read whole, so a run that passed before then is only attested.`,
  ];
}

/** Code has changed since these sessions. A person may have fixed it, and run the tests outside any session. */
function isEditedByHand({ root, settings }: Project, tree: WorkTree, segments: Segment[]): boolean {
  const last = Math.max(...segments.map(({ session }) => statOf("", session.file)?.ctimeMs ?? 0));
  return [...tree.files.keys()].some(
    (path) => isCode(path) && !path.startsWith(`${settings.directory}/`) && modified(resolve(root, path)) > last,
  );
}
