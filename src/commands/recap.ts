// All that a model needs to look up before it writes a checkpoint, in one call.

import { escapeForPrompt } from "../base/text.js";
import { OWN_RECAP_BYTES } from "../briefing/budgets.js";
import { linesFor } from "../briefing/gather.js";
import { describeGit, recapOf } from "../briefing/recap.js";
import type { DatedCheckpoint } from "../checkpoint/dates.js";
import { privacyOf } from "../checkpoint/privacy.js";
import type { Project } from "../checkpoint/project.js";
import { TEMPLATES } from "../checkpoint/scaffold.js";
import { noteSeen } from "../checkpoint/seen.js";
import type { SessionRecord } from "../session/summary.js";
import { chooseCheckpoint } from "../task/choose.js";
import { hintsOf, taskOfCheckpoint } from "../task/ledger.js";
import type { Scan } from "../task/load.js";
import { newsSinceSave, type Work, workOf } from "../task/work.js";
import { openWorkspace } from "../task/workspace.js";
import { findFence } from "../validator/checkpoint/fence.js";
import { maskSecrets } from "../validator/checkpoint/secrets.js";

export interface Recapped {
  checkpoint: string | null;
  others: string[];
  branch: string | null;
  head: string | null;
  uncommitted: string[];
  text: string;
  notes: string[];
}

export async function recap(shared: Project, transcript: string | undefined): Promise<Recapped> {
  const { project, tree, active, scan } = await openWorkspace(shared);
  const session = scan.tryRead(transcript);
  const hints = hintsOf(await scan.ledger(), session);
  const { checkpoint: own, reason } = await chooseCheckpoint(scan, tree, { purpose: "recap", among: active, hints });
  const others = active.filter((other) => other !== own);
  const isSinceSave = own && reason !== "loaded";
  const work = session && (await workToWriteDown(scan, session, isSinceSave ? own : undefined));
  if (own) noteSeen({ root: project.root, path: own.path, transcript: session?.file }, await own.parse());
  const uncommitted = [...tree.dirty.keys()];
  const isChinese = session?.summary.messages.some(
    ({ text }) => /\p{sc=Han}{2}/u.test(text) && !/\p{sc=Hiragana}/u.test(text),
  );
  const body = own?.text && (await maskSecrets(own.text.slice(findFence(own.text)?.end))).masked;

  const parts = [
    whereToWrite(own?.path, { isGuess: hints.isInferred || reason === "loaded", hasSession: session !== undefined }),
    others.length > 0 &&
      ["Other active checkpoints. If one is about this task, read it and update it:", ...(await linesFor(others))].join(
        "\n",
      ),
    `## Git\n${describeGit(tree, 1500)}`,
    `## ${isSinceSave ? "Since the save" : "This session"}\n${await describeWork(session, work)}`,
    body
      ? `## The checkpoint as it stands\n\n${body.trim()}`
      : `## The template\n\n${TEMPLATES[isChinese ? "zh" : "en"]}`,
  ];
  return {
    checkpoint: own?.path ?? null,
    others: others.map(({ path }) => path),
    branch: tree.branch ?? null,
    head: tree.head ?? null,
    uncommitted,
    text: escapeForPrompt(parts.filter(Boolean).join("\n\n")),
    notes: tree.notes,
  };
}

function whereToWrite(
  path: string | undefined,
  { isGuess, hasSession }: Record<"isGuess" | "hasSession", boolean>,
): string {
  if (!path) return "This session has no checkpoint yet.";
  if (isGuess)
    return `This session was given the checkpoint ${path}, but may be about other work. Update it only if it is about this task; otherwise save under a new slug.`;
  return `${hasSession ? "This session's" : "The latest"} checkpoint is ${path}. Update it, unless it is about another task.`;
}

async function describeWork(session: SessionRecord | undefined, work: Work | undefined): Promise<string> {
  if (!session) return "No transcript of this session can be read. Reread the user's messages in this conversation.";
  return work ? (await recapOf(work.summary))(OWN_RECAP_BYTES) : "Nothing has happened.";
}

/** What the session's task has done since `saved`, or in all. Another session that is only inferred to share the task is left out. */
async function workToWriteDown(scan: Scan, session: SessionRecord, saved?: DatedCheckpoint): Promise<Work | undefined> {
  const { mayQuote } = privacyOf(scan.project.settings);
  const read = saved && (await scan.readSinceSave(saved));
  const segments = read
    ? newsSinceSave(taskOfCheckpoint(read.ledger, saved.path)?.segments ?? [], read.save)
    : (await scan.taskOf(session)).segments;
  return workOf(
    segments.filter((each) => each.session.file === session.file || (mayQuote && !(saved && each.isInferred))),
  );
}
