import { entryAt, realPath } from "../base/disk.js";
import { causeOf, Refusal } from "../base/errors.js";
import { oneLine } from "../base/text.js";
import { wrap } from "../briefing/budget.js";
import { recapOf, wordsOf } from "../briefing/recap.js";
import { readWorkTree } from "../git/work-tree.js";
import { fetchNewest } from "../hosts/transcripts.js";
import { readUnclosed } from "../project/catalog.js";
import { activeByAge, pointerTo } from "../project/latest.js";
import type { Project } from "../project/project.js";
import { checkpointOf } from "../session/account.js";
import type { Ending } from "../session/events.js";
import { brief } from "./shared/brief.js";
import type { PastSession } from "./shared/sessions.js";
import { describeSession, readSession, sessionsOf, withPredecessors, workSinceSave } from "./shared/sessions.js";

export interface RecoverRequest {
  /** A host's name, the start of an id, or a file. */
  session?: string;
  /** The transcript of the session that is asking, which is never the answer. */
  caller?: string;
}

interface SessionFacts {
  host: string;
  id: string;
  file: string;
  lastActive: string;
  /** `unknown` when it stopped in mid-turn, or is still running. */
  ending: Ending["how"] | "unknown";
}

interface ListedSession extends SessionFacts {
  checkpoint: string | null;
  /** The start of the user's first message. */
  request: string;
}

export interface Recovered {
  session: SessionFacts | null;
  checkpoint: string | null;
  text: string;
  notes: string[];
}

const RECAP_BYTES = 7000;
const MOST_LISTED = 10;

export async function recover(project: Project, request: RecoverRequest): Promise<Recovered> {
  const notes: string[] = [];
  const [session] = findSessions(project, request, 1, notes);
  if (!session) return { session: null, checkpoint: null, text: "", notes };

  const tree = await readWorkTree(project.root);
  const active = await activeByAge(project, tree, readUnclosed(project));
  const own = active.find(({ path }) => path === checkpointOf(session.account));
  const entry = own && !(await pointerTo(own)).unusable ? own : undefined;
  const briefing = entry && (await brief(project, tree, entry, active, { withRecap: false }));
  const account = entry ? workSinceSave(project, entry, session).account : withPredecessors(project, session);
  const recap = [
    describeSession(session),
    entry &&
      (account
        ? "What follows came after the save. It is newer than the checkpoint, and outranks it."
        : "Nothing happened after the save."),
    account && (await recapOf(account))(RECAP_BYTES),
  ];
  const text = [briefing?.text, wrap(recap.filter(Boolean).join("\n"))].filter(Boolean).join("\n\n");
  return { session: factsOf(session), checkpoint: entry?.path ?? null, text, notes };
}

export async function listSessions(
  project: Project,
  request: RecoverRequest,
): Promise<{ sessions: ListedSession[]; text: string; notes: string[] }> {
  const notes: string[] = [];
  const sessions: ListedSession[] = [];
  const lines: string[] = [];
  for (const session of findSessions(project, request, MOST_LISTED, notes)) {
    const [first = ""] = await wordsOf(session.account, 8000);
    const opening = oneLine(first.replace(/^- User: /, ""), 100);
    sessions.push({ ...factsOf(session), checkpoint: checkpointOf(session.account) ?? null, request: opening });
    lines.push(describeSession(session).replace("Session: ", ""), `  ${opening}`);
  }
  return { sessions, text: lines.join("\n"), notes };
}

/** The newest sessions that did any work. One that only got as far as a prompt counts when no other does. */
function findSessions(
  project: Project,
  { session: name, caller }: RecoverRequest,
  most: number,
  notes: string[],
): PastSession[] {
  if (name && entryAt(project.cwd, name)?.isDirectory() === false) {
    try {
      return [readSession(project, name)];
    } catch (error) {
      throw new Refusal(`${name} cannot be recovered: ${causeOf(error)}.`);
    }
  }
  const search = (): PastSession[] => {
    const [found, idle]: [PastSession[], PastSession[]] = [[], []];
    for (const { host, id, file } of sessionsOf(project)) {
      const isNamed = !name || host === name || String(id).startsWith(name);
      if (!isNamed || (caller && realPath(file) === realPath(caller))) continue;
      try {
        const session = readSession(project, file);
        if (session.account.hasWorked) found.push(session);
        else if (session.account.messages.length > 0) idle.push(session);
      } catch (error) {
        notes.push(`${file} is left out: ${causeOf(error)}.`);
      }
      if (found.length >= most) break;
    }
    return found.length > 0 ? found : idle.slice(0, most);
  };
  const stored = search();
  const mayBeFetched = !name || name === "opencode" || stored.length === 0;
  const sessions = mayBeFetched && fetchNewest(project.root, stored[0]?.time ?? 0) ? search() : stored;
  if (name && sessions.length === 0)
    throw new Refusal(
      `No session here matches "${name}". Give an agent's name, an id or a file; \`recover --list\` shows them.`,
    );
  return sessions;
}

function factsOf({ host, id, file, time, account }: PastSession): SessionFacts {
  return { host, id, file, lastActive: new Date(time).toISOString(), ending: account.ending?.how ?? "unknown" };
}
