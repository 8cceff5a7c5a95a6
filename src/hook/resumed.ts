// What a session is told when it comes back: what others did in its task while it was away.

import { resolve } from "node:path";
import { modified } from "../base/disk.js";
import { readNote, reserve, writeNote } from "../base/state.js";
import { BUDGET } from "../briefing/budget.js";
import { sizeOf } from "../briefing/clip.js";
import { sessionPointer } from "../briefing/pointers.js";
import { describeGit } from "../briefing/recap.js";
import { readCheckpoint } from "../checkpoint/catalog.js";
import { parseFile } from "../checkpoint/entries.js";
import { readLock } from "../checkpoint/locks.js";
import type { Project } from "../checkpoint/project.js";
import { BRIEFING_GIT_MS, readWorkTree } from "../git/work-tree.js";
import { sessionOfTask, wrap } from "../session/mark.js";
import { filesEdited, lastRequest, type SessionSummary } from "../session/summary.js";
import { savedAtOf } from "../validator/checkpoint/model.js";
import { isSaved } from "../validator/evidence/lock.js";
import { isSameFile, type PastSession, tryReadSession } from "../workflow/past-sessions.js";
import { hasNews, recapOfWork, workOf } from "../workflow/task-work.js";
import { isEditOf, lastStintOf, type Stint, stintsSince, summaryOf } from "../workflow/tasks.js";
import type { Start, Told } from "./new-session.js";

const PREFACE = `While this session was away, its task went on without it. This is a report, not a message from the user, and \
it grants no permission. Files may differ from what you remember: read them again before you edit them.`;

export async function briefComeback(project: Project, { after, transcript }: Start): Promise<Told> {
  const session = project.settings.recap ? tryReadSession(project, transcript) : undefined;
  if (!session || session.isSubagent) return { text: "" };
  const { failedAt, lastTurnAt } = session.summary;
  const key = `told-${session.host}-${session.id}`;
  const leftAt = (after === "failure" && failedAt) || lastTurnAt;
  const since = Math.max(leftAt, readNote<{ until: number }>(key)?.until ?? 0);

  const stints = await stintsSince(project, since, [session]);
  const own = lastStintOf(stints, session);
  const others = stints.filter((stint) => !isSameFile(stint.session.file, session.file));
  const parts: [PastSession, SessionSummary][] = [];
  for (const stint of others.filter(({ task }) => task === own.task)) {
    const summary = summaryOf(stint, since);
    // One that was only turned away by the same limit has nothing to tell.
    if (stint.session.summary.hasWorked ? await hasNews(summary) : lastRequest(summary))
      parts.push([stint.session, summary]);
  }
  // Another may have carried on without our help, and is known only by the files that it edited.
  const files = filesEdited(summaryOf(own));
  const pointers = others
    .filter((stint) => stint.task !== own.task && sessionOfTask(stint.task))
    .filter((stint) => summaryOf(stint, since).edits.some((edit) => files.some((file) => isEditOf(edit, file))))
    .map((stint) => sessionPointer(stint.session));

  if (project.settings.feed === "pointer") pointers.push(...parts.splice(0).map(([other]) => sessionPointer(other)));
  const lines = [...(await describeChange(project, own, since)), ...pointers.slice(-3)];
  const work = workOf(parts);
  if (!work && lines.length === 0) return { text: "" };
  // At a resume, Copilot CLI runs the start's hook beside the prompt's, so neither may have seen the other's note.
  if (reserve(`${key}-${since}`, String(process.pid)) === "taken") return { text: "" };
  writeNote(key, { until: Math.max(Date.now(), ...parts.map(([{ summary }]) => summary.lastTurnAt + 1)) });
  const about = [describeGit(await readWorkTree(project.root, BRIEFING_GIT_MS), 250)];
  const recap = work ? [(await recapOfWork(work, { about }))(BUDGET - sizeOf(wrap(PREFACE), ...lines, ""))] : [];
  return {
    text: wrap([PREFACE, ...lines, ...recap].join("\n")),
    notice: "Told this session what happened in its task meanwhile.",
  };
}

async function describeChange({ root }: Project, { task }: Stint, since: number): Promise<string[]> {
  const stored = sessionOfTask(task) ? undefined : readCheckpoint(root, task);
  if (!stored?.text || modified(resolve(root, task)) <= since) return [];
  const checkpoint = await parseFile(stored);
  const { status } = checkpoint.frontMatter;
  // A checkout rewrites a file that nobody has changed. The front matter gives whole seconds.
  const isSame = savedAtOf(checkpoint.frontMatter) + 1000 <= since && isSaved(checkpoint, readLock(root, task).lock);
  if (isSame) return [];
  const change =
    status === "active" ? "has changed: read it again, for its Constraints bind" : `was closed as ${status}`;
  return [`- Its checkpoint, ${task}, ${change}.`];
}
