// What a session that takes a task over is told, by `recover` or in a prompt of `run`. It has more room than a hook.

import { join } from "node:path";
import { modified } from "../base/disk.js";
import { oneLine } from "../base/text.js";
import { listWithin, sizeOf } from "../briefing/clip.js";
import { describeGit } from "../briefing/recap.js";
import { type Entry, readCheckpoint } from "../checkpoint/catalog.js";
import { byAge } from "../checkpoint/entries.js";
import { withPersonalSettings } from "../checkpoint/personal-settings.js";
import type { Project } from "../checkpoint/project.js";
import { readWorkTree, type WorkTree } from "../git/work-tree.js";
import { HOSTS } from "../hosts/index.js";
import { wrap } from "../session/mark.js";
import { brief, point } from "./brief.js";
import type { PastSession } from "./past-sessions.js";
import { recapOfWork, type Work, workOf, workSinceSave } from "./task-work.js";

export const SUCCESSOR_BYTES = 24_000;

/** Pi and OpenCode show a model only the last 2,000 lines of what a command prints. */
const MOST_LINES = 1900;
const AFTER_SAVE = "What follows came after the save. It is newer than the checkpoint, and outranks it.";
const MAY_RESUME =
  "If it is still open, it goes on by itself when the limit resets. Tell the user to close it, or two agents will share these files.";

/** What its transcript cannot show: that it may wake, and that a person or an editor's agent has worked on since. */
export function cautionsAbout({ host, time, summary }: PastSession, { root, dirty }: WorkTree): string[] {
  const mayResume =
    summary.ending?.how === "limit" &&
    HOSTS.some(({ name, resumesAfterLimit }) => name === host && resumesAfterLimit) &&
    Date.now() - time < 86_400_000;
  const changed = [...dirty.keys()].filter((path) => modified(join(root, path)) > time + 5000);
  return [
    ...(mayResume ? [MAY_RESUME] : []),
    ...(changed.length > 0
      ? [`Changed after it stopped, so look before you redo anything: ${oneLine(listWithin(changed, 200))}`]
      : []),
  ];
}

interface Takeover {
  entry?: Entry;
  active?: Entry[];
  work?: Work;
  /** More lines for the head of the recap. */
  about?: string[];
  bytes?: number;
}

/** The checkpoint's briefing, if there is one, and then the recap in all the room that it leaves. */
export async function describeTakeover(project: Project, tree: WorkTree, takeover: Takeover): Promise<string> {
  const { entry, active = [], work, about = [] } = takeover;
  const briefing = entry ? (await brief(project, tree, entry, active, { withRecap: false })).text : "";
  const recap = work && (await recapOfWork(work, { about: [...about, describeGit(tree, 400)] }));
  const within = async (bytes: number): Promise<string> => {
    if (!entry) {
      const apart = recap && { heading: "", preface: "", recap, session: work.sessions.at(-1)?.id };
      return (await point(active, { apart }, bytes)).text;
    }
    const room = bytes - sizeOf(briefing, wrap(AFTER_SAVE), "");
    const below = recap ? [AFTER_SAVE, recap(room)] : about;
    return [briefing, below.length > 0 && wrap(below.join("\n"))].filter(Boolean).join("\n\n");
  };
  for (let bytes = takeover.bytes ?? SUCCESSOR_BYTES; ; bytes *= 0.7) {
    const text = await within(bytes);
    if (text.split("\n").length <= MOST_LINES || bytes <= 3000) return text;
  }
}

/** `sessions` are known to be the task's, oldest first. `checkpoint` is absent until one is written. */
export async function briefSuccessor(
  project: Project,
  checkpoint: string | undefined,
  sessions: PastSession[],
  bytes?: number,
): Promise<string> {
  const tree = await readWorkTree(project.root);
  const [entry] = checkpoint ? await byAge(tree, [readCheckpoint(project.root, checkpoint)]) : [];
  const read = async (): Promise<Work | undefined> =>
    entry
      ? (
          await workSinceSave(
            project,
            entry,
            sessions.map((each) => asSessionOf(entry.path, each)),
          )
        ).work
      : workOf(sessions.map((each) => [each, each.summary]));
  return describeTakeover(project, tree, {
    entry,
    work: (await withPersonalSettings(project)).settings.recap ? await read() : undefined,
    bytes,
  });
}

/** The first session of a goal was fed nothing, so its transcript may not show its task. */
function asSessionOf(task: string, session: PastSession): PastSession {
  const taskEvents = [{ time: 0, how: "wrote" as const, task }, ...session.summary.taskEvents];
  return { ...session, summary: { ...session.summary, taskEvents } };
}
