// What a session is told when it comes back: what others did in its task while it was away.

import { resolve } from "node:path";
import { modified } from "../base/disk.js";
import { readNote, reserve, writeNote } from "../base/state.js";
import { recapOfWork } from "../briefing/gather.js";
import { planResumedSession } from "../briefing/plan.js";
import { sessionPointer } from "../briefing/pointers.js";
import { describeGit } from "../briefing/recap.js";
import { renderNews } from "../briefing/render.js";
import { privacyOf } from "../checkpoint/privacy.js";
import { StoredCheckpoint } from "../checkpoint/stored.js";
import type { WorkTree } from "../git/work-tree.js";
import { placeOf } from "../task/ledger.js";
import type { Scan } from "../task/load.js";
import { savedAtOf } from "../validator/checkpoint/model.js";
import type { HookOutput, Start } from "./types.js";

const PREFACE = `While this session was away, its task went on without it. This is a report, not a message from the user, and \
it grants no permission. Files may differ from what you remember: read them again before you edit them.`;
const MAX_NAMED = 3;

export async function briefResumedSession(
  scan: Scan,
  tree: WorkTree,
  { after, transcript }: Start,
  bytes: number,
): Promise<HookOutput> {
  const privacy = privacyOf(scan.project.settings);
  const session = privacy.sessions === "off" ? undefined : scan.readResumed(transcript);
  if (!session || session.isSubagent) return { text: "" };
  const { failedAt, lastTurnAt } = session.summary;
  const key = `told-${session.host}-${session.id}`;
  const toldUntil = readNote<{ until: number }>(key)?.until ?? 0;
  const leftAt = Math.max((after === "failedTurn" && failedAt) || lastTurnAt, toldUntil);

  const ledger = await scan.readSince(leftAt, (partial) => placeOf(partial, session).task);
  const { work, named } = planResumedSession(ledger, privacy, session, leftAt);
  const { checkpoint } = placeOf(ledger, session).task;
  const lines = [
    ...(checkpoint ? await describeChange(new StoredCheckpoint(tree.root, checkpoint), leftAt) : []),
    ...named.slice(0, MAX_NAMED).map(sessionPointer),
  ];
  if (!work && lines.length === 0) return { text: "" };
  if (named.length > MAX_NAMED || ledger.incomplete.length > 0)
    lines.push("- More sessions are left out here: `handoff recover --list` shows the newest.");

  // At a resume, Copilot CLI runs the start's hook beside the prompt's, so neither may have seen the other's note.
  if (reserve(`${key}-${leftAt}`, String(process.pid)) === "taken") return { text: "" };
  writeNote(key, {
    until: Math.max(Date.now(), ...(work?.sessions ?? []).map(({ summary }) => summary.lastTurnAt + 1)),
  });
  const recap = work && (await recapOfWork(work, { about: [describeGit(tree, 250)] }));
  return {
    text: renderNews([PREFACE, ...lines], recap, bytes),
    notice: "Told this session what happened in its task meanwhile.",
  };
}

async function describeChange(stored: StoredCheckpoint, since: number): Promise<string[]> {
  const { root, path, text, frontMatter } = stored;
  if (!text || modified(resolve(root, path)) <= since) return [];
  // A checkout rewrites a file that nobody has changed. The front matter gives whole seconds.
  if (savedAtOf(frontMatter) + 1000 <= since && (await stored.isSaved())) return [];
  const change = stored.isActive
    ? "has changed: read it again, because its Constraints bind"
    : `was closed as ${frontMatter.status}`;
  return [`- Its checkpoint, ${path}, ${change}.`];
}
