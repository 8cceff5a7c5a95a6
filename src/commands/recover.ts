import { entryAt } from "../base/disk.js";
import { causeOf, Refusal } from "../base/errors.js";
import { oneLine } from "../base/text.js";
import { describeSession, quoteOf } from "../briefing/recap.js";
import { readUnclosed } from "../checkpoint/catalog.js";
import { activeByAge } from "../checkpoint/entries.js";
import type { Project } from "../checkpoint/project.js";
import { readWorkTree } from "../git/work-tree.js";
import { HOSTS } from "../hosts/index.js";
import { callingHost, fetchNewest, storedSessions } from "../hosts/transcripts.js";
import type { Ending } from "../session/events.js";
import { isCutOff, lastRequest } from "../session/summary.js";
import { chooseEntry } from "../workflow/choose.js";
import { isSameFile, type PastSession, readSession } from "../workflow/past-sessions.js";
import { cautionsAbout, describeTakeover, SUCCESSOR_BYTES } from "../workflow/successor.js";
import { workOfSession, workSinceSave } from "../workflow/task-work.js";
import { knownOf, lastStintOf, stintsOf } from "../workflow/tasks.js";
import { printConversation } from "./conversation.js";

export interface RecoverRequest {
  /** A host's name, the start of an id, or a file. */
  session?: string;
  /** The transcript of the session that is asking, which is never the answer. */
  caller?: string;
  /** Takes the whole conversation, a piece at a time, in place of the recap. */
  full?(text: string): void;
}

interface RecoveredSession {
  host: string;
  id: string;
  file: string;
  lastActive: string;
  /** `unknown` when it stopped in mid-turn, or is still running. */
  ending: Ending["how"] | "unknown";
}

interface ListedSession extends RecoveredSession {
  checkpoint: string | null;
  /** The start of the user's first message. */
  request: string;
  /** The start of the last one that asked for something new. */
  lastRequest: string;
}

export interface Recovered {
  session: RecoveredSession | null;
  checkpoint: string | null;
  text: string;
  notes: string[];
}

const MOST_LISTED = 10;
const DAY_MS = 86_400_000;
/** Unless one is named, a session this much older than the newest is not the one that is meant. */
const LIKELY_DAYS = 7;

export async function recover(project: Project, request: RecoverRequest): Promise<Recovered> {
  const notes: string[] = [];
  const isOne = request.session && !HOSTS.some(({ name }) => name === request.session);
  const reach = { most: isOne ? 1 : MOST_LISTED, days: LIKELY_DAYS };
  const session = await mostLikely(project, findSessions(project, request, reach, notes));
  if (!session) return { session: null, checkpoint: null, text: "", notes };

  const tree = await readWorkTree(project.root);
  const active = await activeByAge(project, tree, readUnclosed(project));
  const { entry } = await chooseEntry(project, "recover", active, await knownOf(project, session));
  const found = { session: factsOf(session), checkpoint: entry?.path ?? null, notes };
  if (request.full) {
    await printConversation(project, session, request.full);
    return { ...found, text: "" };
  }
  const work = entry ? (await workSinceSave(project, entry, [session])).work : await workOfSession(project, session);
  const about = [
    ...(work ? [] : [describeSession(session), "Nothing happened after the save."]),
    ...cautionsAbout(session, tree),
  ];
  const caller = callingHost(project.root, request.caller);
  const bytes = HOSTS.find(({ name }) => name === caller)?.outputBytes ?? SUCCESSOR_BYTES;
  // Printing adds a line end.
  return { ...found, text: await describeTakeover(project, tree, { entry, active, work, about, bytes: bytes - 1 }) };
}

/** One that was lately cut off and not taken over, else one that was at work, comes before one that only answered a question. */
async function mostLikely(project: Project, newestFirst: PastSession[]): Promise<PastSession | undefined> {
  const [newest] = newestFirst;
  const recent = newestFirst.filter(({ time }) => (newest?.time ?? 0) - time < DAY_MS);
  const stints = newestFirst.length > 1 ? await stintsOf(project, recent) : [];
  const isTakenOver = (session: PastSession): boolean => {
    const { task } = lastStintOf(stints, session) ?? {};
    return stints.some((other) => other.task === task && other.session.time > session.time);
  };
  return (
    recent.find((session) => isCutOff(session.summary) && !isTakenOver(session)) ??
    newestFirst.find(({ summary }) => isCutOff(summary) || !summary.ending || summary.edits.length > 0) ??
    newest
  );
}

export async function listSessions(
  project: Project,
  request: RecoverRequest,
): Promise<{ sessions: ListedSession[]; text: string; notes: string[] }> {
  const notes: string[] = [];
  const sessions: ListedSession[] = [];
  const lines: string[] = [];
  for (const session of findSessions(project, request, { most: MOST_LISTED, days: Infinity }, notes)) {
    // A session that was only told to go on is known by the request that it took over.
    const { summary } = await workOfSession(project, session);
    const first = oneLine(await quoteOf(summary, session.summary.messages[0]), 100);
    const last = oneLine(await quoteOf(summary, lastRequest(summary)), 100) || first;
    const { own = null } = await knownOf(project, session);
    sessions.push({ ...factsOf(session), checkpoint: own, request: first, lastRequest: last });
    lines.push(describeSession(session).replace("Session: ", ""), `  ${last}`);
  }
  return { sessions, text: lines.join("\n"), notes };
}

/** The newest sessions that did any work. One that only got as far as a prompt counts when no other does. */
function findSessions(
  project: Project,
  { session: name, caller }: RecoverRequest,
  { most, days }: { most: number; days: number },
  notes: string[],
): PastSession[] {
  if (name && entryAt(project.cwd, name)?.isDirectory() === false) {
    try {
      return [readSession(project, name)];
    } catch (error) {
      throw new Refusal(`${name} cannot be recovered: ${causeOf(error)}.`);
    }
  }
  const isLongBefore = (newest: PastSession, time: number): boolean => newest.time - time >= days * DAY_MS;
  const search = (): PastSession[] => {
    const [found, idle]: [PastSession[], PastSession[]] = [[], []];
    for (const { host, id, file, time } of storedSessions(project.root, 0, name)) {
      if (found[0] && isLongBefore(found[0], time)) break;
      const isNamed = !name || host === name || String(id).startsWith(name);
      if (!isNamed || (isSameFile(file, caller) && (!name || host === name))) continue;
      try {
        const session = readSession(project, file);
        if (session.summary.hasWorked) found.push(session);
        else if (session.summary.messages.length > 0) idle.push(session);
      } catch (error) {
        notes.push(`${file} is left out: ${causeOf(error)}.`);
      }
      if (found.length >= most) break;
    }
    return found.length > 0
      ? found
      : idle.filter(({ time }) => !isLongBefore(idle[0] as PastSession, time)).slice(0, most);
  };
  const stored = search();
  const ofHost = stored.length > 0 ? name : undefined;
  const sessions = fetchNewest(project.root, stored[0]?.time ?? 0, ofHost) ? search() : stored;
  if (name && sessions.length === 0)
    throw new Refusal(
      `No session here matches "${name}". Give an agent's name, an id or a file; \`recover --list\` shows them.`,
    );
  return sessions;
}

function factsOf({ host, id, file, time, summary }: PastSession): RecoveredSession {
  return { host, id, file, lastActive: new Date(time).toISOString(), ending: summary.ending?.how ?? "unknown" };
}
