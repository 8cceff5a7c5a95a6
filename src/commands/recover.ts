// `recover`: what an earlier session did, for a session that is to go on from it.

import { existsSync } from "node:fs";
import { realPath, statOf } from "../base/disk.js";
import { causeOf, Refusal } from "../base/errors.js";
import { DAY_MS, RECENT_MS } from "../base/time.js";
import { TAKEOVER_BYTES } from "../briefing/budgets.js";
import { cautionsAbout } from "../briefing/gather.js";
import { describeTakeover } from "../briefing/takeover.js";
import { relateToBranch } from "../checkpoint/branch-relation.js";
import type { Project } from "../checkpoint/project.js";
import { otherWorkTrees } from "../git/other-branches.js";
import { readWorkTree } from "../git/work-tree.js";
import { type Match, sessionsWithId } from "../hosts/find-by-id.js";
import { HOSTS } from "../hosts/index.js";
import { callingHost, fetchNewest } from "../hosts/transcripts.js";
import type { Ending } from "../session/events.js";
import { didWork, isCutOff, type SessionRecord } from "../session/summary.js";
import { chooseCheckpoint } from "../task/choose.js";
import { hintsOf, placeOf } from "../task/ledger.js";
import { READ_LIMITS, Scan } from "../task/load.js";
import { isSubstantial, sessionToRecover } from "../task/recent.js";
import { type Work, workOf } from "../task/work.js";
import { printConversation } from "./conversation.js";

export interface RecoverRequest {
  /** An agent's name, the start of an id, or a file. */
  session?: string;
  /** The transcript of the session that is asking, which is never the answer. */
  caller?: string;
  /** Takes the whole conversation, a piece at a time, in place of the recap. */
  full?(text: string): void;
}

export interface RecoveredSession {
  host: string;
  id: string;
  file: string;
  lastActive: string;
  /** `unknown` when it stopped in mid-turn, or is still running. */
  ending: Ending["how"] | "unknown";
}

export interface Recovered {
  session: RecoveredSession | null;
  checkpoint: string | null;
  text: string;
  notes: string[];
}

export async function recover(project: Project, request: RecoverRequest): Promise<Recovered> {
  const { session: name, caller, full } = request;
  const isOneSession = name !== undefined && !HOSTS.some((host) => host.name === name);
  const notes = name === undefined ? await describeLimitsElsewhere(project) : [];
  const found = isOneSession ? await findNamed(project, name, caller) : await findLikeliest(project, request, notes);
  if (!found) return { session: null, checkpoint: null, text: "", notes };

  const { scan, session } = found;
  const work = workOf((await scan.taskOf(session)).segments) as Work;
  const tree = await readWorkTree(scan.project.root);
  const active = await relateToBranch(scan.project, tree);
  const hints = hintsOf(await scan.ledger(), session);
  const { checkpoint } = await chooseCheckpoint(scan, tree, { purpose: "recover", among: active, hints });
  const result = { session: factsOf(session), checkpoint: checkpoint?.path ?? null, notes };
  if (full) {
    await printConversation(scan.project, work, session, full);
    return { ...result, text: "" };
  }
  const cautions = [...(found.folder ? [describeOtherFolder(found.folder)] : []), ...cautionsAbout(session, tree)];
  const callersHost = callingHost(project.root, caller);
  // Printing adds a line end.
  const bytes = (HOSTS.find((host) => host.name === callersHost)?.outputBytes ?? TAKEOVER_BYTES) - 1;
  const text = await describeTakeover(scan, tree, {
    checkpoint,
    active,
    work,
    session,
    cautions,
    bytes,
    mayQuote: true,
  });
  return { ...result, text };
}

function describeOtherFolder(folder: string): string {
  return existsSync(folder)
    ? `It worked in another folder, ${folder}, so its changes are there and not here.`
    : `It worked in ${folder}, which no longer exists, so any changes that it did not commit may be lost.`;
}

/** A session, with the scan of the project that it worked in. `folder` is set if that is not the caller's project. */
interface Found {
  scan: Scan;
  session: SessionRecord;
  folder?: string;
}

export async function findNamed(project: Project, name: string, caller: string | undefined): Promise<Found> {
  const isFile = statOf(project.cwd, name)?.isDirectory() === false;
  const search = (): Match | undefined => {
    let own: Match | undefined;
    for (const match of sessionsWithId(project.root, name)) {
      if (own && match.root !== project.root) break;
      if (!caller || realPath(match.file) !== realPath(caller)) return match;
      own = match;
    }
    return own;
  };
  const match: Match | undefined = isFile
    ? { file: name, root: project.root }
    : (search() ?? (fetchNewest(project.root, 0) ? search() : undefined));
  if (!match) throw noSuchSession(name);
  const folder = match.root === project.root ? undefined : match.root;
  const scan = new Scan(folder ? { ...project, root: folder } : project, [], READ_LIMITS.command);
  try {
    return { scan, session: scan.read(match.file), folder: folder ?? match.removedFolder };
  } catch (error) {
    throw new Refusal(`${name} cannot be recovered: ${causeOf(error)}.`);
  }
}

async function findLikeliest(project: Project, request: RecoverRequest, notes: string[]): Promise<Found | undefined> {
  // An older session can still win if it was cut off within a day of the newest, or if the newer ones only asked questions.
  const isEnough = (sessions: SessionRecord[], readBackTo: number): boolean => {
    const gap = (sessions[0]?.time ?? 0) - readBackTo;
    return gap >= RECENT_MS || (gap >= DAY_MS && sessions.some(isSubstantial));
  };
  const { scan, sessions } = newestSessions(project, request, isEnough, notes);
  const recent = sessions.filter(({ time }) => (sessions[0]?.time ?? 0) - time < RECENT_MS);
  const session = sessionToRecover(await scan.ledger(), recent);
  return session && { scan, session: scan.tryRead(session.file) ?? session };
}

/** The newest sessions that did any work. A session that only got as far as a prompt counts when no other does. */
export function newestSessions(
  project: Project,
  { session: host, caller }: RecoverRequest,
  isEnough: (sessions: SessionRecord[], readBackTo: number) => boolean,
  notes: string[],
): { scan: Scan; sessions: SessionRecord[] } {
  const search = (): { scan: Scan; sessions: SessionRecord[] } => {
    const scan = new Scan(project, [], READ_LIMITS.recover);
    const [working, idle]: [SessionRecord[], SessionRecord[]] = [[], []];
    for (const session of scan.newest(0, host)) {
      if (caller && realPath(session.file) === realPath(caller)) continue;
      if (didWork(session.summary) || session.isSkimmed) working.push(session);
      else if (session.summary.messages.length > 0) idle.push(session);
      if (isEnough(working, session.time)) break;
    }
    return { scan, sessions: working.length > 0 ? working : idle };
  };
  const stored = search();
  const found = fetchNewest(project.root, stored.sessions[0]?.time ?? 0, host) ? search() : stored;
  notes.push(...found.scan.problems);
  if (host && found.sessions.length === 0) throw noSuchSession(host);
  return found;
}

function noSuchSession(name: string): Refusal {
  return new Refusal(
    `No session here matches "${name}". Give an agent's name, an id or a file; \`recover --list\` shows them.`,
  );
}

export async function projectsElsewhere(project: Project): Promise<Project[]> {
  const workTrees = await otherWorkTrees(project).catch(() => []);
  return workTrees.map(({ root }) => ({ ...project, root: realPath(root) }));
}

async function describeLimitsElsewhere(project: Project): Promise<string[]> {
  const notes: string[] = [];
  for (const other of await projectsElsewhere(project)) {
    const scan = new Scan(other);
    const limited = [...scan.newest(Date.now() - DAY_MS)].filter(({ summary }) => isCutOff(summary));
    const ledger = await scan.ledger();
    for (const task of new Set(limited.map((session) => placeOf(ledger, session).task))) {
      if (!task.cutOff?.isLimit || task.takenOverBy || !didWork(task.cutOff.session.summary)) continue;
      const { host, id } = task.cutOff.session;
      notes.push(
        `A session of ${host} hit a usage limit in another work tree, ${other.root}. To read it: \`recover ${id}\`.`,
      );
    }
  }
  return notes;
}

export function factsOf({ host, id, file, time, summary }: SessionRecord): RecoveredSession {
  return { host, id, file, lastActive: new Date(time).toISOString(), ending: summary.ending?.how ?? "unknown" };
}
