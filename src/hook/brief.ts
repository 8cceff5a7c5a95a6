// A briefing, once there is something to say: load the ledger, choose a checkpoint, plan, gather and render.

import { DAY_MS, RECENT_MS } from "../base/time.js";
import { gather } from "../briefing/gather.js";
import { noticeOf } from "../briefing/notice.js";
import { findCutOff, type Plan, planCompaction, planNewSession, type Situation } from "../briefing/plan.js";
import { renderBriefing } from "../briefing/render.js";
import { isAutosaved } from "../checkpoint/autosaved.js";
import { type RelatedCheckpoint, relateToBranch } from "../checkpoint/branch-relation.js";
import type { SessionHints } from "../checkpoint/choose.js";
import { type Privacy, privacyOf } from "../checkpoint/privacy.js";
import type { Project } from "../checkpoint/project.js";
import type { WorkTree } from "../git/work-tree.js";
import { onlyAsksToContinue } from "../session/requests.js";
import type { SessionRecord } from "../session/summary.js";
import { chooseCheckpoint } from "../task/choose.js";
import { hintsOf, sessionsOf, type Task } from "../task/ledger.js";
import { Scan } from "../task/load.js";
import { takeRecent } from "../task/recent.js";
import { briefResumedSession } from "./resumed.js";
import type { HookOutput, Start } from "./types.js";

/** Other sessions are told of an autosaved checkpoint for this long. */
const AUTOSAVE_POINTER_MS = 2 * DAY_MS;

interface Context {
  scan: Scan;
  tree: WorkTree;
  privacy: Privacy;
  /** The active checkpoints that the settings allow a hook to load, newest first. */
  loadable: RelatedCheckpoint[];
  /** The active checkpoints that get a line of their own. Old autosaves are left out. */
  active: RelatedCheckpoint[];
  bytes: number;
}

/** `project` includes the user's own settings. */
export async function brief(project: Project, tree: WorkTree, start: Start, bytes: number): Promise<HookOutput> {
  const privacy = privacyOf(project.settings);
  if (privacy.checkpoints === "off") return { text: "" };
  if (start.after === "resuming" || start.after === "failedTurn")
    return briefResumedSession(new Scan(project), tree, start, bytes);

  const all = await relateToBranch(project, tree);
  const active = all.filter(
    ({ path, time = Date.now() }) => Date.now() - time < AUTOSAVE_POINTER_MS || !isAutosaved(project.root, path),
  );
  const scan = new Scan(project, all);
  const context = { scan, tree, privacy, active, loadable: privacy.checkpoints === "full" ? all : [], bytes };
  const compacted = start.after === "compaction" ? scan.tryRead(start.transcript) : undefined;
  return compacted ? briefCompacted(context, compacted) : briefNewSession(context, start);
}

async function briefNewSession(context: Context, start: Start): Promise<HookOutput> {
  const { scan, tree, privacy, loadable, active, bytes } = context;
  const isContinuing = onlyAsksToContinue(start.prompt ?? "") && isAtFirstMessage(scan.tryRead(start.transcript));
  if (start.isBriefed && !isContinuing) return { text: "" };
  scan.leaveOut(start.transcript);
  if (privacy.sessions !== "off") takeRecent(scan.newest(Date.now() - RECENT_MS), Date.now());

  const cleared = (start.cleared ?? []).map((file) => scan.tryRead(file));
  const hints = start.after === "clearing" ? await hintsAfterClearing(context, cleared) : {};
  // A cleared session goes on with its own task, whatever has happened in another terminal.
  const mayTakeOver = hints !== undefined && !hints.own;
  const cutOff = mayTakeOver ? (await readCutOff(context))?.checkpoint : undefined;
  const request = { purpose: "start" as const, among: hints ? loadable : [], hints: { ...hints, cutOff } };
  const { checkpoint, passedOver } = await chooseCheckpoint(scan, tree, request);

  const wantsRecentSessions = !start.isBriefed && !start.isSubagent && !process.env.CI && !process.env.HANDOFF_RUN;
  const session = {
    mayTakeOver,
    isContinuing,
    wantsRecentSessions,
    cleared: cleared.length === 1 ? cleared[0] : undefined,
  };
  // A first plan says which sessions will be shown. Any of them that were only skimmed are read whole for the real plan.
  scan.readWhole(sessionsShownBy(planNewSession(await situationOf(context, checkpoint), session)));
  const plan = planNewSession(await situationOf(context, checkpoint), session);

  if (start.isBriefed) {
    const rest = { separate: plan.separate.filter(({ reason }) => reason === "continue") };
    const parts = await gather(scan, tree, rest, {
      isOtherWorkLoaded: checkpoint !== undefined || plan.limited !== undefined,
    });
    return { text: renderBriefing(parts, bytes), notice: await noticeOf(rest) };
  }
  const parts = await gather(scan, tree, plan, { checkpoint, active });
  const others = active.filter((other) => other !== checkpoint);
  return { text: renderBriefing(parts, bytes), notice: await noticeOf(plan, parts.report, others, passedOver) };
}

async function briefCompacted(context: Context, session: SessionRecord): Promise<HookOutput> {
  const { scan, tree, loadable, active, bytes } = context;
  const hints = hintsOf(await scan.ledger(), session);
  const { checkpoint } = await chooseCheckpoint(scan, tree, { purpose: "compacted", among: loadable, hints });
  const plan = planCompaction(await situationOf(context, checkpoint), session);
  const parts = await gather(scan, tree, plan, { checkpoint, active, isCompacted: true });
  return { text: renderBriefing(parts, bytes), notice: await noticeOf(plan, parts.report) };
}

async function situationOf({ scan, privacy, loadable }: Context, checkpoint?: RelatedCheckpoint): Promise<Situation> {
  const read = checkpoint && privacy.mayQuote ? await scan.readSinceSave(checkpoint) : { ledger: await scan.ledger() };
  return { ...read, privacy, checkpoints: loadable, now: Date.now() };
}

/**
 * A skim can miss an edit, so the later sessions are read whole before we conclude that nobody has continued the task.
 */
async function readCutOff(context: Context): Promise<Task | undefined> {
  const suspected = findCutOff(await situationOf(context));
  if (!suspected?.cutOff) return undefined;
  context.scan.readWhole(sessionsOf(suspected));
  await context.scan.readSince(suspected.cutOff.at);
  return findCutOff(await situationOf(context));
}

/** Undefined if it is not known which task the cleared session had. No checkpoint is loaded then. */
async function hintsAfterClearing(
  { scan, loadable }: Context,
  cleared: (SessionRecord | undefined)[],
): Promise<SessionHints | undefined> {
  if (cleared.length === 0) return loadable.length > 1 ? undefined : {};
  const ledger = await scan.ledger();
  const all = cleared.map((session) => hintsOf(ledger, session));
  return new Set(all.map(({ own, loaded }) => own ?? loaded)).size === 1 ? all[0] : undefined;
}

/** Some agents write the first message before they run the hook, and others have no transcript yet. */
function isAtFirstMessage(own: SessionRecord | undefined): boolean {
  const { lastTurnAt = 0, messages = [] } = own?.summary ?? {};
  return lastTurnAt === 0 && messages.every(({ text }) => onlyAsksToContinue(text));
}

function sessionsShownBy({ separate, recent }: Plan): SessionRecord[] {
  return [...separate.flatMap(({ work }) => work.sessions), ...(recent?.tasks.flatMap(sessionsOf) ?? [])];
}
