// What a session that takes a task over is told, by `recover` or in a prompt of `run`. It has more room than a hook.

import { type RelatedCheckpoint, relateToBranch } from "../checkpoint/branch-relation.js";
import { withPersonalSettings } from "../checkpoint/personal-settings.js";
import { privacyOf } from "../checkpoint/privacy.js";
import type { Project } from "../checkpoint/project.js";
import { StoredCheckpoint } from "../checkpoint/stored.js";
import { readWorkTree, type WorkTree } from "../git/work-tree.js";
import type { SessionRecord } from "../session/summary.js";
import { Scan } from "../task/load.js";
import { type Work, workOf } from "../task/work.js";
import { gather, planSinceSave, recapOfWork } from "./gather.js";
import { describeGit, describeSession } from "./recap.js";
import { renderTakeover } from "./render.js";

interface Takeover {
  checkpoint?: RelatedCheckpoint;
  /** The checkpoints to point to. */
  active?: RelatedCheckpoint[];
  /** The whole work of a task that has no checkpoint. */
  work?: Work;
  /** The session that is taken over, and cautions about it. */
  session?: SessionRecord;
  cautions?: string[];
  mayQuote: boolean;
  bytes?: number;
}

export async function describeTakeover(scan: Scan, tree: WorkTree, takeover: Takeover): Promise<string> {
  const { checkpoint, active, work, session, cautions = [], mayQuote, bytes } = takeover;
  const about = [...cautions, describeGit(tree, 400)];
  const plan = await planSinceSave(scan, checkpoint, { ...privacyOf(scan.project.settings), mayQuote });
  const parts = await gather(scan, tree, plan, { checkpoint, active, about });
  if (!checkpoint && work && mayQuote) {
    parts.separate = [{ heading: "", preface: "", recap: await recapOfWork(work, { about }) }];
    parts.mark = { session: work.sessions.at(-1)?.id };
  }
  const note = session ? [describeSession(session), "Nothing happened after the save.", ...cautions] : [];
  return renderTakeover(parts, note, bytes);
}

/** For `run`. `sessions` are those that it started for the task. `path` is absent until a checkpoint is written. */
export async function briefSuccessor(
  shared: Project,
  path: string | undefined,
  sessions: SessionRecord[],
  bytes?: number,
): Promise<string> {
  const [project, tree] = await Promise.all([withPersonalSettings(shared), readWorkTree(shared.root)]);
  const checkpoints = path ? await relateToBranch(project, tree, [new StoredCheckpoint(project.root, path)]) : [];
  const scan = new Scan(project, checkpoints);
  // The first session of a goal is given no briefing, so its transcript may not show its task.
  for (const session of sessions) scan.add({ ...session, startedFor: path });
  const work = workOf(sessions.map((session) => ({ session, summary: session.summary })));
  const { mayQuote } = privacyOf(project.settings);
  return describeTakeover(scan, tree, { checkpoint: checkpoints[0], work, mayQuote, bytes });
}
