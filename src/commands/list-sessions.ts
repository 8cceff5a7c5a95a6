// `recover --list`: the newest sessions, each labelled by the work that it was asked to do.

import { oneLine } from "../base/text.js";
import { describeSession, maskedMessage } from "../briefing/recap.js";
import type { Project } from "../checkpoint/project.js";
import { StoredCheckpoint } from "../checkpoint/stored.js";
import { HOSTS } from "../hosts/index.js";
import { firstRequest, lastRequest, type SessionRecord } from "../session/summary.js";
import type { Scan } from "../task/load.js";
import { type Work, workOf } from "../task/work.js";
import {
  factsOf,
  findNamed,
  newestSessions,
  projectsElsewhere,
  type RecoveredSession,
  type RecoverRequest,
} from "./recover.js";

interface ListedSession extends RecoveredSession {
  checkpoint: string | null;
  /** The start of the user's first message. */
  request: string;
  /** The start of the last message that asked for work. */
  lastRequest: string;
  /** The work tree of a session that is listed under `elsewhere`. */
  workTree?: string;
}

export interface SessionListing {
  sessions: ListedSession[];
  /** The sessions of this repository's other work trees. */
  elsewhere: ListedSession[];
  text: string;
  notes: string[];
}

type Row = { listed: ListedSession; lines: string[] };

const MAX_LISTED = 10;

export async function listSessions(project: Project, request: RecoverRequest): Promise<SessionListing> {
  const { session: name, caller } = request;
  const notes: string[] = [];
  const rowsIn = async (where: Project): Promise<Row[]> => {
    const { scan, sessions } = newestSessions(where, request, ({ length }) => length >= MAX_LISTED, notes);
    const rows: Row[] = [];
    for (const session of sessions.slice(0, MAX_LISTED))
      rows.push(await rowOf(scan, session, where === project ? undefined : where.root));
    return rows;
  };
  const named = name && !HOSTS.some((host) => host.name === name) ? await findNamed(project, name, caller) : undefined;
  const here = named ? [await rowOf(named.scan, named.session, named.folder)] : await rowsIn(project);
  const all = await Promise.all((name ? [] : await projectsElsewhere(project)).map(rowsIn));
  const elsewhere = all
    .flat()
    .sort((a, b) => b.listed.lastActive.localeCompare(a.listed.lastActive))
    .slice(0, MAX_LISTED);
  const lines = [
    ...here.flatMap((row) => row.lines),
    ...(here.length === MAX_LISTED ? [`Only the newest ${MAX_LISTED} sessions that did work are listed.`] : []),
    ...(elsewhere.length > 0
      ? ["In other work trees of this repository:", ...elsewhere.flatMap((row) => row.lines)]
      : []),
  ];
  return {
    sessions: here.map(({ listed }) => listed),
    elsewhere: elsewhere.map(({ listed }) => listed),
    text: lines.join("\n"),
    notes,
  };
}

async function rowOf(scan: Scan, session: SessionRecord, workTree: string | undefined): Promise<Row> {
  const { checkpoint = null, segments } = await scan.taskOf(session);
  // A session that was only told to go on is known by the request that it took over, or else by its checkpoint's title.
  const { summary } = workOf(
    segments.slice(0, segments.findLastIndex((each) => each.session.file === session.file) + 1),
  ) as Work;
  const quote = async (message: Parameters<typeof maskedMessage>[1]): Promise<string> =>
    oneLine(await maskedMessage(summary, message), 100);
  const title = checkpoint && (await new StoredCheckpoint(scan.project.root, checkpoint).parse()).title?.text;
  const request = await quote(session.summary.messages[0]);
  const label =
    (await quote(lastRequest(session.summary) ?? lastRequest(summary) ?? firstRequest(summary))) ||
    oneLine(title ?? "", 100) ||
    request;
  const details = [label, checkpoint && `Checkpoint: ${checkpoint}`, workTree && `Work tree: ${workTree}`];
  return {
    listed: { ...factsOf(session), checkpoint, request, lastRequest: label, workTree },
    lines: [describeSession(session).replace("Session: ", ""), ...details.flatMap((line) => (line ? `  ${line}` : []))],
  };
}
